/* The system's zone files, as cctz reads them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A stretch of time during which a zone keeps one offset. It lasts until the next one starts. */
typedef struct ZonePeriod {
    int64_t start;  /* seconds since 1970 */
    int32_t offset; /* seconds east of UTC */
    char abbreviation[12];
} ZonePeriod;

/* Gives up to `most` periods of the file at an absolute path, and their count, which is 0 if it
 * cannot be read. The first starts at INT64_MIN. A yearly rule is followed for 400 years.
 *
 * cctz remembers every path for good, so pass only those of files that exist. */
size_t tzdata_read(const char *path, ZonePeriod *periods, size_t most);

#ifdef __cplusplus
}
#endif
