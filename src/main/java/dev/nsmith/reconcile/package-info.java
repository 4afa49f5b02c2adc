/** The one sync of a namespace, and the leader that drives it. */
@NullMarked
package dev.nsmith.reconcile;

import org.jspecify.annotations.NullMarked;
