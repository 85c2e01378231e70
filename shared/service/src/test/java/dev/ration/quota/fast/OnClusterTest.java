package dev.ration.quota.fast;

import org.junit.jupiter.api.Nested;

class OnClusterTest {
    @Nested
    class Decisions extends DecisionCases {
        Decisions() {
            super(Stores.cluster());
        }
    }

    @Nested
    class Limits extends LimitCases {
        Limits() {
            super(Stores.cluster());
        }
    }

    @Nested
    class Counting extends CountingCases {
        Counting() {
            super(Stores.cluster());
        }
    }

    @Nested
    class Events extends EventCases {
        Events() {
            super(Stores.cluster());
        }
    }

    @Nested
    class Refunds extends FreeCases {
        Refunds() {
            super(Stores.cluster());
        }
    }

    @Nested
    class Flushes extends FlushCases {
        Flushes() {
            super(Stores.cluster());
        }
    }
}
