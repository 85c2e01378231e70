package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.ServerOnly;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@ServerOnly
class PoliciesPageTest extends ConsoleCase {
    @Test
    void aPolicyTakesWhatThePagePrintsAnEditRoundsNothingAndDeletingTheLastOneWarns() throws IOException {
        show("policies");
        inspect("policies");
        browser.press("Add a policy");
        browser.type("backups", Keys.TAB, Keys.TAB, "drive", Keys.TAB, "1,234,567,890,123 B");
        browser.fill("Mode", "soft");
        save("Save");
        browser.expect("main table", "every drive", "1.23 TB", "Up to 110% for 7d");

        browser.press("Edit backups for every drive");
        browser.fill("Mode", "hard");
        browser.fill("Notify at", "50 %, 90%" + Keys.ENTER);
        Browser.patiently(() -> assertThat(browser.focused()).isEqualTo("Edit backups for every drive"));
        assertThat(stored("backups"))
                .singleElement()
                .asString()
                .contains("\"limit\":1234567890123", "\"mode\":\"hard\"", "\"thresholds\":[50,90]");

        browser.press("Delete backups for every drive");
        browser.expect(FORM, "This is the last policy for backups", "every call for backups will fail");
        save("Delete");
        assertThat(stored("backups")).isEmpty();
    }

    @Test
    void aSaveOverAnothersChangeOrOverAPolicyThatExistsIsAConflict() {
        put("/quota/policies", "{'resource': 'seats', 'subjectType': 'club', 'limit': 5}");
        show("policies?resource=seats");
        browser.press("Edit seats for every club");
        put("/quota/policies", "{'resource': 'seats', 'subjectType': 'club', 'limit': 777}");
        browser.fill("Limit", "1,000,000" + Keys.ENTER);
        browser.expect(FORM, "Not saved", "Stored now", "777");
        assertThat(stored("seats").at("/0/limit").asInt()).isEqualTo(777);
        save("Replace it with mine");

        browser.press("Add a policy");
        browser.type("seats", Keys.TAB, Keys.TAB, "club", Keys.TAB, "3", Keys.ENTER);
        browser.expect(FORM, "Not saved", "Stored now", "1,000,000");
        assertThat(stored("seats").at("/0/limit").asInt()).isEqualTo(1_000_000);
    }

    @Test
    void aWindowChangesOrIsClearedForAllPoliciesOfItsResource() {
        put("/quota/policies", """
                [{'resource': 'exports', 'subjectType': 'club', 'limit': 5, 'window': 'day'},
                 {'resource': 'exports', 'subject': 'club:c', 'limit': 9, 'timeZone': 'Asia/Tokyo'}]""");
        show("policies?resource=exports");
        browser.press("Edit exports for every club");
        browser.fill("Window", "month");
        browser.expect(FORM, "changes its 1 other policy too");
        browser.field("Change all 2 policies").click();
        save("Save");
        browser.expect("main table", "5 per month", "9 per month");

        browser.press("Edit exports for every club");
        browser.fill("Window", "");
        browser.field("Change all 2 policies").click();
        save("Save");
        assertThat(stored("exports").findValuesAsText("window")).containsExactly("none", "none");
    }

    @Test
    void aCutSaysWhomItPutsOverAndWaitsForATick() throws IOException {
        show("policies");
        browser.press("Edit files for every user on team");
        browser.fill("Limit", "10,000" + Keys.ENTER);
        browser.expectMistake("Put 2 accounts over", "Tick this");
        browser.expect(FORM, "user:ana: 12,480 of 10,000", "user:andre");
        inspect("policy");
        assertThat(stored("files").at("/0/limit").asInt()).isEqualTo(50_000);
    }

    @Test
    void theServersOwnRefusalStandsByItsFieldOnASmallPhone() {
        show("policies");
        browser.resize(PHONE, 560);
        browser.press("Edit api-calls for every user");
        browser.fill("Time zone", "Mars");
        browser.press("Save");
        browser.expectMistake("Time zone", "Must be a zone such as");
        browser.fill("Time zone", "");
        browser.fill("Notify at", "80, 2000");
        browser.press("Save");
        browser.expectMistake("Notify at", "Must be a whole percentage");
    }

    @Test
    void manyPoliciesAreFiltered() {
        put(
                "/quota/policies",
                IntStream.range(0, 12)
                        .mapToObj(plan -> "{'resource': 'rooms', 'subjectType': 'club', 'plan': 'tier-%d', 'limit': 1}"
                                .formatted(plan))
                        .collect(Collectors.joining(",", "[", "]")));
        show("policies");
        browser.fill("Filter", "ROOMS tier-1");
        browser.expect(card("In force"), "3 policies", "tier-1", "tier-10", "tier-11");
        assertThat(browser.all("main tbody tr")).hasSize(3);
    }

    private JsonNode stored(String resource) {
        return admin.get("/quota/policies?resource=" + resource).json().get("policies");
    }
}
