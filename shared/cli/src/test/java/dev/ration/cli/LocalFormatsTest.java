package dev.ration.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalFormatsTest {
    private final LocalFormats formats = new LocalFormats();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1234567        | ; | 1234567
            1,234,567      | ; | 1234567
            1.234.567      | , | 1234567
            1 234 567      | ; | 1234567
            1\u202F234     | ; | 1234
            1’234’567.00   | ; | 1234567
            12,34,567      | , | 1234567
            1.234,00       | ; | 1234
            1,234.00       | , | 1234
            1,000          | , | 1000
            12,0           | ; | 12
            1,5 GB         | ; | 1500000000
            0,125 GiB      | ; | 134217728
            1,024.5 kB     | , | 1024500
            1,234567E+6    | ; | 1234567
            2.500E+03      | , | 2500
            2,500E+03      | ; | 2500
            """)
    void aNumberIsReadInAnyLocale(String cell, char separator, long amount) {
        assertThat(formats.amount(cell, true, separator)).isEqualTo(amount);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.000       | ; | --decimal-mark
            1,500       | ; | --decimal-mark
            1,500 GB    | , | --decimal-mark
            1.5E+10     | , | digits may be lost
            1,23457E+11 | ; | digits may be lost
            1,5         | ; | whole number
            1,23,4      | , | whole number
            1.234,567.0 | , | whole number
            -5          | , | from 0 up
            '#####'     | , | whole number
            5 apples    | , | whole number
            9007199254740992 | , | from 0 to
            """)
    void aNumberThatIsInDoubtOrWrongIsRefusedWithItsCause(String cell, char separator, String cause) {
        assertThatThrownBy(() -> formats.amount(cell, true, separator)).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2027-01-31            | 2027-01-31
            2027/2/1              | 2027-02-01
            2027. 02. 01.         | 2027-02-01
            2027年2月1日           | 2027-02-01
            01.02.2027            | 2027-02-01
            31/01/2027            | 2027-01-31
            1/31/2027 12:00:00 AM | 2027-01-31
            3/3/2027 0:00         | 2027-03-03
            """)
    void aDateWithOneReadingIsRead(String cell, String date) {
        assertThat(formats.date(cell)).hasToString(date);
    }

    @ParameterizedTest
    @CsvSource({"1/2/2027,--date-order", "1/31/27,four digits", "30.02.2027,not a day", "46418,must be a date"})
    void anyOtherDateIsRefusedWithItsCause(String cell, String cause) {
        assertThatThrownBy(() -> formats.date(cell)).hasMessageContaining(cause);
    }

    @Test
    void theOptionsSettleADoubt() {
        formats.decimalMark = LocalFormats.Mark.COMMA;
        formats.dateOrder = LocalFormats.Order.MDY;

        assertThat(formats.amount("1.500", true, ';')).isEqualTo(1500);
        assertThat(formats.amount("1,500 GB", true, ',')).isEqualTo(1_500_000_000);
        assertThat(formats.date("1/2/2027")).hasToString("2027-01-02");
        assertThatThrownBy(() -> formats.date("31/1/2027")).hasMessageContaining("in the order mdy");
    }
}
