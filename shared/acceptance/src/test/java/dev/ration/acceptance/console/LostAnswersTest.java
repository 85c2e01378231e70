package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.acceptance.ServerOnly;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** A change that was made, and whose answer does not come. */
@ServerOnly
class LostAnswersTest extends ConsoleCase {
    private static final String SAVE = "PUT /quota/policies";

    @ParameterizedTest
    @ValueSource(ints = {504, Gateway.BROKEN})
    void theFormSaysThatItMayHaveBeenSavedShowsWhatIsStoredAndKeepsItsText(int status) throws IOException {
        edit("lost-" + status).complete(status);
        browser.expect(FORM, "This may have been saved", "Stored now", "4,321");
        assertThat(browser.field("Limit").getDomProperty("value")).isEqualTo("4321");
        browser.screenshot("lost-answer");
    }

    @Test
    void aServerThatHangsIsGivenUpOn() {
        show("subjects");
        browser.script("""
                window.timeout = AbortSignal.timeout;
                window.deadline = new AbortController();
                AbortSignal.timeout = () => deadline.signal""");
        CompletableFuture<Integer> answer = edit("hung");
        browser.script("AbortSignal.timeout = timeout; deadline.abort(new DOMException('', 'TimeoutError'))");
        browser.expect(FORM, "This may have been saved. The server did not answer in time.", "4,321");
        answer.complete(200);
    }

    @Test
    void anAnswerThatComesAfterCancelIsToldAndClosesNoOtherForm() {
        CompletableFuture<Integer> answer = edit("late");
        save("Cancel");
        browser.press("Add a policy");
        answer.complete(200);
        browser.expect("#notices", "Saved.");
        browser.expect("main table", "4,321");
        browser.expect(FORM, "Add a policy");

        answer = edit("late-failure");
        save("Cancel");
        answer.complete(504);
        browser.expect("#notices", "This may have been saved");
        browser.press("Show the form");
        assertThat(browser.field("Limit").getDomProperty("value")).isEqualTo("4321");
    }

    @Test
    void aGrantThatIsSentAgainIsGivenOnce() {
        show(subject("user:bo"));
        stage.gateway.hold("POST /quota/grants").complete(504);
        browser.press("Grant an increase");
        browser.type("1 GB", Keys.TAB, Keys.TAB, "Sorry", Keys.ENTER);
        browser.expect(FORM, "This may have been saved", "It was saved: 1 GB of storage");
        save("Grant");
        assertThat(admin.get("/quota/grants?subject=user:bo").json().get("grants"))
                .hasSize(1);
    }

    @Test
    void theKeyInUseIsNotTakenForItsSuccessorWhoseAnswerWasLost() {
        post("/keys", "{'name': 'rotated', 'role': 'viewer'}");
        show("keys");
        stage.gateway.hold("POST /keys").complete(504);
        browser.press("Make a key");
        // No resource can have this name, so no key is made.
        browser.fill("Only these resources", "a b!");
        browser.fill("Name", "rotated" + Keys.ENTER);
        browser.expect(FORM, "This may have been saved", "No new key has this name");
        save("Cancel");

        browser.press("Revoke rotated");
        save("Revoke");
        assertThat(admin.get("/keys").text()).doesNotContain("rotated");
    }

    /** Saves a new limit, and gives its answer, which is held back, once the server has made the change. */
    private CompletableFuture<Integer> edit(String resource) {
        put("/quota/policies", "{'resource': '%s', 'subjectType': 'club', 'limit': 5}".formatted(resource));
        show("policies?resource=" + resource);
        CompletableFuture<Integer> answer = stage.gateway.hold(SAVE);
        browser.press("Edit");
        browser.fill("Limit", "4321" + Keys.ENTER);
        Browser.patiently(() -> assertThat(
                        admin.get("/quota/policies?resource=" + resource).text())
                .contains(":4321"));
        return answer;
    }
}
