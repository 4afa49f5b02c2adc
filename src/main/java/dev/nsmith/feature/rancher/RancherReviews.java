package dev.nsmith.feature.rancher;

import dev.nsmith.core.admission.Guard;
import dev.nsmith.core.admission.MemoisedLookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.ResourceAttributes;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.kube.model.Key;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The access reviews that Rancher's webhook makes. It takes our patch for the requester's own doing. */
final class RancherReviews {
    private static final List<Key> POD_SECURITY_LABELS = Stream.of("enforce", "audit", "warn")
            .flatMap(mode -> Stream.of(mode, mode + "-version"))
            .map(name -> Key.label("pod-security.kubernetes.io/" + name))
            .toList();

    private RancherReviews() {}

    /** The project comes first, since the review for pod security is about the project that the namespace is in. */
    static Optional<Guard.Deferral> firstUncleared(NamespaceRequest request, Plan plan, MemoisedLookups lookups) {
        // Putting back the stored value is no change in Rancher's eyes.
        Predicate<Key> isOurs = key ->
                plan.changeTo(key).isPresent() && !Objects.equals(plan.after().get(key), request.storedValue(key));
        if (isOurs.test(ProjectId.ANNOTATION)
                && plan.after().get(ProjectId.ANNOTATION) != null
                && !lookups.allows(toAssign(plan.after()))) {
            return Optional.of(
                    new Guard.Deferral(
                            List.of(ProjectId.ANNOTATION, ProjectId.LABEL),
                            "Rancher would not let you assign the project; nsmith does so shortly, unless your input chose it"));
        }
        List<Key> labels = POD_SECURITY_LABELS.stream().filter(isOurs).toList();
        return labels.isEmpty() || lookups.allows(toSetPodSecurity(plan.after()))
                ? Optional.empty()
                : Optional.of(new Guard.Deferral(
                        labels, "Rancher would not let you set the pod-security labels; nsmith sets them shortly"));
    }

    static ResourceAttributes toAssign(Namespace assigned) {
        return access("manage-namespaces", "", projectOf(assigned).project());
    }

    static ResourceAttributes toSetPodSecurity(Namespace namespace) {
        ProjectId id = projectOf(namespace);
        return access("updatepsa", id.cluster(), id.project());
    }

    private static ProjectId projectOf(Namespace namespace) {
        String[] parts = namespace.keys().getOrDefault(ProjectId.ANNOTATION, "").split(":", 2);
        return parts.length == 2 ? new ProjectId(parts[0], parts[1]) : new ProjectId("", "");
    }

    private static ResourceAttributes access(String verb, String namespace, String name) {
        return new ResourceAttributes(verb, Project.KIND.group(), Project.KIND.version(), "projects", namespace, name);
    }
}
