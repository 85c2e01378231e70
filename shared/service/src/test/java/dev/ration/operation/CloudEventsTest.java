package dev.ration.operation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import dev.ration.value.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CloudEventsTest extends QuotaFixture {
    private static final String ANA = "'specversion':'1.0','type':'storage','subject':'user:ana',";

    @BeforeEach
    void aDailyLimit() {
        limit("user", 100, "'window':'day'");
    }

    @Test
    void sourceAndIdTogetherMakeARepeat() {
        has(post(event("/a", "1", ",'data':{'amount':5,'model':'large'},'traceparent':'00-ab'")), 202, "accepted=1");
        has(
                batch(
                        event("/a", "1", ",'data':{'amount':5}"),
                        event("https://example.com/b?c=d", "1", ""),
                        event("/a", "b é/1", ",'data':null"),
                        event("/a b", "é/1", ",'data_base64':'eyJhbW91bnQiOjEwfQ=='"),
                        "{'id':'1','subject':'user:ana','resource':'storage','amount':20}"),
                202,
                "accepted=4 duplicates=1");
        assertThat(used("user:ana")).isEqualTo(37);
    }

    @Test
    void itsTimeChoosesTheWindow() {
        String yesterday = Texts.instant(ration.time().nowMillis() - Time.DAY);
        has(post(event("/a", "1", ",'time':'" + yesterday + "'")), 202, "accepted=1");
        assertThat(used("user:ana")).isZero();
        has(ration.get("/quota/history?subject=user:ana&resource=storage"), 200, "history/0/used=1");
    }

    @Test
    void inBinaryModeTheBodyIsTheData() {
        Map<String, String> headers = new HashMap<>(Map.of(
                "ce-specversion", "1.0",
                "ce-type", "storage",
                "ce-subject", "user%3Aana",
                "ce-source", "/a",
                "ce-id", "x+%C3%A9"));
        has(
                ration.send("POST", "/quota/events", "{'amount':7,'id':'other'}", headers)
                        .join(),
                202,
                "accepted=1");
        has(post(event("/a", "x+é", ",'data':{'amount':7}")), 202, "duplicates=1");
        headers.put("ce-id", "y");
        has(ration.send("POST", "/quota/events", "", headers).join(), 202, "accepted=1");
        assertThat(used("user:ana")).isEqualTo(8);
    }

    @Test
    void aBadEventIsRejectedAloneWithItsCause() {
        String good = event("/a", "1", "");
        JsonNode answer = batch(
                        good.replace("1.0", "0.3"),
                        good.replace("'specversion':'1.0',", ""),
                        good.replace("'subject':'user:ana',", ""),
                        event("", "1", ""),
                        event("/a", "", ""),
                        event("/a", "1", ",'data':'5'"),
                        event("/a", "1", ",'data':{'amount':-1}"),
                        event("/a", "1", ",'data_base64':'!'"),
                        good)
                .expect(202)
                .json();
        assertThat(answer.findValuesAsText("detail"))
                .map(detail -> detail.split(":? ", 2)[0])
                .containsExactly(
                        "[0].specversion",
                        "[1].specversion",
                        "[2].subject",
                        "[3].source",
                        "[4].id",
                        "[5].data",
                        "[6].data.amount",
                        "[7].data_base64");
        assertThat(used("user:ana")).isEqualTo(1);
    }

    private Answer batch(String... events) {
        return post(List.of(events).toString());
    }

    private Answer post(String body) {
        return ration.post("/quota/events", body);
    }

    private static String event(String source, String id, String more) {
        return "{%s'source':'%s','id':'%s'%s}".formatted(ANA, source, id, more);
    }
}
