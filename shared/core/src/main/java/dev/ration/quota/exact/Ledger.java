package dev.ration.quota.exact;

import dev.ration.flow.Time;
import dev.ration.notify.Notifications;
import dev.ration.quota.LevelMeter;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.DailyPoints;
import dev.ration.quota.account.Unflushed;
import dev.ration.quota.account.Warnings;
import dev.ration.quota.exact.lanes.LaneShape;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.random.RandomGenerator;

/** The exact path, put together. Its parts share one process's caches. */
public final class Ledger {
    private final Accounts accounts;
    private final Warnings warnings;
    private final Reserving reserving;
    private final ExactMeter meter;
    private final Moves moves;
    private final NewMembers newMembers;
    private final FirstCharges firstCharges;
    private final AccountSweeper sweeper;
    private final OpenHolds openHolds;
    private final CreditAccounts credits;
    private final Adjustments adjustments;
    private final Transfers transfers;
    private final DailyPoints points;
    private final ReportIndex reportIndex;

    public Ledger(
            Table table,
            TermsCache termsCache,
            Notifications notifications,
            LaneShape shape,
            long historyMillis,
            Time time,
            RandomGenerator random) {
        accounts = new Accounts(table, time);
        var balances = new CreditBalances(table, accounts, time);
        warnings = new Warnings(table, termsCache, accounts, balances, notifications, time);
        var reservations = new Reservations(table, accounts, time);
        var lanes = new Lanes(table, accounts, shape, Reservations.KEPT_MILLIS, time, random);
        var generations = new Generations(table);
        points = new DailyPoints(table, historyMillis);
        reportIndex = new ReportIndex(table, termsCache, time, historyMillis);
        credits = new CreditAccounts(table, termsCache, accounts, balances, lanes, time);
        var holdWrites = new HoldWrites(table, accounts, reservations, lanes, generations, time);
        var protocol = new Protocol(
                termsCache,
                reservations,
                new AttemptHolds.Parts(
                        accounts,
                        holdWrites,
                        balances,
                        new Refunds(table, termsCache, accounts, balances, reservations, generations, time, random),
                        generations,
                        time),
                random);
        var decisions = new ExactDecisions(accounts, balances, reservations, warnings, time);
        var events = new EventBatches(table, protocol, reservations, decisions, time, random);
        adjustments = new Adjustments(table, termsCache, protocol, decisions, time, random);
        transfers = new Transfers(termsCache, protocol, decisions, random);
        reserving = new Reserving(termsCache, accounts, reservations, protocol, decisions, time, random);
        meter = new ExactMeter(accounts, reservations, protocol, decisions, events, adjustments, time, random);
        openHolds = new OpenHolds(table, accounts, reservations, time);
        var hierarchy = new Hierarchy(table, time);
        moves = new Moves(
                table,
                termsCache,
                accounts,
                lanes,
                generations,
                openHolds,
                reservations,
                adjustments,
                hierarchy,
                time,
                random);
        newMembers = new NewMembers(table, accounts, moves, hierarchy);
        firstCharges = new FirstCharges(table, accounts, reservations, holdWrites, generations, warnings, time, random);
        sweeper = new AccountSweeper(
                table,
                termsCache,
                accounts,
                reservations,
                warnings,
                new CreditSweeper(table, termsCache, accounts, credits, warnings, time),
                lanes,
                points,
                reportIndex,
                time);
    }

    /** Changes a subject's own share of a level by a signed difference, once for each id. Its ancestors follow. */
    public Uni<Void> adjust(String id, Subject subject, String resource, long difference, boolean silent) {
        return adjustments.adjust(id, subject, resource, difference, silent);
    }

    public void join(Unflushed counters) {
        accounts.join(counters);
    }

    public Accounts accounts() {
        return accounts;
    }

    public Warnings warnings() {
        return warnings;
    }

    public DailyPoints dailyPoints() {
        return points;
    }

    public ReportIndex reportIndex() {
        return reportIndex;
    }

    public Reserving reserving() {
        return reserving;
    }

    public Transfers transfers() {
        return transfers;
    }

    public LevelMeter meter() {
        return meter;
    }

    public NewMembers newMembers() {
        return newMembers;
    }

    public FirstCharges firstCharges() {
        return firstCharges;
    }

    public Moves moves() {
        return moves;
    }

    public AccountSweeper sweeper() {
        return sweeper;
    }

    public CreditAccounts credits() {
        return credits;
    }

    public OpenHolds openHolds() {
        return openHolds;
    }
}
