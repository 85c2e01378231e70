package dev.ration.notify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordingTest {
    private static final long MARCH_17 = Texts.instantMillis("2027-03-17T12:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BYTES | 12100000000      | 15000000000      | 12.1 GB of 15 GB
            BYTES | 14999999999      | 15000000000      | 14.9 GB of 15 GB
            BYTES | 12884901888      | 16106127360      | 12 GiB of 15 GiB
            BYTES | 820              | 1024             | 820 bytes of 1 KiB
            BYTES | 1072693248       | 1073741824       | 1023 MiB of 1 GiB
            BYTES | 999999           | 1250000000000    | 999 KB of 1.25 TB
            BYTES | 1                | 0                | 1 byte of 0 bytes
            BYTES | 9007199254740991 | 9007199254740991 | 9 PB of 9 PB
            COUNT | 800000           | 1048576          | 800,000 of 1,048,576
            """)
    void amountsReadAsTheLimitWasWrittenAndNeverRoundUp(Resource.Unit unit, long used, long limit, String words) {
        assertThat(Wording.message(news(Notification.Type.THRESHOLD, unit, used, limit, 0, 0)))
                .isEqualTo("You have reached 80% of your storage limit. You have used " + words + ".");
    }

    @Test
    void graceUnderASoftLimitSaysHowMuchMoreMayBeUsedAndUntilWhen() {
        assertThat(Wording.message(news(Notification.Type.GRACE_STARTED, Resource.Unit.COUNT, 11, 10, MARCH_17, 0)))
                .isEqualTo("You are over your storage limit. You have used 11 of 10. You can go on up to 12 until"
                        + " the grace period ends on 17 March 2027 at 12:00 UTC."
                        + " From then on you cannot use more until you are back within the limit.");
    }

    @Test
    void graceWithNoRoomSaysThatGrowthIsRefusedAlready() {
        assertThat(Wording.message(news(Notification.Type.GRACE_STARTED, Resource.Unit.COUNT, 12, 10, MARCH_17, 0)))
                .endsWith("12 of 10. You cannot use more until you are back within the limit."
                        + " If you are still over it on 17 March 2027 at 12:00 UTC, you will get a final notice.");
    }

    @Test
    void aGraceThatLastsUntilTheResetIsNoDeadline() {
        assertThat(Wording.message(
                        news(Notification.Type.GRACE_STARTED, Resource.Unit.COUNT, 11, 10, MARCH_17, MARCH_17)))
                .endsWith("11 of 10. You can go on up to 12. Your usage resets on 17 March 2027 at 12:00 UTC.");
    }

    @Test
    void aLiftedLimitIsNotShownAsANumber() {
        assertThat(Wording.message(news(Notification.Type.RECOVERED, Resource.Unit.COUNT, 11, Amounts.UNLIMITED, 0, 0)))
                .endsWith("You have used 11, and there is no limit.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREDIT_LOW   | 4 | Your storage credit is running low. You have 4 of credit left.
            CREDIT_SPENT | 0 | Your storage credit is spent.
            RECOVERED    | 4 | Your storage credit lets you go on past your storage limit. You have used 11 of 10. You have 4 of credit left.
            """)
    void creditIsToldWithWhatIsLeft(Notification.Type type, long credit, String words) {
        assertThat(Wording.message(news(type, Resource.Unit.COUNT, 11, 10, 0, 0, credit)))
                .isEqualTo(words);
    }

    private static Notification news(
            Notification.Type type, Resource.Unit unit, long used, long limit, long graceEndsAt, long resetsAt) {
        return news(type, unit, used, limit, graceEndsAt, resetsAt, 0);
    }

    private static Notification news(
            Notification.Type type,
            Resource.Unit unit,
            long used,
            long limit,
            long graceEndsAt,
            long resetsAt,
            long credit) {
        return new Notification(
                "n1",
                type,
                new Subject("user:ana"),
                "storage",
                unit,
                80,
                used,
                limit,
                1,
                graceEndsAt,
                resetsAt,
                12,
                false,
                credit);
    }
}
