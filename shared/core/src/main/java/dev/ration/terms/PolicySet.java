package dev.ration.terms;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.TableKeys;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The resources, and the policies for types and plans. It is small, and every process holds all of it.
 *
 * @param calendarsFrom by resource, the instant from which a window that is a duration follows zones and anchors. A
 *     resource that release 0.1.0 stored has none until the expire job gives it one
 * @param revisions by resource; see {@link Staged}
 */
public record PolicySet(
        Map<String, Resource> resources,
        Map<Scope, Policy> policies,
        Map<String, Long> calendarsFrom,
        Map<String, Long> revisions) {
    public static final String CALENDAR_FROM = "calendarFrom";

    /** When a resource was first defined, unless an earlier release did that. */
    public static final String CREATED_AT = "createdAt";

    /** The narrowest real policy, and a shadow one if that is narrower still. Each has what it inherits. */
    record Applicable(@Nullable Policy real, @Nullable Policy shadow) {}

    static PolicySet read(List<Item> items) {
        Map<String, Resource> resources = new LinkedHashMap<>();
        Map<Scope, Policy> policies = new LinkedHashMap<>();
        Map<String, Long> calendarsFrom = new HashMap<>();
        Map<String, Long> revisions = new HashMap<>();
        var isPolicy = items.stream().collect(Collectors.partitioningBy(item -> TableKeys.isPolicy(item.key())));
        for (Item item : requireNonNull(isPolicy.get(false))) {
            Resource resource = item.read(Resource::read);
            resources.put(resource.name(), resource);
            revisions.put(resource.name(), item.number(Staged.REVISION));
            if (item.has(CALENDAR_FROM)) {
                calendarsFrom.put(resource.name(), item.number(CALENDAR_FROM));
            }
        }
        var policySet = new PolicySet(resources, policies, calendarsFrom, revisions);
        requireNonNull(isPolicy.get(true)).stream()
                .map(policySet::inForce)
                .filter(Item::exists)
                .map(item -> item.read(Policy::read))
                .forEach(policy -> policies.put(policy.scope(), policy));
        return policySet;
    }

    public long revision(String resource) {
        return revisions.getOrDefault(resource, 0L);
    }

    /** What a policy's item says under its resource's present definition, which may be nothing. */
    public Item inForce(Item policy) {
        return policy.exists() ? Staged.inForce(policy, revision(policy.text("resource"))) : policy;
    }

    /** A subject's own policy. */
    public @Nullable Policy own(SubjectRecord subjectRecord, String resource) {
        Staged staged = subjectRecord.staged().get(resource);
        return staged == null || staged.revision() == revision(resource)
                ? subjectRecord.policies().get(resource)
                : staged.replaced();
    }

    /** The attributes to store for a resource. With a new window it has no counts that a calendar could upset. */
    public Map<String, Object> definition(Resource resource) {
        Map<String, Object> attributes = resource.stored();
        Resource before = resources.get(resource.name());
        // The lack of the attribute is also what has the accounts of release 0.1.0 indexed.
        if (before == null
                || (!before.window().equals(resource.window()) && calendarsFrom.containsKey(resource.name()))) {
            attributes.put(CALENDAR_FROM, 0L);
        }
        return attributes;
    }

    long calendarFromMillis(Resource resource) {
        return resource.window().kind() == Period.Kind.FIXED
                ? calendarsFrom.getOrDefault(resource.name(), Time.NEVER)
                : 0;
    }

    /** From the widest to the narrowest: the type's policy, the plan's, the subject's own. */
    Applicable applicable(SubjectRecord subjectRecord, @Nullable String plan, String resource) {
        String type = subjectRecord.profile().subject().type();
        @Nullable
        Policy[] candidates = {
            policies.get(new Scope(resource, type, null, null)),
            plan == null ? null : policies.get(new Scope(resource, type, plan, null)),
            own(subjectRecord, resource)
        };
        Policy real = null;
        Policy shadow = null;
        for (Policy candidate : candidates) {
            if (candidate != null) {
                Policy whole = candidate.under(real);
                shadow = whole.shadow() ? whole : null;
                real = whole.shadow() ? real : whole;
            }
        }
        return new Applicable(real, shadow);
    }
}
