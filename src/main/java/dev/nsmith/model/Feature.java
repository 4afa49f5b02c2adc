package dev.nsmith.model;

import java.util.Locale;

/** What {@code --features} turns on. Rules are always on. */
public enum Feature {
    HIERARCHY,
    BROKERS,
    VIEWS,
    POLICIES,
    PULL_SECRETS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
