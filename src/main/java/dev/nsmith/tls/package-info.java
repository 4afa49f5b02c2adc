/** Certificates and keys as PEM text, for our server and our client alike. */
@NullMarked
package dev.nsmith.tls;

import org.jspecify.annotations.NullMarked;
