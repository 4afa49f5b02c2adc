package dev.nsmith.feature.children;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.admission.Lookups;
import dev.nsmith.core.admission.Trust;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.webhook.AdmissionRequest;
import dev.nsmith.engine.webhook.AdmissionResponse;
import dev.nsmith.engine.webhook.Endpoint;
import dev.nsmith.engine.webhook.Patches;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Syntax;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Answers {@code /children}: refuses a ChildNamespace that could not be made, and stamps its creator on it for good. */
record ChildValidator(Engine engine) implements Endpoint {

    @Override
    public AdmissionResponse answer(AdmissionRequest review) {
        if (!review.overLimit().isEmpty()) {
            return AdmissionResponse.refuse(review, 413, review.overLimit());
        }
        ChildNamespace sent = ChildNamespace.from(review.object());
        if (!review.isAbout(ChildNamespace.RESOURCE.kind()) || !Syntax.isNamespaceName(sent.parent())) {
            return AdmissionResponse.allow(review);
        }
        ChildNamespace old = review.oldObject().isObject() ? ChildNamespace.from(review.oldObject()) : null;
        String user = review.userInfo().path("username").asText();
        String creator = old == null ? user : old.creator();
        // The API server has not yet dropped a status that the request brings.
        ChildNamespace child =
                sent.withCreatorAndStatus(creator, review.oldObject().path("status"));
        boolean over = old == null
                ? Duration.ZERO.equals(child.ttl())
                : child.isExpired(Instant.now()) && !child.expiresAt().equals(old.expiresAt());
        if (over) {
            return AdmissionResponse.refuse(
                    review,
                    403,
                    "that ttl is over already, since it counts from the creation of the ChildNamespace"
                            + (old == null ? "" : " at " + child.created())
                            + "; give a longer one, or delete the ChildNamespace");
        }
        Lookups lookups = engine.lookups(review);
        Facts facts = engine.facts();
        ChildGuard guard = new ChildGuard(child, facts, lookups);
        Optional<ChildGuard.Refusal> refusal = Optional.empty();
        // The leader checks again, so only a doubt is worth a read.
        boolean isPlainCreate = old == null
                && facts.tree().get(child.name()) == null
                && guard.check().isEmpty();
        if (!isPlainCreate) {
            facts = live(child, lookups);
            guard = new ChildGuard(child, facts, lookups);
            if (old == null || revives(old, child, facts)) {
                refusal = guard.check();
            } else if (!old.keys().equals(child.keys())) {
                refusal = guard.checkKeys();
            }
        }
        if (refusal.isPresent()
                && !(refusal.get().lacksSetUp()
                        && lookups.allows(Trust.ADMINISTER).orElse(false))) {
            return AdmissionResponse.refuse(review, 403, refusal.get().message());
        }
        JsonNode spec = review.object().path("spec");
        if (old == null || !spec.equals(review.oldObject().path("spec"))) {
            Optional<String> ofTheWriter = guard.checkWriter(user, review.groups(), lookups);
            if (ofTheWriter.isPresent()) {
                return AdmissionResponse.refuse(review, 403, ofTheWriter.get());
            }
        }
        List<String> warnings = new ArrayList<>();
        refusal.ifPresent(why -> warnings.add("it waits: " + why.message()));
        if (child.deletes() && cannotDelete(review)) {
            warnings.add(
                    "its namespace will stay in spite of deletionPolicy: Delete, unless nsmith is installed with --allow-delete-children");
        }
        AdmissionResponse response = AdmissionResponse.allow(review).warning(warnings);
        return creator.equals(sent.creator())
                ? response
                : response.patching(Patches.setting(review.object(), Map.of(), ChildNamespace.CREATOR, creator));
    }

    /** An edit that ends an expiry may ask for the namespace anew. One that saves it is never in the way. */
    private static boolean revives(ChildNamespace old, ChildNamespace child, Facts facts) {
        return old.isExpired(Instant.now())
                && !child.isExpired(Instant.now())
                && facts.tree().get(child.name()) == null;
    }

    /** Its parent may be only a moment old, and its name may just have been taken or freed. */
    private Facts live(ChildNamespace child, Lookups lookups) {
        Facts cached = engine.facts();
        List<String> names = List.of(child.name(), child.parent());
        Predicate<String> doubtful =
                name -> !cached.settings().excludes(name) && (cached.tree().get(name) == null || names.contains(name));
        return cached.withTree(cached.tree().withLive(names, doubtful, lookups::namespace));
    }

    private boolean cannotDelete(AdmissionRequest review) {
        try {
            Cluster brief = engine.cluster().withTimeout(Duration.ofSeconds(1));
            return review.timeLeft().toSeconds() >= 1 && !brief.access().may("delete", Resource.NAMESPACES, "");
        } catch (ApiException onlyACourtesy) {
            return false;
        }
    }
}
