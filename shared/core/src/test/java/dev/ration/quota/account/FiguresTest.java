package dev.ration.quota.account;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.table.MemoryTable;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FiguresTest {
    private static final AccountKey KEY = new AccountKey(new Subject("user:ana"), "calls", 0);

    private final MemoryTable table = new MemoryTable();

    /** The compiler copies constants into their users, so only the sources show who names one. */
    @Test
    void nothingElseWritesUsedOrTotal() throws IOException, NoSuchFieldException {
        for (String name : List.of("USED", "TOTAL")) {
            assertThat(Account.class.getDeclaredField(name).getModifiers() & Modifier.PUBLIC)
                    .isZero();
        }
        assertThat(sourcesWith("\\.(add|set|setIfAbsent|copy|remove)\\(\\s*Account\\.(USED|TOTAL)\\b", ""))
                .containsExactly("Figures.java");
        assertThat(sourcesWith("\"(used|total)\"", "quota"))
                .containsOnly(
                        "Account.java", "Adjustments.java", "Correction.java", "DailyPoints.java", "ReportRow.java");
        assertThat(sourcesWith("\"(used|total)\"", "admin")).containsOnly("Credits.java");
    }

    @Test
    void aFlushThatIsRepeatedOrLateDoesNothing() {
        Update first = Figures.flushing(KEY, 0, new Figures.Count(0, 10, 0), 0);
        assertThat(List.of(write(first), write(first))).containsExactly(true, false);
        assertThat(write(Figures.flushing(KEY, 10, new Figures.Count(0, 0, 10), 0)))
                .isTrue();
        assertThat(write(first)).isFalse();
        assertThat(account().used()).isZero();
    }

    @Test
    void anAccountFromBeforeCountsWereRecordedIsMovedByTheDifference() {
        write(new Update(KEY.key())
                .set("used", 13)
                .set("total", 13)
                .set("fast.added", 10)
                .set("fast.outage", 3));
        assertThat(Figures.count(account()).amount()).isEqualTo(10);
        assertThat(write(Figures.flushing(KEY, 10, new Figures.Count(0, 15, 0), 0)))
                .isTrue();
        assertThat(account().used()).isEqualTo(18);
    }

    private boolean write(Update update) {
        return table.update(update).await().indefinitely().isPresent();
    }

    private Account account() {
        return new Account(KEY, table.get(KEY.key()).await().indefinitely(), List.of());
    }

    private static List<String> sourcesWith(String regex, String folder) throws IOException {
        Pattern pattern = Pattern.compile(regex);
        try (Stream<Path> files = Files.walk(Path.of("src/main/java/dev/ration", folder))) {
            return files.filter(file -> Files.isRegularFile(file)
                            && pattern.matcher(read(file)).find())
                    .map(file -> file.getFileName().toString())
                    .toList();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
