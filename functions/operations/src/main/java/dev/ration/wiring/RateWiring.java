package dev.ration.wiring;

/** Puts together Redis and the rate limiter. */
public final class RateWiring {
    public RateWiring(Base base) {}
}
