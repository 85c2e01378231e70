package dev.ration.quota.exact;

import dev.ration.flow.Time;
import dev.ration.notify.Notifications;
import dev.ration.quota.LevelMeter;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.DailyPoints;
import dev.ration.quota.account.Warnings;
import dev.ration.quota.exact.lanes.LaneShape;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.value.Names;
import java.util.random.RandomGenerator;

/** The exact path, put together. Its parts share one process's caches. */
public record Ledger(
        Accounts accounts,
        Warnings warnings,
        Reserving reserving,
        LevelMeter meter,
        Transfers transfers,
        Adjustments adjustments,
        Moves moves,
        NewMembers newMembers,
        FirstCharges firstCharges,
        CreditAccounts credits,
        OpenHolds openHolds,
        AccountSweeper sweeper,
        DailyPoints dailyPoints,
        ReportIndex reportIndex) {
    public static Ledger of(
            Table table,
            TermsCache termsCache,
            Notifications notifications,
            LaneShape shape,
            long historyMillis,
            Time time,
            RandomGenerator random) {
        var accounts = new Accounts(table, time);
        var balances = new CreditBalances(table, accounts, time);
        var warnings = new Warnings(table, termsCache, accounts, balances, notifications, time);
        var reservations = new Reservations(table, accounts, time, Names.ALL);
        var lanes = new Lanes(table, accounts, shape, Reservations.KEPT_MILLIS, time, random);
        var generations = new Generations(table);
        var points = new DailyPoints(table, historyMillis);
        var reportIndex = new ReportIndex(table, termsCache, time, historyMillis);
        var credits = new CreditAccounts(table, termsCache, accounts, balances, lanes, time);
        var holdWrites = new HoldWrites(table, accounts, reservations, lanes, generations, time);
        var refunds = new Refunds(table, termsCache, accounts, balances, reservations, generations, time, random);
        var parts = new AttemptHolds.Parts(accounts, holdWrites, balances, refunds, generations, time);
        var protocol = new Protocol(termsCache, reservations, parts, time, random);
        var decisions = new ExactDecisions(accounts, balances, reservations, warnings, time);
        var growth = new Growth(protocol, reservations, time);
        var events = new EventBatches(table, protocol, reservations, decisions, time, random);
        var adjustments = new Adjustments(table, termsCache, protocol, decisions, time, random);
        var openHolds = new OpenHolds(table, accounts, reservations, time);
        var hierarchy = new Hierarchy(table, time);
        var moves = new Moves(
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
        var creditSweeper = new CreditSweeper(table, termsCache, accounts, credits, warnings, time);
        var sweeper = new AccountSweeper(
                table, termsCache, accounts, reservations, warnings, creditSweeper, lanes, points, reportIndex, time);
        return new Ledger(
                accounts,
                warnings,
                new Reserving(termsCache, accounts, reservations, protocol, growth, decisions, time, random),
                new ExactMeter(accounts, reservations, protocol, decisions, events, adjustments, time, random),
                new Transfers(termsCache, protocol, decisions, random),
                adjustments,
                moves,
                new NewMembers(table, accounts, moves, hierarchy),
                new FirstCharges(table, accounts, reservations, holdWrites, generations, warnings, time, random),
                credits,
                openHolds,
                sweeper,
                points,
                reportIndex);
    }
}
