package dev.ration.quota.exact;

import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Hold;
import dev.ration.table.TableKeys;
import dev.ration.terms.subject.Subject;
import java.util.List;
import java.util.stream.Collectors;

/** A reservation's holds as one attribute, with a line for each. */
final class StoredHolds {
    private static final String CREDIT = "credit:";

    private StoredHolds() {}

    static boolean includes(String text, String token) {
        return text.contains("\t" + token + " ");
    }

    static String write(List<Hold> holds) {
        return holds.stream().map(StoredHolds::line).collect(Collectors.joining("\n"));
    }

    static List<Hold> read(String text) {
        return text.lines()
                .map(line -> line.split("\t", -1))
                .map(parts -> Hold.read(
                        parts[2].startsWith(CREDIT)
                                ? AccountKey.of(new TableKeys.CreditParts(
                                        parts[0], parts[1], parts[2].substring(CREDIT.length())))
                                : new AccountKey(new Subject(parts[0]), parts[1], Long.parseLong(parts[2])),
                        parts[3],
                        parts[4],
                        parts[5]))
                .toList();
    }

    private static String line(Hold hold) {
        AccountKey account = hold.account();
        return String.join(
                "\t",
                account.subject().name(),
                account.resource(),
                account.isCredit() ? CREDIT + account.credit() : Long.toString(account.windowStartMillis()),
                hold.lane(),
                hold.slot(),
                hold.value());
    }
}
