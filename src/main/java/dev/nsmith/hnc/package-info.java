/** Reads what HNC stored, and says the same in nsmith's terms. */
@NullMarked
package dev.nsmith.hnc;

import org.jspecify.annotations.NullMarked;
