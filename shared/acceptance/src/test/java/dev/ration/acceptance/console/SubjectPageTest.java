package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.acceptance.ServerOnly;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@ServerOnly
class SubjectPageTest extends ConsoleCase {
    private static final String HTML_SUBJECT = "user:<img src=x onerror=alert(1)>&amp;#?";
    private static final String HTML_REASON = "<script>alert(2)</script><b>bold</b>";

    @Test
    void aSubjectIsFoundByItsEmailAsOneTypesAndShownInHumanUnits() throws IOException {
        show("subjects");
        browser.type("AN");
        browser.expect(card("Matches"), "user:ana", "user:andre");
        inspect("search");
        browser.type("A.lima@", Keys.ENTER);

        browser.expect("main dl", "org:acme", "team", "ana.lima@example.com");
        browser.expect(
                card("storage"), "15.6 GB of 15 GB", "allowed, by 650 MB more, until grace ends in 6 days 23 hours");
        browser.expect(card("Open reservations"), "upload-7", "250 MB of storage");
        browser.expect(card("Notifications"), "Reached 80% of the limit", "grace started");
        inspect("subject");

        browser.press("org:acme");
        browser.expect(card("Members by storage") + " li", "user:ana", "15.6 GB", "37% of all");
        inspect("organisation");
    }

    @Test
    void theChartGivesTheDayThatIsPointedAtAndALevelStaysAsItWas() {
        show(subject("user:ana"));
        browser.point(".u-over", 1.9 / 7);
        browser.expect(".legend", "5,300", "10,000");
        browser.fill("Resource", "storage");
        browser.expect(".legend", "15.6 GB", "Peak");

        assertThat(browser.script("""
                        return import('/console/subject/steps.js').then(({ levelSteps, DAY_MILLIS: day }) => {
                          const point = (at, used) => ({ windowStart: new Date(at * day), windowEnd: new Date((at + 1) * day), used });
                          const used = (points) => levelSteps(points, { used: 9 }, 100.5 * day, 103.5 * day).map((step) => step.used);
                          return JSON.stringify([used([point(3, 5), point(102, 9)]), used([point(3, 9)]), used([]), used([point(102, 9)])]);
                        })""")).isEqualTo("[[5,5,9,9],[9,9,9,9],[9,9,9,9],[9,9]]");
    }

    @Test
    void oneSentenceSaysWhetherGrowthIsRefusedWhyAndWhatWouldHelp() throws IOException {
        put("/quota/policies", """
                [{'resource': 'at-ceiling', 'subjectType': 'seat', 'limit': 100, 'mode': 'soft'},
                 {'resource': 'over-hard', 'subjectType': 'seat', 'limit': 100},
                 {'resource': 'org-full', 'subjectType': 'seat', 'limit': 100},
                 {'resource': 'org-full', 'subjectType': 'firm', 'limit': 10},
                 {'resource': 'shadowed', 'subjectType': 'seat', 'limit': 100, 'shadow': true}]""");
        put("/quota/subjects", "{'subject': 'seat:s', 'parent': 'firm:f'}");
        consume("seat:s", "at-ceiling", 110);
        consume("seat:s", "org-full", 10);
        consume("seat:s", "shadowed", 150);
        post("/quota/corrections", "{'subject': 'seat:s', 'resource': 'over-hard', 'used': 130, 'reason': 'r'}");
        show(subject("seat:s"));

        browser.expect(
                card("at-ceiling"), "refused because usage has reached the ceiling of 110; a grant of more than 10");
        browser.expect(card("over-hard"), "refused because usage is 30 over a hard limit; a grant of more than 30");
        browser.expect(card("org-full"), "refused because firm:f is full; only more room there would help");
        browser.expect(card("shadowed"), "Growth is allowed; a shadow policy would refuse it at 100");
        assertThat(browser.all(card("shadowed") + " .bad")).isEmpty();
        browser.screenshot("refusals");

        browser.press("Grant an increase");
        browser.fill("Resource", "org-full");
        browser.fill("Amount", "50");
        browser.expect(FORM, "rises from 100 to 150", "firm:f is full, so this alone will have no effect");
    }

    @Test
    void whatIsSaidToHelpDoesHelp() {
        put("/quota/policies", """
                [{'resource': 'odd-size', 'subjectType': 'desk', 'limit': '1 GB', 'mode': 'soft', 'ceiling': '300%'},
                 {'resource': 'odd-size', 'subject': 'desk:d', 'limit': '1 MB', 'shadow': true},
                 {'resource': 'no-grace', 'subjectType': 'desk', 'limit': 100, 'mode': 'soft', 'grace': 0},
                 {'resource': 'shut', 'subjectType': 'desk', 'limit': 0, 'window': 'year', 'counting': 'exact'},
                 {'resource': 'shut', 'subjectType': 'floor', 'limit': 20}]""");
        put("/quota/subjects", "{'subject': 'desk:d', 'parent': 'floor:f'}");
        consume("desk:d", "odd-size", 2_230_000_001L);
        consume("desk:d", "no-grace", 100);
        show(subject("desk:d"));

        browser.expect(card("odd-size"), "In grace", "a grant of 1.24 GB");
        browser.expect(card("no-grace"), "refused because the limit is reached");
        browser.expect(card("shut"), "refused because the limit is 0; a grant would help, or a credit.");
        browser.press("Add a credit");
        browser.type("50");
        browser.expect(FORM, "rises from 0 to 50", "floor:f has only 20 left");
    }

    @Test
    void aGrantTakesUnitsThatFitShowsItsResultAndAsksBeforeGoingToAnUnknownName() throws IOException {
        show(subject("user:Ana"));
        browser.expect("main", "Nothing is on record", "Did you mean user:ana?");
        assertThat(browser.all("main .good")).isEmpty();

        show(subject(HTML_SUBJECT));
        browser.press("Grant an increase");
        browser.type("5 GB", Keys.TAB, "7", Keys.TAB, HTML_REASON, Keys.ENTER);
        browser.expectMistake("Nothing is on record", "Tick this");
        browser.type(Keys.SPACE, Keys.ENTER);
        browser.expectMistake("Amount", "This is a count, and not a size");
        browser.fill("Resource", "storage");
        browser.fill("Amount", "5" + Keys.ENTER);
        browser.expectMistake("Amount", "Add a unit, such as 5 GB");
        browser.fill("Amount", "1.5 GB" + Keys.ENTER);
        browser.expectMistake("Valid for", "Add a unit, such as 7 days");
        browser.fill("Valid for", "7 days");
        browser.expect(FORM, "The limit of storage rises from 15 GB to 16.5 GB, until");
        inspect("grant");
        save("Grant");

        browser.expect(card("Grants"), "1.5 GB of storage", HTML_REASON, "in 6 days 23 hours");
        browser.expect(card("storage"), "0 B of 16.5 GB");
        browser.expect(card("Changes"), HTML_SUBJECT, HTML_REASON);
        assertThat(browser.all("main img, main script, main b")).isEmpty();
    }

    @Test
    void revokingFromAStalePageEndsNoOtherSubjectsGrantWithThatId() {
        String grant =
                "{'id': 'promo', 'subject': '%s', 'resource': 'storage', 'amount': '1 GB', 'validFor': '1d', 'reason': 'r'}";
        List.of("user:one", "user:two", "user:three").forEach(user -> post("/quota/grants", grant.formatted(user)));
        show(subject("user:one"));
        browser.press("Revoke");
        save("Revoke");
        browser.expect(card("storage"), "of 15 GB");

        show(subject("user:two"));
        browser.press("Revoke");
        admin.delete("/quota/grants/promo?subject=user:two").expect(200);
        save("Revoke");
        assertThat(admin.get("/quota/grants?subject=user:three").json().get("grants"))
                .hasSize(1);
    }

    @Test
    void theFiguresFollowADeadlineThatPassesWhileThePageIsOpen() {
        post(
                "/quota/grants",
                "{'id': 'g', 'subject': 'user:brief', 'resource': 'storage', 'amount': 1e9, 'validFor': '1h', 'reason': 'r'}");
        show("subjects");
        // With the regular readings off, only the deadline can start one.
        browser.script("window.wait = setTimeout; window.clock = Date.now;"
                + "setTimeout = (task, millis) => millis === 10000 ? 0 : wait(task, millis)");
        try {
            show(subject("user:brief"));
            browser.expect(card("storage"), "of 16 GB");
            admin.delete("/quota/grants/g?subject=user:brief").expect(200);
            browser.script("Date.now = () => clock() + 3600000");
            browser.expect(card("storage"), "of 15 GB");
        } finally {
            browser.script("setTimeout = wait; Date.now = clock");
        }
    }

    @Test
    void aCreditIsAddedSpentAndVoided() throws IOException {
        consume("user:prepaid", "api-calls", 10_000);
        show(subject("user:prepaid"));
        browser.press("Add a credit");
        browser.type("1,500", Keys.TAB, Keys.TAB, "Top-up");
        browser.expect(FORM, "rises from 0 to 1,500");
        save("Add");
        browser.expect(card("api-calls"), "Growth is allowed, by 1,500 more; credits pay for it");

        consume("user:prepaid", "api-calls", 400);
        show(subject("user:prepaid"));
        browser.expect(card("Credits"), "1,500 of api-calls", "1,100", "Top-up");
        browser.screenshot("credit");
        browser.press("Void");
        browser.expect(FORM, "loses the 1,100");
        save("Void");
        browser.expect(card("api-calls"), "refused because the limit is reached");
    }
}
