package dev.ration.acceptance.functions;

import dev.ration.testkit.Programs;
import dev.ration.testkit.Project;
import dev.ration.value.Texts;
import dev.ration.wire.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** What a function's process is started from: the zip that is deployed, or the same code packaged for the JVM. */
public enum Packaging {
    NATIVE("target/function.zip", "scripts/build-native"),
    JVM("target/jvm/function.zip", "scripts/build-native --jvm");

    /** AWS's own client of the Runtime API, which is what Lambda's Java runtime runs, and the libraries it needs. */
    private static final List<String> JAVA_RUNTIME = List.of(
            "com.amazonaws.services.lambda.runtime.api.client.AWSLambda",
            "com.amazonaws.services.lambda.runtime.serialization.PojoSerializer",
            "com.amazonaws.services.lambda.runtime.Context",
            "software.amazon.awssdk.utilslite.SdkInternalThreadLocal");

    private static final Map<Path, Path> UNPACKED = new ConcurrentHashMap<>();

    private final String zip;
    private final String builtBy;

    Packaging(String zip, String builtBy) {
        this.zip = zip;
        this.builtBy = builtBy;
    }

    /** The one that {@code -Dration.target} names, or none for the server. */
    public static Optional<Packaging> chosen() {
        String target = System.getProperty("ration.target", "server");
        return target.equals("server") ? Optional.empty() : Optional.of(Texts.keyword(values(), target));
    }

    /** Both kinds take system properties, as {@code -Dname=value}, straight after the program. */
    List<String> command(Operation operation, List<String> properties) {
        List<String> command = new ArrayList<>(command(operation));
        command.addAll(1, properties);
        return command;
    }

    private List<String> command(Operation operation) {
        if (this == NATIVE) {
            return List.of(taskRoot(operation).resolve("bootstrap").toString());
        }
        // Lambda's Java runtime has the same two flags.
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Duser.dir=" + taskRoot(operation),
                "-cp",
                JAVA_RUNTIME.stream().map(Packaging::jarOf).collect(Collectors.joining(":")),
                JAVA_RUNTIME.get(0),
                "io.quarkus.amazon.lambda.runtime.QuarkusStreamHandler::handleRequest");
    }

    Path taskRoot(Operation operation) {
        String module = operation.trigger() == Operation.Trigger.HTTP
                ? "http"
                : operation == Operation.RECONCILE ? "reconcile" : "jobs";
        Path file = Project.file("functions/" + module + "/" + zip);
        if (!Files.exists(file)) {
            throw new IllegalStateException(file + " is missing. Run " + builtBy);
        }
        return UNPACKED.computeIfAbsent(
                file,
                first -> unpack(
                        file,
                        Project.file("shared/acceptance/target/%s-%s-%d"
                                .formatted(this, module, Integer.getInteger("ration.fork", 0)))));
    }

    private static Path unpack(Path file, Path folder) {
        Programs.run(List.of("rm", "-rf", folder.toString()));
        try (var zip = new ZipFile(file.toFile())) {
            for (ZipEntry entry :
                    zip.stream().filter(entry -> !entry.isDirectory()).toList()) {
                Path to = folder.resolve(entry.getName());
                Files.createDirectories(to.getParent());
                Files.copy(zip.getInputStream(entry), to);
                to.toFile().setExecutable(true);
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String jarOf(String className) {
        try {
            return Path.of(Class.forName(className, false, Packaging.class.getClassLoader())
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (ClassNotFoundException | java.net.URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
