/* Jansson overlooks some failed allocations: it drops a character or a member and carries on, or
 * runs off the end of a string. So once it is refused on a thread, it is refused all that follows,
 * and the document that it is reading or writing fails as a whole. */
#pragma once

/* Lets this thread's jansson allocate again. Call it between documents. */
void jansson_memory_reset(void);
