/** Checks that need more than Maven builds: the image, and an earlier release. {@code .ci/run} makes those, and runs these. */
package dev.nsmith.shipped;
