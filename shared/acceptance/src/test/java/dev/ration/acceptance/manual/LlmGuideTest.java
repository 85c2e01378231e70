package dev.ration.acceptance.manual;

import dev.ration.acceptance.ServerOnly;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Guide;
import dev.ration.testkit.LocalServer;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;

@ServerOnly
class LlmGuideTest {
    @Test
    void everyCommandPrintsWhatTheGuideShowsAndAnOutageIs503() throws IOException {
        try (var ration = RationServer.embedded(RedisServer.shared().url(), Map.of());
                var api = ModelApi.start(ration)) {
            Guide.follow("docs/llm-guide.md", ration, Map.of("localhost:8090", api.address()));

            ration.kill();
            new Caller(URI.create("http://" + api.address()), null)
                    .post("/billing/payments", "{\"id\": \"order-2\", \"subject\": \"org:acme\", \"tokens\": 5}")
                    .expect(503);
        }
    }

    private static final class ModelApi extends LocalServer {
        private final RationServer ration;

        private ModelApi(RationServer ration) {
            super("model-api");
            this.ration = ration;
        }

        static ModelApi start(RationServer ration) {
            return started(new ModelApi(ration));
        }

        @Override
        protected ProcessBuilder command() {
            String python = Project.file("scripts/lib/client-python").toString();
            String app = Project.file("docs/example-llm").toString();
            var builder = new ProcessBuilder(python, "-Bm", "uvicorn", "--app-dir", app, "api:app", "--port=" + port());
            builder.environment().put("RATION_URL", ration.uri().toString());
            builder.environment().put("RATION_KEY", RationServer.SERVICE_KEY);
            return builder;
        }
    }
}
