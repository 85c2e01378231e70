package dev.ration.client;

import java.time.Duration;
import java.time.InstantSource;

/**
 * How a client behaves. Start from {@link #DEFAULT}.
 *
 * @param timeout for one attempt; a call makes up to three
 * @param closeTimeout how long {@code close} waits for the service to take what is unsent
 * @param gateways how many processes may meter one account, or lease one key, at once; together they hold 1% of its limit
 */
public record ClientOptions(Duration timeout, Duration closeTimeout, int gateways, InstantSource clock) {
    public static final ClientOptions DEFAULT =
            new ClientOptions(Duration.ofSeconds(2), Duration.ofSeconds(20), 8, InstantSource.system());

    public ClientOptions {
        if (timeout.toMillis() < 1 || closeTimeout.isNegative() || gateways < 1) {
            throw new IllegalArgumentException("timeout and gateways must be positive, and closeTimeout not negative");
        }
    }

    public ClientOptions withTimeout(Duration value) {
        return new ClientOptions(value, closeTimeout, gateways, clock);
    }

    public ClientOptions withCloseTimeout(Duration value) {
        return new ClientOptions(timeout, value, gateways, clock);
    }

    public ClientOptions withGateways(int value) {
        return new ClientOptions(timeout, closeTimeout, value, clock);
    }

    public ClientOptions withClock(InstantSource value) {
        return new ClientOptions(timeout, closeTimeout, gateways, value);
    }
}
