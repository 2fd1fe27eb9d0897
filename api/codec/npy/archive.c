/* Writing an .npz archive. It is Zip64 at any size, so that one layout serves all. Each
 * file starts at a multiple of 64 bytes, so that a reader may use its elements in place. */
#include "api/codec/npy/archive.h"

#include "api/codec/npy/npy.h"
#include "api/errors.h"

#include <assert.h>
#include <isa-l/crc.h>
#include <stdlib.h>

#define SUFFIX ".npy"

enum {
    MAX_NAME = UINT16_MAX - (sizeof SUFFIX - 1),
    ALIGNMENT = 64,
    ZIP64_VERSION = 45,
    UTF8_FLAG = 1 << 11,
    FIRST_DATE = 1 << 5 | 1, /* 1 January 1980: equal answers have equal bytes */
    ZIP64_FIELD = 1,
    PADDING_FIELD = 0xD935, /* as Android's zipalign has it */
};

/* The records' sizes, less names and padding. */
enum {
    LOCAL_HEADER = 30,
    LOCAL_EXTRA = 20 + 6,
    CENTRAL_HEADER = 46,
    CENTRAL_EXTRA = 28,
    ZIP64_END = 56,
    ZIP64_LOCATOR = 20,
    END = 22,
};

/* In an older, narrower field, this says to read its Zip64 counterpart. */
#define SEE_ZIP64 UINT64_MAX

static void put(char **at, size_t size, uint64_t value) {
    *at = mempcpy(*at, &value, size);
}

static size_t file_name_length(const NpzMember *member) {
    return member->name.length + strlen(SUFFIX);
}

/* What both of a member's headers say, from the version that is needed to the lengths. */
static void put_description(char **at, const NpzMember *member, size_t extra_length) {
    put(at, 2, ZIP64_VERSION);
    put(at, 2, UTF8_FLAG);
    put(at, 4, 0); /* no compression, and midnight */
    put(at, 2, FIRST_DATE);
    put(at, 4, member->checksum);
    put(at, 8, SEE_ZIP64); /* both sizes */
    put(at, 2, file_name_length(member));
    put(at, 2, extra_length);
}

/* The sizes open a Zip64 field that holds `count` numbers. */
static void put_name_and_sizes(char **at, const NpzMember *member, size_t count) {
    *at = mempcpy(mempcpy(*at, member->name.bytes, member->name.length), SUFFIX, strlen(SUFFIX));
    put(at, 2, ZIP64_FIELD);
    put(at, 2, 8 * count);
    put(at, 8, member->size);
    put(at, 8, member->size);
}

static void put_local_header(char *at, const NpzMember *member, size_t padding) {
    put(&at, 4, 0x04034B50);
    put_description(&at, member, LOCAL_EXTRA + padding);
    put_name_and_sizes(&at, member, 2);
    put(&at, 2, PADDING_FIELD);
    put(&at, 2, 2 + padding);
    put(&at, 2, ALIGNMENT);
    memset(at, 0, padding);
}

static void put_central_header(char **at, const NpzMember *member) {
    put(at, 4, 0x02014B50);
    put(at, 2, ZIP64_VERSION);
    put_description(at, member, CENTRAL_EXTRA);
    put(at, 2, member->comment.length);
    put(at, 2, 0); /* the first disk */
    put(at, 6, 0); /* no attributes */
    put(at, 4, SEE_ZIP64);
    put_name_and_sizes(at, member, 3);
    put(at, 8, member->offset);
    *at = mempcpy(*at, member->comment.bytes, member->comment.length);
}

static void put_end(char **at, size_t count, size_t directory_offset, size_t directory_size) {
    put(at, 4, 0x06064B50);
    put(at, 8, ZIP64_END - 12); /* what follows this field */
    put(at, 2, ZIP64_VERSION);
    put(at, 2, ZIP64_VERSION);
    put(at, 8, 0);     /* this disk, and the directory's */
    put(at, 8, count); /* on this disk */
    put(at, 8, count);
    put(at, 8, directory_size);
    put(at, 8, directory_offset);

    put(at, 4, 0x07064B50);
    put(at, 4, 0); /* the disk of the record above */
    put(at, 8, directory_offset + directory_size);
    put(at, 4, 1); /* disks */

    put(at, 4, 0x06054B50);
    put(at, 4, 0);         /* this disk, and the directory's */
    put(at, 4, SEE_ZIP64); /* both counts */
    put(at, 8, SEE_ZIP64); /* the directory's size and offset */
    put(at, 2, 0);         /* no comment */
}

/* The member's file is all of the rope from `skipped` bytes into the piece `first`. */
static bool measure_file(Task *task, const Rope *rope, size_t first, size_t skipped,
                         NpzMember *member) {
    member->size = rope_length(&(Rope){rope->pieces + first, rope->count - first}) - skipped;
    RopeReader reader = {rope->pieces + first, skipped, member->size};
    while (reader.left > 0 && task_continues(task)) {
        Text text = rope_read(&reader, MIB);
        member->checksum =
            crc32_gzip_refl(member->checksum, (const unsigned char *)text.bytes, text.length);
    }
    return reader.left == 0;
}

/* Moves `offset` past it. */
static bool write_member(Task *task, Rope *rope, NpzMember *member, size_t *offset) {
    size_t unpadded = *offset + LOCAL_HEADER + file_name_length(member) + LOCAL_EXTRA;
    size_t start = round_up(unpadded, ALIGNMENT);
    char *header = rope_reserve(task, rope, start - *offset);
    if (!header)
        return false;
    size_t last = rope->count - 1, skipped = rope->pieces[last].length;
    if (!npy_write(task, rope, member->tensor) || !measure_file(task, rope, last, skipped, member))
        return false;
    put_local_header(header, member, start - unpadded);
    member->offset = *offset;
    *offset = start + member->size;
    return true;
}

static bool write_directory(Task *task, Rope *rope, const NpzArchive *archive, size_t offset) {
    size_t size = 0, end_size = ZIP64_END + ZIP64_LOCATOR + END;
    for (size_t i = 0; i < archive->count; i++)
        size += CENTRAL_HEADER + file_name_length(&archive->members[i]) + CENTRAL_EXTRA +
                archive->members[i].comment.length;
    char *start = rope_reserve(task, rope, size + end_size), *at = start;
    if (!start)
        return false;
    for (size_t i = 0; i < archive->count; i++)
        put_central_header(&at, &archive->members[i]);
    put_end(&at, archive->count, offset, size);
    assert(at == start + size + end_size);
    return true;
}

static int compare_names(const void *left, const void *right) {
    const Text *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->bytes, b->bytes, a->length);
}

/* A reader would take one of the two, and say nothing. */
static bool check_names_differ(Task *task, const NpzArchive *archive) {
    Text *names = task_allocate(task, archive->count, sizeof *names);
    if (!names)
        return false;
    for (size_t i = 0; i < archive->count; i++)
        names[i] = archive->members[i].name;
    qsort(names, archive->count, sizeof *names, compare_names);
    for (size_t i = 1; i < archive->count; i++)
        if (text_equals(names[i - 1], names[i]))
            return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                             ".npz would hold two arrays named \"%s\": rename one, or ask for JSON",
                             text_label(names[i]).text);
    return true;
}

bool npz_add(Task *task, NpzArchive *archive, Text name, const Tensor *tensor) {
    if (name.length > MAX_NAME)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         ".npz cannot hold a name of %zu bytes: shorten it to %d, or ask for JSON",
                         name.length, MAX_NAME);
    archive->members =
        task_grow(task, archive->members, archive->count, &archive->capacity, sizeof(NpzMember));
    if (archive->members)
        archive->members[archive->count++] = (NpzMember){name, tensor, text_of("")};
    return archive->members != NULL;
}

bool npz_comment(Task *task, NpzArchive *archive, Text comment) {
    NpzMember *member = &archive->members[archive->count - 1];
    member->comment = comment;
    return comment.length <= UINT16_MAX ||
           task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                     ".npz cannot describe \"%s\": shorten its name, or ask for JSON",
                     text_label(member->name).text);
}

bool npz_write(Task *task, Rope *rope, NpzArchive *archive) {
    assert(rope->count == 0);
    if (archive->count == 0) /* NumPy knows an empty archive only in its plain form */
        return rope_append(task, rope, (const char[END]){"PK\5\6"}, END);
    size_t offset = 0;
    bool done = check_names_differ(task, archive);
    for (size_t i = 0; done && i < archive->count; i++)
        done = write_member(task, rope, &archive->members[i], &offset);
    return done && write_directory(task, rope, archive, offset);
}
