#include "server/sources/netcdf/classic.h"

#include <stdlib.h>
#include <string.h>

/* The formats differ only in how wide their numbers are. */
typedef struct Header {
    FILE *file;
    size_t size;
    int count_width, offset_width;
    bool is_short; /* it has ended too soon, and gives zeros */

    size_t *dimensions; /* 0 for the one that grows */
    size_t dimension_count;
} Header;

enum { TAG_WIDTH = 4, ALIGNMENT = 4 };

static size_t take(Header *header, int width) {
    size_t number = 0;
    for (int i = 0; i < width; i++) {
        int byte = getc(header->file);
        header->is_short |= byte == EOF;
        number = number << 8 | (uint8_t)byte;
    }
    return header->is_short ? 0 : number;
}

/* Of things that follow, each of which takes a byte at least. */
static size_t take_count(Header *header) {
    size_t count = take(header, header->count_width);
    header->is_short |= count > header->size;
    return header->is_short ? 0 : count;
}

static void skip_values(Header *header, size_t size) {
    size_t bytes = round_up(take_count(header) * size, ALIGNMENT);
    header->is_short |= fseek(header->file, (long)bytes, SEEK_CUR) != 0;
}

static size_t take_list_length(Header *header) {
    take(header, TAG_WIDTH);
    return take_count(header);
}

static size_t take_type_size(Header *header) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    size_t type = take(header, TAG_WIDTH);
    return type < sizeof sizes ? sizes[type] : 0;
}

static void skip_attributes(Header *header) {
    for (size_t left = take_list_length(header); left > 0 && !header->is_short; left--) {
        skip_values(header, 1);
        skip_values(header, take_type_size(header));
    }
}

static bool take_dimensions(Header *header) {
    header->dimension_count = take_list_length(header);
    header->dimensions = calloc(header->dimension_count + 1, sizeof(size_t));
    for (size_t i = 0; header->dimensions && i < header->dimension_count && !header->is_short;
         i++) {
        skip_values(header, 1);
        header->dimensions[i] = take(header, header->count_width);
    }
    return header->dimensions != NULL;
}

/* Where a variable lies, or its first record does. */
typedef struct Extent {
    size_t start, size;
    bool has_records;
} Extent;

static Extent take_variable(Header *header) {
    Extent extent = {.size = 1};
    skip_values(header, 1);
    for (size_t left = take_count(header); left > 0 && !header->is_short; left--) {
        size_t id = take(header, header->count_width);
        size_t length = header->dimensions[min_size(id, header->dimension_count)];
        extent.has_records |= length == 0;
        extent.size = saturating_multiply(extent.size, max_size(length, 1));
    }
    skip_attributes(header);
    extent.size = saturating_multiply(extent.size, take_type_size(header));
    take(header, header->count_width); /* its size again, which may have overflowed */
    extent.start = take(header, header->offset_width);
    return extent;
}

static size_t take_needed_size(Header *header, size_t records) {
    size_t end = 0, first_record_end = 0, record_size = 0, record_variables = 0, unpadded = 0;
    for (size_t left = take_list_length(header); left > 0 && !header->is_short; left--) {
        Extent extent = take_variable(header);
        size_t *last = extent.has_records ? &first_record_end : &end;
        *last = max_size(*last, saturating_add(extent.start, extent.size));
        if (extent.has_records) {
            record_variables++;
            unpadded = extent.size;
            record_size = saturating_add(record_size, round_up(extent.size, ALIGNMENT));
        }
    }
    size_t stride = record_variables == 1 ? unpadded : record_size;
    return records == 0 ? end
                        : max_size(end, saturating_add(first_record_end,
                                                       saturating_multiply(records - 1, stride)));
}

bool classic_is_truncated(FILE *file, size_t size) {
    char magic[4];
    if (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, "CDF", 3) != 0)
        return false;
    Header header = {file, size, magic[3] == 5 ? 8 : 4, magic[3] == 1 ? 4 : 8};
    size_t records = take(&header, header.count_width);
    bool is_whole = take_dimensions(&header);
    if (is_whole) {
        skip_attributes(&header);
        is_whole = take_needed_size(&header, records) <= size && !header.is_short;
    }
    free(header.dimensions);
    return !is_whole;
}
