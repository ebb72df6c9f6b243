package dev.rolewright.core.model;

import dev.rolewright.core.source.Origin;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Anything that runs pods, reduced to what bears on access.
 *
 * @param account from {@code serviceAccountName}, else the old {@code serviceAccount}, else {@code default}
 * @param accountOrigin that field, or the pod spec where there is none
 * @param automountToken the pod's {@code automountServiceAccountToken}; null leaves it to the account
 * @param containers init containers included
 */
public record Workload(
        String kind,
        Metadata metadata,
        String account,
        Origin accountOrigin,
        @Nullable Boolean automountToken,
        List<Container> containers) {

    /**
     * One container.
     *
     * @param arguments {@code command}, then {@code args}
     * @param environment literal values; a reference to the pod's own namespace is resolved to that namespace, and
     *     any other reference is {@link #UNKNOWN_VALUE}
     */
    public record Container(
            String name, String image, List<String> arguments, Map<String, String> environment, Origin origin) {
        public static final String UNKNOWN_VALUE = "<set at run time>";
    }

    public ObjectId id() {
        return new ObjectId(kind, metadata.scope(), metadata.name());
    }

    /** Its account as a binding would name it, even if no account can have that name. */
    public Subject accountSubject() {
        return Subject.serviceAccount(metadata.scope().field(), account);
    }

    public Identity identity() {
        return Identity.of(accountSubject().principal());
    }

    /** Whether its pods get their account's token. {@code own} is that account's object, where it is known. */
    public boolean mountsToken(@Nullable ServiceAccount own) {
        return automountToken != null ? automountToken : own == null || own.automountToken();
    }

    public Workload withAccount(String other) {
        return new Workload(kind, metadata, other, accountOrigin, automountToken, containers);
    }

    @Override
    public String toString() {
        return id().toString();
    }
}
