/* Column means, with libcurl and jansson:
 *   cc mean.c $(pkg-config --cflags --libs libcurl jansson) -o mean && ./mean */
#include <curl/curl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Writes the answer's body to the stream, and gives its status, or 0 if none came. */
static long post(CURL *curl, const char *op, const char *body, FILE *answer) {
    const char *server = getenv("TENSORD_URL"), *key = getenv("TENSORD_KEY");
    char url[2048];
    snprintf(url, sizeof url, "%s/%s", server ? server : "http://localhost:8080", op);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body); /* JSON needs no Content-Type */
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 60L);
    if (key && *key) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, key);
    }
    long status = 0;
    CURLcode result = curl_easy_perform(curl);
    if (result == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    else
        fprintf(stderr, "%s: %s\n", url, curl_easy_strerror(result));
    return status;
}

/* Takes over the arguments. Gives a tensor or a problem, or NULL if neither came. */
static json_t *call(CURL *curl, const char *op, json_t *arguments) {
    char *body = json_dumps(arguments, JSON_COMPACT), *text = NULL;
    json_decref(arguments);
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    long status = body && stream ? post(curl, op, body, stream) : 0;
    if (stream)
        fclose(stream);
    json_t *answer = status ? json_loadb(text, length, 0, NULL) : NULL;
    if (status && !answer)
        fprintf(stderr, "HTTP %ld\n", status); /* it is a proxy's */
    free(body);
    free(text);
    return answer;
}

static int print_means(CURL *curl, int axis) {
    json_t *answer =
        call(curl, "mean", json_pack("{s[[ii][ii]] si}", "input", 1, 2, 3, 5, "axis", axis));
    int status = EXIT_FAILURE;
    double first, second;
    const char *code, *detail;
    if (json_unpack(answer, "{s[FF]}", "data", &first, &second) == 0) {
        printf("means: %g %g\n", first, second);
        status = EXIT_SUCCESS;
    } else if (json_unpack(answer, "{ss ss}", "code", &code, "detail", &detail) == 0) {
        /* Branch on the code, and show the detail. */
        status = strcmp(code, "bad_axis") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
        fprintf(status == EXIT_SUCCESS ? stdout : stderr, "refused: %s: %s\n", code, detail);
    }
    json_decref(answer);
    return status;
}

int main(void) {
    CURL *curl = curl_easy_init(); /* one handle keeps the connection open between calls */
    int status = curl ? print_means(curl, 0) : EXIT_FAILURE;
    if (status == EXIT_SUCCESS)
        status = print_means(curl, 2);
    curl_easy_cleanup(curl);
    return status;
}
