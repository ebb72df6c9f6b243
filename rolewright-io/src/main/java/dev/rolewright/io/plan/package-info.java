/** Puts a strategy of {@code plan} into files: into the install's source, beside it, or both. */
@NullMarked
package dev.rolewright.io.plan;

import org.jspecify.annotations.NullMarked;
