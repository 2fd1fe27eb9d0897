/* SIGHUP. The keys and the certificate are loaded apart, so that a bad certificate cannot keep a
 * key from being revoked. */
#include "server/http/server.h"
#include "server/net/certificate.h"
#include "server/telemetry/log.h"

static void report(const char *what, bool is_reloaded, const Complaint *complaint) {
    Label event = {""};
    label_append(&event, is_reloaded ? "reloaded the %s" : "kept the old %s", what);
    bool has_complaint = *complaint->text;
    LogLevel level = !is_reloaded ? LOG_ERROR : has_complaint ? LOG_WARN : LOG_INFO;
    log_event(level, event.text, has_complaint ? complaint->text : NULL);
}

void server_reload(Server *server) {
    const Settings *settings = server->settings;
    Complaint of_keys = {""}, of_certificate = {""};
    bool has_key_file = settings->api_key_file || settings->read_key_file;
    if (has_key_file)
        report("keys", keys_reload(&server->access.keys, settings, &of_keys), &of_keys);
    if (settings->tls_cert)
        report("certificate", certificate_load(settings, &of_certificate), &of_certificate);
    if (!has_key_file && !settings->tls_cert)
        log_event(LOG_WARN, "reloaded nothing", "the server has no key file and no certificate");
}
