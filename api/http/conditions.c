#include "api/http/conditions.h"

#include "api/http/preferences.h"
#include "core/base/digest.h"

#include <link.h>

static Label etag_of(uint64_t token) {
    Label etag = {""};
    label_append(&etag, "\"%016" PRIx64 "\"", token);
    return etag;
}

/* Only the digits count: compressing marks a tag, a proxy may make it weak, and a shell may eat its
 * quotes. */
static bool has_tag(const char *header, uint64_t token, Format format) {
    Label etag = etag_of(token ^ format);
    return quality_by_name(header, "*") > 0 ||
           memmem(header, strlen(header), etag.text + 1, strlen(etag.text) - 2);
}

static bool names_version(const char *header, uint64_t token) {
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (has_tag(header, token, format))
            return true;
    return false;
}

bool set_etag(Task *task, Response *response, uint64_t token) {
    response_set_header(response, "Cache-Control", "no-cache");
    return response_copy_header(task, response, "ETag", text_of(etag_of(token).text));
}

bool set_etag_or_not_modified(Task *task, const Request *request, Response *response,
                              uint64_t token, Format format) {
    const char *held = request_header(request, "If-None-Match");
    if (held && has_tag(held, token, format))
        response->status = 304;
    return set_etag(task, response, token ^ format);
}

static Label etag_with_coding(const char *etag, const char *coding) {
    Label marked = {""};
    label_append(&marked, "%.*s-%s\"", (int)strlen(etag) - 1, etag, coding);
    return marked;
}

bool add_coding_to_etag(Task *task, Response *response, const char *coding) {
    const char *etag = response_header(response, "ETag");
    return !etag || response_copy_header(task, response, "ETag",
                                         text_of(etag_with_coding(etag, coding).text));
}

bool holds_etag_with_coding(const Request *request, Response *response, const char *coding) {
    const char *etag = response_header(response, "ETag");
    const char *held = request_header(request, "If-None-Match");
    return etag && held && strstr(held, etag_with_coding(etag, coding).text);
}

bool check_if_match(Task *task, const Request *request, uint64_t token) {
    const char *match = request_header(request, "If-Match");
    return !match || names_version(match, token) ||
           task_fail(task, ERROR_VERSION_MISMATCH, NULL,
                     "If-Match failed: the answer now has the ETag %s", etag_of(token).text);
}

static bool fail_mismatch(Task *task, const char *header, const Record *record) {
    return task_fail(task, ERROR_VERSION_MISMATCH, NULL,
                     "%s failed: \"%s\" exists at version %" PRId64 ", with the ETag %s", header,
                     record->name, record->version, etag_of(record->token).text);
}

bool check_read_conditions(const Request *request, const Transaction *transaction,
                           const uint64_t *answer) {
    const char *match = request_header(request, "If-Match");
    if (!match || (answer && names_version(match, *answer)))
        return true;
    bool reads_variable = false;
    for (const Item *item = transaction->items; item; item = item->next) {
        const Record *record = &item->before;
        if (!item->is_read || record->kind != RECORD_VARIABLE)
            continue;
        if (record->version && !names_version(match, record->token))
            return ((const Variable *)item)->mounted
                       ? task_fail(
                             transaction->task, ERROR_VERSION_MISMATCH, NULL,
                             "If-Match failed: \"%s\" is an array of a source, and has no ETag",
                             record->name)
                       : fail_mismatch(transaction->task, "If-Match", record);
        reads_variable = true;
    }
    return reads_variable || !answer || check_if_match(transaction->task, request, *answer);
}

bool check_write_conditions(const Request *request, const Transaction *transaction) {
    const char *match = request_header(request, "If-Match");
    const char *none_match = request_header(request, "If-None-Match");
    for (const Item *item = transaction->items; item; item = item->next) {
        const Record *record = &item->before;
        if (!item->is_written || record->kind == RECORD_IDEMPOTENCY)
            continue;
        if (match && !record->version)
            return task_fail(transaction->task, ERROR_VERSION_MISMATCH, NULL,
                             "If-Match failed: \"%s\" does not exist", record->name);
        if (match && !names_version(match, record->token))
            return fail_mismatch(transaction->task, "If-Match", record);
        if (none_match && record->version && names_version(none_match, record->token))
            return fail_mismatch(transaction->task, "If-None-Match", record);
    }
    return true;
}

static uint64_t build_digest;

/* The program's notes hold the linker's digest of all its code. */
static int digest_notes(struct dl_phdr_info *program, size_t size, void *context) {
    (void)size;
    uint64_t *digest = context;
    for (const ElfW(Phdr) *part = program->dlpi_phdr;
         part < program->dlpi_phdr + program->dlpi_phnum; part++) {
        const char *start =
            (const char *)(program->dlpi_addr + part->p_vaddr); // NOLINT(performance-no-int-to-ptr)
        if (part->p_type == PT_NOTE)
            *digest = digest_add(*digest, (Text){start, part->p_memsz});
    }
    return 1; /* the libraries do not matter */
}

__attribute__((constructor)) static void digest_build(void) {
    dl_iterate_phdr(digest_notes, &build_digest);
}

uint64_t answer_token(const Request *request, const Transaction *transaction) {
    uint64_t token = build_digest;
    for (const Item *item = transaction->items; item; item = item->next)
        token =
            digest_add(token, (Text){(const char *)&item->before.token, sizeof item->before.token});
    return fields_digest(token, request->query);
}
