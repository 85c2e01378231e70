package dev.ration.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ration.problem.Problem;
import dev.ration.terms.subject.Subject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FieldsTest {
    @ParameterizedTest
    @ValueSource(strings = {"{\"a\": 5}", "{\"a\": 5.0}", "{\"a\": 5e0}", "{\"a\": \"5\"}", "\uFEFF{\"a\": 50e-1}\r\n"})
    void everySpellingOfAnAmountIsTheSame(String json) {
        assertThat(body(json).amount("a")).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                        | a: is required
            {"a": null}               | a: must be a text or a number, not null
            {"a": [5]}                | a: must be a text or a number, not array
            {"a": 9007199254740993}   | a: must be from 0 to
            {"a": 5.0000000000000001} | a: must be a whole number
            {"b": 5}                  | b: is not a known field; the fields are a
            {"": 5}                   | '"": is not a known field; the fields are a'
            [5]                       | The body must be an object
            {"a": 1, "a": 2}          | The body is not valid JSON: Duplicate field 'a'
            {"a": 1} {}               | The body is not valid JSON: Trailing token
            {"a": 1,}                 | The body is not valid JSON: Unexpected character
            {"a": 1e99999999999}      | The body is not valid JSON
            """)
    void anErrorNamesItsCause(String json, String cause) {
        assertThatThrownBy(() -> body(json).amount("a"))
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith(cause);
    }

    @Test
    void aPointMayMarkThousandsInATextButNotInAJsonNumber() {
        Fields fields = Fields.of(Json.read("{\"a\":2.000,\"b\":\"2.000\"}".getBytes(UTF_8)), "", List.of("a", "b"));

        assertThat(fields.amount("a")).isEqualTo(2);
        assertThatThrownBy(() -> fields.amount("b")).hasMessageContaining("could mean 2 or 2000");
    }

    @Test
    void aNumberGivenForATextKeepsItsDigits() {
        assertThat(body("{\"a\": 10.0}").required("a", Subject::parsePlan)).isEqualTo("10.0");
    }

    @ParameterizedTest
    @CsvSource({"a, true", "a=TRUE, true", "a=false, false", "'', false"})
    void aFlagInAQueryMayBeABareName(String query, boolean value) {
        assertThat(query(query).flag("a")).isEqualTo(value);
    }

    @Test
    void anEmptyTextNeverSwitchesAFlagOn() {
        assertThatThrownBy(() -> body("{\"a\": \"\"}").flag("a")).hasMessage("a: must be true or false");
        assertThatThrownBy(() -> query("a=").flag("a")).hasMessage("a: must be true or false");
    }

    private static Fields body(String json) {
        return Fields.of(Json.read(json.getBytes(UTF_8)), "", List.of("a"));
    }

    private static Fields query(String query) {
        return Fields.of(Urls.query(query), "", List.of("a"));
    }
}
