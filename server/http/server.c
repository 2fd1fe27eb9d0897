#include "server/http/server.h"

#include "api/routes/routes.h"
#include "core/base/clock.h"
#include "core/runtime/budget.h"
#include "core/runtime/pages.h"
#include "server/http/call.h"
#include "server/http/request_head.h"
#include "server/net/certificate.h"
#include "server/net/connection.h"
#include "server/store/open.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"
#include "server/web/files.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    OWN_FILES = 64,          /* the store's, the I/O threads' and so on */
    MAX_GUESTS = 128,        /* requests that share the compute threads, beyond one for each */
    IDLE_PAGE_SECONDS = 10,  /* for which freed memory is kept for reuse */
    OVERLOADED_SECONDS = 10, /* for which memory counts as short after a request has lacked it */
};

/* What a request may take however full the budget is, so that probes and small calls always work.
 */
#define ALLOWANCE (48 * KIB)

static bool print_metrics(Service *service, Task *task, Rope *rope) {
    Server *server = (Server *)service;
    Pool **pools = server->service.pools;
    const struct {
        const char *name, *help;
        size_t value;
    } values[] = {
        {"requests_in_flight", "Requests begun and not yet ended", server->requests},
        {"admission_queue_length", "Requests waiting for memory", server->admission.waiting},
        {"compute_queue_length", "Requests waiting for a compute thread",
         pool_queued(pools[LANE_COMPUTE])},
        {"store_queue_length", "Requests waiting for a store thread",
         pool_queued(pools[LANE_STORE_READ]) + pool_queued(pools[LANE_STORE_WRITE])},
        {"compute_threads", "The setting threads", server->settings->threads},
        {"memory_used_bytes", "Bodies, tensors, answers and cached variables", budget_used()},
        {"memory_limit_bytes", "The setting max-memory", budget_limit()},
        {"store_bytes", "Variables, graphs and receipts", server->storage.store->stored_bytes},
        {"store_limit_bytes", "The setting max-store, or 0", server->settings->max_store},
        {"connections", "Open connections", server->watchdog.count},
        {"connections_limit", "The setting max-connections", server->settings->max_connections},
        {"connections_refused_total", "Connections closed at once, for that limit",
         server->refused_connections},
        {"slow_clients_total", "Connections closed for moving too slowly",
         server->watchdog.slow_clients},
        {"watchers", "Open watch streams", server->hub.watcher_count},
        {"watch_computations", "Distinct graphs and feeds being watched", server->hub.topic_count},
        {"watch_runs_total", "Runs of watched graphs", server->hub.runs},
        {"watch_event_bytes", "Events kept or being sent", server->hub.event_bytes},
        {"log_dropped_lines_total", "Lines lost because the log was not read", log_dropped_lines()},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (!metrics_print_value(task, rope, values[i].name, values[i].help, values[i].value))
            return false;
    return metrics_print_routes(task, rope);
}

static void note_connection(void *context, struct MHD_Connection *connection, void **peer,
                            enum MHD_ConnectionNotificationCode event) {
    Server *server = context;
    int socket = connection_socket(connection);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *peer = peer_open(&server->watchdog, socket);
        return;
    }
    if (*peer && peer_is_still_sending(*peer))
        linger_add(&server->linger, socket);
    if (*peer)
        peer_close(&server->watchdog, *peer);
}

static struct MHD_Daemon *start_daemon(Server *server) {
    bool has_tls = server->settings->tls_cert;
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_CERT_CALLBACK, 0, __extension__(void *) certificate_retrieve},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END},
    };
    unsigned flags = MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET |
                     MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO | (has_tls ? MHD_USE_TLS : 0);
    /* The watchdog keeps the limits on time, and server_accept the one on connections. */
    return MHD_start_daemon(
        flags, 0, NULL, NULL, call_handle, server, MHD_OPTION_URI_LOG_CALLBACK, call_begin, server,
        MHD_OPTION_UNESCAPE_CALLBACK, request_head_keep_escapes, NULL, MHD_OPTION_NOTIFY_COMPLETED,
        call_complete, server, MHD_OPTION_NOTIFY_CONNECTION, note_connection, server,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)server->settings->max_connections + OWN_FILES,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, MHD_OPTION_THREAD_STACK_SIZE,
        POOL_STACK_SIZE, MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_ARRAY,
        has_tls ? tls : tls + COUNT_OF(tls) - 1, MHD_OPTION_END);
}

static bool load_certificate(const Settings *settings) {
    Complaint complaint;
    return (!settings->tls_cert && !settings->tls_key) || certificate_load(settings, &complaint) ||
           complaint_print(&complaint);
}

static bool start_threads(Server *server) {
    const Settings *settings = server->settings;
    Pool **pools = server->service.pools;
    size_t wanted = min_size(settings->threads, MAX_IO_THREADS);
    bool has_pools = log_start(settings->log_level) &&
                     (pools[LANE_COMPUTE] = pool_create(settings->threads)) &&
                     (pools[LANE_STORE_READ] = pool_create(server->storage.store->readers)) &&
                     (pools[LANE_STORE_WRITE] = pool_create(server->storage.store->writers));
    if (has_pools)
        pool_allow_guests(
            pools[LANE_COMPUTE], /* those that wait for a source take no other's thread */
            MAX_GUESTS + REQUESTS_PER_MOUNT * server->sources.mounts.count);
    while (has_pools && server->daemon_count < wanted &&
           (server->daemons[server->daemon_count] = start_daemon(server)))
        server->daemon_count++;
    if (server->daemon_count < wanted)
        fputs("tensord: the system refused to start its threads (--threads)\n", stderr);
    return server->daemon_count == wanted;
}

/* A scan of a source fills the budget with chunks, which must not drive out the variables. */
static bool evict_one(void *context) {
    Server *server = context;
    return sources_evict(&server->sources) || storage_evict(&server->storage);
}

static bool open_data(Server *server, const StoreOptions *store) {
    const Settings *settings = server->settings;
    Sources *sources = &server->sources;
    if (!sources_open(sources, &settings->sources, settings->timeout) ||
        !storage_open(&server->storage, store_open(store)))
        return false;
    server->service.mounts = sources->mounts.count > 0 ? &sources->mounts : NULL;
    budget_set_reclaimer(evict_one, server);
    return sources_check_store(sources, server->storage.store);
}

bool server_start(Server *server, const Settings *settings) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    server->settings = settings;
    server->service = (Service){all_routes,
                                &server->storage,
                                .allowance = ALLOWANCE,
                                .max_body = settings->max_body,
                                .compression = settings->compression,
                                .print_metrics = print_metrics,
                                .web_files = web_files};
    StoreOptions store = {settings->store,
                          settings->max_store,
                          settings->store_connections,
                          {hub_notice, &server->hub}};
    hub_start(&server->hub, &server->service, settings);
    admission_start(&server->admission);
    server->linger = (Linger){PTHREAD_MUTEX_INITIALIZER};
    watchdog_start(&server->watchdog, settings->min_rate, settings->timeout);
    return load_certificate(settings) && open_data(server, &store) && start_threads(server);
}

void server_accept(Server *server, int listening) {
    for (int i = 0; i < 16; i++) { /* and then the caller looks at the time */
        struct sockaddr_storage peer;
        socklen_t length = sizeof peer;
        int socket =
            accept4(listening, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) {
            if (errno == EMFILE || errno == ENFILE) { /* the connection stays queued: do not spin */
                watchdog_evict(&server->watchdog);
                usleep(2000);
            }
            return;
        }
        if (server->watchdog.count >= server->settings->max_connections &&
            !watchdog_evict(&server->watchdog)) {
            close(socket);
            server->refused_connections++;
            continue;
        }
        /* In turn: left to race for connections, one thread can win them all. */
        struct MHD_Daemon *daemon = server->daemons[server->next_daemon++ % server->daemon_count];
        MHD_add_connection(daemon, socket, (struct sockaddr *)&peer, length);
    }
}

void server_tick(Server *server, Pressure pressure) {
    double now = clock_seconds();
    bool hub_was_overloaded = atomic_exchange(&server->hub.was_overloaded, false);
    if (atomic_exchange(&server->was_overloaded, false) || hub_was_overloaded ||
        server->admission.is_short)
        server->overloaded_at = now;
    if (pressure.is_stopping)
        hub_close(&server->hub);
    else
        hub_tick(&server->hub, SERVER_TICK);
    pressure.wants_memory =
        hub_is_hoarding(&server->hub) ||
        (server->overloaded_at > 0 && now - server->overloaded_at < OVERLOADED_SECONDS);
    watchdog_patrol(&server->watchdog, pressure);
    linger_drain(&server->linger, now);
    admission_tick(&server->admission);
    pages_trim(0, now - IDLE_PAGE_SECONDS);
}

void server_stop(Server *server) {
    hub_close(&server->hub);
    /* libmicrohttpd aborts if it is stopped while a connection is suspended. */
    for (server->is_stopping = true; server->suspended > 0 || server->hub.busy > 0; usleep(5000))
        server_tick(server, (Pressure){.is_out_of_time = true});
    for (size_t i = 0; i < server->daemon_count; i++)
        MHD_stop_daemon(server->daemons[i]);
    linger_drain(&server->linger, INFINITY);
    for (Lane lane = LANE_COMPUTE; lane < LANE_COUNT; lane++)
        pool_destroy(server->service.pools[lane]);
    sources_close(&server->sources);
    storage_close(&server->storage);
    log_stop();
    certificates_free();
    keys_close(&server->access.keys);
}
