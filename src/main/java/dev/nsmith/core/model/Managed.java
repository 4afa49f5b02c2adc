package dev.nsmith.core.model;

import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What nsmith added to one namespace.
 *
 * @param namespace the name that it was made for; empty if an earlier release wrote it before the name was generated
 * @param creatorUsers the rules for whose sake the creator is kept
 * @param priorities each rule's, so that it keeps its place among the others while it is absent or invalid
 * @param restored whether it came from a backup, whose other objects may still be on their way
 * @param holders the rules that hold its Pods
 */
public record Managed(
        String namespace,
        Map<Key, Claim> claims,
        @Nullable String creator,
        Set<Owner> creatorUsers,
        Set<OwnedKind> kinds,
        Map<Owner, Integer> priorities,
        boolean restored,
        Set<Owner> holders) {
    public static Managed empty(String namespace) {
        return new Managed(namespace, Map.of(), null, Set.of(), Set.of(), Map.of(), false, Set.of());
    }

    public boolean isEmpty() {
        return claims.isEmpty() && creatorUsers.isEmpty() && kinds.isEmpty() && !restored && holders.isEmpty();
    }

    public Set<Owner> owners() {
        Set<Owner> owners = new TreeSet<>(creatorUsers);
        owners.addAll(holders);
        claims.values().forEach(claim -> owners.add(claim.owner()));
        kinds.forEach(kind -> owners.add(kind.owner()));
        return owners;
    }

    public int priorityOf(Owner owner) {
        return priorities.getOrDefault(owner, 0);
    }

    /** Without the claims that have lapsed. */
    public Managed standingOn(Map<Key, String> keys) {
        Map<Key, Claim> standing = new HashMap<>(claims);
        standing.entrySet().removeIf(entry -> !entry.getValue().holdsFor(keys.get(entry.getKey())));
        return withClaims(standing);
    }

    /** The users' own keys: these, with every claim given up. A value that the API server would refuse now does not return. */
    public Map<Key, String> undo(Map<Key, String> keys) {
        Map<Key, String> own = new HashMap<>(keys);
        own.remove(Keys.RECORD);
        claims.forEach((key, claim) -> own.compute(
                key,
                (unused, value) -> claim.replaced() == null
                                || Syntax.podSecurityFault(key, claim.replaced())
                                        .isPresent()
                        ? null
                        : claim.replaced()));
        return own;
    }

    public Managed withClaims(Map<Key, Claim> newClaims) {
        return new Managed(namespace, newClaims, creator, creatorUsers, kinds, priorities, restored, holders);
    }

    public Managed withoutClaimsOn(Set<Key> keys) {
        Map<Key, Claim> others = new HashMap<>(claims);
        others.keySet().removeAll(keys);
        return withClaims(others);
    }

    public Managed withCreator(@Nullable String newCreator) {
        return new Managed(namespace, claims, newCreator, creatorUsers, kinds, priorities, restored, holders);
    }

    public Managed withKinds(Set<OwnedKind> newKinds) {
        return new Managed(namespace, claims, creator, creatorUsers, newKinds, priorities, restored, holders);
    }

    public Managed withRestored(boolean isRestored) {
        return new Managed(namespace, claims, creator, creatorUsers, kinds, priorities, isRestored, holders);
    }
}
