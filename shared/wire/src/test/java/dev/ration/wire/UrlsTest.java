package dev.ration.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a=user:ana      | user:ana
            a=x+y%2Bz       | x y+z
            &&a=b=c&        | b=c
            a=jos%C3%A9     | josé
            a=josé€         | josé€
            a=%ef%bf%bd     | \uFFFD
            a=              | ''
            """)
    void aQueryReadsTheSameWhetherOrNotItsTextIsEscaped(String query, String value) {
        assertThat(Urls.query(query).get("a").textValue()).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%", "%4", "%zz", "%+1", "%-0", "%E9", "%C0%AF", "%ED%A0%BD", "%EF%BF%BD%FF"})
    void bytesThatAreNotUtf8AreRefused(String raw) {
        assertThatThrownBy(() -> Urls.query("a=" + raw)).hasMessageEndingWith("is not percent-encoded UTF-8");
        assertThatThrownBy(() -> Urls.decodeSegment(raw)).hasMessageEndingWith("is not percent-encoded UTF-8");
    }

    @Test
    void aHeadersBytesAreReadAsUtf8() {
        assertThat(Urls.text("josÃ©")).isEqualTo("josé");
        assertThatThrownBy(() -> Urls.text("josé")).hasMessageEndingWith("is not UTF-8");
    }

    @Test
    void aNameMayComeOnlyOnce() {
        assertThatThrownBy(() -> Urls.query("a=1&%61=2")).hasMessage("The query gives \"a\" twice");
    }

    @Test
    void aPlusSignInAPathIsItself() {
        assertThat(Urls.decodeSegment("a+b%2Fc")).isEqualTo("a+b/c");
    }
}
