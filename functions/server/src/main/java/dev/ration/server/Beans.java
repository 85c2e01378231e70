package dev.ration.server;

import dev.ration.api.Keys;
import dev.ration.api.StoredKeys;
import dev.ration.embedded.EmbeddedTable;
import dev.ration.flow.Time;
import dev.ration.restore.DataFolder;
import dev.ration.restore.Restore;
import dev.ration.settings.Settings;
import dev.ration.table.FallbackTable;
import dev.ration.table.RetryingTable;
import dev.ration.table.Table;
import dev.ration.wire.Operation;
import dev.ration.wiring.JobModule;
import dev.ration.wiring.Parts;
import dev.ration.wiring.Ration;
import dev.ration.wiring.ServerParts;
import dev.ration.wiring.Tables;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.EnumSet;

/** Ration's plain objects, as beans. */
@Singleton
class Beans {
    @Produces
    @Singleton
    Settings settings() {
        return new Settings(System.getenv());
    }

    @Produces
    @Singleton
    @Startup
    Keys keys(Settings settings, Ration ration) {
        StoredKeys stored = ServerParts.keys(ration.parts());
        stored.refresh().await().indefinitely();
        return settings.keys.and(stored);
    }

    @Produces
    @Singleton
    @Startup
    Ration ration(Settings settings, Tables tables, Prometheus metrics, Vertx vertx, Instance<JobModule> modules) {
        // Quarkus would carry its contexts through every step of every Uni, and Ration keeps nothing in them.
        Infrastructure.clearInterceptors();
        var parts = new Parts(settings, EnumSet.allOf(Operation.class), tables, metrics, vertx);
        return new Ration(parts, modules.stream().toList(), null, ServerParts.handlers(parts));
    }

    @Produces
    @Singleton
    Tables tables(Settings settings, Prometheus metrics) {
        Tables tables = open(settings, metrics);
        Table home = new RetryingTable(tables.home(), Time.system());
        Table replica = tables.replica();
        Restore.refuseUnfinished(replica == null ? home : new FallbackTable(home, replica));
        return tables;
    }

    private static Tables open(Settings settings, Prometheus metrics) {
        Path folder = settings.embeddedTable();
        if (folder == null) {
            return Tables.dynamo(settings, metrics);
        }
        EmbeddedTable table = DataFolder.open(folder, metrics);
        return new Tables(table, null, table::close);
    }

    void close(@Disposes Ration ration) {
        ration.close();
    }
}
