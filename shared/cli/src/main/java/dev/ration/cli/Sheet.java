package dev.ration.cli;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.ration.problem.Problem;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A CSV file as a spreadsheet saves it. Its header is the first row that has a cell {@code subject}; what is above that,
 * such as a title or Excel's {@code sep=;}, is passed over.
 */
record Sheet(Path file, Charset encoding, char separator, long headerLine, List<String> header) {
    private static final String SEPARATORS = ",;\t|";
    private static final int ROWS_ABOVE_HEADER = 20;

    static Sheet open(Path file, Charset encoding) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw Problem.invalid(file + ": there is no such file"
                    + (Files.exists(file) ? "; a folder or a pipe cannot be imported" : ""));
        }
        for (int i = 0; i < SEPARATORS.length(); i++) {
            char separator = SEPARATORS.charAt(i);
            try (CsvReader<CsvRecord> rows = reader(file, encoding, separator)) {
                CsvRecord header = rows.stream()
                        .limit(ROWS_ABOVE_HEADER)
                        .filter(row -> cells(row).stream().anyMatch("subject"::equalsIgnoreCase))
                        .findFirst()
                        .orElse(null);
                if (header != null) {
                    return new Sheet(file, encoding, separator, header.getStartingLineNumber(), cells(header));
                }
            } catch (CsvParseException e) {
                // Quotes that belong around fields parted by another separator.
            }
        }
        throw Problem.invalid(
                file + ":1: there is no header with a column \"subject\". The file must be CSV, not a workbook,"
                        + " parted by commas, semicolons or tabs, and in UTF-8 unless a byte-order mark or --encoding says otherwise");
    }

    /** Gives each row below the header that is not blank, with its line. */
    void forEachRow(Faults faults, BiConsumer<Long, List<String>> visit) throws IOException {
        long next = 1;
        try (CsvReader<CsvRecord> rows = reader(file, encoding, separator)) {
            for (CsvRecord row : rows) {
                long line = row.getStartingLineNumber();
                List<String> cells = cells(row);
                next = line + 1;
                if (line > headerLine && !cells.stream().allMatch(String::isEmpty)) {
                    visit.accept(line, cells);
                } else if (line < headerLine && cells.stream().anyMatch(cell -> cell.matches("[a-z][a-z0-9-]*:\\S+"))) {
                    faults.add(line, "a subject stands above the header, which is on line " + headerLine);
                }
            }
        } catch (CsvParseException e) {
            faults.add(
                    next, "from here on the file is not CSV: a quote is not closed, or text follows a closing quote");
        }
    }

    /** Bytes that are not text in the encoding, and line breaks, are named for their usual causes. */
    static String text(String cell) {
        if (cell.indexOf('\uFFFD') >= 0) {
            throw Problem.invalid(Problem.quote(cell) + " is not text in the encoding that the file was read in;"
                    + " save it as \"CSV UTF-8\", or name its code page, as in --encoding windows-1252");
        }
        if (cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) {
            throw Problem.invalid("holds a line break; a quote may not be closed");
        }
        return cell;
    }

    private static CsvReader<CsvRecord> reader(Path file, Charset encoding, char separator) throws IOException {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .detectBomHeader(true)
                .allowMissingFields(true)
                .allowExtraFields(true)
                .maxBufferSize(1 << 20)
                .ofCsvRecord(file, encoding);
    }

    private static List<String> cells(CsvRecord row) {
        return row.getFields().stream().map(Sheet::trimmed).toList();
    }

    /** No-break spaces too, which come with text pasted from a page. */
    private static String trimmed(String cell) {
        int from = 0;
        int to = cell.length();
        while (from < to && isSpace(cell.charAt(from))) {
            from++;
        }
        while (from < to && isSpace(cell.charAt(to - 1))) {
            to--;
        }
        return cell.substring(from, to);
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u200B' || c == '\uFEFF';
    }
}
