package dev.ration.simulation;

import dev.ration.flow.Steps;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.RelayTable;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Mistakes that the protocol must not make, put in between the production code and the network. */
enum Slip {
    /** What the SDK's own retries would do. */
    SENDS_A_HOLD_TWICE_WITH_ONE_TOKEN(network -> new Tampering(
            network,
            (table, update) -> table.update(isOnAccount(update) ? update.repeatable() : update)
                    .onFailure(failure -> isOnAccount(update))
                    .recoverWithUni(() -> table.update(update)))),

    /** A timeout on the reservation is read as a lost race, so the attempt takes its holds back. */
    TAKES_HOLDS_BACK_AFTER_A_TIMEOUT(network -> new Tampering(
            network,
            (table, update) -> table.update(update)
                    .onFailure(failure -> update.changes().containsKey("token"))
                    .recoverWithItem(() -> Optional.of(Item.missing(update.key()))))),

    DROPS_AN_ORPHAN_WITHOUT_FENCING_IT(network -> new Tampering(
            network,
            (table, update) -> update.changes().keySet().stream()
                    .filter(name -> name.startsWith("fence."))
                    .findAny()
                    .map(fence -> Steps.just(Optional.of(new Item(update.key(), Map.of(fence, true)))))
                    .orElseGet(() -> table.update(update)))),

    APPLIES_AN_OUTCOME_WITHOUT_COMPARING_TOKENS(network -> new Tampering(network, (table, update) -> {
        if (!(update.condition() instanceof Condition.StartsWith token)
                || !(update.changes().get(token.name()) instanceof Update.Remove)) {
            return table.update(update);
        }
        Update careless = new Update(update.key()).when(Condition.present(token.name()));
        update.changes().forEach((name, change) -> {
            if (change instanceof Update.Add add) {
                careless.add(name, add.amount());
            } else if (!(change instanceof Update.AssignIfAbsent)) {
                careless.set(name, change instanceof Update.Assign assign ? assign.value() : null);
            }
        });
        return table.update(careless);
    })),

    SPENDS_A_CREDIT_WITHOUT_TESTING_ITS_BALANCE(network -> new Tampering(
            network, (table, update) -> table.update(isOnCredit(update) ? without("total", update) : update))),

    SPENDS_A_VOIDED_CREDIT(network -> new Tampering(
            network,
            (table, update) ->
                    table.update(isOnCredit(update) && isOnAccount(update) ? without("open", update) : update))),

    CHARGES_A_CREDIT_IN_FULL_ON_A_SMALLER_COMMIT(network -> new Tampering(
            network,
            (table, update) -> table.update(
                    isOnCredit(update)
                                    && update.changes().get("used") instanceof Update.Add used
                                    && update.changes().get("total") instanceof Update.Add total
                                    && used.amount() > 0
                            ? update.add("used", used.amount() - total.amount())
                            : update))),

    REFUNDS_OUT_OF_TURN(network -> new Tampering(network, (table, update) -> table.update(without("refunds", update)))),

    /** The room of a growth is given up when its hold joins the first. */
    FORGETS_WHAT_A_HOLD_HAS_GROWN_BY(network -> new Tampering(
            network,
            (table, update) -> table.update(
                    !update.changes().containsKey("total")
                                    && update.changes().entrySet().stream()
                                            .anyMatch(change -> change.getKey().startsWith("^")
                                                    && change.getValue() instanceof Update.Remove)
                            ? update.add("total", -1)
                            : update))),

    GROWS_A_RESERVATION_THAT_HAS_ENDED(network -> new Tampering(
            network,
            (table, update) ->
                    table.update(update.changes().containsKey("growths") ? without("status", update) : update)));

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    final UnaryOperator<Table> wrap;

    Slip(UnaryOperator<Table> wrap) {
        this.wrap = wrap;
    }

    private static boolean isOnCredit(Update update) {
        return update.key().partition().startsWith("credits#");
    }

    /** The same write, less the parts of its condition that test an attribute. */
    private static Update without(String attribute, Update update) {
        if (!(update.condition() instanceof Condition.All all)) {
            return update;
        }
        Update careless = new Update(update.key());
        all.parts().stream()
                .filter(part -> !part.toString().contains("name=" + attribute + ","))
                .forEach(careless::when);
        update.changes().forEach((name, change) -> {
            if (change instanceof Update.Add add) {
                careless.add(name, add.amount());
            } else if (change instanceof Update.AssignIfAbsent assign) {
                careless.setIfAbsent(name, assign.value());
            } else if (change instanceof Update.Copy copy) {
                careless.copy(name, copy.source(), copy.otherwise());
            } else {
                careless.set(name, change instanceof Update.Assign assign ? assign.value() : null);
            }
        });
        return update.isRepeatable() ? careless.repeatable() : careless;
    }

    private static boolean isOnAccount(Update update) {
        return update.changes().get("holds") instanceof Update.Add add && add.amount() == 1;
    }

    private static final class Tampering extends RelayTable {
        private final BiFunction<Table, Update, Uni<Optional<Item>>> write;

        Tampering(Table table, BiFunction<Table, Update, Uni<Optional<Item>>> write) {
            super(table);
            this.write = write;
        }

        @Override
        public Uni<Optional<Item>> update(Update update) {
            return write.apply(table, update);
        }

        @Override
        protected <T> Uni<T> relay(String name, Uni<T> call) {
            return call;
        }
    }
}
