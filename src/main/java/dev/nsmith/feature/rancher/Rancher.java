package dev.nsmith.feature.rancher;

import dev.nsmith.core.admission.MemoisedLookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Draft;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Placeholders;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Write;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleField;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.core.rules.Schema;
import dev.nsmith.core.rules.Template;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A rule's {@code rancherProject}, and what Rancher's own webhook lets a requester do. */
public final class Rancher implements Feature {
    public static final String WEBHOOK = "rancher.cattle.io";

    public static final RuleField<Template> PROJECT = new RuleField<>(
            "rancherProject",
            Schema.text(
                    "The Rancher project for a namespace that has none, as an id (c-m-abc:p-xyz) or a display name. The assignment is never changed or taken back."),
            (field, rule) -> {
                if (field.json().isTextual() && field.json().asText().isBlank()) {
                    field.error("is empty; give a project's id or display name, or drop the field");
                }
                return rule.templates().parse(field).orElse(null);
            });

    private static final Input<String> GUARD = Input.of(
            Selection.all(Resource.VALIDATING_WEBHOOKS.kind()).named(WEBHOOK),
            object -> WEBHOOK,
            name -> Input.EVERYWHERE,
            true);

    private final Projects projects;

    public Rancher(RancherOptions options) {
        this.projects = new Projects(options);
    }

    @Override
    public String name() {
        return "rancher";
    }

    @Override
    public boolean isOptional() {
        return false;
    }

    @Override
    public List<RuleField<?>> ruleFields() {
        return List.of(PROJECT);
    }

    @Override
    public List<Input<?>> inputs() {
        return Stream.concat(Stream.of(GUARD), projects.inputs()).toList();
    }

    /** The last matching rule that names a project puts an unassigned namespace in it, for good. */
    @Override
    public void afterRules(Draft draft) {
        Rule rule = null;
        for (Rule each : draft.matched()) {
            rule = each.find(PROJECT).isPresent() ? each : rule;
        }
        if (rule == null
                || !ProjectId.isAssignable(draft.values())
                || draft.input().frozen().contains(ProjectId.ANNOTATION)) {
            return;
        }
        Placeholders turn = new Placeholders(rule, draft);
        turn.render("rancherProject", rule.get(PROJECT)).ifPresent(name -> assign(name, turn.rule(), draft));
    }

    @Override
    public boolean derives(Key key, String value, RuleSet rules) {
        return key.name().equals(ProjectId.ANNOTATION.name())
                && rules.rules().stream().anyMatch(rule -> rule.find(PROJECT).isPresent());
    }

    @Override
    public Optional<Deferral> defer(NamespaceRequest request, Plan plan, MemoisedLookups lookups) {
        return isGuarded(plan.facts()) ? RancherReviews.firstUncleared(request, plan, lookups) : Optional.empty();
    }

    private void assign(String name, Rule rule, Draft draft) {
        Facts facts = draft.facts();
        Owner owner = facts.owner(rule);
        List<ProjectId> found = projects.resolve(name, facts.inventory());
        if (found.isEmpty()) {
            draft.report(owner.problem(
                    Reason.PROJECT_UNKNOWN,
                    "no Rancher project is called " + Text.quote(name)
                            + "; create it, or pass --rancher-project NAME=ID"));
        } else if (found.size() > 1) {
            draft.report(owner.problem(
                    Reason.PROJECT_AMBIGUOUS,
                    "Rancher projects " + found + " are all called " + Text.quote(name) + "; use an id"));
        } else if (isGuarded(facts)
                && facts.writer() == Facts.Writer.NSMITH
                && !rule.get(PROJECT).placeholders().isEmpty()) {
            draft.report(
                    owner.problem(
                            Reason.PROJECT_NEEDS_APPROVAL,
                            "project " + Text.quote(name)
                                    + " is the tenant's choice; someone who may manage it must update the namespace, or run nsmith backfill"));
        } else {
            ProjectId id = found.get(0);
            draft.write(ProjectId.ANNOTATION, new Write(Write.Cause.PROJECT, owner, id.toString(), false));
            draft.write(ProjectId.LABEL, new Write(Write.Cause.PROJECT, owner, id.project(), false));
        }
    }

    /** Whether Rancher's webhook judges namespace writes. If we cannot look, asking first is safer than getting a request refused. */
    static boolean isGuarded(Facts facts) {
        return !facts.inventory().status(GUARD).isKnown()
                || facts.inventory().in(GUARD, Input.EVERYWHERE).findAny().isPresent();
    }
}
