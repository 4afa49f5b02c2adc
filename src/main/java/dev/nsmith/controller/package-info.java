/** What any controller needs: work queues, Events and leader election. */
@NullMarked
package dev.nsmith.controller;

import org.jspecify.annotations.NullMarked;
