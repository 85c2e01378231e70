package dev.ration.console;

import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Leads whoever opens the server's address in a browser to the console. */
@Singleton
class Home {
    void add(@Observes Router router) {
        router.getWithRegex("/(console)?").handler(route -> route.redirect("/console/"));
    }
}
