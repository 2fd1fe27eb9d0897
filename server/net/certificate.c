/* GnuTLS borrows a certificate for as long as a connection lasts, and does not say when it is done.
 * So those that have been replaced are kept too, at a few kilobytes for each renewal. */
#include "server/net/certificate.h"

#include "core/base/digest.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_CHAIN_LENGTH = 16 }; /* as GnuTLS has it */

typedef struct Certificate {
    gnutls_pcert_st chain[MAX_CHAIN_LENGTH];
    unsigned chain_length;
    gnutls_privkey_t key;
    uint64_t digest; /* of both files */
    struct Certificate *previous;
} Certificate;

static _Atomic(Certificate *) newest;

static void destroy(Certificate *certificate) {
    for (unsigned i = 0; i < certificate->chain_length; i++)
        gnutls_pcert_deinit(&certificate->chain[i]);
    gnutls_privkey_deinit(certificate->key);
    free(certificate);
}

/* Gives GnuTLS's status, as `import` does. Only credentials check that a key is the certificate's.
 * They leak if the chain is malformed, so it must have been parsed already. */
static int check_pair(const gnutls_datum_t *chain, const gnutls_datum_t *key) {
    gnutls_certificate_credentials_t credentials;
    int status = gnutls_certificate_allocate_credentials(&credentials);
    if (status < 0)
        return status;
    status = gnutls_certificate_set_x509_key_mem(credentials, chain, key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(credentials);
    return status;
}

/* GnuTLS misses a certificate that is cut in its first line, and would serve the rest. */
static bool is_cut_in_first_line(const char *chain) {
    static const char start[] = "-----BEGIN";
    const char *line_break = strrchr(chain, '\n'), *last = line_break ? line_break + 1 : chain;
    return *last && strncmp(last, start, min_size(strlen(last), strlen(start))) == 0;
}

static int import(Certificate *certificate, const char *chain_text, const char *key_text) {
    gnutls_datum_t chain = {(unsigned char *)chain_text, (unsigned)strlen(chain_text)};
    gnutls_datum_t key = {(unsigned char *)key_text, (unsigned)strlen(key_text)};
    unsigned length = MAX_CHAIN_LENGTH;
    int status = is_cut_in_first_line(chain_text) ? GNUTLS_E_BASE64_UNEXPECTED_HEADER_ERROR
                                                  : gnutls_privkey_init(&certificate->key);
    if (status >= 0)
        status =
            gnutls_privkey_import_x509_raw(certificate->key, &key, GNUTLS_X509_FMT_PEM, NULL, 0);
    if (status >= 0)
        status = gnutls_pcert_list_import_x509_raw(certificate->chain, &length, &chain,
                                                   GNUTLS_X509_FMT_PEM, GNUTLS_X509_CRT_LIST_SORT);
    certificate->chain_length = status >= 0 ? length : 0;
    return status >= 0 ? check_pair(&chain, &key) : status;
}

static int install(const char *chain, const char *key) {
    Certificate *previous = newest;
    uint64_t digest = digest_add(digest_add(0, text_of(chain)), text_of(key));
    if (previous && previous->digest == digest)
        return GNUTLS_E_SUCCESS;
    Certificate *certificate = malloc(sizeof *certificate);
    if (!certificate)
        return GNUTLS_E_MEMORY_ERROR;
    *certificate = (Certificate){.digest = digest, .previous = previous};
    int status = import(certificate, chain, key);
    if (status < 0)
        destroy(certificate);
    else
        newest = certificate;
    return status;
}

bool certificate_load(const Settings *settings, Complaint *complaint) {
    if (!settings->tls_cert || !settings->tls_key)
        return complain(complaint, "TLS needs both --tls-cert and --tls-key");
    const Certificate *old = newest;
    TextFileReader *read_file = old ? text_file_read_again : text_file_read;
    char *chain = read_file(settings->tls_cert, "tls-cert", complaint);
    char *key = chain ? read_file(settings->tls_key, "tls-key", complaint) : NULL;
    int status = key ? install(chain, key) : GNUTLS_E_FILE_ERROR;
    if (key && status < 0)
        complain(complaint,
                 "cannot serve TLS: expected a PEM certificate in %s, and its unencrypted key in "
                 "%s. %s",
                 settings->tls_cert, settings->tls_key, gnutls_strerror(status));
    else if (old && old->chain_length > 1 && newest->chain_length == 1)
        complain(complaint,
                 "%s now has a certificate with no chain, which clients may refuse: expected the "
                 "intermediate certificates after it (--tls-cert)",
                 settings->tls_cert);
    free(chain);
    free(key);
    return status >= 0;
}

int certificate_retrieve(gnutls_session_t session, const gnutls_datum_t *authorities,
                         int authority_count, const gnutls_pk_algorithm_t *algorithms,
                         int algorithm_count, gnutls_pcert_st **chain, unsigned *chain_length,
                         gnutls_privkey_t *key) {
    (void)session;
    (void)authorities;
    (void)authority_count;
    (void)algorithms;
    (void)algorithm_count;
    Certificate *certificate = newest;
    *chain = certificate->chain;
    *chain_length = certificate->chain_length;
    *key = certificate->key;
    return 0;
}

void certificates_free(void) {
    for (Certificate *certificate; (certificate = newest); destroy(certificate))
        newest = certificate->previous;
}
