package dev.nsmith.core.rules;

import static java.util.Objects.requireNonNull;

import dev.nsmith.kube.model.Key;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules in force at one moment, in the order in which they apply. */
public final class RuleSet {
    public static final RuleSet EMPTY = new RuleSet(List.of(), Map.of());

    /** With those that lack their table, which an edit may bring. */
    private final List<Rule> parsed;

    private final Map<String, String> unparsed;
    private final List<Rule> rules;
    private final List<Rule> audited;
    private final Map<String, String> invalid;
    private final Map<String, Integer> priorities;
    private final Set<Key> unrecorded;
    private final List<Key> unrecordedPrefixes;
    private final Set<String> usingCreator;
    private final boolean givesParents;
    private volatile @Nullable RuleSet allEnforced;

    /** @param unparsed by name, what is wrong with each rule that exists but cannot be used */
    public RuleSet(Collection<Rule> parsed, Map<String, String> unparsed) {
        this.parsed = List.copyOf(parsed);
        this.unparsed = Map.copyOf(unparsed);
        Map<String, String> invalid = new HashMap<>(unparsed);
        List<Rule> all = parsed.stream()
                .flatMap(rule -> rule.table().isEmpty() ? Stream.of(rule) : withTable(rule, parsed, invalid).stream())
                .toList();
        this.audited = all.stream()
                .filter(rule -> rule.mode() == Rule.Mode.AUDIT)
                .sorted(Comparator.comparing(Rule::name))
                .toList();
        this.rules = all.stream()
                .filter(rule -> rule.mode() == Rule.Mode.ENFORCE)
                .sorted(Comparator.comparingInt(Rule::priority).thenComparing(Rule::name))
                .toList();
        this.invalid = Map.copyOf(invalid);
        this.unrecorded = rules.stream()
                .flatMap(rule -> rule.prune()
                        ? rule.get(Spec.REMOVE).stream()
                        : Stream.of(
                                        rule.get(Spec.REMOVE),
                                        rule.get(Spec.INHERIT),
                                        rule.get(Spec.LABELS).keySet(),
                                        rule.get(Spec.ANNOTATIONS).keySet(),
                                        rule.get(Spec.DEFAULTS).keySet())
                                .flatMap(Collection::stream))
                .collect(Collectors.toSet());
        this.unrecordedPrefixes =
                unrecorded.stream().filter(key -> key.name().endsWith("*")).toList();
        this.givesParents =
                rules.stream().anyMatch(rule -> rule.find(Spec.PARENT).isPresent());
        this.priorities = rules.stream().collect(Collectors.toUnmodifiableMap(Rule::name, Rule::priority));
        this.usingCreator =
                rules.stream().filter(Rule::usesCreator).map(Rule::name).collect(Collectors.toUnmodifiableSet());
    }

    public List<Rule> rules() {
        return rules;
    }

    /** Like an invalid rule, one in Audit mode exists but has no say, so all that it once added stays. */
    public List<Rule> audited() {
        return audited;
    }

    public boolean isAudited(String name) {
        return audited.stream().anyMatch(rule -> rule.name().equals(name));
    }

    /** Every valid rule, enforced or not. */
    public List<Rule> all() {
        return Stream.concat(rules.stream(), audited.stream()).toList();
    }

    /** These rules, with those in Audit mode enforced. */
    public RuleSet allEnforced() {
        RuleSet known = audited.isEmpty() ? this : allEnforced;
        if (known == null) {
            known = edited(new RuleSet(audited.stream().map(Rule::enforcing).toList(), Map.of()), List.of());
            allEnforced = known;
        }
        return known;
    }

    /** Whether it is invalid only for what another rule's table lacks, which may be about to change. */
    public boolean awaitsItsTable(String name) {
        return invalid.containsKey(name) && !unparsed.containsKey(name);
    }

    /** Whether some rule changes this key for good, after which it looks like the users' own doing. */
    public boolean changesUnrecorded(Key key) {
        return unrecorded.contains(key) || unrecordedPrefixes.stream().anyMatch(entry -> Rule.covers(entry, key));
    }

    public Map<String, String> invalid() {
        return invalid;
    }

    public boolean isValid(String name) {
        return priorities.containsKey(name);
    }

    public int priorityOf(String name) {
        return priorities.getOrDefault(name, 0);
    }

    public boolean contains(String name) {
        return priorities.containsKey(name) || invalid.containsKey(name) || isAudited(name);
    }

    public boolean givesParents() {
        return givesParents;
    }

    /** The names of the rules that need to know the creator. */
    public Set<String> usingCreator() {
        return usingCreator;
    }

    /** These rules, less the dropped ones, and with the added ones in place of any of the same name. */
    public RuleSet edited(RuleSet added, Collection<String> dropped) {
        Predicate<String> stays = name -> !dropped.contains(name) && !added.contains(name);
        Map<String, String> stillUnparsed = new HashMap<>(unparsed);
        stillUnparsed.keySet().removeIf(stays.negate());
        return new RuleSet(
                Stream.concat(parsed.stream().filter(rule -> stays.test(rule.name())), added.parsed.stream())
                        .toList(),
                stillUnparsed);
    }

    private static Optional<Rule> withTable(Rule rule, Collection<Rule> others, Map<String, String> invalid) {
        Lookup table = others.stream()
                .filter(other ->
                        other.name().equals(rule.table()) && other.table().isEmpty())
                .flatMap(other -> other.find(Spec.LOOKUP).stream())
                .findAny()
                .orElse(null);
        String fault = table == null
                ? "spec.lookup.table: rule " + rule.table() + " is missing or invalid, or has no rows of its own"
                : requireNonNull(rule.tableUser()).errorsWith(new Columns(table.columns()));
        if (table == null || !fault.isEmpty()) {
            invalid.put(rule.name(), fault);
            return Optional.empty();
        }
        return Optional.of(rule.with(Spec.LOOKUP, rule.get(Spec.LOOKUP).withRowsOf(table)));
    }
}
