/* EXIF data is a TIFF file: a byte order, and the offset of a directory of tagged entries. Only the
 * orientation is read. */
#include "api/codec/image/image.h"

enum { ORIENTATION_TAG = 0x0112, TYPE_SHORT = 3, TYPE_LONG = 4 };
enum { TIFF_HEADER_SIZE = 8, ENTRY_SIZE = 12 };

static size_t read_unsigned(const char *bytes, size_t size, bool is_big_endian) {
    size_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (unsigned char)bytes[is_big_endian ? i : size - 1 - i];
    return value;
}

/* An entry is a tag, a type, a count, and four bytes that hold the values if they fit. */
static Orientation read_entry(const char *entry, bool is_big_endian) {
    static const Orientation orientations[] = {
        [2] = {.flips_x = true},
        [3] = {.flips_x = true, .flips_y = true},
        [4] = {.flips_y = true},
        [5] = {.transposes = true},
        [6] = {.flips_y = true, .transposes = true},
        [7] = {.flips_x = true, .flips_y = true, .transposes = true},
        [8] = {.flips_x = true, .transposes = true},
    };
    size_t type = read_unsigned(entry + 2, 2, is_big_endian);
    size_t count = read_unsigned(entry + 4, 4, is_big_endian);
    size_t size = type == TYPE_SHORT ? 2 : type == TYPE_LONG ? 4 : 0;
    size_t value =
        count > 0 && count * size <= 4 ? read_unsigned(entry + 8, size, is_big_endian) : 0;
    return orientations[value < COUNT_OF(orientations) ? value : 0];
}

Orientation exif_orientation(Text exif) {
    if (exif.length >= EXIF_PREFIX_SIZE && file_starts_with(exif, EXIF_MAGIC))
        exif = (Text){exif.bytes + EXIF_PREFIX_SIZE, exif.length - EXIF_PREFIX_SIZE};
    bool is_big_endian = file_starts_with(exif, "MM");
    if (exif.length < TIFF_HEADER_SIZE || !(is_big_endian || file_starts_with(exif, "II")))
        return (Orientation){0};
    size_t directory = read_unsigned(exif.bytes + 4, 4, is_big_endian);
    if (directory > exif.length - 2)
        return (Orientation){0};
    size_t count = min_size(read_unsigned(exif.bytes + directory, 2, is_big_endian),
                            (exif.length - 2 - directory) / ENTRY_SIZE);
    for (const char *entry = exif.bytes + directory + 2; count-- > 0; entry += ENTRY_SIZE)
        if (read_unsigned(entry, 2, is_big_endian) == ORIENTATION_TAG)
            return read_entry(entry, is_big_endian);
    return (Orientation){0};
}
