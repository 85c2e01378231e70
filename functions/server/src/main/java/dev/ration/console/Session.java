package dev.ration.console;

import dev.ration.api.Keys;
import dev.ration.api.LimitedRoutes;
import dev.ration.api.Reply;
import dev.ration.problem.Problem;
import dev.ration.wire.Route;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the console whose key it holds, what it is limited to, and which routes admit that key, so that it offers only what will work. */
@Path("/console/session")
public final class Session {
    private final Keys keys;

    public Session(Keys keys) {
        this.keys = keys;
    }

    @GET
    @NonBlocking
    public Response read(@HeaderParam("Authorization") @Nullable String authorization) {
        Reply reply = describe(authorization);
        var response = Response.status(reply.status()).type(reply.contentType()).entity(reply.body());
        reply.headers().forEach(response::header);
        return response.build();
    }

    private Reply describe(@Nullable String authorization) {
        try {
            Keys.Holder holder = keys.holder(authorization);
            List<Route> routes = Arrays.stream(Route.values())
                    .filter(route -> route.admits(holder.role()) && LimitedRoutes.admits(route, holder.scope()))
                    .toList();
            Map<String, @Nullable Object> fields = holder.fields();
            fields.put("routes", routes);
            return Reply.json(200, fields);
        } catch (Problem problem) {
            return Reply.problem(problem);
        }
    }
}
