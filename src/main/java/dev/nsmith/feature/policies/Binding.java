package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A PlacementBinding.
 *
 * @param override the binding's spelling of "enforce", or empty
 * @param restricted it only overrides, on clusters that another binding selects
 * @param fault what is wrong with it, or empty. A faulty binding has no subjects
 */
record Binding(
        Ref ref,
        String uid,
        PlacementRef placement,
        Set<Ref> policies,
        Set<Ref> sets,
        String override,
        boolean restricted,
        String fault) {

    static Binding from(JsonNode object) {
        Ref ref = Ref.of(object);
        JsonNode placement = object.path("placementRef");
        String fault = faultOf(object);
        JsonNode subjects = fault.isEmpty() ? object.path("subjects") : Json.array();
        return new Binding(
                ref,
                Json.uid(object),
                new PlacementRef(
                        names(placement, Ocm.RULE) ? Ocm.RULE : Ocm.PLACEMENT,
                        ref.sibling(placement.path("name").asText())),
                subjectsOf(Ocm.POLICY, subjects, ref),
                subjectsOf(Ocm.SET, subjects, ref),
                overrideOf(object),
                object.path("subFilter").asText().equals("restricted"),
                fault);
    }

    Optional<String> problem() {
        return fault.isEmpty() ? Optional.empty() : Optional.of("binds nothing: " + fault);
    }

    private static String faultOf(JsonNode object) {
        JsonNode placement = object.path("placementRef");
        if (!names(placement, Ocm.RULE) && !names(placement, Ocm.PLACEMENT)) {
            return "placementRef needs the apiGroup, kind and name of a " + Ocm.PLACEMENT + " or a " + Ocm.RULE;
        }
        if (object.path("subjects")
                .valueStream()
                .noneMatch(subject -> names(subject, Ocm.POLICY) || names(subject, Ocm.SET))) {
            return "subjects needs the apiGroup, kind and name of a " + Ocm.POLICY + " or a " + Ocm.SET;
        }
        // Read as unrestricted, a mistyped filter would send the policy to clusters that nobody chose.
        if (!Set.of("", "restricted").contains(object.path("subFilter").asText(""))) {
            return "subFilter must be restricted, or left out";
        }
        if (!Set.of("", "enforce", "Enforce").contains(overrideOf(object))) {
            return "bindingOverrides.remediationAction must be enforce, or left out";
        }
        return "";
    }

    private static String overrideOf(JsonNode object) {
        return object.at("/bindingOverrides/remediationAction").asText("");
    }

    private static Set<Ref> subjectsOf(Kind kind, JsonNode subjects, Ref binding) {
        return subjects.valueStream()
                .filter(subject -> names(subject, kind))
                .map(subject -> binding.sibling(subject.path("name").asText()))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static boolean names(JsonNode reference, Kind kind) {
        return reference.path("apiGroup").asText().equals(kind.group())
                && reference.path("kind").asText().equals(kind.name())
                && !reference.path("name").asText("").isEmpty();
    }
}
