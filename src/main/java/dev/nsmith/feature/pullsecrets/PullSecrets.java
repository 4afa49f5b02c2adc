package dev.nsmith.feature.pullsecrets;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.objects.Observed;
import dev.nsmith.core.objects.Writes;
import dev.nsmith.core.plan.Impact;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleField;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.engine.webhook.Endpoint;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules' {@code pullSecrets}. The accounts are not ours, so an annotation on each lists the entries that are. */
public final class PullSecrets implements Feature {
    private static final Input<Account> ACCOUNTS =
            Input.of(Selection.all(Kind.SERVICE_ACCOUNT), Account::from, Account::namespace, false);

    private static final Resource RESOURCE = new Resource(Kind.SERVICE_ACCOUNT, "serviceaccounts", true);

    @Override
    public String name() {
        return "pull-secrets";
    }

    @Override
    public List<RuleField<?>> ruleFields() {
        return List.of(WantedSecrets.FIELD);
    }

    @Override
    public List<Input<?>> objectInputs() {
        return List.of(ACCOUNTS);
    }

    @Override
    public Map<String, Endpoint> routes(Engine engine) {
        return Map.of("/pull-secrets", new PullSecretInjector(engine));
    }

    /** Only the leader knows which ServiceAccounts there are. */
    @Override
    public void countLosses(Plan old, Plan next, Impact.Losses losses) {
        if (!entriesOf(next.trace().matched()).containsAll(entriesOf(next.mayPruneFor(old)))) {
            losses.risks().add("take pull secrets from the ServiceAccounts of");
        }
    }

    @Override
    public Desired desired(Plan plan, Inventory inventory) {
        CacheStatus status = inventory.status(ACCOUNTS);
        List<ObjectAction> actions = new ArrayList<>();
        Map<DesiredObject.Id, Owner> unwanted = new HashMap<>();
        if (status == CacheStatus.SYNCED) {
            inventory
                    .in(ACCOUNTS, plan.after().name())
                    .sorted(Comparator.comparing(Account::name))
                    .forEach(account -> decide(account, plan, actions, unwanted));
        } else {
            Observed.Cache cache = new Observed.Cache(status, RESOURCE, List.of());
            for (Rule rule : plan.trace().matched()) {
                if (rule.find(WantedSecrets.FIELD).isPresent()) {
                    Owner owner = plan.facts().owner(rule);
                    Optional<Problem> obstacle = ObjectProblems.withKind(Kind.SERVICE_ACCOUNT, cache, owner);
                    actions.add(ObjectProblems.reportOrWait(obstacle, owner, Kind.SERVICE_ACCOUNT, status));
                }
            }
        }
        return new Desired(List.of(), Set.of(), actions, Set.of(), unwanted, List.of());
    }

    private static void decide(
            Account account, Plan plan, List<ObjectAction> actions, Map<DesiredObject.Id, Owner> unwanted) {
        Map<String, Rule> wanted = account.wanted(plan);
        if (!wanted.isEmpty() && account.lacksRoomFor(wanted.keySet())) {
            actions.add(ObjectProblems.report(
                    plan.facts().owner(first(wanted)),
                    Reason.TOO_LARGE,
                    account.id() + " gets no pull secrets, since it would have over " + Account.MAX_ENTRIES
                            + ", or has one with a name of over 253 characters; remove some"));
        }
        Map<String, Owner> stale = new TreeMap<>(account.added());
        stale.keySet().removeAll(wanted.keySet());
        Map<String, Owner> gone = new TreeMap<>(stale);
        gone.values().removeIf(plan.releases().negate());
        if (!stale.isEmpty()) {
            unwanted.put(account.id(), first(gone.isEmpty() ? stale : gone));
        }
        Account supplied = account.supplied(plan);
        // The leader waits before it takes anything back, and that must not hold up what is added.
        if (!gone.isEmpty()
                && (supplied.equals(account) || plan.takeBack().grace().isZero())) {
            actions.add(patch(ObjectAction.Verb.WITHDRAW, first(gone), account, supplied.without(gone.keySet())));
        } else if (!supplied.equals(account)) {
            actions.add(patch(ObjectAction.Verb.PATCH, plan.facts().owner(first(wanted)), account, supplied));
        }
    }

    private static <T> T first(Map<String, T> byEntry) {
        return byEntry.values().iterator().next();
    }

    /** The list is atomic, so only the version keeps a patch from dropping an entry that is new. */
    private static ObjectAction patch(ObjectAction.Verb verb, Owner owner, Account before, Account after) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("resourceVersion", before.resourceVersion())
                .putObject("annotations")
                .put(Account.KEY, after.note());
        patch.set(Account.FIELD, Fields.orNull(after.list()));
        JsonNode live = Json.object().set(Account.FIELD, before.list());
        JsonNode next = Json.object().set(Account.FIELD, after.list());
        ObjectChange change = new ObjectChange(
                ObjectChange.Action.UPDATE,
                Kind.SERVICE_ACCOUNT,
                before.namespace(),
                before.name(),
                owner.toString(),
                Writes.changes(Kind.SERVICE_ACCOUNT, Stream.of("/" + Account.FIELD), live, next));
        return new ObjectAction.Write(verb, owner, RESOURCE, change, live, patch);
    }

    private static Set<String> entriesOf(List<Rule> rules) {
        return rules.stream()
                .flatMap(rule -> rule.find(WantedSecrets.FIELD).stream())
                .flatMap(each -> each.names().stream().map(name -> name + each.serviceAccounts()))
                .collect(Collectors.toSet());
    }
}
