package dev.ration.lambda.image;

import java.util.List;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeReflection;

/**
 * Caffeine loads a generated class by a name that spells a cache's options. This keeps every one with strong keys and
 * values and no statistics, so that a change of options cannot break the binaries alone.
 */
public final class CacheClasses implements Feature {
    private static final List<String> BOUND = List.of("", "MS", "MW");
    private static final List<String> EXPIRY = List.of("", "A", "W", "AW");

    @Override
    public void beforeAnalysis(BeforeAnalysisAccess access) {
        for (String bound : BOUND) {
            for (String expiry : EXPIRY) {
                for (String name : List.of("SS" + bound + expiry, "SSL" + bound + expiry, "PS" + expiry + bound)) {
                    Class<?> type = access.findClassByName("com.github.benmanes.caffeine.cache." + name);
                    RuntimeReflection.register(type);
                    RuntimeReflection.register(type.getDeclaredConstructors());
                    RuntimeReflection.registerFieldLookup(type, "FACTORY");
                }
            }
        }
    }
}
