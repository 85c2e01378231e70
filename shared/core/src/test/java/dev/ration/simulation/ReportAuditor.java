package dev.ration.simulation;

import dev.ration.flow.Ids;
import dev.ration.flow.Time;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.report.Order;
import dev.ration.quota.report.ReportIndex;
import dev.ration.quota.report.ReportRow;
import dev.ration.quota.report.Reports;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.MemoryTable;
import dev.ration.table.TableKeys;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Stamps;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** At rest, holds the index against the accounts, read raw, and each resource's report against the {@link Model}. */
final class ReportAuditor {
    private final MemoryTable table;
    private final Timeline timeline;
    private final SystemAuditor auditor;
    private final Time time;
    private final TermsCache termsCache;
    private final Reports reports;

    ReportAuditor(MemoryTable table, Timeline timeline, SystemAuditor auditor, Time time) {
        this.table = table;
        this.timeline = timeline;
        this.auditor = auditor;
        this.time = time;
        termsCache = new TermsCache(table, new Stamps(table, time), time);
        reports = new Reports(table, termsCache, new ReportIndex(table, termsCache, time, Time.DAY), time);
    }

    void check() {
        for (Item item : table.items()) {
            if (item.key().partition().startsWith("account#") && AccountKey.parse(item.key()) != null) {
                Stream.of("used#", "share#").forEach(order -> checkEntry(item, order));
            } else if (item.key().partition().startsWith("report#") && item.has("used")) {
                var account = new Key(
                        "account#" + item.text("subject"), item.key().sort().split("#", 2)[1]);
                auditor.check(table.item(account).exists(), () -> "The report has a deleted account: " + item);
            }
        }
        Model.RESOURCES.forEach(resource -> Stream.of(Order.values()).forEach(order -> checkReport(resource, order)));
    }

    /** One that nothing was ever charged to need have none. */
    private void checkEntry(Item account, String order) {
        Item entry = table.item(new Key(
                "report#" + Ids.hash(TableKeys.ownerOf(account.key())),
                order + account.key().sort()));
        auditor.check(
                entry.number("used") == used(account.key())
                        && (!account.flag("closed")
                                || (!entry.exists() && !account.has("used"))
                                || Objects.equals(
                                        entry.values().get("limit"),
                                        account.values().get("limit"))),
                () -> "The report differs from history: " + entry + " for " + account);
    }

    private void checkReport(String resource, Order order) {
        List<ReportRow> rows = new ArrayList<>();
        String next = null;
        do {
            Listing<ReportRow> page = now(reports.list(
                            new Reports.Query(resource, null, null, null, null, order, next, 2)))
                    .rows();
            rows.addAll(page.entries());
            next = page.next();
        } while (next != null);
        for (String user : Model.USERS) {
            List<Model.Binding> chain = Model.chain(timeline, timeline::latest, user, resource, time.nowMillis());
            for (Model.Binding binding : chain) {
                var subject = new Subject(binding.subject());
                Key present = AccountKey.of(now(termsCache.chain(subject, resource, time.nowMillis(), 0))
                                .own())
                        .key();
                // As in history, a window that a longer one has taken over stays ended until the subject's next call.
                boolean ended = table.item(present).has("windowEnd")
                        && table.item(present).number("windowEnd") <= time.nowMillis();
                long used = ended ? 0 : used(present);
                List<ReportRow> own = rows.stream()
                        .filter(row -> row.subject().equals(subject))
                        .toList();
                auditor.check(
                        own.size() <= 1
                                && own.stream().mapToLong(ReportRow::used).sum() == used,
                        () -> "The report of " + resource + " has " + own + ", where " + subject + " uses " + used);
                auditor.check(
                        own.stream()
                                .allMatch(row -> (binding.limit() == Model.NONE || row.limit() == binding.limit())
                                        && Objects.equals(
                                                row.parent() == null
                                                        ? null
                                                        : row.parent().name(),
                                                timeline.latest(Model.parent(subject.name())))),
                        () -> "The report of " + resource + " has old terms: " + own + " under " + chain);
            }
        }
    }

    private long used(Key account) {
        return Math.max(
                0,
                Auditor.items(table, account).stream()
                        .mapToLong(item -> item.number("used") + item.number("fromCredit"))
                        .sum());
    }

    private static <T> T now(Uni<T> read) {
        return read.await().atMost(Duration.ofSeconds(10));
    }
}
