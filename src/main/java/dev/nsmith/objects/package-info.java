/** Decides on objects as data: what each source wants, and how that differs from what exists. */
@NullMarked
package dev.nsmith.objects;

import org.jspecify.annotations.NullMarked;
