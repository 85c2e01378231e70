package dev.ration.quota.report;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.testkit.Caller;
import dev.ration.wiring.InProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Short ways to charge, to run the jobs and to read every page. */
abstract class ReportFixture extends QuotaFixture {
    void use(String subject, long amount) {
        ask("consume", subject, amount).expect(200);
    }

    /** Runs the jobs that keep the index. */
    void settle() {
        ration.time().advance(Time.SECOND);
        Stream.of("flush", "expire", "rollover")
                .forEach(job -> ration.post("/jobs/" + job, "").expect(200));
    }

    /** All pages, each account as "subject used/limit". */
    List<String> report(String options) {
        return pages("/quota/report?resource=storage&" + options, "accounts").stream()
                .map(ReportFixture::line)
                .toList();
    }

    List<String> search(String text) {
        return pages("/quota/subjects?limit=2&search=" + Caller.encode(text), "subjects").stream()
                .map(found -> found.get("subject").asText())
                .toList();
    }

    List<JsonNode> pages(String path, String field) {
        List<JsonNode> all = new ArrayList<>();
        for (String next = ""; ; ) {
            JsonNode page = ration.get(path + next).expect(200).json();
            page.get(field).forEach(all::add);
            if (page.get("next").isNull()) {
                return all;
            }
            next = "&next=" + page.get("next").asText();
        }
    }

    static String line(JsonNode account) {
        return account.get("subject").asText() + " " + account.get("used") + "/" + account.get("limit");
    }

    void upgrade() {
        table().delete(TableKeys.UPGRADE_BEGUN).await().indefinitely();
        try (InProcess upgraded = ration.another()) {
            upgraded.post("/jobs/expire", "").expect(200);
        }
    }

    Table table() {
        return ration.ration().parts().table();
    }
}
