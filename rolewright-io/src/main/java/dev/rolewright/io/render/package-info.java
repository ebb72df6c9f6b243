/**
 * The formats that any package may write: terminal text, JSON, YAML, and findings in each of theirs. Whatever came from
 * the input stays text in all of them.
 */
@NullMarked
package dev.rolewright.io.render;

import org.jspecify.annotations.NullMarked;
