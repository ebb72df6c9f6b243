/** The machine that a run happens on, with its threads, and the only place that starts a program. */
@NullMarked
package dev.rolewright.io.process;

import org.jspecify.annotations.NullMarked;
