package dev.ration.testkit;

import java.nio.file.Files;
import java.nio.file.Path;

/** The checkout that the tests run in. */
public final class Project {
    private Project() {}

    /** The file or folder at a path from the project's root. */
    public static Path file(String path) {
        Path start = Path.of("").toAbsolutePath();
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("shared/testkit/pom.xml"))) {
                return folder.resolve(path);
            }
        }
        throw new IllegalStateException(start + " is not inside a checkout of Ration");
    }
}
