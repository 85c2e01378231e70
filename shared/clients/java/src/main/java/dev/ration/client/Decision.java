package dev.ration.client;

import java.util.List;

/** The answer to a request for quota. */
public sealed interface Decision {
    default boolean allowed() {
        return this instanceof Allowed;
    }

    /**
     * Go ahead. When the client decided by itself, the standings are the last that it saw.
     *
     * @param standings one for each resource and account, the subject's own first
     * @param degraded whether this was allowed out of an outage allowance, the client's or the service's
     */
    record Allowed(List<Standing> standings, boolean degraded) implements Decision {
        public Standing standing() {
            return standings.get(0);
        }
    }

    /**
     * Over quota.
     *
     * @param standing that of the account that refused, which may be an ancestor
     */
    record Refused(Standing standing, long shortfall) implements Decision {}

    /** The service gave no answer, and the outage allowance does not cover this. It says nothing about the quota. */
    record Unavailable(String detail) implements Decision {
        static Unavailable of(UnavailableException outage) {
            return new Unavailable(String.valueOf(outage.getMessage()));
        }
    }
}
