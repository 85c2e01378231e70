package dev.ration.acceptance.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ration.testkit.LocalServer;
import dev.ration.testkit.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The machine's Chromium, driven through its own chromedriver. It can reach nothing but the loopback address. */
final class Browser implements AutoCloseable {
    /** The last dialog that is open, or else the page. */
    private static final String IN_FRONT = "(/html | //dialog[@open])[last()]";

    private final Driver driver = Driver.start();
    private final RemoteWebDriver page;
    private Dimension size;

    Browser() throws IOException {
        var options = new ChromeOptions().setBinary(Programs.find("chromium"));
        options.addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync");
        options.addArguments("--disable-background-networking", "--disable-component-update", "--no-proxy-server");
        options.addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars");
        options.addArguments("--disable-dev-shm-usage", "--user-data-dir=" + driver.profile());
        // Over a pipe, the browser ends when its driver does.
        options.addArguments("--remote-debugging-pipe");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setExperimentalOption(
                "prefs", Map.of("download.default_directory", driver.downloads().toString()));
        options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
        page = new RemoteWebDriver(URI.create("http://" + driver.address()).toURL(), options, false);
    }

    /** Loads a page afresh, with nothing left from earlier pages. */
    void open(String url) {
        if (page.getCurrentUrl().startsWith("http")) {
            script("sessionStorage.clear()");
        }
        page.get("about:blank");
        page.get(url);
    }

    void reload() {
        page.navigate().refresh();
    }

    void resize(int width, int height) {
        var wanted = new Dimension(width, height);
        if (!wanted.equals(size)) {
            size = wanted;
            page.manage().window().setSize(size);
        }
    }

    Object script(String source, Object... arguments) {
        return page.executeScript(source, arguments);
    }

    /** Types into whatever has the focus. */
    void type(CharSequence... keys) {
        page.switchTo().activeElement().sendKeys(keys);
    }

    String focused() {
        return page.switchTo().activeElement().getAccessibleName();
    }

    /** Presses the button or link with this text or label. While a dialog is open, only its own count. */
    void press(String name) {
        String path = "//*[self::button or self::a or self::summary][.='%s' or @aria-label='%1$s']".formatted(name);
        patiently(() -> page.findElement(By.xpath(IN_FRONT + path)).click());
    }

    /** Replaces what the last field with this label holds, or chooses the option with this text. */
    void fill(String label, String text) {
        WebElement field = field(label);
        if (field.getTagName().equals("select")) {
            field.findElement(By.xpath("option[.='" + text + "']")).click();
        } else {
            field.sendKeys(Keys.chord(Keys.CONTROL, "a"), text.isEmpty() ? Keys.DELETE : text);
        }
    }

    /** The last field whose label starts so. */
    WebElement field(String label) {
        String labels = "%s//label[.='%s' or (../input/@type='checkbox' and starts-with(., '%2$s'))]";
        By path = By.xpath("(//*[@id=" + labels.formatted(IN_FRONT, label) + "/@for])[last()]");
        return waiting().until(() -> page.findElement(path), Objects::nonNull);
    }

    /** Waits until the field with this label has the focus, and this message beside it, both in view. */
    void expectMistake(String label, String message) {
        patiently(() -> {
            WebElement field = field(label);
            WebElement about = page.findElement(By.id(String.valueOf(field.getDomAttribute("aria-describedby"))));
            assertThat(about.getText()).contains(message);
            assertThat(page.switchTo().activeElement()).isEqualTo(field);
            assertThat(script("""
                            return [...arguments].every((element) => {
                              const { left, top, height } = element.getBoundingClientRect();
                              return document.elementFromPoint(left + 5, top + height / 2) === element;
                            })""", field, about)).isEqualTo(true);
        });
    }

    /** Moves the pointer to a share of an element's width. */
    void point(String selector, double share) {
        WebElement element = page.findElement(By.cssSelector(selector));
        script("arguments[0].scrollIntoView({block: 'center'})", element);
        int fromMiddle = (int) ((share - 0.5) * element.getSize().getWidth());
        new Actions(page, Duration.ZERO).moveToElement(element, fromMiddle, 0).perform();
    }

    /** Waits until this part of the page shows all these texts. */
    void expect(String selector, String... texts) {
        patiently(() -> assertThat(text(selector)).contains(texts));
    }

    /** Waits until every part of the page has loaded. */
    void settle() {
        patiently(() -> assertThat(all("[aria-busy]")).isEmpty());
    }

    String text(String selector) {
        return (String) script("return document.querySelector(arguments[0])?.innerText ?? ''", selector);
    }

    List<WebElement> all(String selector) {
        return page.findElements(By.cssSelector(selector));
    }

    /** Waits for a file to be downloaded, and gives its text. */
    String downloaded(String name) throws IOException {
        Path file = driver.downloads().resolve(name);
        patiently(() -> assertThat(file).isNotEmptyFile());
        return Files.readString(file);
    }

    /** What axe-core finds serious or critical in the page as it is. */
    List<?> barriers() throws IOException {
        if (script("return window.axe === undefined").equals(true)) {
            try (InputStream axe = Browser.class.getResourceAsStream("/axe.min.js")) {
                script(new String(axe.readAllBytes(), UTF_8));
            }
        }
        return (List<?>) script("""
                return axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => violations
                  .filter(({ impact }) => impact === 'serious' || impact === 'critical')
                  .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`))""");
    }

    /** Script errors and breaches of the content security policy. A call that failed is the page's to report. */
    List<String> errors() {
        return page.manage().logs().get("browser").getAll().stream()
                .map(entry -> entry.getMessage())
                .filter(message -> !message.matches("\\S+\\?\\S* - Failed to load resource.*"))
                .toList();
    }

    /** With {@code -Dscreenshots}, keeps a picture of the window in target/screenshots, for people to look at. */
    void screenshot(String name) throws IOException {
        if (System.getProperty("screenshots") != null) {
            Path folder = Files.createDirectories(Path.of("target", "screenshots"));
            Files.write(folder.resolve(name + ".png"), page.getScreenshotAs(OutputType.BYTES));
        }
    }

    @Override
    public void close() {
        try (driver) {
            page.quit();
        }
    }

    static void patiently(Runnable assertion) {
        waiting().untilAsserted(assertion::run);
    }

    private static ConditionFactory waiting() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
                .ignoreExceptionsMatching(
                        e -> e instanceof StaleElementReferenceException || e instanceof NoSuchElementException);
    }

    private static final class Driver extends LocalServer {
        private Driver() {
            super("chromedriver");
        }

        static Driver start() {
            return started(new Driver());
        }

        Path downloads() {
            return folder().resolve("downloads");
        }

        Path profile() {
            return folder().resolve("profile");
        }

        @Override
        protected ProcessBuilder command() {
            return new ProcessBuilder(Programs.find("chromedriver"), "--port=" + port());
        }
    }
}
