/** Text, JSON and small helpers that know nothing of namespaces. */
@NullMarked
package dev.nsmith.util;

import org.jspecify.annotations.NullMarked;
