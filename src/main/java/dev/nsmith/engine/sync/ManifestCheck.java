package dev.nsmith.engine.sync;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.nsmith.core.admission.ResourceAttributes;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.objects.Observed;
import dev.nsmith.core.plan.Extension;
import dev.nsmith.core.plan.KeyView;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.FieldPath;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.Lookup;
import dev.nsmith.core.rules.ObjectTemplate;
import dev.nsmith.core.rules.Placeholder;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Has the API server judge a rule's resources, in a strict dry run with sample values. */
public final class ManifestCheck {
    /** It exists in every cluster. */
    private static final String SAMPLE_NAMESPACE = "default";

    private static final Resource CLUSTER_ROLES =
            Resource.clusterScoped(Kind.RBAC + "/v1", "ClusterRole", "clusterroles");

    /** What the server would refuse in any namespace. */
    public final List<Finding> errors = new ArrayList<>();

    /** What may be wrong, or could not be tried. */
    public final Map<Finding, Reason> warnings = new LinkedHashMap<>();

    private final Cluster cluster;
    private final Rule rule;
    private final Owner owner;
    private final Account account;
    private final long deadline;
    private final Map<Kind, Optional<Resource>> served = new HashMap<>();
    private final Map<JsonNode, Boolean> reviews = new HashMap<>();

    /**
     * Who will write the objects.
     *
     * @param user nsmith's ServiceAccount, if that is not the caller
     * @param isNsmith whether a lack of rights calls for a flag of {@code manifests}
     */
    public record Account(Optional<String> user, boolean isNsmith) {
        public static final Account SERVE = new Account(Optional.empty(), true);
    }

    public ManifestCheck(Cluster cluster, Settings settings, Rule rule, Account account, Duration limit) {
        this.cluster = cluster;
        this.rule = rule;
        this.owner = new Owner(rule.name(), "any");
        this.account = account;
        this.deadline = System.nanoTime() + limit.toNanos();
        FieldPath path = FieldPath.ROOT;
        try {
            for (int i = 0; i < rule.resources().size(); i++) {
                path = FieldPath.ROOT.field("spec").field("resources").item(i);
                check(rule.resources().get(i), path);
            }
            for (Extension.Source source : settings.sourcesOf(rule)) {
                path = source.field();
                check(source, path);
            }
        } catch (ApiException e) {
            warn(path, Reason.NOT_VALIDATED, "this and later resources could not be tried: " + e.getMessage());
        }
    }

    private void warn(FieldPath path, Reason reason, String message) {
        warnings.put(new Finding(path, message), reason);
    }

    /** Null, with a warning, if the kind cannot be written. */
    private @Nullable Resource resourceOf(Kind kind, FieldPath path) {
        Resource resource = served.computeIfAbsent(
                        kind, unused -> api().discovery().find(kind))
                .orElse(null);
        CacheStatus status = resource == null ? CacheStatus.MISSING : CacheStatus.SYNCED;
        Optional<Problem> obstacle =
                ObjectProblems.withKind(kind, new Observed.Cache(status, resource, List.of()), owner);
        obstacle.ifPresent(problem -> warn(path, problem.reason(), problem.message()));
        return obstacle.isPresent() ? null : resource;
    }

    private void check(Extension.Source source, FieldPath path) {
        Resource resource = resourceOf(source.kind(), path);
        if (resource != null
                && lacksRights("update", resource, source.input().selection().name(), "")) {
            String remedy = ObjectProblems.grant(owner, resource, "");
            warn(path, Reason.FORBIDDEN, "RBAC does not let nsmith " + source.action() + remedy);
        }
    }

    private void check(ObjectTemplate template, FieldPath path) {
        Resource resource = resourceOf(template.kind(), path);
        if (resource == null) {
            return;
        }
        String bound = ObjectProblems.clusterRoleOf(template.manifest());
        String role = bound.contains("${") ? "" : bound;
        String name = template.kind().equals(Kind.SECRET) ? Json.name(template.manifest()) : "";
        if (lacksRights(template.createOnly() ? "create" : "update", resource, name, role)) {
            String remedy = ObjectProblems.grant(owner, resource, role);
            warn(path, Reason.FORBIDDEN, "RBAC does not let nsmith write " + template.describe() + remedy);
        }
        if (mayWrite(Optional.empty(), "create", resource, "", role)) {
            dryRun(template, resource, path);
        } else if (account.user.isPresent() || !account.isNsmith) {
            warn(
                    FieldPath.ROOT,
                    Reason.NOT_VALIDATED,
                    "its " + resource + " were not validated, since you may not create them");
        }
    }

    private void dryRun(ObjectTemplate template, Resource resource, FieldPath path) {
        ObjectNode sample = sample(template, SAMPLE_NAMESPACE, "1");
        refusalOf(sample, resource).ifPresent(error -> {
            Optional<String> certain = certainFault(error, template, resource);
            String words = Text.shorten(Secrets.scrub(certain.orElse(error.getMessage()), sample), 500);
            if (certain.isPresent()) {
                errors.add(new Finding(path, template.describe() + ": " + words));
            } else {
                warn(
                        path,
                        Reason.NOT_VALIDATED,
                        template.describe() + " was refused in a dry run with sample values: " + words);
            }
        });
    }

    /** The server's words, if no placeholder and nothing about one namespace can be to blame. */
    private Optional<String> certainFault(ApiException error, ObjectTemplate template, Resource resource) {
        if (isUndecodable(error)) {
            // This answer names no field, so try without the values that are only samples.
            ObjectNode literal = sample(template, SAMPLE_NAMESPACE, "1");
            for (JsonPointer at : template.values().keySet()) {
                if (!at.toString().startsWith("/metadata/") && literal.at(at.head()) instanceof ObjectNode parent) {
                    parent.putNull(at.last().getMatchingProperty());
                }
            }
            return refusalOf(literal, resource)
                    .filter(ManifestCheck::isUndecodable)
                    .map(ApiException::getMessage);
        }
        List<String> faults = new ArrayList<>(invalidFields(error, template));
        if (!faults.isEmpty() && !template.values().isEmpty()) {
            // One field can be refused for what a sample put in another.
            faults.retainAll(refusalOf(sample(template, "other", "2"), resource)
                    .map(again -> invalidFields(again, template))
                    .orElse(List.of()));
        }
        return faults.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", faults));
    }

    /** Whether a real write was refused only for what placeholders put in. What is wrong everywhere shows in the dry run. */
    static boolean blamesAPlaceholder(ApiException error, ObjectTemplate template) {
        return isUndecodable(error)
                || (error.code() == 422
                        && error.causes().valueStream().anyMatch(cause -> cause.hasNonNull("field"))
                        && error.causes()
                                .valueStream()
                                .noneMatch(
                                        cause -> cause.path("message").asText().contains("immutable"))
                        && invalidFields(error, template).isEmpty());
    }

    private static boolean isUndecodable(ApiException error) {
        return error.code() == 400 && error.getMessage().contains("cannot be handled as");
    }

    /** Those that hold no placeholder. A policy's or a webhook's refusal is about no field. */
    private static List<String> invalidFields(ApiException error, ObjectTemplate template) {
        List<String> sampled = template.values().keySet().stream()
                .map(at -> steps(at.toString().replace("~1", "/")))
                .toList();
        return error.causes()
                .valueStream()
                .filter(cause -> error.code() == 422
                        && cause.path("reason").asText().startsWith("FieldValue")
                        && cause.hasNonNull("field"))
                .filter(cause -> sampled.stream()
                        .noneMatch(at -> at.startsWith(steps(cause.path("field").asText()))))
                .map(cause -> cause.path("field").asText() + ": "
                        + cause.path("message").asText())
                .toList();
    }

    /** The same for a JSON pointer and for the server's {@code spec.hard[requests.cpu]}. */
    private static String steps(String path) {
        return ("/" + path + "/").replaceAll("[./\\[\\]]+", "/");
    }

    private Optional<ApiException> refusalOf(ObjectNode object, Resource resource) {
        try {
            api().tryCreate(resource, object);
            return Optional.empty();
        } catch (ApiException e) {
            if (e.code() == 0) {
                throw e;
            }
            // A name that is taken is found out last.
            return Optional.of(e).filter(error -> !error.isStale());
        }
    }

    /** A digit does as a name, a label and a quantity. */
    private ObjectNode sample(ObjectTemplate template, String name, String digit) {
        Map<String, Object> row =
                new TreeMap<>(rule.find(Spec.LOOKUP).map(Lookup::sample).orElse(Map.of()));
        row.replaceAll((column, cell) -> digit.equals("1") || cell instanceof List ? cell : digit);
        Map<String, String> anyKey = new KeyView(Key.Section.LABEL, Set.of(), key -> digit);
        // Without a sample, the type of these is not known, and only null fits every field.
        List<Placeholder> wholeValues = template.values().entrySet().stream()
                .filter(value -> ObjectTemplate.keepsType(value.getKey(), value.getValue()))
                .map(value -> value.getValue().placeholders().get(0))
                .toList();
        ObjectNode object = Secrets.asStored(template.render(placeholder -> switch (placeholder.type()) {
            case NAME, PARENT, USER -> TextNode.valueOf(name);
            case ROW ->
                row.containsKey(placeholder.argument()) || !wholeValues.contains(placeholder)
                        ? Json.tree(row.getOrDefault(placeholder.argument(), digit))
                        : NullNode.getInstance();
            case MATCH, LABELS, ANNOTATIONS, PARENT_LABELS, PARENT_ANNOTATIONS -> TextNode.valueOf(digit);
            case EXPRESSION ->
                Optional.of(requireNonNull(placeholder.expression())
                                .program()
                                .run(variable -> variable.equals("row")
                                        ? row
                                        : variable.matches("name|parent|user") ? name : anyKey)
                                .value())
                        .filter(value -> !value.isMissingNode())
                        .orElse(wholeValues.contains(placeholder) ? NullNode.getInstance() : TextNode.valueOf(digit));
        }));
        object.withObjectProperty("metadata").put("namespace", SAMPLE_NAMESPACE);
        return object;
    }

    private boolean lacksRights(String verb, Resource resource, String name, String role) {
        try {
            return account.isNsmith && !mayWrite(account.user, verb, resource, name, role);
        } catch (ApiException e) {
            // Not everyone who plans may ask about another's rights.
            if (e.isForbidden()) {
                return false;
            }
            throw e;
        }
    }

    private boolean mayWrite(Optional<String> user, String verb, Resource resource, String name, String role) {
        return may(user, verb, resource, name) && (role.isEmpty() || may(user, "bind", CLUSTER_ROLES, role));
    }

    private boolean may(Optional<String> user, String verb, Resource resource, String name) {
        ObjectNode spec = Json.object();
        user.ifPresent(other -> spec.put("user", other)
                .putArray("groups")
                .add("system:serviceaccounts")
                .add("system:authenticated"));
        spec.set(
                "resourceAttributes",
                Json.tree(new ResourceAttributes(
                        verb, resource.kind().group(), "", resource.plural(), SAMPLE_NAMESPACE, name)));
        return reviews.computeIfAbsent(spec, unused -> api().access().allows(spec));
    }

    private Cluster api() {
        Duration left = Duration.ofNanos(deadline - System.nanoTime());
        if (left.toMillis() <= 0) {
            throw new ApiException(0, "there was no time left");
        }
        return cluster.withTimeout(left);
    }
}
