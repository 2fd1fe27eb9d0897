#include "api/conditions.h"

#include "api/formats.h"
#include "core/digest.h"

#include <link.h>

static Label etag_of(uint64_t token) {
    Label etag = {""};
    label_append(&etag, "\"%016" PRIx64 "\"", token);
    return etag;
}

/* A proxy that compresses makes a tag weak, and a shell may eat its quotes. Both still match. */
static bool header_matches(const char *header, uint64_t token) {
    Label etag = etag_of(token);
    return strcmp(header, "*") == 0 ||
           memmem(header, strlen(header), etag.text + 1, strlen(etag.text) - 2);
}

bool set_etag(Exchange *exchange, uint64_t token) {
    response_set_header(&exchange->response, "Cache-Control", "no-cache");
    return response_copy_header(exchange, "ETag", text_of(etag_of(token).text));
}

bool set_etag_or_not_modified(Exchange *exchange, uint64_t token) {
    const char *held = request_header(&exchange->request, "If-None-Match");
    if (held && header_matches(held, token))
        exchange->response.status = 304;
    return set_etag(exchange, token);
}

uint64_t record_token(const Record *record, int format) {
    return record->token ^ (uint64_t)format;
}

static bool header_names_record(const char *header, const Record *record) {
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (header_matches(header, record_token(record, format)))
            return true;
    return false;
}

bool check_write_conditions(Exchange *exchange, const Transaction *transaction) {
    const char *match = request_header(&exchange->request, "If-Match");
    const char *none_match = request_header(&exchange->request, "If-None-Match");
    for (const Item *item = transaction->items; item; item = item->next) {
        const Record *record = &item->before;
        if (!item->is_written || record->kind == RECORD_RECEIPT)
            continue;
        if (match && !record->version)
            return task_fail(&exchange->task, ERROR_VERSION_MISMATCH, NULL,
                             "If-Match failed: \"%s\" does not exist", record->name);
        bool differs = match && !header_names_record(match, record);
        if (differs || (none_match && record->version && header_names_record(none_match, record)))
            return task_fail(&exchange->task, ERROR_VERSION_MISMATCH, NULL,
                             "%s failed: \"%s\" exists at version %" PRId64 ", with the ETag %s",
                             differs ? "If-Match" : "If-None-Match", record->name, record->version,
                             etag_of(record->token).text);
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

uint64_t answer_token(const Exchange *exchange, const Transaction *transaction, int format) {
    uint64_t token = build_digest ^ (uint64_t)format;
    for (const Item *item = transaction->items; item; item = item->next)
        token =
            digest_add(token, (Text){(const char *)&item->before.token, sizeof item->before.token});
    return fields_digest(token, exchange->request.query);
}
