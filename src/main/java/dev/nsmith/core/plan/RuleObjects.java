package dev.nsmith.core.plan;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.rules.BuiltInKinds;
import dev.nsmith.core.rules.ObjectTemplate;
import dev.nsmith.core.rules.Placeholder;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns one of a rule's {@code resources} into the object that a namespace should have. */
final class RuleObjects {
    private static final JsonPointer NAME = JsonPointer.compile("/metadata/name");

    private RuleObjects() {}

    /** Empty, with a warning, if a placeholder has no value or the result would be refused. */
    static Optional<DesiredObject> render(ObjectTemplate template, Owner owner, Placeholders placeholders) {
        Rule rule = placeholders.rule();
        Draft draft = placeholders.draft();
        String what = template.describe();
        Placeholder gap = placeholders.gapIn(template).orElse(null);
        if (gap != null) {
            placeholders.skip(what, gap);
            if (placeholders.isUnknown(gap)) {
                keep(template, owner, draft);
            }
            return inDoubt(template, owner, draft);
        }
        boolean locked = rule.get(Spec.LOCK) && template.isLockable();
        // One that is the same everywhere is shared.
        ObjectNode manifest =
                template.values().isEmpty() && !locked ? template.manifest() : template.render(placeholders::jsonOf);
        String fault = Optional.ofNullable(faultIn(template.kind(), manifest.path("metadata")))
                .or(() -> faultyQuantity(template, manifest))
                .orElse(null);
        if (fault != null) {
            draft.report(owner.problem(Reason.INVALID_VALUE, "skipped " + what + ": " + fault));
            return inDoubt(template, owner, draft);
        }
        if (locked) {
            manifest.withObject("/metadata/labels").put(DesiredObject.LOCKED, "true");
        }
        DesiredObject.Upkeep upkeep = rule.prune() && !template.neverPruned()
                ? DesiredObject.Upkeep.REPAIR_AND_PRUNE
                : DesiredObject.Upkeep.REPAIR;
        return Optional.of(new DesiredObject(
                template.kind(),
                manifest,
                owner,
                template.createOnly() ? DesiredObject.Upkeep.CREATE_ONLY : upkeep,
                rule.get(Spec.ADOPT) || locked));
    }

    /** A tenant who can spoil a value must not lift a restriction that way. */
    private static Optional<DesiredObject> inDoubt(ObjectTemplate template, Owner owner, Draft draft) {
        draft.doubts.add(new Doubt(
                owner, template.kind(), template.values().containsKey(NAME) ? "" : Json.name(template.manifest())));
        return Optional.empty();
    }

    private static Optional<String> faultyQuantity(ObjectTemplate template, JsonNode manifest) {
        return template.values().keySet().stream()
                .filter(field -> BuiltInKinds.isQuantity(template.kind(), field))
                .flatMap(field -> Quantities.fault(
                        template.kind().equals(Kind.QUOTA) ? field.last().getMatchingProperty() : "",
                        manifest.at(field).asText())
                        .stream())
                .findFirst();
    }

    /** If its name is not known either, any of the rule's objects may be this one. */
    private static void keep(ObjectTemplate template, Owner owner, Draft draft) {
        if (template.values().containsKey(NAME)) {
            draft.undecided().add(owner);
        } else {
            draft.keptObjects().add(new DesiredObject.Id(template.kind(), Json.name(template.manifest())));
        }
    }

    private static @Nullable String faultIn(Kind kind, JsonNode metadata) {
        String name = metadata.path("name").asText();
        if (!(kind.group().equals(Kind.RBAC) ? Syntax.isObjectName(name) : Syntax.isSubdomain(name))) {
            return Text.quote(name) + " is not a valid name";
        }
        if (kind.equals(Kind.SERVICE_ACCOUNT) && name.equals("default")) {
            return "Kubernetes makes the ServiceAccount default";
        }
        return Json.stringMap(metadata.path("labels")).values().stream()
                .filter(value -> !Syntax.isLabelValue(value))
                .map(value -> Text.quote(value) + " is not a valid label value")
                .findFirst()
                .orElse(null);
    }
}
