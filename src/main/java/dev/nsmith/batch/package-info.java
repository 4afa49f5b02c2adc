/** The commands that make one pass and exit: plan, explain and backfill. */
@NullMarked
package dev.nsmith.batch;

import org.jspecify.annotations.NullMarked;
