#include "server/config/settings.h"

#include "api/names.h"
#include "server/config/machine.h"
#include "server/config/text_file.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Setting {
    const char *name, *metavariable; /* a switch has none */
    ValueParser *parse;
    size_t offset;
    const char *default_text; /* NULL if it depends on the machine, or there is none */
    const char *help;
    bool gives_keys;
} Setting;

#define AT(field) offsetof(Settings, field)

static const Setting table[] = {
    {"config", "FILE", parse_text, AT(config), NULL, "A JSON object of settings"},
    {"host", "ADDRESS", parse_text, AT(host), "127.0.0.1", "Where to listen"},
    {"port", "PORT", parse_port, AT(port), "8080", "0 takes a free one"},
    {"api-key", "KEYS", parse_list, AT(api_keys), NULL, "Bearer keys that may do anything",
     .gives_keys = true},
    {"api-key-file", "FILE", parse_text, AT(api_key_file), NULL, "More of them, one a line",
     .gives_keys = true},
    {"read-key", "KEYS", parse_list, AT(read_keys), NULL, "Bearer keys that may not write",
     .gives_keys = true},
    {"read-key-file", "FILE", parse_text, AT(read_key_file), NULL,
     "More, one a line: KEY [graphs=a,b-*] [rate=N]", .gives_keys = true},
    {"allow-host", "NAMES", parse_list, AT(allowed_hosts), NULL,
     "Further Host names for a loopback server with no key"},
    {"cors-origin", "ORIGINS", parse_list, AT(cors_origins), NULL,
     "Origins that may call from a browser, or *"},
    {"tls-cert", "FILE", parse_text, AT(tls_cert), NULL, "A PEM certificate chain, to serve HTTPS"},
    {"tls-key", "FILE", parse_text, AT(tls_key), NULL, "Its PEM private key"},
    {"no-auth", NULL, parse_switch, AT(no_auth), NULL,
     "Confirm that a server with no key may be open to anyone"},
    {"threads", "COUNT", parse_pool_size, AT(threads), NULL,
     "Compute threads (default: the CPUs allowed by affinity and cgroup quota)"},
    {"isa", "NAME", parse_isa, AT(isa), NULL,
     "baseline, avx2 or avx512 (default: the best that the CPU has)"},
    {"store", "PLACE", parse_text, AT(store), "tensord.db",
     "For variables and graphs: an SQLite file, :memory: or a postgresql:// URL"},
    {"store-connections", "COUNT", parse_pool_size, AT(store_connections), "10",
     "The most connections to PostgreSQL"},
    {"source", "NAME=PLACE", parse_list, AT(sources), NULL,
     "Mounts a Zarr folder, s3:// or https:// store, or a NetCDF file, to be read as NAME.ARRAY"},
    {"max-body", "SIZE", parse_size, AT(max_body), "256M", "The largest request body"},
    {"max-memory", "SIZE", parse_size, AT(max_memory), NULL,
     "Bodies, tensors, answers and cached variables (default: half of what there is)"},
    {"max-store", "SIZE", parse_size, AT(max_store), NULL, "Stored bytes (default: no limit)"},
    {"timeout", "SECONDS", parse_seconds, AT(timeout), "30", "The longest work for one request"},
    {"max-connections", "COUNT", parse_connections, AT(max_connections), "4096",
     "Open connections"},
    {"min-rate", "SIZE", parse_size, AT(min_rate), "16K",
     "Bytes a second that a transfer must keep up"},
    {"compression", "WHEN", parse_compression, AT(compression), "auto",
     "Compress answers: always, never, or auto for clients that are not near"},
    {"heartbeat", "SECONDS", parse_seconds, AT(heartbeat), "15",
     "The longest silence on a watch stream"},
    {"shutdown-delay", "SECONDS", parse_delay, AT(shutdown_delay), "0",
     "How long to serve on after SIGTERM, with /readyz failing"},
    {"log-level", "LEVEL", parse_log_level, AT(log_level), "info", "off, error, warn or info"},
};

enum { SETTING_COUNT = COUNT_OF(table), CONFIG = 0 };

/* The unparsed texts given for one setting, and their source. A list takes them all; for any other
 * setting the last wins. */
typedef struct RawValues {
    const char *texts[MAX_LIST_ITEMS];
    size_t count;
    Label source;
} RawValues;

static bool add_text(RawValues *raw, const char *text, Label source) {
    if (!text || raw->count == MAX_LIST_ITEMS) {
        fprintf(stderr, "tensord: %s %s. See --help.\n", source.text,
                text ? "has too many values" : "needs a value");
        return false;
    }
    raw->texts[raw->count++] = text;
    raw->source = source;
    return true;
}

static void print_help(void) {
    puts("tensord: tensor operations over HTTP\n\nUsage: tensord [--SETTING VALUE]...\n"
         "       tensord copy FROM TO    Copy a store into an empty one\n");
    for (const Setting *setting = table; setting < table + SETTING_COUNT; setting++) {
        Label flag = {""};
        label_append(&flag, "--%s %s", setting->name,
                     setting->metavariable ? setting->metavariable : "");
        printf("  %-25s %s", flag.text, setting->help);
        if (setting->default_text)
            printf(" (default: %s)", setting->default_text);
        putchar('\n');
    }
    puts("  --help, --version\n\n"
         "--max-body is also the variable TENSORD_MAX_BODY and the key \"max-body\" of the "
         "--config\n"
         "file, in that order of precedence, and so on for the rest. Sizes take K, M and G.\n"
         "A list takes commas, a repeated flag or a JSON array.");
}

static int fold(char c) {
    return c == '_' ? '-' : tolower((unsigned char)c);
}

static int find_setting(Text name, const char *source) {
    Suggestion suggestion = {.given = name};
    for (int i = 0; i < SETTING_COUNT; i++) {
        size_t same = 0;
        while (same < name.length && fold(name.bytes[same]) == table[i].name[same])
            same++;
        if (same == name.length && !table[i].name[same])
            return i;
        suggestion_consider(&suggestion, table[i].name);
    }
    fprintf(stderr, "tensord: %s has no setting \"%s\".%s See --help.\n", source,
            text_label(name).text, suggestion_label(&suggestion).text);
    return -1;
}

/* Moves `*at` to the flag's value, if that is the next argument. A value may be a key, so no
 * message quotes one, even where it stands in the wrong place. */
static bool read_flag(RawValues *raw, char **argv, int *at) {
    const char *argument = argv[*at], *next = argv[*at + 1];
    if (strncmp(argument, "--", 2) != 0) {
        fprintf(stderr,
                "tensord: argument %d is not a flag: expected --SETTING VALUE, with commas between "
                "the items of a list. See --help.\n",
                *at);
        return false;
    }
    const char *name = argument + 2, *end = name + strcspn(name, "= ");
    int position = find_setting((Text){name, (size_t)(end - name)}, "the command line");
    if (position < 0)
        return false;
    Label flag = {"--"};
    label_append(&flag, "%s", table[position].name);
    if (*end || !table[position].metavariable)
        return add_text(&raw[position], *end ? end + 1 : "true", flag);
    ++*at;
    /* After `--api-key $UNSET`, the next flag must not become the key. */
    return add_text(&raw[position], next && strncmp(next, "--", 2) != 0 ? next : NULL, flag);
}

static Launch read_flags(RawValues *raw, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help();
            return LAUNCH_DONE;
        }
        if (strcmp(argv[i], "--version") == 0) {
            puts("tensord " TENSORD_VERSION);
            return LAUNCH_DONE;
        }
        if (!read_flag(raw, argv, &i))
            return LAUNCH_REFUSED;
    }
    return LAUNCH_SERVE;
}

static void read_environment(RawValues *raw, Settings *settings) {
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        Label name = {"TENSORD_"};
        for (const char *c = table[i].name; *c; c++)
            label_append(&name, "%c", *c == '-' ? '_' : toupper((unsigned char)*c));
        const char *text = getenv(name.text);
        if (table[i].gives_keys && text && !*text)
            settings->empty_key_variable = name;
        /* Kubernetes sets TENSORD_PORT=tcp://... for a Service of that name. */
        if (raw[i].count == 0 && text && *text && strncmp(text, "tcp://", 6) != 0)
            add_text(&raw[i], text, name);
    }
}

/* A value that is not a string goes by its text, which `texts` then owns. */
static const char *text_of_value(json_t *value, json_t *texts) {
    char *dump = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    json_t *text = dump ? json_string(dump) : json_incref(value);
    free(dump);
    return json_array_append_new(texts, text) == 0 ? json_string_value(text) : NULL;
}

static bool add_json(RawValues *raw, const Setting *setting, json_t *value, json_t *texts,
                     Label source) {
    /* Text must be a JSON string, or else "api-key": false would make a key of that word. */
    if (json_is_string(value) || (setting->parse != parse_text && setting->parse != parse_list))
        return add_text(raw, text_of_value(value, texts), source);
    fprintf(stderr, "tensord: %s: expected text in quotes, or null for none\n", source.text);
    return false;
}

static bool read_member(RawValues *raw, const Setting *setting, const char *path, const char *key,
                        json_t *value, json_t *texts) {
    if (raw->count > 0 || json_is_null(value))
        return true;
    Label source = {""};
    label_append(&source, "\"%s\" in %s", key, path);
    if (!json_is_array(value) || setting->parse != parse_list)
        return add_json(raw, setting, value, texts, source);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_json(raw, setting, json_array_get(value, i), texts, source))
            return false;
    return true;
}

static json_t *read_object(const char *path) {
    Complaint complaint;
    char *text = text_file_read(path, "config", &complaint);
    if (!text) {
        complaint_print(&complaint);
        return NULL;
    }
    json_error_t error;
    json_t *file = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    free(text);
    if (json_is_object(file))
        return file;
    if (file) {
        fprintf(stderr, "tensord: %s: expected a JSON object\n", path);
    } else {
        const char *quote = strstr(error.text, " near '"); /* which could be a key */
        fprintf(stderr, "tensord: %s:%d:%d: %.*s\n", path, error.line, error.column,
                (int)(quote ? (size_t)(quote - error.text) : strlen(error.text)), error.text);
    }
    json_decref(file);
    return NULL;
}

/* `*spelling` is the key that has named the same setting, if one has. */
static bool claim_setting(const char **spelling, const char *key, const char *path) {
    if (*spelling) {
        fprintf(stderr, "tensord: %s has both \"%s\" and \"%s\", which are one setting: keep one\n",
                path, *spelling, key);
        return false;
    }
    *spelling = key;
    return true;
}

static bool read_file(RawValues *raw, const char *path, json_t *texts) {
    json_t *file = read_object(path), *value;
    bool done = file != NULL;
    const char *key, *spellings[SETTING_COUNT] = {0};
    json_object_foreach (file, key, value) {
        int at = find_setting(text_of(key), path);
        done = at >= 0 && claim_setting(&spellings[at], key, path) &&
               read_member(&raw[at], &table[at], path, key, value, texts);
        if (!done)
            break;
    }
    json_decref(file);
    return done;
}

static bool apply(Settings *settings, const Setting *setting, const RawValues *raw) {
    void *value = (char *)settings + setting->offset;
    if (setting->default_text) {
        const char *problem = setting->parse(setting->default_text, value);
        assert(!problem);
        (void)problem;
    }
    for (size_t i = 0; i < raw->count; i++) {
        const char *expected = setting->parse(raw->texts[i], value);
        if (expected) {
            bool may_be_secret = setting->parse == parse_list;
            fprintf(stderr, "tensord: %s is \"%s\": expected %s\n", raw->source.text,
                    may_be_secret ? "..." : raw->texts[i], expected);
            return false;
        }
    }
    return true;
}

Launch settings_load(Settings *settings, int argc, char **argv) {
    assert(table[CONFIG].offset == AT(config));
    *settings = (Settings){.threads = machine_cpus(),
                           .isa = isa_default(),
                           .max_memory = machine_memory() / 2,
                           .texts = json_array()};
    RawValues raw[SETTING_COUNT] = {0};
    Launch launch = read_flags(raw, argc, argv);
    if (launch != LAUNCH_SERVE)
        return launch;
    read_environment(raw, settings);
    if (!apply(settings, &table[CONFIG], &raw[CONFIG]) ||
        (settings->config && !read_file(raw, settings->config, settings->texts)))
        return LAUNCH_REFUSED;
    for (size_t i = CONFIG + 1; i < SETTING_COUNT; i++)
        if (!apply(settings, &table[i], &raw[i]))
            return LAUNCH_REFUSED;
    return LAUNCH_SERVE;
}

void settings_release(Settings *settings) {
    json_decref(settings->texts);
}
