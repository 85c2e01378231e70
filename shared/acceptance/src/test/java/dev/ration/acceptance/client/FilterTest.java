package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.ration.client.RateCall;
import dev.ration.client.RateLimitFilter;
import dev.ration.client.RateLimitFilter.InOutage;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Ports;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.net.URI;
import org.glassfish.jersey.jdkhttp.JdkHttpServerFactory;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The filter in a real Jakarta REST application, on Jersey. */
class FilterTest extends ClientFixture {
    private HttpServer application;

    @Path("hello")
    public static class Hello {
        @GET
        public String hello() {
            return "hello";
        }
    }

    @AfterEach
    void stop() {
        application.stop(0);
    }

    @Test
    void aThrottledCallerGets429AndEveryAnswerTheHeaders() {
        target.admin().put("/rate-rules", """
                {"api": "filter", "limits": [{"limit": 1, "per": "1h", "algorithm": "sliding-log"}]}""").expect(200);
        Caller anonymous = start(InOutage.LET_THROUGH);
        Caller named = anonymous.withHeader("Subject", subject);

        Answer allowed = named.get("/hello").expect(200);
        assertThat(allowed.text()).isEqualTo("hello");
        assertThat(allowed.header("RateLimit")).startsWith("\"hour\";r=0;t=");
        assertThat(allowed.header("RateLimit-Policy")).isEqualTo("\"hour\";q=1;w=3600");
        assertThat(allowed.header("Ration-Unavailable")).isNull();

        Answer refused = named.get("/hello").expect(429);
        assertThat(refused.json().path("code").asText()).isEqualTo("rate-limited");
        assertThat(refused.header("RateLimit")).startsWith("\"hour\";r=0;t=");
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(3000L, 3600L);
        assertThat(anonymous.get("/hello").expect(200).header("RateLimit")).isNull();
    }

    @ParameterizedTest
    @CsvSource({"LET_THROUGH, 200", "REFUSE, 503"})
    void inAnOutageTheAnswerIsMarked(InOutage inOutage, int status) {
        relay.set(Relay.Mode.LOSE_REQUEST);
        Answer answer =
                start(inOutage).withHeader("Subject", subject).get("/hello").expect(status);
        assertThat(answer.header("Ration-Unavailable")).isEqualTo("true");
        assertThat(answer.header("Retry-After")).isNull();
    }

    private Caller start(InOutage inOutage) {
        var filter = new RateLimitFilter(
                ration,
                request -> request.getHeaderString("Subject") == null
                        ? null
                        : RateCall.ofSubject(request.getHeaderString("Subject"), "filter"),
                inOutage);
        URI uri = URI.create("http://127.0.0.1:" + Ports.free());
        application = JdkHttpServerFactory.createHttpServer(
                uri.resolve("/"), new ResourceConfig(Hello.class).register(filter));
        return new Caller(uri, null);
    }
}
