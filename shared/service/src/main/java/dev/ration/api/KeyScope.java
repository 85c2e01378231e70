package dev.ration.api;

import dev.ration.audit.Audit;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.value.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The resources and APIs that a key sees and changes. Envoy's domains count as APIs. What a request names outside them
 * is refused with 403, whether or not it exists; what it finds by id is treated as missing.
 *
 * @param limited even a key with a star in both lists is, and so keeps to {@link LimitedRoutes}
 */
public record KeyScope(boolean limited, Names resources, Names apis) {
    public static final KeyScope UNLIMITED = new KeyScope(false, Names.ALL, Names.ALL);

    /** Gives the resource, or throws 403. */
    public String resource(String name) {
        return within(resources, "resource", name);
    }

    /** For a listing: the resource that was asked for, or with none all of the key's. May throw 403. */
    public Names narrowedTo(@Nullable String resource) {
        return resource == null ? resources : new Names(List.of(resource(resource)));
    }

    /** Gives the API, or throws 403. */
    public String api(String name) {
        return within(apis, "API", name);
    }

    /** Gives the domain, or throws 403. */
    public String domain(String name) {
        return within(apis, "domain", name);
    }

    /** Gives the demand, or throws 403. */
    public Demand demand(Demand demand) {
        if (limited) {
            demand.lines().forEach(line -> resource(line.resource()));
        }
        return demand;
    }

    /** A change that names no resource, API or domain is nobody's. */
    public boolean sees(Audit.Change change) {
        return !limited
                || includes(resources, change.about("resource"))
                || includes(apis, change.about("api"))
                || includes(apis, change.about("domain"));
    }

    private static boolean includes(Names names, @Nullable String name) {
        return name != null && names.includes(name);
    }

    private String within(Names names, String kind, String name) {
        if (limited && !names.includes(name)) {
            throw new Problem(Code.FORBIDDEN, "This key is not for the " + kind + " " + Problem.quote(name));
        }
        return name;
    }
}
