package dev.ration.infra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.testkit.Project;
import dev.ration.value.Texts;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import software.amazon.awscdk.assertions.Template;
import software.amazon.awscdk.cxapi.CloudFormationStackArtifact;

/** The three stacks that all tests share, each synthesised once, and ways to read their templates. */
enum Synthesised {
    /** No options, and nothing built. */
    PLAIN,
    EVERYTHING,
    EXISTING;

    static final int X86_64 = 0x3E;
    static final int AARCH64 = 0xB7;

    private static final Map<Synthesised, CloudFormationStackArtifact> ARTIFACTS = new EnumMap<>(Synthesised.class);
    private static final Map<Synthesised, JsonNode> TEMPLATES = new EnumMap<>(Synthesised.class);

    CloudFormationStackArtifact artifact() {
        return ARTIFACTS.computeIfAbsent(this, Synthesised::synthesise);
    }

    JsonNode json() {
        return TEMPLATES.computeIfAbsent(
                this, stack -> Json.read(read(Path.of(artifact().getTemplateFullPath()))));
    }

    Template template() {
        return Template.fromString(json().toString());
    }

    /** The properties of each resource of a type, such as {@code Lambda::Function}. */
    List<JsonNode> all(String type) {
        return json().path("Resources")
                .valueStream()
                .filter(resource ->
                        resource.path("Type").asText().replace("AWS::", "").equals(type))
                .map(resource -> resource.path("Properties"))
                .toList();
    }

    JsonNode only(String type) {
        assertThat(all(type)).as(type).hasSize(1);
        return all(type).get(0);
    }

    /** The properties of the first resource that a value refers to. */
    JsonNode follow(JsonNode reference) {
        return json().path("Resources")
                .path(text(reference).replaceFirst(".*?<(?!AWS::)(\\w+).*", "$1"))
                .path("Properties");
    }

    JsonNode function(Operation operation) {
        return all("Lambda::Function").stream()
                .filter(function ->
                        operation.keyword().equals(variables(function).get("RATION_FUNCTION")))
                .findAny()
                .orElseThrow();
    }

    Map<String, String> variables(Operation operation) {
        return variables(function(operation));
    }

    /** Each "action resource" that a function's role allows. */
    List<String> rights(Operation operation) {
        String role = text(function(operation).path("Role")).replace(".Arn", "");
        return all("IAM::Policy").stream()
                .filter(policy -> texts(policy.path("Roles")).contains(role))
                .flatMap(policy -> rights(policy).stream())
                .toList();
    }

    static List<String> rights(JsonNode policy) {
        return policy.at("/PolicyDocument/Statement")
                .valueStream()
                .filter(statement -> statement.path("Effect").asText().equals("Allow"))
                .flatMap(statement -> texts(statement.path("Action")).stream()
                        .flatMap(action ->
                                texts(statement.path("Resource")).stream().map(on -> action + " " + on)))
                .toList();
    }

    /** A value with its joins made, and each reference as {@code <Id>} or {@code <Id.Attribute>}. */
    static String text(JsonNode value) {
        if (value.has("Fn::Join")) {
            return String.join(value.at("/Fn::Join/0").asText(), texts(value.at("/Fn::Join/1")));
        }
        return value.isObject() ? "<" + String.join(".", texts(value.elements().next())) + ">" : value.asText();
    }

    static List<String> texts(JsonNode value) {
        return value.isArray() ? value.valueStream().map(Synthesised::text).toList() : List.of(text(value));
    }

    /** Writes a function's package whose binary is only a header. */
    static Path zip(Path file, String start, int machine) throws IOException {
        Files.createDirectories(file.getParent());
        byte[] header = Arrays.copyOf(start.getBytes(UTF_8), 64);
        header[18] = (byte) machine;
        try (var out = new ZipOutputStream(Files.newOutputStream(file))) {
            var entry = new ZipEntry("bootstrap");
            entry.setTime(0);
            out.putNextEntry(entry);
            out.write(header);
        }
        return file;
    }

    private static Map<String, String> variables(JsonNode function) {
        return function.at("/Environment/Variables")
                .propertyStream()
                .collect(Collectors.toMap(Map.Entry::getKey, variable -> text(variable.getValue())));
    }

    private CloudFormationStackArtifact synthesise() {
        Path folder = Project.file("infra/target/stacks/" + Texts.keyword(this));
        Path checkout = folder.resolve("checkout");
        if (this == PLAIN) {
            var props = new RationProps(checkout).placeholders(true);
            return RationApp.synthesise(props, null, folder.resolve("out"));
        }
        build(checkout.resolve("functions"));
        Path options = Project.file("infra/src/test/resources/" + Texts.keyword(this) + ".yaml");
        return RationApp.synthesise(new RationProps(checkout), options, folder.resolve("out"));
    }

    /** Only the HTTP binary is for Arm, so that a test can tell whose code a function has. */
    private static void build(Path functions) {
        try {
            zip(functions.resolve("http/target/function.zip"), "\177ELF", AARCH64);
            zip(functions.resolve("jobs/target/function.zip"), "\177ELF jobs", X86_64);
            zip(functions.resolve("reconcile/target/function.zip"), "\177ELF reconcile", X86_64);
            for (String file : List.of(
                    "jvm.options", "target/quarkus-app/quarkus-run.jar", "target/quarkus-app/lib/a.jar", "target/x")) {
                Path path = functions.resolve("server").resolve(file);
                Files.createDirectories(path.getParent());
                Files.writeString(path, file);
            }
            Files.copy(
                    Project.file("functions/server/Containerfile"),
                    functions.resolve("server/Containerfile"),
                    StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
