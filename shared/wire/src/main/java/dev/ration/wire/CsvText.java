package dev.ration.wire;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.ration.flow.Lists;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Rows as a CSV file, in UTF-8. */
public final class CsvText {
    public static final String CONTENT_TYPE = "text/csv; charset=utf-8";

    /**
     * A name starts with its type, so no spreadsheet takes it for a formula. It is quoted, and must be in the first column,
     * so that one which splits at semicolons or spaces finds none inside it either.
     */
    private static final QuoteStrategy NAMES = new QuoteStrategy() {
        @Override
        public boolean quoteValue(int line, int column, String value) {
            return column == 0 && value.indexOf(':') > 0 && Character.isLetter(value.charAt(0));
        }
    };

    private CsvText() {}

    /** What is null or missing is an empty cell. */
    public static String write(List<String> columns, boolean heading, List<? extends Map<String, ?>> rows) {
        var text = new StringWriter();
        try (CsvWriter csv = CsvWriter.builder().quoteStrategy(NAMES).build(text)) {
            if (heading) {
                csv.writeRecord(columns);
            }
            for (Map<String, ?> row : rows) {
                csv.writeRecord(Lists.map(columns, column -> Objects.toString(row.get(column), "")));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
