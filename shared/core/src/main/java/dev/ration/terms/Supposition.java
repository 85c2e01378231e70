package dev.ration.terms;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The limits as they would be after a change that has not been made. */
public final class Supposition {
    private final TermsCache termsCache;
    private final PolicySet policySet;
    private final Map<Scope, Optional<Policy>> policies;
    private final Map<Subject, ProfileEdit> edits;

    /** {@code lineage} is the subject and then its ancestors. */
    public record Supposed(Terms terms, List<Subject> lineage) {}

    /** Among {@code policies}, an empty one is removed. */
    public Supposition(
            TermsCache termsCache,
            PolicySet stored,
            Map<Scope, Optional<Policy>> policies,
            Map<Subject, ProfileEdit> edits) {
        this.termsCache = termsCache;
        this.policies = policies;
        this.edits = edits;
        Map<Scope, Policy> general = new HashMap<>(stored.policies());
        policies.forEach((scope, policy) ->
                general.compute(scope, (same, before) -> scope.subject() == null ? policy.orElse(null) : null));
        policySet = new PolicySet(stored.resources(), general, stored.calendarsFrom(), stored.revisions());
    }

    /** Those for types and plans. */
    public Collection<Policy> generalPolicies() {
        return policySet.policies().values();
    }

    /** The window of the terms is not to be used: it knows no anchor. */
    public Uni<Supposed> of(Subject subject, Resource resource, long nowMillis) {
        return lineage(subject, resource.name(), List.of()).map(lineage -> {
            String plan = lineage.stream()
                    .flatMap(each -> Stream.ofNullable(each.profile().plan()))
                    .findFirst()
                    .orElse(null);
            return new Supposed(
                    Terms.of(policySet, lineage.get(0), resource, plan, null, nowMillis, nowMillis),
                    Lists.map(lineage, each -> each.profile().subject()));
        });
    }

    private Uni<List<SubjectRecord>> lineage(Subject next, String resource, List<SubjectRecord> below) {
        return termsCache
                .subjectRecord(next, Cached.TO_REFUSE_MILLIS)
                .map(stored -> changed(stored, resource))
                .chain(found -> {
                    List<SubjectRecord> lineage =
                            Stream.concat(below.stream(), Stream.of(found)).toList();
                    Subject parent = found.profile().parent();
                    return parent == null || lineage.size() == Profile.DEEPEST
                            ? Steps.just(lineage)
                            : lineage(parent, resource, lineage);
                });
    }

    private SubjectRecord changed(SubjectRecord stored, String resource) {
        Subject subject = stored.profile().subject();
        ProfileEdit edit = edits.get(subject);
        Optional<Policy> own = policies.getOrDefault(
                new Scope(resource, null, null, subject), Optional.ofNullable(policySet.own(stored, resource)));
        return new SubjectRecord(
                edit == null ? stored.profile() : edit.appliedTo(stored.profile()),
                own.map(policy -> Map.of(resource, policy)).orElse(Map.of()),
                Map.of(),
                stored.grants(),
                stored.credits(),
                stored.windows(),
                stored.restartedAtMillis());
    }
}
