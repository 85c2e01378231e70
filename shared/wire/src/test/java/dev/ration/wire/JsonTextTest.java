package dev.ration.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Lists;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTextTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "plain", "a\"b\\c", "line\nbreak\0", "Zo\u00eb \ud83d\ude00"})
    void anyTextReadsBackAsItself(String text) {
        assertThat(writtenAndRead(text)).isEqualTo(text);
    }

    @Test
    void halfASurrogatePairIsWrittenAsAQuestionMark() {
        assertThat(writtenAndRead("a\ud83d\"b\ude00")).isEqualTo("a?\"b?");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 8192, 8193, 100_000})
    void anArrayOfAnyLengthIsWhole(int length) {
        List<Integer> digits = IntStream.range(0, length).mapToObj(i -> i % 10).toList();

        assertThat(JsonText.writeObjects(digits, (out, digit) -> out.first("n").number(digit)))
                .isEqualTo(Json.bytes(Lists.map(digits, digit -> Map.of("n", digit))));
    }

    private static String writtenAndRead(String text) {
        return Json.read(JsonText.write(out -> out.string(text))).asText();
    }
}
