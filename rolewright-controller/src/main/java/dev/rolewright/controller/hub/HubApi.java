package dev.rolewright.controller.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.fleet.HubObjects;
import dev.rolewright.core.fleet.Tree;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientImpl;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** The connection to the hub, and plain requests over it, whose answers are parsed only where they are needed. */
public final class HubApi implements AutoCloseable {
    private static final String AGENT = "rolewright-controller";
    private static final MediaType JSON = MediaType.get("application/json");
    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    /** What the server said. */
    record Answer(int code, String body) {
        boolean isSuccess() {
            return code / 100 == 2;
        }

        /** Whether a fresh token, or a moment's wait, may get another answer. */
        private boolean mayPass() {
            return code == 401 || code == 429 || code >= 500;
        }
    }

    /** Anyone's work may hold any JSON that the server takes, and one that cannot be read would stop the watch. */
    private final ObjectMapper json = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    /** Each event passes through three queues of fabric8's. With more threads, each step would wake another. */
    private final ExecutorService events = Executors.newSingleThreadExecutor();

    private final KubernetesClient client;
    private final OkHttpClient direct;
    private final String server;

    public HubApi(Config config) {
        // The defaults back off for up to half a minute, during which access would be stale.
        config.setWatchReconnectInterval(100);
        config.setRequestRetryBackoffLimit(2);
        // Requests are many and small, and both ends spend less on them over HTTP/1.1.
        config.setHttp2Disable(true);
        config.setUserAgent(AGENT);
        Transport transport = new Transport(config);
        try {
            client = new KubernetesClientBuilder()
                    .withConfig(config)
                    .withHttpClientFactory(transport)
                    .withHttpClientBuilderConsumer(transport::trustNamedAuthorityOnly)
                    .withKubernetesSerialization(new EventReader(json))
                    .withTaskExecutor(events)
                    .build();
        } catch (KubernetesClientException e) {
            throw new CannotRun(
                    "unusable-kubeconfig",
                    "cannot set up a connection to the hub: " + rootMessage(e),
                    "check the kubeconfig's certificates");
        }
        server = config.getMasterUrl().replaceFirst("/$", "");
        direct = ((OkHttpClientImpl) client.getHttpClient())
                .getOkHttpClient()
                .newBuilder()
                .readTimeout(TIME_LIMIT)
                .writeTimeout(TIME_LIMIT)
                .build();
    }

    /** Has another processor load TLS and the public authorities, while this one reads the flags and the kubeconfig. */
    public static void warmUp() {
        Thread thread = new Thread(OkHttpClient::new, "warm-up");
        thread.setDaemon(true);
        thread.start();
    }

    public KubernetesClient client() {
        return client;
    }

    /** Whether the hub serves ClusterPermissions, so far. */
    public boolean servesPermissions() {
        return served(List.of(PermissionResource.class)).isPresent();
    }

    /**
     * The first of those versions that the hub serves. A listing is asked rather than discovery: a server that is still
     * starting answers it with 503, but may leave a group out of discovery.
     */
    <R extends HubResource> Optional<Class<? extends R>> served(List<Class<? extends R>> versions) {
        for (Class<? extends R> version : versions) {
            Answer answer = send("GET", path(version, "") + "?limit=1", null);
            if (answer.code() != HttpURLConnection.HTTP_NOT_FOUND) {
                check(answer);
                return Optional.of(version);
            }
        }
        return Optional.empty();
    }

    /** Everything that the controller would watch, read once. */
    public HubObjects readAll() {
        List<HubObjects.Item> items = new ArrayList<>();
        List<List<Class<? extends HubResource>>> kinds = List.of(
                List.of(PermissionResource.class),
                List.of(WorkResource.class),
                List.of(Inputs.ManagedCluster.class),
                List.of(Inputs.Namespace.class),
                List.copyOf(Inputs.ADD_ONS),
                Inputs.ACCOUNTS);
        kinds.forEach(versions -> served(versions).ifPresent(version -> list(version, items)));
        return new HubObjects(items);
    }

    private void list(Class<? extends HubResource> kind, List<HubObjects.Item> items) {
        String next = "";
        do {
            String query = "?limit=" + pageSize(kind) + "&continue=" + URLEncoder.encode(next, UTF_8);
            Tree page = new JsonTree(parse(
                    check(send("GET", path(kind, "") + query, null)).body()));
            for (Tree item : page.get("items").items()) {
                items.add(new HubObjects.Item(
                        HasMetadata.getGroup(kind),
                        HasMetadata.getKind(kind),
                        item.get("metadata").text("namespace"),
                        item));
            }
            next = page.get("metadata").text("continue");
        } while (!next.isEmpty());
    }

    /** A page is in memory whole, and a work, be it anyone's, may take a megabyte. */
    public static long pageSize(Class<? extends HubResource> kind) {
        return kind == WorkResource.class ? 50 : 500;
    }

    static String path(Class<? extends HubResource> kind, String namespace) {
        String root = HasMetadata.getGroup(kind).isEmpty() ? "/api/" : "/apis/";
        String place = namespace.isEmpty() ? "/" : "/namespaces/" + namespace + "/";
        return root + HasMetadata.getApiVersion(kind) + place + HasMetadata.getPlural(kind);
    }

    /** Throws only if the server gives no answer. */
    Answer send(String method, String path, @Nullable Object body) {
        try {
            byte[] bytes = body == null ? null : json.writeValueAsBytes(body);
            Answer answer = sendDirectly(method, server + path, bytes);
            return answer.mayPass() ? sendPatiently(method, server + path, bytes) : answer;
        } catch (IOException | CompletionException e) {
            throw new KubernetesClientException("cannot reach " + server + ": " + rootMessage(e));
        }
    }

    /** On the caller's thread, which costs half of what fabric8's way through several others does. */
    private Answer sendDirectly(String method, String url, byte @Nullable [] body) throws IOException {
        Request.Builder request = new Request.Builder()
                .url(url)
                .header("User-Agent", AGENT)
                .method(method, body == null ? null : RequestBody.create(body, JSON));
        // fabric8 keeps this fresh, as it renews the lease.
        Config config = client.getConfiguration();
        String token = config.getOauthToken() != null ? config.getOauthToken() : config.getAutoOAuthToken();
        if (Kubeconfig.isSet(token)) {
            request.header("Authorization", "Bearer " + token);
        }
        try (Response response = direct.newCall(request.build()).execute()) {
            return new Answer(response.code(), response.body().string());
        }
    }

    /** Through fabric8, which renews a token that has run out, and tries again when the server is busy. */
    private Answer sendPatiently(String method, String url, byte @Nullable [] body) {
        HttpClient http = client.getHttpClient();
        HttpRequest.Builder request =
                http.newHttpRequestBuilder().uri(url).timeout(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS);
        if (body != null) {
            request.method(method, JSON.toString(), new String(body, UTF_8));
        }
        HttpResponse<byte[]> response =
                http.sendAsync(request.build(), byte[].class).join();
        return new Answer(response.code(), new String(response.body(), UTF_8));
    }

    Answer check(Answer answer) {
        if (!answer.isSuccess()) {
            throw new KubernetesClientException(message(answer), answer.code(), null);
        }
        return answer;
    }

    String message(Answer answer) {
        String bare = "HTTP " + answer.code();
        try {
            return parse(answer.body()).path("message").asText(bare);
        } catch (KubernetesClientException notFromTheApiServer) {
            return bare;
        }
    }

    JsonNode parse(String text) {
        try {
            return json.readTree(text);
        } catch (IOException e) {
            throw new KubernetesClientException(server + " did not answer with JSON");
        }
    }

    /** The innermost cause, which is the one that tells a person something. */
    public static String rootMessage(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null
                && (cause.getMessage() != null
                        || failure.getMessage() == null
                        || failure instanceof CompletionException)) {
            return rootMessage(cause);
        }
        return Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName());
    }

    @Override
    public void close() {
        client.close();
        events.shutdown();
    }
}
