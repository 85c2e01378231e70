package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.ServerOnly;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@ServerOnly
class RulesPageTest extends ConsoleCase {
    @Test
    void aStackedRuleIsAddedEditedAndDeletedAndTheAuditShowsOnlyTheDifference() throws IOException {
        show("rules");
        browser.expect(card("In force"), "each caller", "each org", "5,000 per day");
        browser.expect(card("Envoy domains"), "edge", "path=/reports › api_key", "1,200 per minute");
        inspect("rules");
        browser.press("Add a rule");
        browser.type("export");
        browser.fill("Counted for", "Each subject of a type");
        browser.fill("Subject type", "org");
        browser.fill("Labels", "m=x");
        browser.fill("Limit", "5");
        browser.fill("Per", "minute");
        browser.press("Add a limit");
        browser.fill("Limit", "1,000");
        browser.fill("Per", "400 days" + Keys.ENTER);
        browser.expectMistake("Per", "Must be from 1ms to 366d, not \"400 days");
        inspect("rule");
        browser.fill("Per", "1d");
        save("Save");

        String name = "export for everyone with m=x, each org";
        browser.press("Edit " + name);
        browser.fill("Per", "hour");
        save("Save");
        assertThat(stored("export").findValuesAsText("name")).containsExactly("minute", "hour");

        show("audit?kind=rule");
        assertThat(browser.text(".changes")).isEqualToIgnoringWhitespace("day: per 1d → 1h day: name day → hour");

        show("rules?text=export");
        browser.press("Delete " + name);
        browser.expect(FORM, "Calls that no other rule covers will fail");
        save("Delete");
        assertThat(stored("export")).isEmpty();
    }

    @Test
    void anEditKeepsTheRestOfARuleAndMeetsAnothersChangeAsAConflict() {
        String rule = """
                {'api': 'v1*', 'by': 'type:org', 'subject': 'org:o', 'ip': '10.0.0.0/8', 'labels': {'m': 'x'},
                 'pooled': true, 'limits': [{'limit': %d, 'algorithm': 'concurrency', 'name': 'jobs'}]}""";
        put("/rate-rules", rule.formatted(7));
        show("rules?text=v1");
        browser.press("Edit");
        put("/rate-rules", rule.formatted(88));
        String before = stored("v1*").toString();
        browser.fill("Limit", "4321" + Keys.ENTER);
        browser.expect(FORM, "Not saved", "88 at once");
        save("Replace it with mine");
        String version = "\"version\":\\d+";
        assertThat(stored("v1*").toString().replaceAll(version, ""))
                .isEqualTo(before.replace(":88,", ":4321,").replaceAll(version, ""));
    }

    @Test
    void anUnlimitedRuleIsEditedAndADomainIsDeleted() {
        put("/rate-rules", "{'api': 'free', 'limits': [{'limit': 'unlimited'}]}");
        put("/rate-domains", "{'domain': 'free-edge', 'descriptors': [{'key': 'k'}]}");
        show("rules?text=free");
        browser.press("Edit");
        browser.fill("Limit", "9" + Keys.ENTER);
        browser.expectMistake("Per", "Fill this in");
        browser.fill("Per", "minute");
        save("Save");
        assertThat(stored("free").findValuesAsText("name")).containsExactly("minute");

        browser.press("Delete the domain free-edge");
        browser.expect(FORM, "will no longer be limited");
        save("Delete");
        assertThat(admin.get("/rate-domains").text()).doesNotContain("free-edge");
    }

    @Test
    void supportFollowsAThrottledCallerToItsStackedLimitsAndResetsIt() throws IOException {
        show(RationServer.SUPPORT_KEY, "callers");
        browser.expect(card("Throttled in the last hour"), "user:bo", "44 calls");
        browser.press("user:chen");
        browser.expect("main section", "0 left of 20", "each org", "4,948 left of 5,000");
        inspect("callers");
        browser.press("Reset this caller");
        save("Reset");
        browser.expect("main section", "20 left of 20", "4,948 left of 5,000");

        show(RationServer.SUPPORT_KEY, "audit?actor=sam");
        browser.expect("main table", "sam", "Caller reset", "user:chen");
    }

    private JsonNode stored(String api) {
        return admin.get("/rate-rules?api=" + api).json().get("rules");
    }
}
