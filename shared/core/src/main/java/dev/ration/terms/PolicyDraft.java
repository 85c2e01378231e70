package dev.ration.terms;

import static java.util.Objects.requireNonNull;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.table.Versions;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy as a caller wrote it, before what it leaves out is inherited from its resource.
 *
 * @param writtenInBytes whether the limit carried a unit such as GB, which makes a new resource one of bytes
 * @param version the one that it must replace, or {@link Versions#ANY}
 * @param path where the draft stood in its request, for errors
 */
public record PolicyDraft(
        Policy policy,
        @Nullable Period window,
        Resource.@Nullable Counting counting,
        Resource.@Nullable Unit unit,
        boolean writtenInBytes,
        long version,
        String path) {

    /**
     * The resources that a batch of drafts describes.
     *
     * @param known the resources that already have policies
     * @param shared those of them that keep a policy which the batch does not replace, and so cannot be redefined
     */
    public static Map<String, Resource> resources(
            List<PolicyDraft> drafts, Map<String, Resource> known, Set<String> shared) {
        Set<Scope> scopes = new HashSet<>();
        Map<String, List<PolicyDraft>> byResource = new LinkedHashMap<>();
        for (PolicyDraft draft : drafts) {
            if (!scopes.add(draft.policy.scope())) {
                throw Problem.invalid("repeats an earlier policy for "
                                + draft.policy.scope().fields())
                        .at(draft.path);
            }
            byResource
                    .computeIfAbsent(draft.policy.scope().resource(), name -> new ArrayList<>())
                    .add(draft);
        }
        Map<String, Resource> resources = new LinkedHashMap<>();
        byResource.forEach((name, group) -> {
            Resource before = known.get(name);
            Resource resource = before != null && shared.contains(name) ? before : define(name, group, before);
            group.forEach(draft -> draft.mustAgreeWith(resource));
            resources.put(name, resource);
        });
        return resources;
    }

    /** Refuses a setting that nothing would read. {@code resources} are those that the drafts describe. */
    public static void mustTakeEffect(List<PolicyDraft> drafts, Map<String, Resource> resources, PolicySet policySet) {
        Map<Scope, Policy> after = new HashMap<>(policySet.policies());
        drafts.forEach(draft -> after.put(draft.policy.scope(), draft.policy));
        for (PolicyDraft draft : drafts) {
            Policy policy = draft.policy;
            Resource resource = requireNonNull(resources.get(policy.scope().resource()));
            if (!resource.window().keepsTo(policy.timeZone())) {
                throw draft.noEffect(
                        "timeZone",
                        resource.isLevel()
                                ? "is only for a resource with a window; leave it out"
                                : "a window under an hour is counted from the epoch, and " + resource.window()
                                        + " does not fall on that zone's clock; leave it out");
            }
            if (policy.given().ceiling() != null
                    && policy.given().mode() == null
                    && after.values().stream().noneMatch(draft::mayInheritSoftFrom)) {
                throw draft.noEffect("ceiling", "is only for mode soft, and no wider policy is soft");
            }
        }
    }

    private boolean mayInheritSoftFrom(Policy other) {
        Scope own = policy.scope();
        Subject subject = own.subject();
        return other.mode() == Policy.Mode.SOFT
                && !other.shadow()
                && other.scope().resource().equals(own.resource())
                && Objects.equals(other.scope().subjectType(), subject == null ? own.subjectType() : subject.type())
                && (subject != null || other.scope().isWidest());
    }

    private Problem noEffect(String name, String detail) {
        return new Problem(Code.NO_EFFECT, detail).at(field(name));
    }

    private static Resource define(String name, List<PolicyDraft> group, @Nullable Resource before) {
        Period window = group.stream()
                .flatMap(draft -> Stream.ofNullable(draft.window))
                .findFirst()
                .orElse(before == null ? Period.NONE : before.window());
        boolean level = window.equals(Period.NONE);
        Resource.Counting usual = level ? Resource.Counting.EXACT : Resource.Counting.FAST;
        Resource.Counting counting = group.stream()
                .flatMap(draft -> Stream.ofNullable(draft.counting))
                .findFirst()
                .orElse(before == null || before.isLevel() != level ? usual : before.counting());
        if (level && counting == Resource.Counting.FAST) {
            throw new Problem(Code.FAST_NEEDS_WINDOW, "fast counting needs a window")
                    .at(group.get(0).field("counting"));
        }
        boolean bytes = group.stream().anyMatch(PolicyDraft::writtenInBytes);
        Resource.Unit unit = group.stream()
                .flatMap(draft -> Stream.ofNullable(draft.unit))
                .findFirst()
                .orElse(before != null ? before.unit() : bytes ? Resource.Unit.BYTES : Resource.Unit.COUNT);
        return new Resource(name, window, counting, unit);
    }

    private void mustAgreeWith(Resource resource) {
        mustAgree(resource, "window", window, resource.window());
        mustAgree(resource, "counting", counting, resource.counting());
        mustAgree(resource, "unit", unit, resource.unit());
    }

    private <T> void mustAgree(Resource resource, String name, @Nullable T given, T actual) {
        if (given != null && !given.equals(actual)) {
            String detail = "other policies give " + resource.name() + " the " + name + " "
                    + resource.fields().get(name)
                    + "; leave it out, or change all of that resource's policies in one request";
            throw new Problem(Code.RESOURCE_CONFLICT, detail).at(field(name));
        }
    }

    private String field(String name) {
        return path.isEmpty() ? name : path + "." + name;
    }
}
