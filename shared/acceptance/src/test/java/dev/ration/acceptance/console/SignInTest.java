package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.acceptance.ServerOnly;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** Keys, and what each is offered. */
@ServerOnly
class SignInTest extends ConsoleCase {
    @Test
    void aKeyMustBeKnownAndOutlastsAReloadThatMeetsA503UntilSignOut() throws IOException {
        open(stage.gateway.url() + "/console/#subjects");
        browser.type("not-a-key", Keys.ENTER);
        browser.expectMistake("Key", "The key is not known");
        inspect("sign-in");
        browser.fill("Key", RationServer.SUPPORT_KEY + Keys.ENTER);
        browser.expect("#holder", "sam · support");

        stage.gateway.hold("GET /console/session").complete(503);
        browser.reload();
        browser.expect("#holder", "sam · support");
        browser.press("Sign out");
        browser.expect("main", "Sign in");
        assertThat(browser.script("return sessionStorage.length + localStorage.length"))
                .isEqualTo(0L);
    }

    @Test
    void aKeyIsMadeSeesOnlyItsOwnResourcesAndWhenRevokedLosesNothingThatWasTyped() throws IOException {
        show("keys");
        browser.press("Make a key");
        browser.type("kim");
        browser.fill("Role", "support");
        browser.fill("Only these resources", "stor*" + Keys.ENTER);
        browser.expect(FORM, "The key of kim");
        String key = browser.all(".secret").get(0).getDomProperty("value");
        save("Done");
        browser.expect("main table", "kim", "support", "Resources: stor*", "APIs: none");
        inspect("keys");

        show(key, "overview");
        assertThat(browser.text("nav")).doesNotContain("Jobs", "Keys");
        assertThat(browser.text("main")).contains("storage").doesNotContain("files", "search");
        assertThat(browser.all("[role=alert]")).isEmpty();
        browser.press("user:andre");
        browser.press("Grant an increase");
        browser.type("1 MB", Keys.TAB, Keys.TAB, "Typed before");
        admin.delete("/keys/" + admin.get("/keys").json().at("/keys/0/id").asText())
                .expect(200);
        browser.type(Keys.ENTER);
        browser.expect("dialog.veiled", "Sign in again");
        browser.fill("Key", RationServer.SUPPORT_KEY + Keys.ENTER);
        browser.expect("#holder", "sam");
        save("Grant");
        browser.expect(card("Grants"), "Typed before");
    }

    @ParameterizedTest
    @CsvSource({
        RationServer.VIEWER_KEY + ", ''",
        RationServer.SERVICE_KEY + ", Add a credit",
        RationServer.SUPPORT_KEY + ", Grant more;Grant an increase;Add a credit;Reset this caller"
    })
    void aRoleIsOfferedOnlyWhatItMayDo(String key, String buttons) {
        List<String> offered =
                List.of(subject("user:ana"), "callers?caller=ana&api=search", "policies", "rules").stream()
                        .flatMap(page -> {
                            show(key, page);
                            assertThat(browser.all("[role=alert]")).isEmpty();
                            return browser.all("main button").stream().map(WebElement::getText);
                        })
                        .toList();
        assertThat(String.join(";", offered)).isEqualTo(buttons);
        assertThat(browser.text("nav")).doesNotContain("Keys");
    }

    @Test
    void thePageIsReachedFromTheServersAddressAndMayNotParseTextAsHtml() {
        open(stage.ration.uri() + "/");
        assertThat(browser.script("try { document.body.innerHTML = '<b>'; } catch (e) { return e.name; }"))
                .isEqualTo("TypeError");
        assertThat(browser.errors()).singleElement().asString().contains("TrustedHTML");
        assertThat(stage.ration.caller(null).get("/console").header("Location")).isEqualTo("/console/");
        assertThat(stage.ration.caller(null).get("/console/").header("Content-Security-Policy"))
                .startsWith("default-src 'none'")
                .doesNotContain("unsafe", "*", "http");
    }
}
