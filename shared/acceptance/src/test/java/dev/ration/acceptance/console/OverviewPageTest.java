package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.acceptance.ServerOnly;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.WebElement;

/** The pages that look across subjects: the overview, reports, the audit and the jobs. */
@ServerOnly
class OverviewPageTest extends ConsoleCase {
    @Test
    void theConsoleOpensOnHealthTheNearestAndTheThrottled() throws IOException {
        show("");
        browser.expect(card("Stores"), "Up");
        browser.expect(card("Jobs"), "rollover: overdue");
        browser.expect(card("Nearest their limits"), "user:ana storage", "15.6 GB of 15 GB", "104%");
        browser.expect(card("Throttled in the last hour"), "user:bo search");
        inspect("overview");
        show("audit");
        browser.expect("main table", "Policy created", "path=/reports › api_key");
        inspect("audit");
    }

    @Test
    void aReportIsFilteredAndDownloaded() throws IOException {
        show("reports?resource=storage");
        inspect("reports");
        browser.fill("Parent", "acme");
        browser.expect(".filters .mistake", "Must be type:id");
        browser.fill("Parent", "org:acme");
        browser.fill("Share at least", "80 %");
        Browser.patiently(() -> assertThat(browser.all("main tbody td:first-child"))
                .extracting(WebElement::getText)
                .containsExactly("user:ana", "user:andre"));
        browser.press("Download CSV");
        assertThat(browser.downloaded("storage-" + LocalDate.now(ZoneOffset.UTC) + ".csv"))
                .contains("user:ana", "15600000000", "user:andre")
                .doesNotContain("user:bo");
    }

    @Test
    void aJobThatIsOffIsNoSuccessAndOneWithABacklogIsBehind() {
        show("subjects");
        browser.script("""
                window.realFetch = fetch;
                const jobs = [{ name: 'expire', status: 'done' }, { name: 'reconcile', status: 'off' }];
                const health = { jobs, backlogSeconds: { expire: 600 }, overdue: [], redis: 'up', failingChannels: [] };
                fetch = async (url, options) => url === '/jobs?' ? Response.json(health) : realFetch(url, options)""");
        try {
            show("jobs");
            browser.expect(card("Jobs"), "expire: behind, with work waiting for 10 minutes");
            browser.expect(card("Last runs"), "Behind", "Off");
            assertThat(browser.all(card("Last runs") + " .good")).isEmpty();
        } finally {
            browser.script("fetch = realFetch");
        }
    }

    @Test
    void anOpenJobsPageShowsAFailingWebhookADriftAndALostRedisByItself() throws IOException {
        put("/quota/policies", "{'resource': 'photos', 'subjectType': 'album', 'limit': 100}");
        put("/quota/subjects", "{'subject': 'album:a', 'email': 'album@example.com'}");
        stage.source.sql("create view ration_source as select 'album:a' subject, 'photos' resource, 95 amount");
        show("subjects");
        // The page's ten seconds between readings pass in half of one.
        browser.script(
                "window.wait = setTimeout; setTimeout = (task, millis) => wait(task, Math.min(millis ?? 0, 500))");
        show("jobs");
        browser.expect(card("Notifications"), "No failures");

        stage.webhookStatus = 500;
        consume("album:a", "photos", 90);
        List.of("expire", "notify", "notify", "reconcile").forEach(job -> post("/jobs/" + job, "{}"));
        browser.expect(
                card("Notifications"), "Failing", "webhook began to fail", "The receiver answered 500", "given up");
        browser.expect(card("Undelivered"), "album:a", "photos: Reached 80% of the limit");
        browser.expect(card("Reconciliation"), "album:a", "raised by 5");
        assertThat(stage.mail.getReceivedMessagesForDomain("album@example.com")).hasSize(1);

        stage.redis.cli("save");
        stage.redis.kill();
        try {
            assertThat(admin.post("/jobs/flush").status()).isEqualTo(503);
            browser.expect(card("Stores"), "Redis is down");
            browser.expect(card("Jobs"), "flush: failed");
            inspect("jobs");
        } finally {
            stage.redis.restart();
        }
        Browser.patiently(() -> assertThat(admin.post("/jobs/flush").status()).isEqualTo(200));
        browser.expect(card("Stores"), "Up");

        stage.webhookStatus = 200;
        browser.press("Send them again");
        save("Send again");
        post("/jobs/notify", "{}");
        browser.expect(card("Notifications"), "No failures");
        browser.script("setTimeout = wait");
    }
}
