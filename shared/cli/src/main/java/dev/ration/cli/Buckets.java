package dev.ration.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Lines in temporary files, those with the same key in the same one. The files go when the process does. */
final class Buckets implements Closeable {
    static final int COUNT = 64;

    private final List<FileChannel> files = new ArrayList<>();
    private final List<Writer> writers = new ArrayList<>();

    Buckets() throws IOException {
        for (int i = 0; i < COUNT; i++) {
            files.add(FileChannel.open(Files.createTempFile("ration-import", null), READ, WRITE, DELETE_ON_CLOSE));
            writers.add(new BufferedWriter(Channels.newWriter(files.get(i), UTF_8)));
        }
    }

    void add(String key, String line) {
        try {
            writers.get(Math.floorMod(key.hashCode(), COUNT)).append(line).append('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In the order in which they were added. Nothing may be added afterwards. */
    Stream<String> lines(int bucket) throws IOException {
        writers.get(bucket).flush();
        return new BufferedReader(Channels.newReader(files.get(bucket).position(0), UTF_8)).lines();
    }

    @Override
    public void close() throws IOException {
        for (FileChannel file : files) {
            file.close();
        }
    }
}
