package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.table.Update;
import dev.ration.terms.Credit;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Accounts for every unit of every credit, from the table's items read raw and with none of the ledger's logic. */
final class CreditAuditor {
    private final MemoryTable table;
    private final Scenario scenario;
    private final Auditor auditor;
    private final Set<Credit> voided = new HashSet<>();
    private final Map<String, Set<Key>> windows = new HashMap<>();

    private final Map<String, Long> chargedByMover = new HashMap<>();

    /** A line of a reservation's holds. */
    private record Held(String subject, String account, long amount, long credit, long after) {
        static Held read(String line) {
            String[] parts = line.split("[\t ]", -1);
            return parts.length == 10
                    ? new Held(parts[0], parts[2], Long.parseLong(parts[6], 36), 0, 0)
                    : new Held(
                            parts[0],
                            parts[2],
                            Long.parseLong(parts[6], 36),
                            Long.parseLong(parts[10], 36),
                            Long.parseLong(parts[11], 36));
        }

        boolean isOnCredit() {
            return account.startsWith("credit:");
        }
    }

    CreditAuditor(MemoryTable table, Scenario scenario, Auditor auditor) {
        this.table = table;
        this.scenario = scenario;
        this.auditor = auditor;
    }

    /** The caller has been told so. */
    void voided(Credit credit) {
        voided.add(credit);
    }

    /** After every write. */
    void landed(Update update, Item written) {
        if (!update.changes().containsKey("holds") || scenario.credits().isEmpty()) {
            return;
        }
        if (written.key().partition().startsWith("account#")) {
            windows.computeIfAbsent(written.key().partition(), any -> new LinkedHashSet<>())
                    .add(written.key());
        }
        boolean placed = update.changes().get("total") instanceof Update.Add added
                && added.amount() > 0
                && update.changes().get("holds") instanceof Update.Add holds
                && holds.amount() == 1;
        for (Credit credit : scenario.credits()) {
            long total = sum(account(credit), "total");
            auditor.check(total <= credit.amount(), () -> credit + " is over its limit, with " + total);
            if (placed && Auditor.items(table, account(credit)).contains(written)) {
                auditor.check(!voided.contains(credit), () -> credit + " should pay nothing once voided");
                update.changes()
                        .forEach((name, change) -> auditor.check(
                                !name.matches("[+!^].*")
                                        || Long.parseLong(written.text(name).split(" ", -1)[2], 36)
                                                < credit.validUntilMillis(),
                                () -> credit + " should pay nothing once expired"));
            }
        }
        for (Subject subject : scenario.strict() ? Scenario.SUBJECTS : List.<Subject>of()) {
            windows(subject)
                    .forEach(window -> auditor.check(
                            sum(window, "total") <= scenario.allowance(subject) * 3 / 2,
                            () -> window + " is over its limit"));
        }
    }

    void checkAtRest() {
        Map<String, Long> owed = new HashMap<>();
        table.items().stream()
                .filter(item -> "committed".equals(item.values().get("status")))
                .forEach(record -> charge(record, owed));
        for (Credit credit : scenario.credits()) {
            long used = owed.getOrDefault("credit:" + credit.account(), 0L);
            auditor.check(
                    used >= 0 && used == sum(account(credit), "used") && used == sum(account(credit), "total"),
                    () -> credit + " should pay " + used + ": " + Auditor.items(table, account(credit)));
        }
        for (Subject subject : Scenario.SUBJECTS) {
            List<Credit> own = scenario.credits().stream()
                    .filter(credit -> credit.subject().equals(subject))
                    .toList();
            windows(subject).forEach(window -> checkWindow(subject, window, own));
            if (scenario.orderly()) {
                checkOrder(subject, own);
            }
        }
    }

    /** What the mover's charges and refunds left on a parent, which no refund may take below nothing. */
    long chargedByMover(Subject parent) {
        long charged = chargedByMover.getOrDefault(parent.name(), 0L);
        auditor.check(charged >= 0, () -> parent + " should use more: it was refunded what another was charged");
        return charged;
    }

    Set<Key> windows(Subject subject) {
        return windows.getOrDefault("account#" + subject, Set.of());
    }

    /** A charge is laid over what was held unit by unit, in the order of taking. */
    private void charge(Item record, Map<String, Long> owed) {
        List<Held> holds = record.text("holds").lines().map(Held::read).toList();
        for (Held window : holds.stream().filter(held -> !held.isOnCredit()).toList()) {
            List<Held> parts = holds.stream()
                    .filter(held -> held.isOnCredit() && held.subject.equals(window.subject))
                    .toList();
            auditor.check(
                    parts.stream().mapToLong(Held::amount).sum() == window.credit,
                    () -> "Credits should pay what the window says: " + record);
            List<String> payers = new ArrayList<>(
                    Collections.nCopies((int) Math.abs(window.amount - window.credit - window.after), "allowance"));
            parts.forEach(part -> payers.addAll(Collections.nCopies((int) Math.abs(part.amount), part.account)));
            long charged = record.has("charge.tokens") ? record.number("charge.tokens") : Math.abs(window.amount);
            if (holds.stream().anyMatch(held -> held.subject.equals(Scenario.MOVER.name()))) {
                chargedByMover.merge(
                        window.subject,
                        Long.signum(window.amount) * Math.min(charged, Math.abs(window.amount)),
                        Long::sum);
            }
            payers.stream()
                    .limit(charged)
                    .forEach(payer -> owed.merge(payer, (long) Long.signum(window.amount), Long::sum));
        }
    }

    private void checkWindow(Subject subject, Key window, List<Credit> credits) {
        String prefix = "paid." + Long.parseLong(window.sort().split("#", -1)[1]) + ".";
        Map<String, Long> payments = new HashMap<>();
        credits.forEach(credit -> Auditor.items(table, account(credit))
                .forEach(item -> item.namesAfter(prefix)
                        .forEach(name ->
                                payments.merge(credit.id() + " " + name, item.number(prefix + name), Long::sum))));
        auditor.check(
                payments.values().stream().mapToLong(paid -> paid).sum() == sum(window, "fromCredit")
                        && payments.values().stream().allMatch(paid -> paid >= 0),
                () -> "Credits should pay " + sum(window, "fromCredit") + " of " + window + ", not " + payments);
        auditor.check(
                !scenario.orderly()
                        || sum(window, "fromCredit") == 0
                        || sum(window, "used") >= scenario.allowance(subject),
                () -> window + " should use its allowance before credits");
    }

    /** One that expires during the run may rightly be left over. */
    private void checkOrder(Subject subject, List<Credit> credits) {
        List<Credit> inTurn = credits.stream()
                .sorted(Comparator.comparingLong(Credit::validUntilMillis).thenComparingLong(Credit::number))
                .toList();
        boolean laterUsed =
                windows(subject).stream().anyMatch(window -> sum(window, "used") > scenario.allowance(subject));
        for (int i = inTurn.size() - 1; i >= 0; i--) {
            Credit credit = inTurn.get(i);
            long used = sum(account(credit), "used");
            auditor.check(
                    !laterUsed
                            || used == credit.amount()
                            || (credit.validUntilMillis() % Time.MINUTE != 0
                                    && credit.validUntilMillis() != Time.NEVER),
                    () -> credit + " should pay before what comes after it");
            laterUsed |= used > 0;
        }
    }

    private static Key account(Credit credit) {
        return new Key("credits#" + credit.subject(), credit.resource() + "#" + credit.account());
    }

    private long sum(Key account, String name) {
        return Auditor.items(table, account).stream()
                .mapToLong(item -> item.number(name))
                .sum();
    }
}
