package dev.ration.terms;

import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.cache.Copy;
import dev.ration.terms.cache.Stamps;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Answers what binds a subject, from bounded caches. Each call says how old its answer may be. */
public final class TermsCache {
    /** A plain subject takes about 400 bytes, so they fill a tenth of the heap at most. */
    private static final long SUBJECTS_CACHED = Runtime.getRuntime().maxMemory() / 4096;

    private static final String POLICY_SET = "policies";
    private static final List<String> SUBJECT_STAMPS =
            IntStream.range(0, 256).mapToObj(i -> "subjects" + i).toList();

    private final Table table;
    private final Time time;
    private final Cached<String, PolicySet> policySet;
    private final Cached<Subject, SubjectRecord> subjectRecords;
    private final SharedRuns<Opening, Void> openings = new SharedRuns<>();
    private final SharedRuns<Renewal, Cached.Entry<SubjectRecord>> renewals = new SharedRuns<>();

    private record Renewal(Subject subject, long aboveAtMillis) {}

    private record Opening(Subject subject, Resource resource, Window window) {}

    public TermsCache(Table table, Stamps stamps, Time time) {
        this.table = table;
        this.time = time;
        policySet = new Cached<>(
                stamps,
                time,
                2,
                name -> name,
                name -> table.queryAll(TableKeys.PLAN_POLICIES).map(PolicySet::read));
        subjectRecords = new Cached<>(
                stamps,
                time,
                SUBJECTS_CACHED,
                subject -> SUBJECT_STAMPS.get(Math.floorMod(subject.name().hashCode(), SUBJECT_STAMPS.size())),
                subject -> table.queryAll(TableKeys.subject(subject.name()))
                        .map(items -> SubjectRecord.read(subject, items)));
    }

    /** The chain for now, or 404 {@code no-policy}, which like any refusal rests on nothing older than a second. */
    public Uni<Chain> governing(Subject subject, String resource, long maxAgeMillis) {
        return governing(subject, resource, time.nowMillis(), maxAgeMillis);
    }

    public Uni<Chain> governing(Subject subject, String resource, long atMillis, long maxAgeMillis) {
        return lookUp(subject, resource, atMillis, maxAgeMillis)
                .map(Chain::governed)
                .onFailure(failure -> failure instanceof Problem && maxAgeMillis > Cached.TO_REFUSE_MILLIS)
                .recoverWithUni(() -> governing(subject, resource, atMillis, Cached.TO_REFUSE_MILLIS));
    }

    /**
     * The chain in the windows of {@code atMillis}, policy or not, for a resource that the caller has found in use. An
     * age of 0 reads everything anew, and so does a resource that is newer than this process's cache.
     */
    public Uni<Chain> chain(Subject subject, String resource, long atMillis, long maxAgeMillis) {
        return lookUp(subject, resource, atMillis, maxAgeMillis)
                .onFailure(failure -> failure instanceof Problem && maxAgeMillis > 0)
                .recoverWithUni(() -> lookUp(subject, resource, atMillis, 0));
    }

    private Uni<Chain> lookUp(Subject subject, String resource, long atMillis, long maxAgeMillis) {
        return read(policySet, POLICY_SET, maxAgeMillis, 0).chain(policySet -> {
            Resource defined = policySet.value().resources().get(resource);
            if (defined == null) {
                return Steps.fail(Chain.noPolicy(subject, resource));
            }
            return lineage(subject, maxAgeMillis, policySet.loadedAtMillis(), List.of())
                    .chain(lineage -> {
                        Chain chain = assemble(policySet.value(), defined, lineage, atMillis, time.nowMillis());
                        return maxAgeMillis > 0 && mayMissAWindow(chain, policySet, lineage)
                                ? noOlderThanAbove(lineage, lineage.size() - 1, policySet.loadedAtMillis())
                                        .map(fresh ->
                                                assemble(policySet.value(), defined, fresh, atMillis, time.nowMillis()))
                                : Steps.just(chain);
                    });
        });
    }

    /** What {@link #governing} would answer, if that takes no I/O and is no error. */
    public @Nullable Chain peek(Subject subject, String resource, long nowMillis, long maxAgeMillis) {
        Cached.Entry<PolicySet> policySet = this.policySet.peek(POLICY_SET, nowMillis - maxAgeMillis, nowMillis);
        Resource defined =
                policySet == null ? null : policySet.value().resources().get(resource);
        if (policySet == null || defined == null) {
            return null;
        }
        List<Cached.Entry<SubjectRecord>> lineage = new ArrayList<>(Profile.DEEPEST);
        for (Subject next = subject; next != null && lineage.size() < Profile.DEEPEST; ) {
            Cached.Entry<SubjectRecord> entry = subjectRecords.peek(
                    next, Math.max(nowMillis - maxAgeMillis, policySet.loadedAtMillis()), nowMillis);
            if (entry == null) {
                return null;
            }
            lineage.add(entry);
            next = entry.value().profile().parent();
        }
        Chain chain = assemble(policySet.value(), defined, lineage, nowMillis, nowMillis);
        return chain.hasPolicy() && !mayMissAWindow(chain, policySet, lineage) ? chain : null;
    }

    /** A chain for every resource that has ever had a policy, in the order of their names. */
    public Uni<List<Chain>> chains(Subject subject, long maxAgeMillis) {
        return policySet(maxAgeMillis)
                .call(() -> lineage(subject, maxAgeMillis, 0, List.of()))
                .chain(policySet -> Steps.all(
                        List.copyOf(policySet.resources().keySet()),
                        resource -> chain(
                                subject, resource, time.nowMillis(), Math.max(maxAgeMillis, Cached.TO_REFUSE_MILLIS))));
    }

    /** Puts the chain's present windows on record. Call it before a charge, and use the chain that it gives. */
    public Uni<Chain> open(Chain chain) {
        long now = time.nowMillis();
        List<Terms> unopened = Lists.filter(
                chain.terms(), terms -> !terms.windowOpen() && terms.window().contains(now));
        if (unopened.isEmpty()) {
            return Steps.just(chain);
        }
        // All that is under way on a busy account meets the new window at once, and one write serves for all.
        return Steps.each(
                        unopened,
                        terms -> openings.join(
                                new Opening(terms.subject(), terms.resource(), terms.window()), () -> open(terms, now)))
                .chain(() -> chain(
                        chain.subject(), chain.resource().name(), chain.instantNear(now), Cached.TO_ALLOW_MILLIS));
    }

    private Uni<Void> open(Terms terms, long nowMillis) {
        return subjectRecord(terms.subject(), Cached.TO_ALLOW_MILLIS).chain(subjectRecord -> {
            OpenWindow recorded = subjectRecord.windows().get(terms.resource().name());
            boolean opened = recorded != null
                    && recorded.period().equals(terms.resource().window())
                    && nowMillis < recorded.current().endMillis();
            return opened
                    ? Steps.done()
                    : table.update(OpenWindow.open(terms, recorded))
                            .call(() -> subjectRecords.reload(terms.subject()))
                            .replaceWithVoid();
        });
    }

    public Uni<PolicySet> policySet(long maxAgeMillis) {
        return read(policySet, POLICY_SET, maxAgeMillis, 0).map(Cached.Entry::value);
    }

    public Uni<SubjectRecord> subjectRecord(Subject subject, long maxAgeMillis) {
        return read(subjectRecords, subject, maxAgeMillis, 0).map(Cached.Entry::value);
    }

    public @Nullable SubjectRecord peekSubjectRecord(Subject subject, long nowMillis, long maxAgeMillis) {
        Cached.Entry<SubjectRecord> entry = subjectRecords.peek(subject, nowMillis - maxAgeMillis, nowMillis);
        return entry == null ? null : entry.value();
    }

    /** By the policy set as it was last read, however long ago. No I/O. */
    public boolean wasExactLevel(String resource, long nowMillis) {
        Cached.Entry<PolicySet> policySet = this.policySet.peek(POLICY_SET, 0, nowMillis);
        Resource defined =
                policySet == null ? null : policySet.value().resources().get(resource);
        return defined != null && defined.isLevel() && !defined.isFast();
    }

    /** Whether the table failed lately, so that terms may have been older than was asked. */
    public boolean servedStaleLately() {
        return policySet.servedStaleLately() || subjectRecords.servedStaleLately();
    }

    public Uni<Void> subjectChanged(Subject subject) {
        return subjectRecords.changed(subject);
    }

    public Copy copyOf(Subject subject) {
        return subjectRecords.copy(subject);
    }

    public Copy copyOfPolicySet() {
        return policySet.copy(POLICY_SET);
    }

    private <K, V> Uni<Cached.Entry<V>> read(Cached<K, V> cache, K key, long maxAgeMillis, long sinceMillis) {
        return maxAgeMillis == 0
                ? cache.reload(key)
                : cache.get(key, Math.max(sinceMillis, time.nowMillis() - maxAgeMillis));
    }

    /** No record is older than the policy set: a move fences only the resources that exist when it happens. */
    private Uni<List<Cached.Entry<SubjectRecord>>> lineage(
            Subject next, long maxAgeMillis, long sinceMillis, List<Cached.Entry<SubjectRecord>> below) {
        return read(subjectRecords, next, maxAgeMillis, sinceMillis).chain(entry -> {
            List<Cached.Entry<SubjectRecord>> lineage = new ArrayList<>(below);
            lineage.add(entry);
            Subject parent = entry.value().profile().parent();
            // Caches of different ages can show a cycle or a depth that was never stored.
            boolean cycle = lineage.stream()
                    .anyMatch(seen -> seen.value().profile().subject().equals(parent));
            if (parent != null && (cycle || lineage.size() == Profile.DEEPEST) && maxAgeMillis > 0) {
                return lineage(lineage.get(0).value().profile().subject(), 0, 0, List.of());
            }
            return parent == null || cycle || lineage.size() == Profile.DEEPEST
                    ? Steps.just(lineage)
                    : lineage(parent, maxAgeMillis, sinceMillis, lineage);
        });
    }

    /**
     * Reads again each record that is older than what is above it. That goes from the top down: the other way each
     * would end up older than its parent, and be read again by every call.
     */
    private Uni<List<Cached.Entry<SubjectRecord>>> noOlderThanAbove(
            List<Cached.Entry<SubjectRecord>> lineage, int place, long aboveAtMillis) {
        if (place < 0) {
            return Steps.just(lineage);
        }
        Cached.Entry<SubjectRecord> known = lineage.get(place);
        Profile profile = known.value().profile();
        // Shared, since only the latest of several reloads fills the cache, and under load there is always a later one.
        Uni<Cached.Entry<SubjectRecord>> current = known.loadedAtMillis() >= aboveAtMillis
                ? Steps.just(known)
                : renewals.join(
                        new Renewal(profile.subject(), aboveAtMillis), () -> subjectRecords.reload(profile.subject()));
        return current.chain(entry -> {
            if (!Objects.equals(entry.value().profile().parent(), profile.parent())) {
                return lineage(lineage.get(0).value().profile().subject(), 0, 0, List.of());
            }
            List<Cached.Entry<SubjectRecord>> renewed = new ArrayList<>(lineage);
            renewed.set(place, entry);
            return noOlderThanAbove(renewed, place - 1, entry.loadedAtMillis());
        });
    }

    private static Chain assemble(
            PolicySet policySet,
            Resource resource,
            List<Cached.Entry<SubjectRecord>> lineage,
            long atMillis,
            long nowMillis) {
        Terms[] terms = new Terms[lineage.size()];
        LocalDate anchor = null;
        String plan = null;
        for (int i = terms.length - 1; i >= 0; i--) {
            SubjectRecord subjectRecord = lineage.get(i).value();
            anchor = subjectRecord.profile().anchor() != null
                    ? subjectRecord.profile().anchor()
                    : anchor;
            plan = subjectRecord.profile().plan() != null
                    ? subjectRecord.profile().plan()
                    : plan;
            terms[i] = Terms.of(policySet, subjectRecord, resource, plan, anchor, atMillis, nowMillis);
        }
        return new Chain(List.of(terms));
    }

    /** Opening a window raises no stamp, so a record older than the zone or anchor in force may lack one. */
    private static boolean mayMissAWindow(
            Chain chain, Cached.Entry<PolicySet> policySet, List<Cached.Entry<SubjectRecord>> lineage) {
        long calendarAt = policySet.loadedAtMillis();
        for (int i = lineage.size() - 1; i >= 0; i--) {
            if (!chain.terms().get(i).windowOpen() && lineage.get(i).loadedAtMillis() < calendarAt) {
                return true;
            }
            calendarAt = Math.max(calendarAt, lineage.get(i).loadedAtMillis());
        }
        return false;
    }
}
