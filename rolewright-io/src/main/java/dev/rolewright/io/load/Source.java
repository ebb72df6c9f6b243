package dev.rolewright.io.load;

/**
 * Something among the inputs that is more than a file of manifests.
 *
 * @param root its folder or file, spelled as the user would from where they are
 */
public record Source(Kind kind, String root) {
    /** Where a repository holds one install in several forms, the earlier kind is preferred. */
    public enum Kind {
        /** A folder with {@code watches.yaml} or {@code PROJECT}. Its manifests are sources of their own. */
        OPERATOR_PROJECT("operator project"),
        KUSTOMIZATION("kustomization"),
        /** A folder or a package. */
        CHART("chart"),
        /** An OLM bundle, or a ClusterServiceVersion on its own. */
        BUNDLE("bundle");

        private final String noun;

        Kind(String noun) {
            this.noun = noun;
        }
    }

    /** For people: {@code chart deploy/nfs}. */
    String describe() {
        return kind.noun + " " + root;
    }
}
