package dev.ration.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpTest {
    private static final Duration PATIENT = Duration.ofMinutes(1);
    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}";

    private final ProxySelector usualProxies = ProxySelector.getDefault();
    private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
    private final URI url = URI.create("http://127.0.0.1:" + listener.getLocalPort() + "/a?b=c");

    HttpTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        ProxySelector.setDefault(usualProxies);
        listener.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 200 OK\r\ncontent-LENGTH:  4\r\n\r\nbodynext",
                "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\nContent-Length: 4\r\n\r\nbody",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;x=y\r\nb\r\n3\r\nody\r\n0\r\nTrailer: t\r\n\r\nnext",
                "HTTP/1.0 200 OK\r\n\r\nbody"
            })
    void everyWayOfEndingABodyIsRead(String answer) throws Miss {
        assertThat(answeredBy(answer).body()).asString(UTF_8).isEqualTo("body");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-ERR unknown command\r\n",
                "HTTP/1.1 2xx OK\r\n\r\n",
                "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort",
                "HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\n",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nbody\r\n"
            })
    void aBrokenAnswerIsNoAnswer(String answer) {
        assertThatThrownBy(() -> answeredBy(answer)).isInstanceOf(Miss.class);
    }

    @Test
    void aConnectionIsKeptButNotUsedOnceTheServerHasClosedIt() throws Exception {
        Http http = http(url, PATIENT);
        for (int connection = 0; connection < 2; connection++) {
            Future<List<String>> served = inBackground(() -> {
                try (Socket socket = listener.accept()) {
                    return List.of(answer(socket, OK), answer(socket, OK));
                }
            });
            assertThat(List.of(get(http, url), get(http, url))).containsOnly(200);
            assertThat(served.get()).containsOnly("GET /a?b=c HTTP/1.1");
        }
    }

    @Test
    void aBodyThatNobodyReadsEndsAtTheDeadline() {
        Duration hasty = Duration.ofMillis(200);
        assertThatThrownBy(() -> http(url, hasty).exchange("POST", url, Map.of(), new byte[32 << 20], hasty))
                .hasMessageMatching("no (answer in 200 ms|connection.*)");
    }

    @Test
    void aHeaderCannotBreakItsLine() throws Exception {
        Future<List<String>> served = inBackground(() -> {
            try (Socket socket = listener.accept()) {
                return headAnswered(socket, OK);
            }
        });
        http(url, PATIENT).exchange("GET", url, Map.of("A", "a\r\nB: b"), new byte[0], PATIENT);
        assertThat(served.get()).anyMatch(line -> line.startsWith("A: a")).noneMatch(line -> line.startsWith("B:"));
    }

    @Test
    void theProxyOfTheJvmIsUsed() throws Exception {
        ProxySelector.setDefault(ProxySelector.of(new InetSocketAddress("127.0.0.1", listener.getLocalPort())));
        Future<String> served = inBackground(() -> {
            try (Socket socket = listener.accept()) {
                return answer(socket, OK);
            }
        });
        assertThat(get(http(url, PATIENT), url)).isEqualTo(200);
        assertThat(served.get()).isEqualTo("GET " + url + " HTTP/1.1");
    }

    @Test
    void tlsNeedsATrustedCertificateForTheHostAlsoThroughAProxy(@TempDir Path folder) throws Exception {
        SSLContext usual = SSLContext.getDefault();
        SSLContext own = selfSigned(folder.resolve("keys.p12"));
        HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(own));
        server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
        server.start();
        int port = server.getAddress().getPort();
        URI named = URI.create("https://127.0.0.1:" + port + "/");
        URI misnamed = URI.create("https://localhost:" + port + "/");
        try {
            assertThatThrownBy(() -> get(http(named, PATIENT), named)).hasMessageContaining("SSL");
            SSLContext.setDefault(own);
            assertThatThrownBy(() -> get(http(misnamed, PATIENT), misnamed)).hasMessageContaining("localhost");
            Http http = http(named, PATIENT);
            assertThat(List.of(get(http, named), get(http, named))).containsOnly(204);

            ProxySelector.setDefault(ProxySelector.of(new InetSocketAddress("127.0.0.1", listener.getLocalPort())));
            Future<String> tunnel = inBackground(() -> {
                Socket client = listener.accept();
                var onward = new Socket(InetAddress.getByName("127.0.0.1"), port);
                String asked = answer(client, "HTTP/1.1 200 Connection established\r\n\r\n");
                var unused = inBackground(() -> client.getInputStream().transferTo(onward.getOutputStream()));
                unused = inBackground(() -> onward.getInputStream().transferTo(client.getOutputStream()));
                return asked;
            });
            assertThat(get(http(named, PATIENT), named)).isEqualTo(204);
            assertThat(tunnel.get()).isEqualTo("CONNECT 127.0.0.1:" + port + " HTTP/1.1");
        } finally {
            SSLContext.setDefault(usual);
            server.stop(0);
        }
    }

    private static SSLContext selfSigned(Path file) throws Exception {
        char[] password = "secret".toCharArray();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "secret",
                        "-keystore",
                        file.toString())
                .start()
                .waitFor();
        KeyStore store = KeyStore.getInstance(file.toFile(), password);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    /** Gives the request's first line. */
    private static String answer(Socket socket, String answer) throws IOException {
        return headAnswered(socket, answer).get(0);
    }

    private Connection.Response answeredBy(String answer) throws Miss {
        var unused = inBackground(() -> {
            try (Socket socket = listener.accept()) {
                return answer(socket, answer);
            }
        });
        return http(url, PATIENT).exchange("GET", url, Map.of(), new byte[0], PATIENT);
    }

    private static List<String> headAnswered(Socket socket, String answer) throws IOException {
        List<String> head = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .toList();
        socket.getOutputStream().write(answer.getBytes(UTF_8));
        return head;
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        var task = new FutureTask<>(work);
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private static Http http(URI server, Duration limit) {
        return new Http(server, limit);
    }

    private static int get(Http http, URI uri) throws Miss {
        return http.exchange("GET", uri, Map.of(), new byte[0], PATIENT).status();
    }
}
