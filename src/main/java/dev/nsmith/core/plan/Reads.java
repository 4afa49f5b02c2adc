package dev.nsmith.core.plan;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.rules.Expression;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.core.rules.Template;
import dev.nsmith.kube.model.Key;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells which of a namespace's keys a rule has asked for by name, in a pass with these evaluations. */
record Reads(Rule rule, Collection<Evaluation> evaluations) {
    /** Of the keys that the rule enforces, or has a default for. */
    Map<Key, Template> templates() {
        Map<Key, Template> templates = new TreeMap<>(rule.get(Spec.DEFAULTS));
        Key.Section.ALL.forEach(section -> templates.putAll(rule.enforced(section)));
        return templates;
    }

    List<Key> madeFrom(Key source) {
        Map<Key, Template> templates = templates();
        templates.values().removeIf(template -> of(template).noneMatch(source::equals));
        return List.copyOf(templates.keySet());
    }

    Stream<Key> of(Template template) {
        return template.placeholders().stream().flatMap(placeholder -> switch (placeholder.type()) {
            case LABELS, ANNOTATIONS -> Stream.of(placeholder.key());
            case ROW -> ofLookup();
            case EXPRESSION -> of(requireNonNull(placeholder.expression()));
            default -> Stream.empty();
        });
    }

    Stream<Key> of(Expression expression) {
        return Stream.concat(
                expression.variables().contains("row") ? ofLookup() : Stream.empty(),
                evaluations.stream()
                        .filter(run -> run.rule().equals(rule.name())
                                && run.expression().equals(expression))
                        .flatMap(run -> run.keys().keySet().stream()
                                // A loop reads every key, whatever it is about.
                                .filter(key ->
                                        !run.loops() || expression.source().contains(key.name()))));
    }

    private Stream<Key> ofLookup() {
        return rule.find(Spec.LOOKUP).stream().flatMap(lookup -> of(lookup.key()));
    }
}
