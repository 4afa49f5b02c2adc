package dev.nsmith.cli;

import java.util.logging.LogManager;

/** Java's own drops every handler in a shutdown hook, and with them all that {@code serve} logs while it stops. */
public final class LastingLogManager extends LogManager {
    @Override
    public void reset() {}
}
