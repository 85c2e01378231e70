package dev.ration.channels;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.notify.Notification;
import dev.ration.notify.Notifications;
import dev.ration.notify.NotifyJob;
import dev.ration.problem.Outage;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.RelayTable;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Ports;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.Urls;
import dev.ration.wiring.InProcess;
import dev.ration.wiring.JobModule;
import dev.ration.wiring.Parts;
import io.smallrye.mutiny.Uni;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeliveryTest {
    private static final String SECRET = "whsec_" + "QUJD".repeat(10);
    private static final String OTHER_SECRET = "whsec_" + "REVG".repeat(10);
    private static final String TOPIC = "arn:aws:sns:eu-west-1:123456789012:ration";
    private static final Subject ANA = new Subject("user:ana \"é\" <b>");
    private static final String LIST = "/quota/notifications?subject=" + Caller.encode(ANA.name());

    private final Receiver first = new Receiver();
    private final Receiver second = new Receiver();
    private InProcess ration;

    @AfterEach
    void stop() {
        first.close();
        second.close();
        if (ration != null) {
            ration.close();
        }
    }

    @Test
    void theOfficialLibraryVerifiesAWebhookWithEitherSecretOfARotation() throws Exception {
        start(Map.of("RATION_WEBHOOK_URL", first.url(), "RATION_WEBHOOK_SECRET", SECRET + ", " + OTHER_SECRET));
        ration.time().set(Instant.now().toString());
        publish("n1");
        assertThat(runJob().get("counts").get("delivered").asInt()).isEqualTo(1);

        Receiver.Call call = first.calls.get(0);
        new com.standardwebhooks.Webhook(SECRET).verify(call.body(), call.headers());
        new com.standardwebhooks.Webhook(OTHER_SECRET).verify(call.body(), call.headers());
        assertThatThrownBy(() -> new com.standardwebhooks.Webhook(SECRET).verify(call.body() + " ", call.headers()))
                .isInstanceOf(WebhookVerificationException.class);
        JsonNode event = Json.read(call.body().getBytes(UTF_8));
        assertThat(event.get("type").asText()).isEqualTo("quota.threshold");
        assertThat(event.get("data").toString())
                .isEqualTo(ration.get(LIST).json().at("/notifications/0").toString());
        assertThat(event.at("/data/subject").asText()).isEqualTo(ANA.name());
    }

    @Test
    void publishingAgainChangesNothingEvenAfterDelivery() {
        start(twoWebhooks());
        publish("n1");
        runJob();
        String listed = ration.get(LIST).text();
        ration.time().advance(Time.HOUR);
        publish("n1");
        runJob();
        assertThat(ration.get(LIST).text()).isEqualTo(listed);
        assertThat(first.calls).hasSize(1);
    }

    @Test
    void theListingIsPagedNewestFirstAndLeavesOutWhatHasLapsed() {
        start(Map.of());
        for (String id : List.of("c", "a", "b")) {
            publish(id);
            ration.time().advance(Time.DAY);
        }
        assertThat(runJob().get("status").asText()).isEqualTo("done");
        JsonNode page = ration.get(LIST + "&limit=2").json();
        assertThat(page.findValuesAsText("id")).containsExactly("b", "a");
        String rest = LIST + "&next=" + page.get("next").asText();
        assertThat(ration.get(rest).json().findValuesAsText("id")).containsExactly("c");

        ration.time().advance(Notifications.KEPT_MILLIS - Time.DAY);
        assertThat(ration.get(LIST).json().findValuesAsText("id")).containsExactly("b");
        assertThat(ration.get(rest).json().get("notifications")).isEmpty();
        ration.get(LIST + "&next=nonsense").expect(400);
        ration.get(LIST + "&limit=0").expect(400);
    }

    @Test
    void aFailingChannelBacksOffIsGivenUpAndCanBeSentAgain() {
        start(twoWebhooks());
        first.status = 500;
        publish("n1");
        runJob();
        assertThat(triesAfter(59 * Time.SECOND)).isEqualTo(1);
        assertThat(triesAfter(14 * Time.SECOND)).isEqualTo(2);
        assertThat(triesAfter(59 * Time.MINUTE)).isEqualTo(2);
        assertThat(ration.get("/undelivered").json().get("undelivered")).isEmpty();
        assertThat(triesAfter(14 * Time.MINUTE)).isEqualTo(3);
        assertThat(triesAfter(Time.DAY)).isEqualTo(3);

        JsonNode lost = ration.get("/undelivered").json().at("/undelivered/0");
        assertThat(lost.get("channel").asText()).isEqualTo("webhook");
        assertThat(lost.get("attempts").asInt()).isEqualTo(3);
        assertThat(lost.get("error").asText()).isEqualTo("The receiver answered 500");

        first.status = 204;
        assertThat(resend("{'channel':'email'}")).isZero();
        assertThat(resend("{'id':'n1'}")).isEqualTo(1);
        assertThat(resend("{}")).isZero();
        assertThat(triesAfter(0)).isEqualTo(4);
        assertThat(first.calls).extracting(Receiver.Call::id).containsOnly("n1");
        assertThat(second.calls).hasSize(1);
        assertThat(ration.get("/undelivered").json().get("undelivered")).isEmpty();
    }

    @Test
    void aChannelThatHangsHoldsUpNoOther() throws InterruptedException {
        start(twoWebhooks());
        first.gate = new CompletableFuture<>();
        IntStream.range(0, 40).forEach(i -> publish("n" + i));
        CompletableFuture<Answer> run = ration.send("POST", "/jobs/notify", "", Map.of());
        while (second.calls.size() < 40 && !run.isDone()) {
            Thread.sleep(10);
        }
        assertThat(second.calls).hasSize(40);
        assertThat(first.calls).hasSizeLessThan(40);
        first.gate.complete(null);
        run.join().expect(200);
    }

    @Test
    void overlappingRunsSendEachNotificationOnce() {
        start(twoWebhooks());
        IntStream.range(0, 20).forEach(i -> publish("n" + i));
        Stream.generate(() -> ration.send("POST", "/jobs/notify", "", Map.of()))
                .limit(3)
                .toList()
                .forEach(run -> run.join().expect(200));
        assertThat(first.calls).extracting(Receiver.Call::id).hasSize(20).doesNotHaveDuplicates();
    }

    @Test
    void aDeliveryThatIsAlwaysThrottledHoldsUpNoOtherAndItsAgeIsSeenByAProcessWithNoChannels() {
        ration = InProcess.start(
                twoWebhooks(),
                real -> new RelayTable(real) {
                    @Override
                    public Uni<Item> get(Key key) {
                        return key.sort().equals("to#webhook#n3")
                                ? Steps.fail(Outage.passing("DynamoDB is throttling", null))
                                : super.get(key);
                    }

                    @Override
                    protected <T> Uni<T> relay(String name, Uni<T> call) {
                        return call;
                    }
                },
                new Channels(mails -> Steps.done()));
        IntStream.range(0, 10).forEach(i -> publish("n" + i));
        JsonNode run = runJob();
        assertThat(run.get("status").asText()).isEqualTo("partial");
        assertThat(run.at("/counts/busy").asInt()).isEqualTo(1);
        assertThat(List.of(first.calls.size(), second.calls.size())).containsExactly(9, 10);

        ration.time().advance(Time.MINUTE);
        JobModule noChannels = new JobModule() {
            @Override
            public Operation operation() {
                return Operation.NOTIFY;
            }

            @Override
            public Job build(Parts parts) {
                return new NotifyJob(List.of(), parts.workers(), parts.table(), parts.time());
            }
        };
        try (InProcess other = ration.anotherWith(noChannels)) {
            assertThat(other.get("/jobs").json().at("/backlogSeconds/notify").asInt())
                    .isBetween(60, 62);
        }
    }

    @Test
    void aChannelIsListedAsFailingFromItsFirstFailureUntilItDelivers() {
        start(twoWebhooks());
        first.status = 500;
        publish("n1");
        runJob();
        runJob();
        JsonNode failing = ration.get("/jobs").json().get("failingChannels");
        assertThat(failing.findValuesAsText("channel")).containsExactly("webhook");
        assertThat(failing.findValuesAsText("error")).containsExactly("The receiver answered 500");

        assertThat(triesAfter(Time.HOUR)).isEqualTo(2);
        assertThat(ration.get("/jobs").json().get("failingChannels")).isEqualTo(failing);

        first.status = 200;
        publish("n2");
        runJob();
        assertThat(ration.get("/jobs").json().get("failingChannels")).isEmpty();
    }

    @Test
    void aRedirectIsNotFollowedAndNoErrorShowsTheUrl() {
        start(Map.of(
                "RATION_WEBHOOK_URL",
                first.url() + "/token-one",
                "RATION_WEBHOOK_SECRET",
                SECRET,
                "RATION_WEBHOOK_URL_2",
                "http://127.0.0.1:" + Ports.free() + "/token-two",
                "RATION_WEBHOOK_SECRET_2",
                SECRET,
                "RATION_NOTIFY_RETRIES",
                "0"));
        first.status = 307;
        first.location = second.url();
        publish("n1");
        runJob();
        triesAfter(Time.SECOND);
        assertThat(second.calls).isEmpty();

        JsonNode page = ration.get("/undelivered?limit=1").json();
        JsonNode rest =
                ration.get("/undelivered?next=" + page.get("next").asText()).json();
        assertThat(List.of(page, rest))
                .flatExtracting(listing -> listing.findValuesAsText("error"))
                .containsExactlyInAnyOrder(
                        "The receiver answered 307, and redirects are not followed",
                        "Could not be sent: ConnectException");
    }

    @Test
    void theTopicGetsTheEventWithAttributesToFilterOn() {
        start(Map.of("RATION_SNS_TOPIC", TOPIC, "RATION_SNS_ENDPOINT", first.url(), "RATION_NOTIFY_RETRIES", "0"));
        first.status = 403;
        first.reply = "<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>";
        publish("n1");
        runJob();
        triesAfter(Time.SECOND);
        assertThat(ration.get("/undelivered").json().findValuesAsText("error"))
                .containsExactly("SNS answered 403 AuthorizationError");

        first.status = 200;
        first.reply = "<PublishResponse><PublishResult><MessageId>m</MessageId></PublishResult></PublishResponse>";
        resend("{}");
        assertThat(runJob().at("/counts/delivered").asInt()).isEqualTo(1);
        JsonNode form = Urls.query(first.calls.get(2).body());
        assertThat(form.get("TopicArn").asText()).isEqualTo(TOPIC);
        assertThat(Json.read(form.get("Message").asText().getBytes(UTF_8))
                        .at("/data/id")
                        .asText())
                .isEqualTo("n1");
        assertThat(form).extracting(JsonNode::asText).contains("Publish", "type", "quota.threshold");
    }

    @Test
    void deletingASubjectEndsItsNotificationsAndDeliveries() {
        start(twoWebhooks());
        first.status = 500;
        publish("n1");
        runJob();
        ration.delete("/quota/subjects?subject=" + Caller.encode(ANA.name()));
        assertThat(triesAfter(Time.DAY)).isEqualTo(1);
        assertThat(ration.ration()
                        .parts()
                        .table()
                        .scan("notifications#", null, 1000)
                        .await()
                        .indefinitely()
                        .items())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "RATION_WEBHOOK_URL, ftp://127.0.0.1/hunter2, RATION_WEBHOOK_URL: must be a URL",
        "RATION_WEBHOOK_URL, http://127.0.0.1/a hunter2, RATION_WEBHOOK_URL: must be a URL",
        "RATION_WEBHOOK_URL_3, http://127.0.0.1/hunter2, RATION_WEBHOOK_SECRET_3: must be whsec_",
        "RATION_WEBHOOK_SECRET, hunter2!, RATION_WEBHOOK_SECRET: must be whsec_",
        "RATION_WEBHOOK_SECRET, whsec_hunter2, RATION_WEBHOOK_SECRET: must be whsec_",
        "RATION_SMTP_URL, smtp://ana:hunter2@127.0.0.1, RATION_MAIL_FROM: must be",
        "RATION_SMTP_URL, smtp://ana:hunter2@x@127.0.0.1, RATION_SMTP_URL: must be a URL",
        "RATION_SNS_TOPIC, ration, RATION_SNS_TOPIC: must be an ARN",
        "RATION_NOTIFY_RETRIES, soon, RATION_NOTIFY_RETRIES: must be a duration"
    })
    void aBadSettingIsNamedAndItsSecretIsNot(String variable, String value, String message) {
        Map<String, String> variables = twoWebhooks();
        variables.put(variable, value);
        assertThatThrownBy(() -> start(variables))
                .hasMessageStartingWith(message)
                .satisfies(error -> assertThat(error + " " + error.getCause()).doesNotContain("hunter2"));
    }

    private Map<String, String> twoWebhooks() {
        return new HashMap<>(Map.of(
                "RATION_WEBHOOK_URL",
                first.url(),
                "RATION_WEBHOOK_SECRET",
                SECRET,
                "RATION_WEBHOOK_URL_2",
                second.url(),
                "RATION_WEBHOOK_SECRET_2",
                OTHER_SECRET,
                "RATION_NOTIFY_RETRIES",
                "1m, 1h"));
    }

    private void start(Map<String, String> variables) {
        ration = InProcess.start(
                variables,
                table -> table,
                new Channels(mails -> Steps.fail(new AssertionError("No mail server is set"))));
    }

    private void publish(String id) {
        long now = ration.time().nowMillis();
        var news = new Notification(
                id,
                Notification.Type.THRESHOLD,
                ANA,
                "storage",
                Resource.Unit.BYTES,
                80,
                800,
                1000,
                now,
                0,
                0,
                1000,
                false,
                0);
        ration.ration().parts().notifications().publish(news).await().indefinitely();
    }

    private JsonNode runJob() {
        return ration.post("/jobs/notify", "").expect(200).json();
    }

    private int triesAfter(long millis) {
        ration.time().advance(millis);
        runJob();
        return first.calls.size();
    }

    private int resend(String json) {
        return ration.post("/undelivered/resend", json)
                .expect(200)
                .json()
                .get("queued")
                .asInt();
    }
}
