package dev.nsmith.plan;

import dev.nsmith.rules.Children;

/** What the last matching rule with {@code children} allows one namespace, with its prefix filled in. */
public record ChildPolicy(String rule, String prefix, Children children) {}
