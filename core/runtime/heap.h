/* The one owner of malloc's settings. Our own large blocks come from pages.h, but libraries take
 * theirs from the heap, outside the budget. Any thread may call these. */
#pragma once

/* Has the heap keep what is freed, so that the next small body, or the next chunk that a store's
 * library reads, finds its pages ready. Call it once, at start-up. */
void heap_keep_freed_memory(void);

/* Between these, a large block that the heap has no room for is mapped, and so goes back to the
 * system when it is freed. They go around a library's call that allocates aligned scratch, which
 * malloc reuses so badly that each thread would keep megabytes. Calls may overlap. */
void heap_begin_scratch(void);
void heap_end_scratch(void);
