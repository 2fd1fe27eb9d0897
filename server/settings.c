#include "server/settings.h"

#include "api/names.h"
#include "server/machine.h"
#include "server/setting_values.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Setting {
    const char *name, *metavariable; /* a switch has none */
    ValueParser *parse;
    size_t offset;
    const char *fallback; /* NULL if it depends on the machine, or there is none */
    const char *help;
} Setting;

#define AT(field) offsetof(Settings, field)

static const Setting table[] = {
    {"config", "FILE", parse_text, AT(config), NULL, "A JSON object of settings"},
    {"host", "ADDRESS", parse_text, AT(host), "127.0.0.1", "Where to listen"},
    {"port", "PORT", parse_port, AT(port), "8080", "0 takes a free one"},
    {"no-auth", NULL, parse_switch, AT(no_auth), NULL,
     "Serve anyone, on a host other than loopback"},
    {"threads", "COUNT", parse_threads, AT(threads), NULL,
     "Compute threads (default: the CPUs allowed by affinity and cgroup quota)"},
    {"isa", "NAME", parse_isa, AT(isa), NULL,
     "baseline, avx2 or avx512 (default: the best tested one that the CPU has)"},
    {"store", "FILE", parse_text, AT(store), "tensord.db",
     "The SQLite file for variables and graphs, or :memory:"},
    {"max-body", "SIZE", parse_size, AT(max_body), "256M", "The largest request body"},
    {"max-memory", "SIZE", parse_size, AT(max_memory), NULL,
     "Bodies, tensors, answers and cached variables (default: half of what there is)"},
    {"max-store", "SIZE", parse_size, AT(max_store), NULL, "Stored bytes (default: no limit)"},
    {"timeout", "SECONDS", parse_seconds, AT(timeout), "30", "The longest work for one request"},
};

enum { SETTING_COUNT = COUNT_OF(table), CONFIG = 0 };

/* The text given for one setting, and who gave it. */
typedef struct Given {
    const char *text;
    Label source;
} Given;

static void print_help(void) {
    puts("tensord: tensor operations over HTTP\n\nUsage: tensord [--SETTING VALUE]...\n");
    for (const Setting *setting = table; setting < table + SETTING_COUNT; setting++) {
        Label flag = {""};
        label_append(&flag, "--%s %s", setting->name,
                     setting->metavariable ? setting->metavariable : "");
        printf("  %-20s %s", flag.text, setting->help);
        if (setting->fallback)
            printf(" (default: %s)", setting->fallback);
        putchar('\n');
    }
    puts("  --help, --version\n\n"
         "--max-body is also the variable TENSORD_MAX_BODY and the key \"max-body\" of the "
         "--config\n"
         "file, in that order of precedence, and so on for the rest. Sizes take K, M and G.");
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

static Launch gather_flags(Given *given, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help();
            return LAUNCH_DONE;
        }
        if (strcmp(argv[i], "--version") == 0) {
            puts("tensord " TENSORD_VERSION);
            return LAUNCH_DONE;
        }
        const char *name = argv[i] + strspn(argv[i], "-"), *end = name + strcspn(name, "=");
        int position = find_setting((Text){name, (size_t)(end - name)}, "the command line");
        if (position < 0)
            return LAUNCH_REFUSED;
        const Setting *setting = &table[position];
        given[position] = (Given){*end                    ? end + 1
                                  : setting->metavariable ? argv[++i]
                                                          : "true",
                                  {"--"}};
        label_append(&given[position].source, "%s", setting->name);
        if (!given[position].text) {
            fprintf(stderr, "tensord: --%s needs a value. See --help.\n", setting->name);
            return LAUNCH_REFUSED;
        }
    }
    return LAUNCH_SERVE;
}

static void gather_environment(Given *given) {
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        Label name = {"TENSORD_"};
        for (const char *c = table[i].name; *c; c++)
            label_append(&name, "%c", *c == '-' ? '_' : toupper((unsigned char)*c));
        const char *text = getenv(name.text);
        /* Kubernetes sets TENSORD_PORT=tcp://... for a Service of that name. */
        if (!given[i].text && text && *text && strncmp(text, "tcp://", 6) != 0)
            given[i] = (Given){text, name};
    }
}

/* Replaces a value that is not a string with its text, so that the file owns that too. */
static const char *text_of_member(json_t *file, const char *key, json_t *value) {
    if (json_is_string(value))
        return json_string_value(value);
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    bool replaced = json_object_set_new(file, key, json_string(text)) == 0;
    free(text);
    return replaced ? json_string_value(json_object_get(file, key)) : "";
}

static bool gather_file(Given *given, const char *path, json_t **file) {
    json_error_t error;
    *file = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!json_is_object(*file)) {
        if (*file || error.line < 0)
            fprintf(stderr, "tensord: %s: %s\n", path,
                    *file ? "expected a JSON object" : error.text);
        else
            fprintf(stderr, "tensord: %s:%d:%d: %s\n", path, error.line, error.column, error.text);
        return false;
    }
    const char *key;
    json_t *value;
    json_object_foreach (*file, key, value) {
        int position = find_setting(text_of(key), path);
        if (position < 0)
            return false;
        if (!given[position].text && !json_is_null(value)) {
            given[position].text = text_of_member(*file, key, value);
            label_append(&given[position].source, "\"%s\" in %s", key, path);
        }
    }
    return true;
}

Launch settings_load(Settings *settings, int argc, char **argv) {
    *settings = (Settings){
        .threads = machine_cpus(), .isa = isa_default(), .max_memory = machine_memory() / 2};
    Given given[SETTING_COUNT] = {0};
    Launch launch = gather_flags(given, argc, argv);
    if (launch != LAUNCH_SERVE)
        return launch;
    gather_environment(given);
    if (given[CONFIG].text && !gather_file(given, given[CONFIG].text, &settings->file))
        return LAUNCH_REFUSED;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const char *text = given[i].text ? given[i].text : table[i].fallback;
        const char *expected =
            text ? table[i].parse(text, (char *)settings + table[i].offset) : NULL;
        if (expected) {
            fprintf(stderr, "tensord: %s is \"%s\": expected %s\n", given[i].source.text, text,
                    expected);
            return LAUNCH_REFUSED;
        }
    }
    return LAUNCH_SERVE;
}

void settings_release(Settings *settings) {
    json_decref(settings->file);
}
