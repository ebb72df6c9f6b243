package dev.rolewright.io.evidence.ansible;

import dev.rolewright.io.evidence.jinja.Evaluation;
import dev.rolewright.io.evidence.jinja.Filters;
import dev.rolewright.io.evidence.jinja.Jinja;
import dev.rolewright.io.evidence.jinja.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** The requests that each module of kubernetes.core, community.okd and operator_sdk.util makes. */
final class Modules {
    private static final List<String> COLLECTIONS = List.of(
            "kubernetes.core.",
            "community.kubernetes.",
            "community.okd.",
            "redhat.openshift.",
            "operator_sdk.util.",
            "ansible.builtin.",
            "ansible.legacy.");

    private static final Set<String> WITHOUT_REQUESTS = Set.of(
            "k8s_cluster_info",
            "k8s_auth",
            "openshift_auth",
            "helm_repository",
            "helm_template",
            "helm_plugin",
            "helm_plugin_info",
            "helm_pull",
            "helm_registry_auth");

    private static final Value ANY = Value.Special.UNKNOWN;

    private final Task task;
    private final Lookups lookups;
    private final Jinja jinja;
    private final boolean execNeedsCreate;
    private final Consumer<String> unresolved;

    /** {@code unresolved} is told why some of the task's requests cannot be known */
    Modules(Task task, Lookups lookups, Jinja jinja, String kubernetesVersion, Consumer<String> unresolved) {
        this.task = task;
        this.lookups = lookups;
        this.jinja = jinja;
        this.execNeedsCreate = kubernetesVersion.matches("1\\.(3[5-9]|[4-9]\\d)");
        this.unresolved = unresolved;
    }

    /** Whether the task talks to a cluster. */
    static boolean isKubernetes(Task task) {
        String name = task.shortName();
        String collection = task.module().substring(0, task.module().length() - name.length());
        return (collection.isEmpty() || COLLECTIONS.contains(collection))
                && !WITHOUT_REQUESTS.contains(name)
                && (name.startsWith("k8s")
                        || name.startsWith("openshift")
                        || name.equals("helm")
                        || name.equals("helm_info"));
    }

    /** The one request of a {@code k8s} lookup. */
    static Call ofQuery(Map<String, Value> options) {
        Function<String, Value> option = name -> {
            Value value = options.getOrDefault(name, Value.Special.NONE);
            return value == Value.Special.UNDEFINED ? ANY : value;
        };
        return Call.read(new Target(
                        option.apply("api_version"),
                        option.apply("kind"),
                        option.apply("namespace"),
                        option.apply("resource_name"),
                        Value.Special.NONE)
                .withNameOpen());
    }

    List<Call> calls() {
        // With credentials of its own, a task is not the operator's account.
        if (List.of("kubeconfig", "api_key", "host").stream().anyMatch(this::isAlwaysWritten)) {
            return List.of();
        }
        return switch (task.shortName()) {
            case "k8s", "k8s_raw", "openshift", "openshift_raw" -> writing(defined());
            case "k8s_service" ->
                writing(targets(evaluation -> Target.defined(task, lookups, evaluation).stream()
                        .map(target -> Target.of("v1", "Service", target.namespace(), target.name()))
                        .toList()));
            case "k8s_info", "k8s_facts" -> each(named(), this::reading);
            case "k8s_json_patch" -> each(named(), target -> List.of(Call.of(target, "get", "patch")));
            case "k8s_scale", "openshift_scale" -> each(defined(), Modules::scaling);
            case "k8s_status" -> status();
            case "k8s_exec", "k8s_cp" -> executing();
            case "k8s_log" -> each(named(), this::logs);
            case "k8s_rollback" -> each(named(), Modules::rollback);
            case "k8s_taint" -> List.of(Call.of(node(), "get", "patch"));
            case "k8s_drain" -> draining();
            case "k8s_event" -> events();
            case "openshift_route" -> routes();
            case "helm", "helm_info" -> releases();
            default -> {
                unresolved.accept("the requests of " + task.module() + " are not known");
                yield List.of();
            }
        };
    }

    private List<Call> writing(List<Target> targets) {
        Set<String> states = states("present", "absent");
        Set<String> changes = new TreeSet<>();
        for (boolean force : flag("force")) {
            changes.add(force && flag("apply").contains(false) ? "update" : "patch");
        }
        boolean hashed = mayBeOn("append_hash");
        return each(targets, target -> writes(hashed ? target.withNameOpen() : target, states, List.copyOf(changes)));
    }

    private List<Call> writes(Target target, Set<String> states, List<String> changes) {
        List<Call> calls = new ArrayList<>();
        boolean named = !target.name().isAbsent();
        boolean present = states.contains("present") || states.contains("latest");
        if (present) {
            // Under a generated name there is nothing to look for first, but something to wait for.
            calls.add(named || mayBeOn("wait") ? Call.of(target, "get", "create") : Call.of(target, "create"));
        }
        if (states.contains("patched")) {
            calls.add(Call.of(target, "get"));
        }
        if ((present && named) || states.contains("patched")) {
            calls.add(new Call(target, "", changes));
        }
        if (states.contains("absent") && (named || !present)) {
            calls.add(Call.read(target));
            calls.add(mayBeOn("delete_all") ? Call.of(target, "get", "delete") : Call.of(target, "delete"));
        }
        return calls;
    }

    /** What it has listed, it waits for one by one. */
    private List<Call> reading(Target target) {
        return target.name().isAbsent() && mayBeOn("wait")
                ? List.of(
                        Call.of(target, "list"),
                        Call.of(target.namespace().isAbsent() ? target.everywhere() : target, "get"))
                : List.of(Call.read(target));
    }

    private static List<Call> scaling(Target target) {
        boolean isJob = target.kind().text().equalsIgnoreCase("job");
        return List.of(Call.read(target), Call.of(target, "get"), Call.on(target, isJob ? "" : "scale", "patch"));
    }

    private List<Call> status() {
        List<String> verbs = flag("replace", "force").stream()
                .map(replace -> replace ? "update" : "patch")
                .toList();
        return each(named(), target -> List.of(Call.of(target, "get"), new Call(target, "status", verbs)));
    }

    /** The client opens a WebSocket, which is a {@code get}. It reads the pod only to choose or check a container. */
    private List<Call> executing() {
        boolean readsPod = task.shortName().equals("k8s_cp") || !isAlwaysWritten("container");
        return each(
                inNamespace("Pod", "namespace"),
                pod -> List.of(
                        new Call(pod, "", readsPod ? List.of("get") : List.of()),
                        new Call(pod, "exec", execNeedsCreate ? List.of("get", "create") : List.of("get"))));
    }

    private List<Call> logs(Target target) {
        Target pods = target.sibling("v1", "Pod");
        boolean isPod = target.kind().isAbsent() || target.kind().text().equalsIgnoreCase("pod");
        List<Call> calls = new ArrayList<>(List.of(Call.on(pods, "log", "get")));
        if (!isPod || target.name().isAbsent()) {
            calls.add(Call.of(pods, "list"));
        }
        if (mayBeOn("all_containers")) {
            calls.add(Call.of(pods, "get"));
        }
        if (!isPod && !target.name().isAbsent()) {
            calls.add(Call.of(target, "get"));
        }
        return calls;
    }

    private static List<Call> rollback(Target target) {
        String history = target.kind().text().equals("DaemonSet") ? "ControllerRevision" : "ReplicaSet";
        return List.of(
                Call.read(target), Call.of(target, "patch"), Call.of(target.sibling("apps/v1", history), "list"));
    }

    private List<Call> draining() {
        List<Call> calls = new ArrayList<>(List.of(Call.of(node(), "get", "patch")));
        if (states("drain").contains("drain")) {
            Target pods = Target.of("v1", "Pod", Target.EVERYWHERE, ANY);
            calls.add(Call.of(pods, "list"));
            for (Value options : jinja.possible(lookups, evaluation -> task.argument(evaluation, "delete_options"))
                    .values()) {
                calls.add(
                        Filters.isYes(options.get("disable_eviction"))
                                ? Call.of(pods, "delete")
                                : Call.on(pods, "eviction", "create"));
                calls.add(new Call(pods, "", options.get("wait_timeout").isAbsent() ? List.of() : List.of("get")));
            }
        }
        return calls;
    }

    private List<Call> events() {
        List<Call> calls =
                each(inNamespace("Event", "namespace"), event -> List.of(Call.of(event, "get", "create", "patch")));
        List<Target> involved = targets(evaluation -> {
            Value object = task.argument(evaluation, "involvedObject");
            Value namespace = object.fields().getOrDefault("namespace", task.argument(evaluation, "namespace"));
            return object.isAbsent()
                    ? List.of()
                    : List.of(new Target(
                            object.get("apiVersion"), object.get("kind"), namespace, ANY, Value.Special.NONE));
        });
        calls.addAll(each(involved, target -> List.of(Call.of(target, "get"))));
        return calls;
    }

    private List<Call> routes() {
        List<Target> services = inNamespace("Service", "namespace");
        List<Call> calls = writing(services.stream()
                .map(service -> service.sibling("route.openshift.io/v1", "Route"))
                .toList());
        if (states("present", "absent").contains("present")) {
            calls.addAll(each(services, service -> List.of(Call.of(service, "get"))));
        }
        return calls;
    }

    private List<Call> releases() {
        boolean installs = task.shortName().equals("helm");
        if (installs) {
            unresolved.accept("what the chart creates is not known");
        }
        List<String> verbs = installs ? List.of("get", "list", "create", "update", "delete") : List.of("list");
        return each(
                inNamespace("Secret", "release_namespace", "namespace"),
                secrets -> List.of(new Call(secrets, "", verbs)));
    }

    private static Target node() {
        return Target.of("v1", "Node", Value.Special.NONE, ANY);
    }

    private List<Target> inNamespace(String kind, String... argument) {
        return targets(evaluation -> List.of(Target.of("v1", kind, task.argument(evaluation, argument), ANY)));
    }

    private List<Target> named() {
        return targets(evaluation -> List.of(Target.named(task, evaluation)));
    }

    private List<Target> defined() {
        return targets(evaluation -> Target.defined(task, lookups, evaluation));
    }

    /** A name that comes from a default is not fixed: the custom resource may give another. */
    private List<Target> targets(Function<Evaluation, List<Target>> reader) {
        Jinja.Outcomes<List<Target>> outcomes = jinja.possible(lookups, reader);
        List<Target> targets =
                outcomes.values().stream().flatMap(List::stream).distinct().toList();
        if (!outcomes.overridable() || targets.stream().noneMatch(Modules::hasExactName)) {
            return targets;
        }
        Set<Value> fixed = new HashSet<>();
        jinja.fixed(lookups, reader).forEach(run -> run.forEach(target -> fixed.add(target.name())));
        return targets.stream()
                .map(target -> hasExactName(target) && !fixed.contains(target.name()) ? target.withNameOpen() : target)
                .toList();
    }

    private static boolean hasExactName(Target target) {
        return target.name().isKnown() && !target.name().isAbsent();
    }

    /**
     * The states that the task may be given. One that the custom resource can set may be any.
     *
     * @param usual the default first
     */
    private Set<String> states(String... usual) {
        Set<String> states = new HashSet<>();
        for (Value state : jinja.fixed(lookups, evaluation -> task.argument(evaluation, "state"))) {
            states.addAll(
                    state.isAbsent() ? List.of(usual[0]) : state.isKnown() ? List.of(state.text()) : List.of(usual));
        }
        return states;
    }

    private boolean mayBeOn(String name) {
        return flag(name).contains(true);
    }

    private Set<Boolean> flag(String... spellings) {
        Set<Boolean> values = new TreeSet<>();
        for (Value value : jinja.possible(lookups, evaluation -> task.argument(evaluation, spellings))
                .values()) {
            values.addAll(value.isKnown() ? List.of(Filters.isYes(value)) : List.of(false, true));
        }
        return values;
    }

    private boolean isAlwaysWritten(String name) {
        return task.argumentNames().contains(name)
                && jinja.possible(lookups, evaluation -> task.argument(evaluation, name)).values().stream()
                        .allMatch(value -> !value.isAbsent() && !value.text().isEmpty());
    }

    private static List<Call> each(List<Target> targets, Function<Target, List<Call>> calls) {
        List<Call> all = new ArrayList<>();
        targets.forEach(target -> all.addAll(calls.apply(target)));
        return all;
    }
}
