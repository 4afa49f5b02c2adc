/** Reads a cluster's objects for a diff, and applies what the diff decides. */
@NullMarked
package dev.nsmith.provision;

import org.jspecify.annotations.NullMarked;
