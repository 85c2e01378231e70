package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Standing;
import dev.ration.quota.Standing.CreditFigures;
import dev.ration.quota.exact.Transfers;
import dev.ration.simulation.Model.Binding;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.terms.Policy;
import dev.ration.terms.Terms;
import dev.ration.terms.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds every answer against the {@link Model}, and at rest the table against what callers and operators were told. */
final class SystemAuditor {
    private static final long TO_ALLOW_MILLIS = 30 * Time.SECOND;
    private static final long TO_REFUSE_MILLIS = Time.SECOND;
    private static final long CLOCKS_APART_MILLIS = 2 * Weather.MOST_SKEW_MILLIS;

    final Charges charges;
    final Months months;
    TopUps topUps;
    final List<String> faults = new ArrayList<>();

    /** How often each of the rarer things happened, so that a test can tell that runs reach them. */
    final Map<String, Integer> reached = new TreeMap<>();

    private final World world;
    private final MemoryTable table;
    private final Timeline timeline;
    private final Map<String, String> changesByActor = new LinkedHashMap<>();

    /** Since when an account's grace clock has surely been running, and under which binding. */
    private final Map<Key, Map.Entry<Binding, Long>> inGrace = new HashMap<>();

    SystemAuditor(World world, MemoryTable table, Timeline timeline) {
        this.world = world;
        this.table = table;
        this.timeline = timeline;
        this.months = new Months(world, table, faults);
        this.charges = new Charges(table);
    }

    void changed(String actor, String what) {
        changesByActor.put(actor, what);
    }

    void deleting(String user) {
        charges.erase(user);
        months.erase(user);
        topUps.deleting(user);
        count("deletion", true);
    }

    /** {@code charging} is false for a check. */
    void decided(Demand demand, Requests.Try attempt, @Nullable Decision decision, boolean charging) {
        if (decision == null) {
            return;
        }
        List<Binding> seen = decision.standings().stream()
                .map(standing -> binding(standing.terms()))
                .toList();
        world.trace(() -> "  by " + seen
                + decision.standings().stream()
                        .map(each -> " " + each.used() + "+" + each.reserved())
                        .toList());
        boolean refused = decision instanceof Decision.Refused;
        checkTerms(demand, attempt, seen, refused, charging && !refused && attempt.first());
        for (int i = 0; i < seen.size(); i++) {
            Standing standing = decision.standings().get(i);
            checkWindow(attempt, seen.get(i), standing.terms().window());
            if (!refused && attempt.first()) {
                checkAllowed(demand, attempt, seen.get(i), standing, charging);
            } else if (refused && standing.equals(decision.standing())) {
                checkRefused(demand, seen.get(i), standing);
            }
        }
        count("fast", seen.get(0).fast());
        count("refusal", refused);
        count("shadow", decision instanceof Decision.Allowed allowed && allowed.wouldRefuse());
    }

    void transferred(Demand received, Requests.Try attempt, Transfers.@Nullable Outcome outcome) {
        count("transfer", outcome instanceof Transfers.Done);
        if (outcome instanceof Transfers.Done done) {
            decided(received, attempt, done.to(), true);
        } else if (outcome instanceof Transfers.Refused refused) {
            Standing standing = refused.decision().standing();
            checkRefused(received, binding(standing.terms()), standing);
        }
    }

    /** Once every caller has its answer and the jobs have run. */
    void checkAtRest() {
        charges.audit(timeline, faults);
        months.audit();
        topUps.checkAtRest();
        Set<Object> actors = new HashSet<>();
        for (Item item : table.items()) {
            actors.add(
                    item.key().partition().startsWith("audit#") ? item.values().get("actor") : null);
            check(
                    item.values().keySet().stream().noneMatch(name -> name.matches("[+!^].*|move\\..*|notice\\..*")),
                    () -> "Work is left in " + item);
            count("paid by credit", item.has("fromCredit") && item.has("windowEnd"));
            count("window closed", item.has("closed") && item.has("windowEnd"));
        }
        changesByActor.forEach((actor, what) -> check(actors.contains(actor), () -> "The audit lacks " + what));
    }

    void check(boolean holds, Supplier<String> fault) {
        if (!holds) {
            faults.add(fault.get());
            world.trace(() -> "FAULT " + fault.get());
        }
    }

    /** The terms of an answer are those of whole settings, none of which had been replaced for longer than is stated. */
    private void checkTerms(Demand demand, Requests.Try attempt, List<Binding> seen, boolean refused, boolean charged) {
        Node node = attempt.node();
        String resource = demand.lines().get(0).resource();
        // A process that cannot read the table goes on with what it knew.
        long cached = node.failedAtMillis() >= attempt.startedAt() - Time.SECOND
                ? node.startedAtMillis
                : attempt.startedAt() - (refused ? TO_REFUSE_MILLIS : TO_ALLOW_MILLIS);
        boolean fenced = !seen.get(0).fast()
                && (resource.equals(Model.MAIL) || seen.get(0).window().equals("none"));
        Timeline.Knowledge knowledge =
                version -> charged && version.setting.startsWith("parent") && (fenced || version.deletion)
                        ? attempt.startedAt()
                        : cached;
        boolean possible = false;
        for (long at : List.of(attempt.startedAt(), world.nowMillis())) {
            possible = possible
                    || timeline.search(
                                    knowledge,
                                    settings -> seen.equals(Model.chain(
                                                    timeline,
                                                    settings,
                                                    demand.subject().name(),
                                                    resource,
                                                    at + node.skewMillis))
                                            ? seen
                                            : null)
                            != null;
        }
        check(
                possible,
                () -> (refused ? "Refused" : "Allowed") + " on wrong terms: " + seen + " and not "
                        + Model.chain(
                                timeline, timeline::latest, demand.subject().name(), resource, node.time.nowMillis()));
    }

    private void checkWindow(Requests.Try attempt, Binding binding, Window window) {
        boolean month = binding.window().equals("month");
        count("restarted month", month && months.seen(binding.subject(), window, attempt));
        check(
                (Model.mayEndAt(binding, window.endMillis())
                                || (month && months.mayRestartAt(binding.subject(), window.endMillis())))
                        && window.endMillis() > attempt.startedAt() + attempt.node().skewMillis
                        && window.startMillis() <= attempt.node().time.nowMillis(),
                () -> "The wrong window for " + binding + ": " + window);
    }

    private void checkAllowed(
            Demand demand, Requests.Try attempt, Binding binding, Standing standing, boolean charging) {
        Key account = Charges.account(standing);
        // What was counted in the other way may be unknown for a while after a change of counting.
        long before = charges.charged(charge -> charge.isOn(account)
                && (charge.amount < 0 || charge.endedAt < attempt.startedAt())
                && charge.fast == binding.fast());
        long credit = topUps.most(binding.subject(), demand.lines().get(0).resource());
        long after = before + demand.lines().get(0).amount() - credit;
        if (Charges.isMoved(account) || after <= binding.limit() || !charging) {
            return;
        }
        count("allowed in grace", true);
        // A charge that credits pay in full takes nothing from an account that was over its ceiling already.
        long paid =
                Math.min(credit, standing.credit().used() + standing.credit().reserved());
        check(
                after <= binding.ceiling() || demand.lines().get(0).amount() <= paid,
                () -> "A limit was passed: " + after + " under " + binding);
        if (credit > 0) {
            // A top-up clears the clock.
            return;
        }
        Map.Entry<Binding, Long> grace = inGrace.get(account);
        if (grace != null
                && grace.getKey().equals(binding)
                && timeline.isStillSince(grace.getValue() - TO_ALLOW_MILLIS)) {
            check(
                    attempt.startedAt() <= grace.getValue() + binding.graceMillis() + CLOCKS_APART_MILLIS,
                    () -> "A limit was passed after its grace: " + after + " under " + binding);
        } else if (before > binding.limit() && attempt.node().failedAtMillis() < attempt.startedAt()) {
            inGrace.put(account, Map.entry(binding, world.nowMillis()));
        }
    }

    private void checkRefused(Demand demand, Binding binding, Standing standing) {
        CreditFigures credit = standing.credit();
        long unpaid = demand.lines().get(0).amount() - credit.remaining();
        long after = standing.used() + standing.reserved() - credit.used() - credit.reserved() + unpaid;
        check(unpaid > 0, () -> "Refused with credit left: " + standing);
        // A grace that has ended under one policy stays ended under the next, for as long as usage is over the limit.
        boolean graceMayBeOver = standing.used() - credit.used() > binding.limit();
        count("refused after grace", after <= binding.ceiling());
        check(
                after > binding.ceiling()
                        || (graceMayBeOver && standing.graceEndsAtMillis() <= world.nowMillis() + CLOCKS_APART_MILLIS),
                () -> "Refused with room left: " + after + " under " + binding);
    }

    private void count(String what, boolean happened) {
        reached.merge(what, happened ? 1 : 0, Integer::sum);
    }

    private static Binding binding(Terms terms) {
        boolean soft = terms.isEnforced() && terms.policy().mode() == Policy.Mode.SOFT;
        return new Binding(
                terms.subject().name(),
                terms.resource().window().toString(),
                terms.resource().isFast(),
                terms.isEnforced() ? terms.limit() : Model.NONE,
                terms.isEnforced() ? terms.ceiling() : Model.NONE,
                soft ? terms.policy().graceMillis() : 0,
                terms.shadowBound());
    }
}
