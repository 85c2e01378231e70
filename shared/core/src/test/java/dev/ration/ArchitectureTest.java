package dev.ration;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses RULES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.ration");

    @Test
    void theRulesKnowNoStoreFrameworkOrJson() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "dev.ration..",
                        "java..",
                        "io.smallrye.mutiny..",
                        "com.github.benmanes.caffeine..",
                        "org.jspecify..",
                        "")
                .check(RULES);
    }

    @Test
    void importsBetweenPackagesRunOneWay() {
        slices().matching("dev.ration.(*)..").should().beFreeOfCycles().check(RULES);
    }
}
