/** The values that every part shares: namespaces, keys, objects and problems. */
@NullMarked
package dev.nsmith.model;

import org.jspecify.annotations.NullMarked;
