/** What each command prints, in the formats of {@code io.render}. Only the CLI and the report page build on it. */
@NullMarked
package dev.rolewright.io.answer;

import org.jspecify.annotations.NullMarked;
