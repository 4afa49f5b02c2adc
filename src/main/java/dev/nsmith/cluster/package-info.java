/** The one client of the API server, with its watches. */
@NullMarked
package dev.nsmith.cluster;

import org.jspecify.annotations.NullMarked;
