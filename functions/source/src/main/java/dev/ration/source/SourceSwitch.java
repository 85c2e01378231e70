package dev.ration.source;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Expressions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts the datasource and Hibernate only when a source is set. */
public final class SourceSwitch implements ConfigSourceInterceptor {
    private static final Set<String> SWITCHES = Set.of("quarkus.datasource.active", "quarkus.hibernate-orm.active");

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
        if (!SWITCHES.contains(name)) {
            return context.proceed(name);
        }
        ConfigValue url = Expressions.withoutExpansion(() -> context.proceed(SourcePool.URL));
        boolean on = url != null && !url.getValueOrDefault("").isBlank();
        return ConfigValue.builder()
                .withName(name)
                .withValue(Boolean.toString(on))
                .build();
    }
}
