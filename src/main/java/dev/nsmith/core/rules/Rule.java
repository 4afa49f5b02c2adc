package dev.nsmith.core.rules;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.model.Keys;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A valid NamespaceRule, with its patterns and placeholders compiled.
 *
 * @param placeholders the types of those that any of its fields uses
 * @param tableUser null unless it uses another rule's table
 */
public record Rule(
        String name,
        Match match,
        Set<Placeholder.Type> placeholders,
        @Nullable TableUser tableUser,
        Map<RuleField<?>, Object> values) {
    public enum Mode {
        ENFORCE,
        AUDIT
    }

    /** For a field that has a default. */
    public <T> T get(RuleField<T> field) {
        return requireNonNull(field.in(values));
    }

    public <T> Optional<T> find(RuleField<T> field) {
        return Optional.ofNullable(field.in(values));
    }

    public int priority() {
        return get(Spec.PRIORITY);
    }

    public Mode mode() {
        return get(Spec.MODE);
    }

    /** Whether what it adds is recorded, and goes when it stops applying. */
    public boolean prune() {
        return get(Spec.PRUNE);
    }

    /** Sorted by key, since one value may refer to another. */
    public Map<Key, Template> enforced(Key.Section section) {
        return get(section == Key.Section.LABEL ? Spec.LABELS : Spec.ANNOTATIONS);
    }

    public List<ObjectTemplate> resources() {
        return get(Spec.RESOURCES);
    }

    /** Whether it applies after a rule with that priority and name. */
    public boolean follows(int otherPriority, String otherName) {
        return priority() == otherPriority ? name.compareTo(otherName) > 0 : priority() > otherPriority;
    }

    Rule enforcing() {
        return with(Spec.MODE, Mode.ENFORCE);
    }

    <T> Rule with(RuleField<T> field, T value) {
        Map<RuleField<?>, Object> changed = new HashMap<>(values);
        changed.put(field, value);
        return new Rule(name, match, placeholders, tableUser, changed);
    }

    /** The rule whose lookup has its rows, or empty. */
    public String table() {
        return find(Spec.LOOKUP).map(Lookup::table).orElse("");
    }

    /** Whether it needs to know who created the namespace. */
    public boolean usesCreator() {
        return match.needsCreator() || placeholders.contains(Placeholder.Type.USER);
    }

    public boolean readsParentsKeys() {
        return !get(Spec.INHERIT).isEmpty()
                || placeholders.contains(Placeholder.Type.PARENT_LABELS)
                || placeholders.contains(Placeholder.Type.PARENT_ANNOTATIONS);
    }

    /** Whether an entry that may end in {@code *} stands for this key. A prefix never takes in what is not a rule's to set. */
    public static boolean covers(Key entry, Key key) {
        return entry.name().endsWith("*")
                ? entry.section() == key.section()
                        && key.name()
                                .startsWith(
                                        entry.name().substring(0, entry.name().length() - 1))
                        && !Keys.isReserved(key)
                        && !key.name().equals(ObjectMeta.LAST_APPLIED)
                : entry.equals(key);
    }
}
