package dev.rolewright.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Work on another thread, which fails just as it would have on this one. */
record Meanwhile<T>(CompletableFuture<T> work) {
    static <T> Meanwhile<T> start(Supplier<T> work) {
        return new Meanwhile<>(CompletableFuture.supplyAsync(work));
    }

    /** Does two things at once. If both fail, the first one's failure is told. */
    static <T, R> R both(Supplier<T> first, Supplier<T> second, BiFunction<T, T, R> combine) {
        Meanwhile<T> later = start(second);
        try {
            return combine.apply(first.get(), later.result());
        } finally {
            // It may have a temporary folder to remove.
            Boolean unused = later.work.handle((result, failure) -> true).join();
        }
    }

    T result() {
        try {
            return work.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
