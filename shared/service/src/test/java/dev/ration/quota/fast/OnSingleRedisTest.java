package dev.ration.quota.fast;

import org.junit.jupiter.api.Nested;

class OnSingleRedisTest {
    @Nested
    class Decisions extends DecisionCases {
        Decisions() {
            super(Stores.single());
        }
    }

    @Nested
    class Limits extends LimitCases {
        Limits() {
            super(Stores.single());
        }
    }

    @Nested
    class Counting extends CountingCases {
        Counting() {
            super(Stores.single());
        }
    }

    @Nested
    class Events extends EventCases {
        Events() {
            super(Stores.single());
        }
    }

    @Nested
    class Refunds extends FreeCases {
        Refunds() {
            super(Stores.single());
        }
    }

    @Nested
    class Flushes extends FlushCases {
        Flushes() {
            super(Stores.single());
        }
    }
}
