package dev.nsmith.core.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.rules.Constraints;
import dev.nsmith.core.rules.Expression;
import dev.nsmith.core.rules.ObjectTemplate;
import dev.nsmith.core.rules.Placeholder;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.core.rules.Template;
import dev.nsmith.core.rules.TextPattern;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values of one rule's placeholders in one namespace, at one point of a pass. */
public record Placeholders(Rule rule, Draft draft) {

    /** The first placeholder that has no value as text. */
    public Optional<Placeholder> gapIn(List<Placeholder> placeholders) {
        for (Placeholder placeholder : placeholders) {
            if (find(placeholder) == null) {
                return Optional.of(placeholder);
            }
        }
        return Optional.empty();
    }

    /** The same for a manifest, in which a list can be a whole value. */
    Optional<Placeholder> gapIn(ObjectTemplate template) {
        for (Map.Entry<JsonPointer, Template> value : template.values().entrySet()) {
            Optional<Placeholder> gap = !ObjectTemplate.keepsType(value.getKey(), value.getValue())
                    ? gapIn(value.getValue().placeholders())
                    : Optional.of(value.getValue().placeholders().get(0))
                            .filter(whole -> jsonOf(whole).isMissingNode());
            if (gap.isPresent()) {
                return gap;
            }
        }
        return Optional.empty();
    }

    /** A missing node if it has no value. */
    JsonNode jsonOf(Placeholder placeholder) {
        if (placeholder.expression() != null) {
            return evaluate(placeholder.expression(), true).outcome().value();
        }
        Object value = placeholder.type() == Placeholder.Type.ROW
                ? row().map(cells -> cells.get(placeholder.argument())).orElse(null)
                : find(placeholder);
        return value == null
                ? MissingNode.getInstance()
                : value instanceof String text ? TextNode.valueOf(text) : Json.tree(value);
    }

    /** With {@code forAValue}, it does not see a key that fails the rule's requirements. */
    Evaluation evaluate(Expression expression, boolean forAValue) {
        List<Object> id = List.of(rule.name(), expression, forAValue);
        Evaluation known = draft.current.get(id);
        if (known == null) {
            known = Evaluation.of(
                    expression, this, forAValue ? this::unlessFailing : draft.values()::get, variable -> null);
            draft.current.put(id, known);
            if (rule.resources().stream()
                    .filter(template -> template.kind().equals(Kind.SECRET))
                    .flatMap(ObjectTemplate::templates)
                    .flatMap(value -> value.placeholders().stream())
                    .noneMatch(secret -> expression.equals(secret.expression()))) {
                draft.evaluations.put(id, known);
            }
        }
        return known;
    }

    public String valueOf(Placeholder placeholder) {
        return requireNonNull(find(placeholder));
    }

    /** Whether the value may exist and is only not known, in which case nothing is taken back on its account. */
    boolean isUnknown(Placeholder gap) {
        return switch (gap.type()) {
            case USER -> true;
            case PARENT -> isParentUnknown();
            case LABELS, ANNOTATIONS -> draft.position().isOrphan();
            case PARENT_LABELS, PARENT_ANNOTATIONS -> areParentsKeysUnknown();
            case ROW ->
                rule.find(Spec.LOOKUP)
                        .flatMap(lookup -> gapIn(lookup.key().placeholders()))
                        .filter(this::isUnknown)
                        .isPresent();
            case NAME, MATCH -> false;
            case EXPRESSION -> evaluate(requireNonNull(gap.expression()), true).unknown();
        };
    }

    /** It names a parent, but is an orphan, or nothing builds trees. */
    boolean isParentUnknown() {
        return draft.position().parent() == null && draft.input().namespace().declaredParent() != null;
    }

    boolean areParentsKeysUnknown() {
        return isParentUnknown() || (draft.position().parent() != null && parent().isEmpty());
    }

    /** Empty if it has none, or that is too large to cache and could not be read. The latter is reported. */
    Optional<Namespace> parent() {
        CachedNamespace parent = Optional.ofNullable(draft.position().parent())
                .map(draft.facts().tree()::get)
                .orElse(null);
        if (parent instanceof CachedNamespace.Abridged) {
            draft.report(
                    new Problem(
                            Reason.UNREADABLE,
                            rule.name(),
                            "its parent is too large to cache and could not be read just now, so nothing new is taken from it yet"));
        }
        return parent instanceof Namespace whole ? Optional.of(whole) : Optional.empty();
    }

    /** The text of a template. Empty, with a warning that {@code what} is skipped, if a placeholder has no value. */
    public Optional<String> render(String what, Template template) {
        Optional<Placeholder> gap = gapIn(template.placeholders());
        gap.ifPresent(missing -> skip(what, missing));
        return gap.isPresent() ? Optional.empty() : Optional.of(template.render(this::valueOf));
    }

    /** What the lookup's key comes to here. */
    Optional<String> rowKey() {
        Template key = rule.get(Spec.LOOKUP).key();
        return gapIn(key.placeholders()).isPresent() ? Optional.empty() : Optional.of(key.render(this::valueOf));
    }

    Optional<Map<String, Object>> row() {
        return rule.find(Spec.LOOKUP)
                .flatMap(lookup -> rowKey().map(key -> lookup.rows().getOrDefault(key, lookup.fallback())));
    }

    /** Reports what is skipped, and returns that problem. */
    public Problem skip(String what, Placeholder gap) {
        Problem problem = problemWith(gap, "skipped " + what + ": ");
        draft.report(problem);
        return problem;
    }

    private Problem problemWith(Placeholder gap, String start) {
        if (gap.expression() != null) {
            Evaluation failed = evaluate(gap.expression(), true);
            boolean shown = draft.evaluations.containsKey(List.of(rule.name(), gap.expression(), true));
            String why = shown ? gap + " failed: " + failed.outcome().error() : "an expression in it failed";
            return new Problem(failed.reason(), rule.name(), start + why);
        }
        boolean fails = (gap.type() == Placeholder.Type.LABELS || gap.type() == Placeholder.Type.ANNOTATIONS)
                && draft.values().containsKey(gap.key());
        String message = start + gap + (fails ? " fails the rule's require" : " has no value here");
        if (gap.type() == Placeholder.Type.ROW && row().isEmpty()) {
            message += rowKey().map(key -> ", since the lookup has no row " + Text.quote(key))
                    .orElse("");
        }
        return gap.equals(Placeholder.USER)
                ? new Problem(Reason.NO_CREATOR, rule.name(), message + ", since the creator was not recorded")
                : new Problem(Reason.NO_VALUE, rule.name(), message);
    }

    private @Nullable String find(Placeholder placeholder) {
        String name = draft.input().namespace().name();
        return switch (placeholder.type()) {
            case NAME -> name;
            case PARENT -> draft.position().parent();
            case MATCH -> rule.match().group(name, placeholder.argument());
            case LABELS -> placeholder.argument().equals(Keys.NAME.name()) ? name : unlessFailing(placeholder.key());
            case USER -> draft.input().record().managed().creator();
            case ANNOTATIONS -> unlessFailing(placeholder.key());
            case PARENT_LABELS, PARENT_ANNOTATIONS ->
                parent().map(parent -> parent.get(placeholder.key())).orElse(null);
            case ROW ->
                row().map(cells -> cells.get(placeholder.argument()) instanceof String text ? text : null)
                        .orElse(null);
            case EXPRESSION ->
                Optional.of(jsonOf(placeholder))
                        .filter(JsonNode::isValueNode)
                        .map(JsonNode::asText)
                        .orElse(null);
        };
    }

    /** A value that the rule itself would refuse got in before the rule did, and must decide nothing. */
    private @Nullable String unlessFailing(Key key) {
        String value = draft.values().get(key);
        // It can never be stored, and a chain of values that repeat each other would fill the heap.
        if (value != null && value.length() > Syntax.MAX_ANNOTATION_BYTES) {
            return null;
        }
        Constraints require = value == null ? null : rule.find(Spec.REQUIRE).orElse(null);
        if (value == null || require == null) {
            return value;
        }
        TextPattern pattern = require.keys().get(key);
        boolean fails = (pattern != null && !pattern.matches(value))
                || require.validations().stream()
                        .map(Constraints.Validation::expression)
                        // One that reads the row would need this very value to find that.
                        .filter(expression -> !expression.readsTheRequest()
                                && !expression.variables().contains("row"))
                        .map(expression -> evaluate(expression, false))
                        // A key that it missed may be a later rule's to set.
                        .anyMatch(run -> !run.outcome().isTrue()
                                && !run.loops()
                                && run.keys().containsKey(key)
                                && !(run.outcome().hasFailed()
                                        && (run.unknown() || run.keys().containsValue(Optional.empty()))));
        return fails ? null : value;
    }
}
