/* Each setting is a flag, an environment variable and a key of the --config file, in that order of
 * precedence. One table in settings.c declares them, for all three and for --help. */
#pragma once

#include "api/http/compression.h"
#include "core/base/isa.h"
#include "server/config/setting_values.h"

#include <jansson.h>

typedef struct Settings {
    const char *config, *host, *store;
    size_t port, threads;
    Isa isa;
    LogLevel log_level;
    Compression compression;

    size_t max_body, max_memory, max_store, store_connections, max_connections, min_rate;
    double timeout, shutdown_delay, heartbeat;

    TextList api_keys, read_keys, allowed_hosts, cors_origins;
    TextList sources;
    const char *api_key_file, *read_key_file, *tls_cert, *tls_key;
    bool no_auth;
    Label empty_key_variable; /* the name of one that is set to nothing, if any is */

    json_t *texts; /* owns the strings that came from the --config file */
} Settings;

typedef enum Launch { LAUNCH_SERVE, LAUNCH_DONE, LAUNCH_REFUSED } Launch;

/* Prints the help, the version or what is wrong. Call settings_release whatever it returns. */
Launch settings_load(Settings *settings, int argc, char **argv);
void settings_release(Settings *settings);
