#include "tests/protocol/http/server.h"

#include "tests/support/check.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 1024, PATIENCE_SECONDS = 120 };

static size_t append_words(const char **words, size_t count, const char *const *more) {
    while (more && *more && count + 1 < MAX_WORDS)
        words[count++] = *more++;
    return count;
}

static _Noreturn void become_server(const Server *server, const Launching *launching) {
    const char *binary = realpath(getenv("TENSORD") ? getenv("TENSORD") : TENSORD_BINARY, NULL);
    const char *words[MAX_WORDS] = {"tensord"}, *variables[MAX_WORDS] = {0};
    append_words(words,
                 append_words(words, 1, launching->chooses_port ? NULL : STRINGS("--port", "0")),
                 launching->flags);
    size_t count = append_words(variables, 0, launching->variables);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "TENSORD_", 8) != 0)
            count = append_words(variables, count, STRINGS(*variable));
    if (!binary || chdir(server->folder.text) != 0)
        _exit(127);
    FILE *file = launching->file ? fopen("settings.json", "w") : NULL;
    if (file) {
        fputs(launching->file, file);
        fclose(file);
    }
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* an abandoned test leaves no server behind */
    execve(binary, (char **)words, (char **)variables);
    _exit(127);
}

static Server spawn(const Launching *launching) {
    Server server = {0};
    label_append(&server.folder, "%s/tensord-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    REQUIRE(mkdtemp(server.folder.text));
    server.process = fork();
    if (server.process == 0)
        become_server(&server, launching);
    REQUIRE(server.process > 0);
    return server;
}

/* Empty if there is no such file. */
static Draft read_file(const char *folder, const char *name) {
    Label path = {""};
    label_append(&path, "%s/%s", folder, name);
    Draft contents = {0};
    draft_repeat(&contents, "", 0);
    FILE *file = fopen(path.text, "r");
    for (char line[1024]; file && fgets(line, sizeof line, file);)
        draft_repeat(&contents, line, 1);
    if (file)
        fclose(file);
    return contents;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* Waits for the exit, and kills a process that overstays. A signal counts as a shell's does. */
static int reap(const Server *server, Draft *output) {
    int status = 0;
    for (int waits = 0; waitpid(server->process, &status, WNOHANG) == 0; waits++) {
        if (waits == 500 * PATIENCE_SECONDS)
            kill(server->process, SIGKILL);
        usleep(2000);
    }
    *output = read_file(server->folder.text, "log");
    nftw(server->folder.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_to_exit(Launching launching, Draft *output) {
    Server server = spawn(&launching);
    return reap(&server, output);
}

static bool is_running(const Server *server) {
    siginfo_t change = {0};
    waitid(P_PID, (id_t)server->process, &change, WEXITED | WNOHANG | WNOWAIT);
    return change.si_pid == 0;
}

Server server_launch(Launching launching) {
    static const char ready[] = "listening on http://127.0.0.1:";
    Server server = spawn(&launching);
    for (int waits = 0; !server.port && is_running(&server) && waits < 500 * PATIENCE_SECONDS;
         waits++) {
        usleep(2000);
        Draft log = read_file(server.folder.text, "log");
        const char *line = strstr(log.bytes, ready);
        if (line && strchr(line, '\n'))
            server.port = (int)strtol(line + strlen(ready), NULL, 10);
        free(log.bytes);
    }
    if (!server.port)
        server_close(&server);
    REQUIRE(server.port);
    server.curl = curl_easy_init();
    return server;
}

void server_close(Server *server) {
    curl_easy_cleanup(server->curl);
    kill(server->process, SIGTERM);
    Draft log;
    int status = reap(server, &log);
    CHECK_THAT(status == 0, "tensord exited with %d: %s", status, log.bytes);
    free(log.bytes);
}

size_t server_memory(const Server *server, const char *line) {
    Label folder = {""};
    label_append(&folder, "/proc/%d", (int)server->process);
    Draft status = read_file(folder.text, "status");
    const char *found = strstr(status.bytes, line);
    size_t bytes = found ? KIB * strtoull(found + strlen(line) + 1, NULL, 10) : 0;
    free(status.bytes);
    REQUIRE(bytes > 0);
    return bytes;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t collect(char *bytes, size_t size, size_t count, void *draft) {
    draft_splice(draft, ((Draft *)draft)->length, 0, (Text){bytes, size * count});
    return size * count;
}

Reply server_send(Server *server, const char *target, Text body, const char *const *headers) {
    Reply reply = {0};
    Label url = {""};
    label_append(&url, "http://127.0.0.1:%d%s", server->port, target);
    struct curl_slist *list = NULL;
    while (headers && *headers)
        list = curl_slist_append(list, *headers++);
    CURL *curl = server->curl;
    curl_easy_setopt(curl, CURLOPT_URL, url.text);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_EXPECT_100_TIMEOUT_MS, 1000L * PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply.headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
    if (body.bytes) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.bytes);
    }
    CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    else
        draft_print(&reply.body, "(%s)", curl_easy_strerror(code));
    long connections = 0;
    curl_off_t sent = 0;
    curl_easy_getinfo(curl, CURLINFO_NUM_CONNECTS, &connections);
    curl_easy_getinfo(curl, CURLINFO_SIZE_UPLOAD_T, &sent);
    server->connections += (size_t)connections;
    server->last_upload = (size_t)sent;
    curl_easy_reset(curl);
    curl_slist_free_all(list);
    return reply;
}
