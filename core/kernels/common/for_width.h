/* Specialising a loop for the size of its elements. */
#pragma once

/* Calls the inline `loop` with `width` as its last argument: a constant, if that is the size of
 * some dtype, so that moving an element is a single instruction. */
#define FOR_WIDTH(width, loop, ...)                                                                \
    ((width) == 1    ? loop(__VA_ARGS__, 1)                                                        \
     : (width) == 2  ? loop(__VA_ARGS__, 2)                                                        \
     : (width) == 4  ? loop(__VA_ARGS__, 4)                                                        \
     : (width) == 8  ? loop(__VA_ARGS__, 8)                                                        \
     : (width) == 16 ? loop(__VA_ARGS__, 16)                                                       \
                     : loop(__VA_ARGS__, width))
