/* Each setting is a flag, an environment variable and a key of the --config file, in that order of
 * precedence. One table in settings.c declares them, for all three and for --help. */
#pragma once

#include "core/isa.h"

#include <jansson.h>

typedef struct Settings {
    const char *config, *host, *store;
    size_t port;
    size_t threads;
    Isa isa;
    size_t max_body, max_memory, max_store;
    double timeout;
    bool no_auth;
    json_t *file; /* owns the strings that came from it */
} Settings;

typedef enum Launch { LAUNCH_SERVE, LAUNCH_DONE, LAUNCH_REFUSED } Launch;

/* Prints the help, the version or what is wrong. Call settings_release whatever it returns. */
Launch settings_load(Settings *settings, int argc, char **argv);
void settings_release(Settings *settings);
