package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.testkit.Caller;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A test of the console. Loading it is the slow part, so a test goes on in the page of the one before if it can. */
abstract class ConsoleCase {
    static final int DESK = 1200;
    static final int PHONE = 375;
    static final String FORM = "dialog[open]";

    static Stage stage;

    @RegisterExtension
    static final BeforeAllCallback STAGE = context -> stage = Stage.of(context);

    final Browser browser = stage.browser;
    final Caller admin = stage.ration.admin();

    @AfterEach
    void nothingWentWrongInThePage() {
        assertThat(browser.errors()).isEmpty();
        // This page reads nothing, so it is no load on the tests that follow.
        browser.script("location.hash = 'subjects'");
    }

    void show(String page) {
        show(RationServer.ADMIN_KEY, page);
    }

    /** Shows a page from its start, through the gateway. */
    void show(String key, String page) {
        if (!stage.consoleLoaded) {
            open(stage.gateway.url() + "/console/#subjects");
        }
        // As the sign-in form does, which has a test of its own.
        browser.script(
                "return import('/console/base/session.js').then(({ signedIn }) => signedIn(arguments[0], JSON.parse(arguments[1])))",
                key,
                stage.ration.caller(key).get("/console/session").expect(200).text());
        go("subjects");
        browser.expect("h1", "Find a subject");
        go(page);
        browser.settle();
    }

    /** Loads the sign-in form. */
    void open(String url) {
        stage.consoleLoaded = url.startsWith(stage.gateway.url());
        browser.open(url);
        browser.expect("main", "Sign in");
    }

    static String subject(String name) {
        return "subjects?subject=" + Caller.encode(name);
    }

    static String card(String title) {
        return "section[aria-label='" + title + "']";
    }

    /** The JSON may be written with single quotes. */
    void put(String path, String json) {
        admin.put(path, json.replace('\'', '"')).expect(200);
    }

    void post(String path, String json) {
        assertThat(admin.post(path, json.replace('\'', '"')).status()).isBetween(200, 202);
    }

    void consume(String subject, String resource, long amount) {
        post(
                "/quota/consume",
                "{'subject': '%s', 'resource': '%s', 'amount': %d}".formatted(subject, resource, amount));
    }

    void save(String action) {
        browser.press(action);
        Browser.patiently(() -> assertThat(browser.text(FORM)).isEmpty());
    }

    /** Keeps a picture of the page at both widths, and holds that it fits a phone and that axe-core finds nothing serious. */
    void inspect(String name) throws IOException {
        browser.settle();
        browser.resize(DESK, 1000);
        assertThat(browser.barriers()).as(name).isEmpty();
        browser.screenshot(name);
        browser.resize(PHONE, 1000);
        Browser.patiently(() -> assertThat(browser.script("""
                        const form = document.querySelector('dialog[open] form > .stack');
                        return [document.documentElement.scrollWidth, form ? form.scrollWidth - form.clientWidth : 0].join()""")).as(name).isEqualTo(PHONE + ",0"));
        browser.screenshot("phone-" + name);
    }

    private void go(String page) {
        browser.script("""
                return new Promise((done) => {
                  addEventListener('hashchange', () => setTimeout(done), { once: true });
                  if (location.hash === '#' + arguments[0]) done();
                  location.hash = arguments[0];
                })""", page);
    }
}
