package dev.ration.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * JSON put together from ready-made bytes. The caller minds the syntax. It is here for {@link StandingJson}: with
 * Jackson's generator, the benchmark's check-array row is 19% slower and takes 30% more of the server's CPU.
 */
public final class JsonText {
    private static final byte[] TRUE = literal("true");
    private static final byte[] FALSE = literal("false");
    private static final int LONGEST_NUMBER = 20;
    private static final int MOST_KEPT_BYTES = 1 << 18;
    private static final ThreadLocal<JsonText> SCRATCH = ThreadLocal.withInitial(JsonText::new);

    private byte[] bytes = new byte[4096];
    private int length;

    private JsonText() {}

    /** Writes in a buffer that the thread keeps, and gives a copy of the result. */
    public static byte[] write(Consumer<JsonText> content) {
        JsonText out = SCRATCH.get();
        int start = out.length;
        try {
            content.accept(out);
            return Arrays.copyOfRange(out.bytes, start, out.length);
        } finally {
            out.length = start;
            if (out.bytes.length > MOST_KEPT_BYTES) {
                SCRATCH.remove();
            }
        }
    }

    /** An array of objects, which is written in pieces so that a large one takes twice its size and no more. */
    @SuppressWarnings("ByteBufferBackingArray") // Allocated here, to the exact size.
    public static <T> byte[] writeObjects(List<T> entries, BiConsumer<JsonText, T> fields) {
        List<byte[]> pieces = new ArrayList<>(1);
        Iterator<T> left = entries.iterator();
        do {
            pieces.add(write(out -> {
                int start = out.length;
                char before = pieces.isEmpty() ? '[' : ',';
                for (; left.hasNext() && out.length - start < MOST_KEPT_BYTES / 4; before = ',') {
                    fields.accept(out.put(before).put('{'), left.next());
                    out.put('}');
                }
                if (!left.hasNext()) {
                    (entries.isEmpty() ? out.put('[') : out).put(']');
                }
            }));
        } while (left.hasNext());
        if (pieces.size() == 1) {
            return pieces.get(0);
        }
        var whole = ByteBuffer.allocate(
                pieces.stream().mapToInt(piece -> piece.length).sum());
        pieces.forEach(whole::put);
        return whole.array();
    }

    public static byte[] literal(String text) {
        return text.getBytes(UTF_8);
    }

    public JsonText put(char punctuation) {
        reserve(1)[length++] = (byte) punctuation;
        return this;
    }

    public JsonText put(byte[] literal) {
        System.arraycopy(literal, 0, reserve(literal.length), length, literal.length);
        length += literal.length;
        return this;
    }

    public JsonText number(long value) {
        length = NumberOutput.outputLong(value, reserve(LONGEST_NUMBER), length);
        return this;
    }

    public JsonText flag(boolean value) {
        return put(value ? TRUE : FALSE);
    }

    /** Opens an object's first field. */
    public JsonText first(String name) {
        return string(name).put(':');
    }

    /** Opens a field that follows another. */
    public JsonText field(String name) {
        return put(',').first(name);
    }

    /** In quotes, and escaped. */
    public JsonText string(String text) {
        byte[] into = reserve(text.length() + 2);
        int at = length;
        into[at++] = '"';
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                // Not quoteAsUTF8, which throws on half a surrogate pair: an error's detail may quote one.
                return put('"').put(literal(
                                new String(JsonStringEncoder.getInstance().quoteAsString(text))))
                        .put('"');
            }
            into[at++] = (byte) c;
        }
        into[at++] = '"';
        length = at;
        return this;
    }

    /** An array of objects, whose fields the caller writes. */
    public <T> void objects(List<T> entries, Consumer<T> fields) {
        put('[');
        for (int i = 0; i < entries.size(); i++) {
            (i == 0 ? this : put(',')).put('{');
            fields.accept(entries.get(i));
            put('}');
        }
        put(']');
    }

    int position() {
        return length;
    }

    /** Writes again what lies between two positions. */
    void repeat(int from, int to) {
        byte[] into = reserve(to - from);
        System.arraycopy(into, from, into, length, to - from);
        length += to - from;
    }

    private byte[] reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + more));
        }
        return bytes;
    }
}
