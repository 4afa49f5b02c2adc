package dev.nsmith.core.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import java.util.List;
import java.util.stream.Stream;

/** One decision about a namespace's objects. */
public sealed interface ObjectAction {
    Owner owner();

    enum Verb {
        CREATE,
        UPDATE,
        /** A delete and a create, for a field that cannot change. */
        REPLACE,
        PATCH,
        /** An update that lets go of an object which stays. */
        RELEASE,
        /** A patch that takes back what we added to an object of someone else. */
        WITHDRAW,
        DELETE
    }

    sealed interface Request extends ObjectAction {
        Resource resource();

        DesiredObject.Id id();
    }

    /**
     * One write, whole.
     *
     * @param live the version that was judged, if one was read
     * @param body the object or patch to send
     */
    record Write(Verb verb, Owner owner, Resource resource, ObjectChange change, JsonNode live, JsonNode body)
            implements Request {
        @Override
        public DesiredObject.Id id() {
            return new DesiredObject.Id(change.kind(), change.name());
        }

        /** Tells a repeat of one write from a write of something new. */
        public String goal() {
            JsonNode annotations = body.path("metadata").path("annotations");
            // A whole object has a mark that says what is wanted. A patch holds nothing of anyone else's.
            return verb
                    + (isPatch()
                            ? annotations.toString()
                            : annotations.path(Mark.KEY).asText());
        }

        /** Whether it is to an object of someone else. */
        boolean isPatch() {
            return verb == Verb.PATCH || verb == Verb.WITHDRAW;
        }

        /** Whether it gives up something that was stored on purpose, as opposed to adding or repairing. */
        public boolean discards() {
            if (verb != Verb.UPDATE) {
                return takesBack() || verb == Verb.REPLACE;
            }
            Mark old = Mark.on(live);
            Mark next = Mark.on(body);
            return old == null || next == null || !old.bare().equals(next.bare());
        }

        /** Whether it only brings an object up to date with the same origin, which no stale view of the rules or the tree can cause. */
        public boolean followsOrigin() {
            Mark old = verb == Verb.UPDATE && DesiredObject.hasOrigin(body) ? Mark.on(live) : null;
            Mark next = old == null ? null : Mark.on(body);
            return old != null
                    && next != null
                    && old.owner().equals(next.owner())
                    && old.prune() == next.prune()
                    && old.fields().equals(next.fields())
                    && live.at(Fields.ORIGIN).equals(body.at(Fields.ORIGIN));
        }

        /** Whether it puts back what someone changed, deleted or stripped of its mark. */
        public boolean repairs(Observed observed) {
            Mark next = observed.formerMarks().isEmpty() ? null : Mark.on(body);
            return (verb == Verb.UPDATE && !discards())
                    || (!takesBack()
                            && next != null
                            && observed.formerMarks().values().stream()
                                    .anyMatch(former -> former.name().equals(next.name())
                                            && former.wanted().equals(next.wanted())));
        }

        /** No other object's trouble delays such a write. */
        public boolean withdrawsGrant() {
            return takesBack() && grants(live);
        }

        public boolean addsGrant() {
            return verb == Verb.CREATE && grants(body);
        }

        private boolean grants(JsonNode object) {
            return DesiredObject.effectOf(change.kind(), DesiredObject.originOf(object)) == DesiredObject.Effect.GRANTS;
        }

        /** Whether, if it fails, a copy that we made would go on giving rights that its origin may no longer give. */
        public boolean leavesOutdatedRights() {
            Mark old = Mark.on(live);
            return (verb == Verb.UPDATE || verb == Verb.REPLACE)
                    && DesiredObject.givesRights(change.kind())
                    && DesiredObject.hasOrigin(live)
                    && old != null
                    && old.prune()
                    && Writes.differ(live, body, "/roleRef", "/subjects", "/rules");
        }

        /** In place of a write that {@link #leavesOutdatedRights}, where that cannot even be tried. */
        public Write deletion() {
            ObjectChange deleted = changeWith(ObjectChange.Action.DELETE, List.of());
            return new Write(Verb.DELETE, owner, resource, deleted, live, MissingNode.getInstance());
        }

        public boolean takesBack() {
            return verb == Verb.DELETE || verb == Verb.RELEASE || verb == Verb.WITHDRAW;
        }

        /** The change, given what the server made of the body: a value that it normalises may be no change at all. */
        public ObjectChange changeGiven(JsonNode stored) {
            Stream<String> paths = change.fields().stream().map(ObjectChange.FieldChange::path);
            return verb == Verb.CREATE
                    ? change
                    : changeWith(change.action(), Writes.changes(change.kind(), paths, live, stored));
        }

        private ObjectChange changeWith(ObjectChange.Action action, List<ObjectChange.FieldChange> fields) {
            return new ObjectChange(action, change.kind(), change.namespace(), change.name(), change.source(), fields);
        }
    }

    /**
     * No cache vouches for the object, so the decision needs it whole.
     *
     * @param manifestOnly whether it lacks only the whole manifest, which is at the object's origin
     */
    record Read(Owner owner, Resource resource, String namespace, DesiredObject.Id id, boolean manifestOnly)
            implements Request {}

    /** Something stays as it is: until the kind's cache is synced or, if it is, until the owner's wishes are known. */
    record Wait(Owner owner, Kind kind, CacheStatus cache) implements ObjectAction {}

    record Report(Owner owner, Problem problem) implements ObjectAction {}
}
