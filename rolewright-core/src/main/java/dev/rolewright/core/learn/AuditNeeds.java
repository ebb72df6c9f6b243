package dev.rolewright.core.learn;

import dev.rolewright.core.audit.Caller;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.Phrases;
import dev.rolewright.core.learn.Usage.Activity;
import dev.rolewright.core.learn.Usage.Call;
import dev.rolewright.core.learn.Usage.Manner;
import dev.rolewright.core.learn.Usage.Omission;
import dev.rolewright.core.model.DnsNames;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.need.Derived;
import dev.rolewright.core.need.Evidence;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import java.util.ArrayList;
import java.util.List;

/** Turns what an identity did into what it needs in order to do the same again. */
public final class AuditNeeds {
    /** How the reason for a need begins if its request was refused. */
    public static final String REFUSED_REASON = "refused ";

    private static final String GENERATED = "any name, because these are generated";

    private final Policy policy;
    private final boolean includeRefused;
    private final boolean hidesCreation;
    private final GrantNeeds grantNeeds;

    /**
     * Prepares for any of the usage's activities.
     *
     * @param policy what is granted already, and the roles that the log's bindings may name
     * @param includeRefused whether a refused request counts as a need
     */
    public AuditNeeds(Usage usage, Policy policy, boolean includeRefused) {
        this.policy = policy;
        this.includeRefused = includeRefused;
        hidesCreation = usage.omissions().contains(Omission.CREATION);
        grantNeeds = new GrantNeeds(usage, policy);
    }

    /** A gap is a write of a role or binding whose body the log lacks, or an impersonation that it hides. */
    public Derived of(Activity activity) {
        Identity identity = activity.identity();
        OwnerNeeds owners = new OwnerNeeds(policy.snapshot().catalog(), activity);
        boolean enforced = owners.areEnforced();
        Derived.Builder derived = new Derived.Builder();
        for (Call call : activity.calls()) {
            Request request = call.request();
            if (!canBeGranted(request)) {
                derived.note(
                        identity,
                        "No rule allows only this request, so it is left out: " + request + ".",
                        call.first());
            } else if (call.manner() == Manner.AS_UNKNOWN) {
                derived.gap(
                        identity + " sends requests as another user, whom this export does not name, so the rights"
                                + " needed for them are unknown; export the kube-audit records themselves",
                        call.first());
            } else if (call.manner() == Manner.BLOCKED_OWNER) {
                add(identity, call.withRequest(owners.resolved(request)), derived);
            } else if (counts(call, activity, enforced)) {
                add(identity, call, derived);
            }
        }
        if (enforced) {
            owners.ofAController().forEach(derived::add);
        }
        grantNeeds.add(activity, derived);
        return derived.build();
    }

    /** What the identity may need besides, for all that the log can tell: too little to grant it, enough to leave it. */
    public List<Need> possibleFor(Activity activity) {
        List<Need> needs = new ArrayList<>(new OwnerNeeds(policy.snapshot().catalog(), activity).ofAController());
        for (Call call : activity.calls()) {
            Request request = call.request();
            if (call.manner() == Manner.ADOPTION) {
                needs.add(possible(activity, call, request, reason(call)));
            } else if (hidesCreation && mayHaveCreated(call)) {
                needs.add(possible(activity, call, request.withVerb("create"), "the log hides which patches created"));
            }
        }
        return needs;
    }

    private static boolean mayHaveCreated(Call call) {
        Request request = call.request();
        return call.manner() == Manner.PLAIN
                && request.verb().equals("patch")
                && request.subresource().isEmpty()
                && !request.name().isEmpty();
    }

    private static Need possible(Activity activity, Call call, Request request, String why) {
        return Need.toUse(
                activity.identity(), request.scope(), request.permission(), Evidence.inferred(why, call.first()));
    }

    /** Anyone can send a request with a star in its URL, which in a rule would be a wildcard. */
    private static boolean canBeGranted(Request request) {
        String namespace = request.scope().namespace();
        Permission permission = request.permission();
        return !request.verb().isEmpty()
                && !permission.hasWildcard()
                && !permission.resource().isEmpty()
                && (namespace == null || DnsNames.isLabel(namespace));
    }

    private boolean counts(Call call, Activity activity, boolean ownersEnforced) {
        return switch (call.manner()) {
            case REFUSED -> includeRefused;
            case ADOPTION -> ownersEnforced;
            case IMPLIED_GROUP -> !managesWithoutImpliedGroup(activity);
            default -> true;
        };
    }

    /** Roles that allow every other impersonation, and not this one, show that the group was not asked for. */
    private boolean managesWithoutImpliedGroup(Activity activity) {
        for (Call call : activity.calls()) {
            if (call.manner() == Manner.IMPERSONATION && !policy.allows(activity.identity(), call.request())) {
                return false;
            }
        }
        return !policy.allows(activity.identity(), Caller.IMPLIED_GROUP);
    }

    private void add(Identity identity, Call call, Derived.Builder derived) {
        Request request = call.request();
        String reason = reason(call);
        boolean logged = call.manner().isRequest() || call.manner() == Manner.IMPERSONATION;
        Evidence observed = Evidence.observed(reason, call.first());
        Evidence seen = logged ? observed : observed.implying(reason);
        Evidence why = call.generated() ? seen.implying(logged ? GENERATED : reason + "; " + GENERATED) : seen;
        Need need = Need.toUse(identity, request.scope(), request.permission(), why);
        for (Need each : call.generated() ? byNameIfGranted(need, call, seen) : List.of(need)) {
            derived.add(each);
            addCompanion(each, call.manner(), derived);
        }
    }

    private static void addCompanion(Need need, Manner manner, Derived.Builder derived) {
        Permission permission = need.permission();
        if (manner == Manner.CREATED) {
            derived.add(
                    need.implying(permission.withVerb("create"), "an apply or update that creates needs create too"));
        } else if (manner == Manner.INFORMER) {
            String other = permission.verb().equals("list") ? "watch" : "list";
            derived.add(need.implying(permission.withVerb(other), "an informer both lists and watches"));
        } else if (permission.verb().equals("get") && need.request().isStream()) {
            derived.add(
                    need.implying(permission.withVerb("create"), "from Kubernetes 1.35 on, a stream needs create too"));
        }
    }

    private static String reason(Call call) {
        return switch (call.manner()) {
            case REFUSED -> REFUSED_REASON + Phrases.times(call.count());
            case IMPERSONATION -> "impersonated " + Phrases.times(call.count());
            case IMPLIED_GROUP -> "every impersonated user gets this group, and some clients ask for it";
            case BLOCKED_OWNER -> "admission may check this of whoever blocks an owner's deletion";
            case ADOPTION -> "admission may check this of whoever changes an object's owners";
            case PLAIN, INFORMER, CREATED, AS_UNKNOWN -> "seen " + Phrases.times(call.count());
        };
    }

    /** Whoever wrote those very names into a role knows that they are fixed. */
    private List<Need> byNameIfGranted(Need unnamed, Call call, Evidence seen) {
        for (String name : call.names()) {
            if (!policy.allows(unnamed.identity(), call.request().withName(name))) {
                return List.of(unnamed);
            }
        }
        if (call.names().isEmpty() || Needs.isMet(policy, unnamed)) {
            return List.of(unnamed);
        }
        return call.names().stream()
                .sorted()
                .map(name -> Need.toUse(
                        unnamed.identity(),
                        unnamed.scope(),
                        unnamed.permission().withName(name),
                        seen))
                .toList();
    }
}
