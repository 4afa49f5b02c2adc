package dev.nsmith.engine.sync;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.ManifestDigest;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.Observed;
import dev.nsmith.core.objects.ProvisionedObject;
import dev.nsmith.core.objects.StoredForms;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.TreeReader;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Answers a diff's reads from the API server. */
final class LiveReads {
    private static final long ROOM_FOR_MANIFESTS = 24 << 20;
    private static final Duration TIME_TO_TRY = Duration.ofSeconds(5);

    private final Cluster cluster;
    private final NameSurvey survey;

    /** By digest, the least recently used first. Many namespaces want the same few. */
    private final Map<String, Map.Entry<ObjectNode, Long>> manifests = new LinkedHashMap<>(16, 0.75f, true);

    LiveReads(Cluster cluster) {
        this.cluster = cluster;
        this.survey = new NameSurvey(cluster);
    }

    /** Notes the answer in what the diff has observed, and returns its weight. */
    long answer(ObjectAction.Read read, Diff diff) {
        Observed observed = diff.observed();
        List<DesiredObject> wanted = diff.desired().named(read.id()).toList();
        for (DesiredObject object : wanted) {
            if (object.isAbridged()) {
                observed.manifests().put(object.digest().digest(), manifestOf(object, read.resource()));
            }
        }
        if (read.manifestOnly()) {
            return 0;
        }
        ObjectNode live = !observed.knowsOf(read.id()) && survey.showsAbsent(read)
                ? null
                : cluster.get(read.resource(), read.namespace(), read.id().name())
                        .orElse(null);
        if (live == null) {
            observed.read().put(read.id(), MissingNode.getInstance());
            return 0;
        }
        for (DesiredObject object : wanted) {
            if (!object.isCreateOnly()) {
                ObjectNode whole =
                        observed.manifests().getOrDefault(object.digest().digest(), object.manifest());
                learnStoredForm(object.with(whole), live, read, diff);
            }
        }
        observed.read().put(read.id(), live);
        return TreeReader.weightOf(live);
    }

    /** Someone who may not try the update, as in a read-only plan, has only the mark to go by. */
    private void learnStoredForm(DesiredObject desired, ObjectNode live, ObjectAction.Read read, Diff diff) {
        ProvisionedObject ours = ProvisionedObject.from(desired.kind(), live);
        StoredForms forms = diff.observed().forms();
        if (ours == null || ours.digest().isEmpty() || ours.hasContentOf(desired, forms)) {
            return;
        }
        ObjectNode trial = ProvisionedObject.trial(desired, live).orElse(null);
        boolean intact;
        try {
            ProvisionedObject tried = trial == null
                    ? null
                    : ProvisionedObject.from(
                            desired.kind(), cluster.withTimeout(TIME_TO_TRY).tryUpdate(read.resource(), trial));
            intact = tried != null && tried.digest().equals(ours.digest());
        } catch (ApiException e) {
            if (e.isTransient()) {
                throw e;
            }
            intact = diff.plan().facts().writer() == Facts.Writer.PERSON && (e.isForbidden() || e.isNotFound());
        }
        if (intact) {
            forms.add(desired.digest().digest(), ours.digest());
        }
    }

    ObjectNode manifestOf(DesiredObject abridged, Resource resource) {
        String digest = abridged.digest().digest();
        synchronized (this) {
            Map.Entry<ObjectNode, Long> known = manifests.get(digest);
            if (known != null) {
                return known.getKey();
            }
        }
        DesiredObject.Content content = requireNonNull(abridged.content());
        ObjectNode whole = cluster.withTimeout(Duration.ofSeconds(3))
                .get(resource, abridged.origin(), content.source())
                .map(requireNonNull(content.restore()))
                .filter(manifest -> ManifestDigest.of(manifest).digest().equals(digest))
                .orElseThrow(
                        () -> ApiException.stale(abridged.id() + " in " + abridged.origin() + " changed meanwhile"));
        remember(digest, whole);
        return whole;
    }

    private synchronized void remember(String digest, ObjectNode whole) {
        manifests.put(digest, Map.entry(whole, TreeReader.weightOf(whole)));
        long excess = manifests.values().stream().mapToLong(Map.Entry::getValue).sum() - ROOM_FOR_MANIFESTS;
        for (Iterator<Map.Entry<ObjectNode, Long>> oldest = manifests.values().iterator();
                excess > 0;
                oldest.remove()) {
            excess -= oldest.next().getValue();
        }
    }
}
