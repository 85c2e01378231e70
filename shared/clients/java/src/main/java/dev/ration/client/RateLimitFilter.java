package dev.ration.client;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/**
 * Rate-limits the requests of a Jakarta REST application: answers 429 for a throttled caller, and puts the RateLimit
 * headers on every answer.  It blocks the request's thread while it asks.
 */
public class RateLimitFilter implements ContainerRequestFilter, ContainerResponseFilter {
    /** The property of a request that has its {@link RateDecision}. */
    public static final String DECISION = "dev.ration.decision";

    /** The header that marks an answer given while Ration could not be reached. */
    public static final String UNAVAILABLE = "Ration-Unavailable";

    private final RationClient ration;
    private final Calls calls;
    private final InOutage inOutage;

    /** Says who is calling what. */
    @FunctionalInterface
    public interface Calls {
        /** Null leaves the request alone. */
        @Nullable
        RateCall of(ContainerRequestContext request);
    }

    /** What becomes of a request while Ration cannot be reached. */
    public enum InOutage {
        LET_THROUGH,
        /** With 503. */
        REFUSE
    }

    public RateLimitFilter(RationClient ration, Calls calls) {
        this(ration, calls, InOutage.LET_THROUGH);
    }

    public RateLimitFilter(RationClient ration, Calls calls, InOutage inOutage) {
        this.ration = ration;
        this.calls = calls;
        this.inOutage = inOutage;
    }

    @Override
    public void filter(ContainerRequestContext request) {
        RateCall call = calls.of(request);
        if (call == null) {
            return;
        }
        RateDecision decision = ration.rateLimit(call);
        request.setProperty(DECISION, decision);
        if (!decision.unavailable() && !decision.allowed()) {
            request.abortWith(problem(429, "Too Many Requests", "rate-limited"));
        } else if (decision.unavailable() && inOutage == InOutage.REFUSE) {
            request.abortWith(problem(503, "Service Unavailable", "unavailable"));
        }
    }

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        if (request.getProperty(DECISION) instanceof RateDecision decision) {
            decision.headers().forEach(response.getHeaders()::putSingle);
            if (decision.unavailable()) {
                response.getHeaders().putSingle(UNAVAILABLE, "true");
            }
        }
    }

    private static Response problem(int status, String title, String code) {
        return Response.status(status)
                .type("application/problem+json")
                .entity("{\"title\":\"" + title + "\",\"status\":" + status + ",\"code\":\"" + code + "\"}")
                .build();
    }
}
