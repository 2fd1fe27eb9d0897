#include "api/codec/common/base64.h"
#include "core/runtime/pool.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

static bool survives_base64(Task *task, Text bytes, const char *expected) {
    size_t length = base64_encoded_length(bytes.length);
    char *text = task_allocate_raw(task, length), *back = task_allocate_raw(task, bytes.length);
    Text encoded = {text, length};
    return base64_encode(task, text, bytes.bytes, bytes.length) &&
           (!expected || text_is(encoded, expected)) &&
           base64_decoded_length(encoded) == bytes.length &&
           base64_decode(task, back, encoded, NULL) &&
           text_equals(bytes, (Text){back, bytes.length});
}

TEST(base64_there_and_back) {
    static const char *const rfc_4648[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE="};
    static char bytes[6 * PIECE_ELEMENTS + 2];
    Task task;
    task_start(&task, pool_create(2), 0);
    random_bytes(bytes, sizeof bytes);
    for (size_t i = 0; i < COUNT_OF(rfc_4648); i++) {
        CHECK(survives_base64(&task, (Text){"fooba", i}, rfc_4648[i]));
        CHECK(survives_base64(&task, (Text){bytes, sizeof bytes - i}, NULL));
    }
    CHECK(survives_base64(&task, text_of("\xFB\xFF\xBF"), "+/+/"));
    static const char *const broken[] = {"Z", "Zm9vY", "Zm 9", "Z=9v", "Zg===", "Zm9\xFF"};
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        CHECK(!base64_decode(&task, bytes, text_of(broken[i]), NULL));
        CHECK(task.error.code == ERROR_BAD_VALUE);
        task_clear_error(&task);
    }
    pool_destroy(task.pool);
    task_finish(&task);
}
