package dev.nsmith.core.plan;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.rules.Exemption;
import dev.nsmith.core.rules.Match;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.kube.model.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How the rules arrived at a result, and what they had to leave open.
 *
 * @param own the users' own keys, which the steps started from
 * @param writes for each key, in order; the last one stands
 * @param mismatches why each other rule does not
 * @param undecided the owners whose wishes are not known in full, so that their objects stay
 * @param keptObjects those that stay because a fact that they need is missing
 * @param left the rules that the record shows to have something here, and that no longer match
 * @param turns the rules that apply or are undecided, in order
 * @param askedCreator the rules whose match turned on the creator, either way
 * @param requiring the rules whose requirements count, with the namespace as all rules leave it
 * @param matched the rules that match, in order
 * @param kinds those in which the rules want something that they will take back
 * @param cramped the annotations that lack room, with the record if that does
 */
public record Trace(
        Map<Key, String> own,
        Map<Key, List<Write>> writes,

        Map<String, Match.Mismatch> mismatches,
        Set<Owner> undecided,
        Set<DesiredObject.Id> keptObjects,
        List<Doubt> doubts,
        List<Rule> left,
        List<Owner> turns,
        Set<String> askedCreator,
        List<Unmet> unmet,
        List<Placeholders> requiring,
        List<Evaluation> evaluations,
        List<PodHold> holds,
        List<Rule> matched,
        List<OwnedKind> kinds,
        List<Object> notes,
        Set<Key> cramped) {

    /** The names of the rules that match, in order. */
    public List<String> applied() {
        List<String> names = new ArrayList<>(matched.size());
        matched.forEach(rule -> names.add(rule.name()));
        return names;
    }

    public List<Write> writesTo(Key key) {
        return writes.getOrDefault(key, List.of());
    }

    /** The last note of this type that a feature left. */
    public <T> Optional<T> last(Class<T> type) {
        return notes.stream().filter(type::isInstance).map(type::cast).reduce((earlier, later) -> later);
    }

    /** Whether the owner of an object may still want it, and would then win it from the other rule. */
    public boolean keepsAgainst(Owner owner, Owner other) {
        return undecided.contains(owner) && outranks(owner, other);
    }

    /** Whether it is out of the rule by an exception, which never counts towards a pause. */
    public boolean isExempt(Rule rule) {
        return mismatches.get(rule.name()) instanceof Exemption;
    }

    public boolean isInDoubt(Owner owner, DesiredObject.Id id) {
        return doubts.stream().anyMatch(doubt -> doubt.covers(owner, id));
    }

    public boolean outranks(Owner owner, Owner other) {
        return turns.indexOf(owner) > turns.indexOf(other);
    }

    Trace amended(Set<Key> keys, Map<Key, List<Write>> newWrites, Collection<Placeholders> alsoRequiring) {
        List<Unmet> allUnmet = new ArrayList<>(unmet);
        alsoRequiring.forEach(place -> allUnmet.addAll(Unmet.in(place)));
        List<Placeholders> allRequiring = new ArrayList<>(requiring);
        allRequiring.addAll(alsoRequiring);
        return new Trace(
                own,
                newWrites,
                mismatches,
                undecided,
                keptObjects,
                doubts,
                left,
                turns,
                askedCreator,
                allUnmet,
                allRequiring,
                evaluations,
                holds,
                matched,
                kinds,
                notes,
                keys);
    }
}
