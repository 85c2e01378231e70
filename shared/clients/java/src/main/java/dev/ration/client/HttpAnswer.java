package dev.ration.client;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;

/** An HTTP/1.1 response, read whole. */
@SuppressWarnings("ArrayRecordComponent") // Parsed once, and never compared.
record HttpAnswer(int status, byte[] body, boolean keepsConnection) {
    private static final int LONGEST_LINE = 1 << 16;
    private static final int LARGEST_BODY = 1 << 28;

    static HttpAnswer read(InputStream in, boolean headOnly) throws IOException {
        HttpAnswer answer;
        do {
            answer = readOne(in, headOnly);
        } while (answer.status < 200);
        return answer;
    }

    HttpAnswer asTheLast() {
        return new HttpAnswer(status, body, false);
    }

    private static HttpAnswer readOne(InputStream in, boolean headOnly) throws IOException {
        String first = line(in);
        if (!first.startsWith("HTTP/1.") || first.length() < 12) {
            throw new IOException("The answer is not HTTP");
        }
        int status = number(first.substring(9, 12), 10);
        boolean keeps = first.startsWith("HTTP/1.1");
        boolean chunked = false;
        int length = -1;
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String header = line.toLowerCase(Locale.ROOT);
            if (header.startsWith("content-length:")) {
                length = number(header.substring(header.indexOf(':') + 1), 10);
            }
            chunked |= header.startsWith("transfer-encoding:") && header.contains("chunked");
            keeps &= !(header.startsWith("connection:") && header.contains("close"));
        }
        if (headOnly || status < 200 || status == 204 || status == 304) {
            return new HttpAnswer(status, new byte[0], keeps);
        }
        if (chunked || length >= 0) {
            return new HttpAnswer(status, chunked ? chunks(in) : exactly(in, length), keeps);
        }
        return new HttpAnswer(status, in.readNBytes(LARGEST_BODY), false);
    }

    private static byte[] chunks(InputStream in) throws IOException {
        var body = new ByteArrayOutputStream();
        for (int size = chunkSize(in); size > 0; size = chunkSize(in)) {
            body.write(exactly(in, size));
            if (!line(in).isEmpty() || body.size() > LARGEST_BODY) {
                throw new IOException("The answer is longer than it may be");
            }
        }
        String trailer;
        do {
            trailer = line(in);
        } while (!trailer.isEmpty());
        return body.toByteArray();
    }

    private static int chunkSize(InputStream in) throws IOException {
        return number(line(in).split(";", 2)[0], 16);
    }

    private static byte[] exactly(InputStream in, int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw hungUp();
        }
        return bytes;
    }

    private static String line(InputStream in) throws IOException {
        var line = new StringBuilder(64);
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.length() > LONGEST_LINE) {
                throw next < 0 ? hungUp() : new IOException("The answer has a line that is too long");
            }
            if (next != '\r') {
                line.append((char) next);
            }
        }
        return line.toString();
    }

    private static int number(String text, int radix) throws IOException {
        try {
            int number = Integer.parseInt(text.strip(), radix);
            if (number < 0 || number > LARGEST_BODY) {
                throw new IOException("The answer gives a length of " + number);
            }
            return number;
        } catch (NumberFormatException e) {
            throw new IOException("The answer is not HTTP", e);
        }
    }

    private static IOException hungUp() {
        return new EOFException("The connection was closed before the answer ended");
    }
}
