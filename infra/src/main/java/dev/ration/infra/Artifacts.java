package dev.ration.infra;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ration.problem.Problem;
import dev.ration.wire.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import software.amazon.awscdk.Annotations;
import software.amazon.awscdk.Aws;
import software.amazon.awscdk.CfnRule;
import software.amazon.awscdk.Fn;
import software.amazon.awscdk.IgnoreMode;
import software.amazon.awscdk.services.ecr.assets.Platform;
import software.amazon.awscdk.services.ecs.AssetImageProps;
import software.amazon.awscdk.services.ecs.ContainerImage;
import software.amazon.awscdk.services.lambda.Architecture;
import software.amazon.awscdk.services.lambda.Code;
import software.amazon.awscdk.services.s3.Bucket;
import software.amazon.awscdk.services.s3.IBucket;
import software.constructs.Construct;

/** What the build made for the stack to ship: the three native binaries, and the server's image. */
final class Artifacts extends Construct {
    private static final int ELF_MACHINE_OFFSET = 18;
    private static final int ELF_X86_64 = 0x3E;
    private static final int ELF_AARCH64 = 0xB7;

    private final Path functions;
    private final boolean placeholders;
    private final Map<String, Binary> binaries = new HashMap<>();

    record Binary(Code code, Architecture architecture) {}

    Artifacts(Construct scope, RationProps props) {
        super(scope, "Artifacts");
        functions = props.checkout.resolve("functions");
        placeholders = props.placeholders;
    }

    Binary binary(Operation operation) {
        String packaging = operation.trigger() == Operation.Trigger.HTTP
                ? "http"
                : operation == Operation.RECONCILE ? "reconcile" : "jobs";
        return binaries.computeIfAbsent(packaging, this::load);
    }

    /** Synthesis only copies the build's context. The image is built when the stack is deployed. */
    ContainerImage serverImage() {
        Path server = functions.resolve("server");
        if (standsIn(server.resolve("target/quarkus-app/quarkus-run.jar"), "mvn package")) {
            return ContainerImage.fromRegistry("placeholder");
        }
        return ContainerImage.fromAsset(
                server.toString(),
                AssetImageProps.builder()
                        .file("Containerfile")
                        .platform(Platform.LINUX_AMD64)
                        .ignoreMode(IgnoreMode.DOCKER)
                        .exclude(List.of("src", "pom.xml", "target/*", "!target/quarkus-app"))
                        .build());
    }

    private Binary load(String packaging) {
        Path zip = functions.resolve(packaging).resolve("target/function.zip");
        if (standsIn(zip, "scripts/build-native")) {
            IBucket nowhere = Bucket.fromBucketName(this, packaging, "placeholder");
            return new Binary(Code.fromBucket(nowhere, packaging + ".zip", "none"), Architecture.X86_64);
        }
        return new Binary(Code.fromAsset(zip.toString()), architecture(zip));
    }

    private boolean standsIn(Path file, String command) {
        if (Files.exists(file)) {
            return false;
        }
        if (!placeholders) {
            throw Problem.invalid(file + " is missing: build it with " + command);
        }
        Annotations.of(this).addWarning("A placeholder stands in for " + file + ", so this cannot be deployed.");
        if (getNode().tryFindChild("NoPlaceholders") == null) {
            // No account has this id, so CloudFormation refuses the template before it changes anything.
            new CfnRule(this, "NoPlaceholders")
                    .addAssertion(
                            Fn.conditionEquals(Aws.ACCOUNT_ID, "000000000000"),
                            "This template has placeholders for code. Deploy with scripts/deploy.");
        }
        return true;
    }

    /** Read from the binary, since a function declared with the other one deploys well and then never starts. */
    static Architecture architecture(Path zip) {
        try (var archive = new ZipFile(zip.toFile())) {
            ZipEntry bootstrap = archive.getEntry("bootstrap");
            byte[] header = bootstrap == null
                    ? new byte[0]
                    : archive.getInputStream(bootstrap).readNBytes(ELF_MACHINE_OFFSET + 1);
            boolean elf = header.length > ELF_MACHINE_OFFSET && new String(header, ISO_8859_1).startsWith("\177ELF");
            return switch (elf ? Byte.toUnsignedInt(header[ELF_MACHINE_OFFSET]) : 0) {
                case ELF_X86_64 -> Architecture.X86_64;
                case ELF_AARCH64 -> Architecture.ARM_64;
                default ->
                    throw Problem.invalid(
                            zip + " holds no native Linux binary named bootstrap: build it with scripts/build-native");
            };
        } catch (IOException e) {
            throw Problem.invalid(zip + " cannot be read (" + e.getMessage() + "): build it with scripts/build-native");
        }
    }
}
