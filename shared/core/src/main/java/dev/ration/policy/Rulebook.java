package dev.ration.policy;

import dev.ration.subject.Profile;
import dev.ration.table.Item;
import dev.ration.table.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The resources, and the policies for types and plans. It is small, and every process holds all of it. */
public record Rulebook(Map<String, Resource> resources, Map<Scope, Policy> policies) {
    static final String PARTITION = "policies";
    static final String RESOURCE = "resource#";

    public static Key key(Resource resource) {
        return new Key(PARTITION, RESOURCE + resource.name());
    }

    static Rulebook read(List<Item> items) {
        Map<String, Resource> resources = new LinkedHashMap<>();
        Map<Scope, Policy> policies = new LinkedHashMap<>();
        for (Item item : items) {
            if (item.key().sort().startsWith(RESOURCE)) {
                Resource resource = item.read(Resource::read);
                resources.put(resource.name(), resource);
            } else {
                Policy policy = item.read(Policy::read);
                policies.put(policy.scope(), policy);
            }
        }
        return new Rulebook(resources, policies);
    }

    /** The narrowest policy: the subject's own, then its plan's, then its type's. */
    @Nullable
    Policy policyFor(Dossier dossier, String resource) {
        Policy policy = dossier.policies().get(resource);
        Profile profile = dossier.profile();
        if (policy == null && profile.plan() != null) {
            policy = policies.get(new Scope(resource, profile.subject().type(), profile.plan(), null));
        }
        return policy != null
                ? policy
                : policies.get(new Scope(resource, profile.subject().type(), null, null));
    }
}
