/* The playground's page, at /, the files that it loads, under /playground/, and the script that
 * gives any other page <tensord-chart>. */
#include "api/http/conditions.h"
#include "api/http/web_file.h"
#include "api/routes/routes.h"
#include "core/base/digest.h"

static const char page[] = "index.html", prefix[] = "/playground/";

/* The page talks only to this server, and the browser refuses to parse any string as markup. */
static const char security_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

static const char *media_type_of(const char *name) {
    static const struct {
        const char *extension, *media_type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i].extension) == 0)
            return types[i].media_type;
    return "application/octet-stream";
}

static const WebFile *find_file(const Service *service, const char *name) {
    for (const WebFile *file = service->web_files; file && file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

static bool answer_with(Exchange *exchange, const WebFile *file) {
    Response *response = &exchange->response;
    uint64_t token = digest_add(0, file->content);
    if (!check_if_match(&exchange->task, &exchange->request, token) ||
        !set_etag_or_not_modified(&exchange->task, &exchange->request, response, token,
                                  FORMAT_JSON))
        return false;
    if (response->status == 304)
        return true;
    response_set_header(response, "Content-Type", media_type_of(file->name));
    response_set_header(response, "X-Content-Type-Options", "nosniff");
    response_set_header(response, "Content-Security-Policy", security_policy);
    Text *piece = rope_add_pieces(&exchange->task, &response->body, 1);
    if (piece)
        *piece = file->content;
    return piece;
}

static bool answer_file(Exchange *exchange) {
    const char *name = *exchange->match.name ? exchange->request.path + strlen(prefix) : "";
    const WebFile *file = find_file(exchange->service, *name ? name : page);
    /* The page's links are relative to the root, so it has no second address. */
    if (!file || strcmp(name, page) == 0)
        return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL,
                         "there is no file %s: the playground is at /",
                         text_label(text_of(exchange->request.path)).text);
    return answer_with(exchange, file);
}

static bool answer_chart_script(Exchange *exchange) {
    const WebFile *file = find_file(exchange->service, "tensord-chart.js");
    response_set_header(&exchange->response, "Cross-Origin-Resource-Policy", "cross-origin");
    return file ? answer_with(exchange, file)
                : task_fail(&exchange->task, ERROR_NOT_FOUND, NULL, "this build has no web files");
}

const Route playground_routes[] = {
    {"GET", "/", "getPlayground", GUARD_KEYLESS, .answer = answer_file},
    {"GET", "/playground/*", "getPlaygroundFile", GUARD_KEYLESS, .answer = answer_file},
    {"GET", "/playground/*/*", "getPlaygroundFileInFolder", GUARD_KEYLESS, .answer = answer_file},
    {"GET", "/tensord-chart.js", "getChartScript", GUARD_KEYLESS, .answer = answer_chart_script},
    {0},
};
