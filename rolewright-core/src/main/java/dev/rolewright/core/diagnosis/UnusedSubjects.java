package dev.rolewright.core.diagnosis;

import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The subjects of the user's bindings to one role in one scope that could be mistakes: those that no workload runs as. */
final class UnusedSubjects {
    /** One subject of a binding; a User with an account's full name is that account. */
    record Named(Binding binding, int index, Subject subject, boolean exists) {}

    private static final int INDEXED_FROM = 32;

    /** A name of more words has too many parts to index, and is compared with every other. */
    private static final int MOST_WORDS = 16;

    private static final String ANY = "";

    private final List<Named> all = new ArrayList<>(1);
    private @Nullable Lookalikes<Named> index;

    void add(Named named) {
        all.add(named);
    }

    /**
     * At least those that {@link WrongSubject} could take for the identity, in the order of the input.
     *
     * @param slips whether names that are a slip away count too; among numbered names those are hundreds
     */
    List<Named> near(Identity identity, boolean slips) {
        List<String> names = new ArrayList<>(identity.groups());
        Subject subject = identity.subject();
        names.add(subject.name());
        if (all.size() < INDEXED_FROM || names.stream().anyMatch(UnusedSubjects::isTooLong)) {
            return all;
        }
        if (index == null) {
            index = new Lookalikes<>();
            for (Named named : all) {
                enter(named, index);
            }
        }
        List<String> keys = new ArrayList<>(List.of(ANY, "alone in " + subject.namespace()));
        for (String name : names) {
            addKeys(name, "in ", "is ", keys);
        }
        return index.find(
                keys, slips ? names.stream().map(UnusedSubjects::runTogether).toList() : List.of());
    }

    private static void enter(Named named, Lookalikes<Named> index) {
        Binding binding = named.binding();
        List<String> names = new ArrayList<>(List.of(named.subject().name()));
        List<String> keys = new ArrayList<>();
        if (binding.subjects().size() == 1) {
            // It may be left over from any name.
            names.addAll(List.of(binding.name(), binding.roleRef().name()));
            keys.add("alone in " + named.subject().namespace());
        }
        for (String name : names) {
            if (isTooLong(name)) {
                keys.add(ANY);
            } else {
                addKeys(name, "is ", "in ", keys);
            }
        }
        index.add(named, keys, names.stream().map(UnusedSubjects::runTogether).toList());
    }

    /** The two sides swap the prefixes, so that a whole name meets the names that it is a part of. */
    private static void addKeys(String name, String ofWhole, String ofPart, List<String> keys) {
        List<String> words = Names.words(name);
        keys.add(ofWhole + String.join("-", words));
        for (int from = 0; from < words.size(); from++) {
            for (int to = from + 1; to <= words.size(); to++) {
                keys.add(ofPart + String.join("-", words.subList(from, to)));
            }
        }
        keys.add("own " + new TreeSet<>(Names.ownWords(name)));
        if (name.indexOf('@') > 0) {
            keys.add("mail " + name.substring(0, name.indexOf('@')).strip().toLowerCase(Locale.ROOT));
        }
    }

    private static boolean isTooLong(String name) {
        return Names.words(name).size() > MOST_WORDS;
    }

    private static String runTogether(String name) {
        return String.join("", Names.words(name));
    }
}
