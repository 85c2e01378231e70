package dev.ration.wiring;

/** Puts together the routes that show notifications and reconciliation. Their jobs come with their own modules. */
final class NotifyWiring {
    private NotifyWiring() {}

    static void wire(Base base, LedgerWiring ledger) {}
}
