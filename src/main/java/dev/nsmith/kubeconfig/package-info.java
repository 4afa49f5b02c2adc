/** Reaches the API server as kubectl would: its address, the way there, and who we are. */
@NullMarked
package dev.nsmith.kubeconfig;

import org.jspecify.annotations.NullMarked;
