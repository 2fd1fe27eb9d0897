/* What the files of the PostgreSQL store share.
 *
 * No call to libpq waits for the database: every connection is a non-blocking pipeline. Statements
 * go out in batches, and `postgres_collect` collects their results. A failure to send or to collect
 * closes the connection, and so ends the transaction and its locks. */
#pragma once

#include "server/store/postgresql.h"

#include <libpq-fe.h>
#include <pthread.h>

enum { MAX_PREPARED = 32, MAX_PARAMETERS = 6 };

/* The server has room for 64 locks a connection. A writer that uses more names than this locks
 * the whole store. */
enum { MAX_LOCKS = 48 };

/* As SQL. The table's OID keeps apart the locks and notifications of stores in one database. */
#define STORE_ID "'tensord_records'::regclass::oid"
#define CHANNEL "'tensord_' || " STORE_ID
#define FREED "SELECT -coalesce(sum(size), 0)::bigint AS growth"

typedef enum Role { ROLE_READER, ROLE_WRITER, ROLE_LISTENER } Role;

typedef struct SqlParameter {
    enum { TYPE_NONE, TYPE_BYTEA = 17, TYPE_BIGINT = 20, TYPE_TEXT = 25, TYPE_TEXTS = 1009 } type;
    int64_t number;
    Text bytes;
} SqlParameter;

/* A connection, and the session that has acquired it. */
typedef struct PostgresConnection {
    Session session; /* first, so that a Session * is a PostgresConnection * */
    Role role;
    bool is_busy; /* under the store's lock */

    /* What lasts as long as the server process at the other end. */
    struct Backend {
        PGconn *pg;       /* NULL until it is needed, and after any failure */
        unsigned outages; /* the store's count when it was made */
        bool is_set_up;
        bool has_large_buffer; /* libpq's buffer has grown, and never shrinks */
        size_t pending;        /* results yet to be collected */
        size_t batched;        /* roughly, the bytes of statements that are yet to be sent */
        PGresult *rows;        /* the last statement's */
        const char *prepared[MAX_PREPARED];
    } backend;

    /* What lasts for one session. */
    struct Progress {
        enum { AWAITS_ROWS, AWAITS_LOCKS, AWAITS_COMMIT } awaits;
        bool may_be_stale; /* the connection lay idle, and has yet to answer this session */
        bool is_lost;      /* the connection broke, or was given up, with no word of the outcome */
        bool failed_permanently;            /* waiting will not mend the cause */
        int64_t growth;                     /* the sum of each result's column of that name */
        SqlParameter locks;                 /* a writer's uses, or TYPE_NONE for the whole store */
        int64_t expire_before, max_expired; /* to drop at the commit */
    } progress;
} PostgresConnection;

/* One place to connect to, as libpq's host, hostaddr and port. Any part may be empty. */
enum { ADDRESS_HOST, ADDRESS_IP, ADDRESS_PORT, ADDRESS_PARTS };
typedef struct Address {
    char parts[ADDRESS_PARTS][256]; /* enough for any name in the DNS */
} Address;

typedef struct Addresses {
    Address *items;
    size_t count;
} Addresses;

typedef struct PostgresStore {
    Store store; /* first, so that a Store * is a PostgresStore * */
    StoreOptions options;
    PQconninfoOption *conninfo; /* from the URL and the environment, fixed at start-up; or NULL */
    Addresses addresses;        /* only the listener changes them, and under the lock */

    /* By clock_seconds. */
    _Atomic double pinged_at;  /* of the listener's unanswered ping, or 0 */
    _Atomic double stalled_at; /* when a request last ran out of time with no answer */

    atomic_uint outages;    /* connections that the listener has lost or given up */
    atomic_bool is_blocked; /* a writer has waited long for its locks */
    atomic_bool is_closing;
    _Atomic uint64_t sender_id; /* marks the notifications of this process's commits */

    PostgresConnection listener;
    pthread_t thread;
    int closing_event; /* -1 unless the thread runs */

    pthread_mutex_t lock;
    pthread_cond_t connection_freed;
    PostgresConnection connections[]; /* the readers', then the writers' */
} PostgresStore;

static inline PostgresStore *store_of(const PostgresConnection *connection) {
    return (PostgresStore *)connection->session.store;
}

typedef struct Statement {
    const char *sql; /* a literal, which is prepared once for each connection */
    SqlParameter parameters[MAX_PARAMETERS];
} Statement;

#define SQL(...) (&(Statement){__VA_ARGS__})

static inline SqlParameter bigint(int64_t number) {
    return (SqlParameter){TYPE_BIGINT, number};
}

static inline SqlParameter string(const char *text) {
    return (SqlParameter){TYPE_TEXT, .bytes = text_of(text)};
}

static inline SqlParameter bytea(Text bytes) {
    return (SqlParameter){TYPE_BYTEA, .bytes = bytes};
}

/* values.c: a text[] of each use as "r" or "w", the digit of its kind, and its name. */
bool encode_uses(Task *task, const Use *uses, size_t count, SqlParameter *array);

/* values.c: a cell of the last statement's rows. A NULL is 0, or empty. */
int64_t integer_at(const PostgresConnection *connection, int row, int column);
Text bytes_at(const PostgresConnection *connection, int row, int column);

/* query.c: adds a statement to the batch. */
bool postgres_send(PostgresConnection *connection, const Statement *statement);

/* query.c: sends the batch, even an empty one. */
bool postgres_end_batch(PostgresConnection *connection);

/* query.c: waits for the result of every statement so far, and keeps the last rows. */
bool postgres_collect(PostgresConnection *connection);

/* query.c: sends a statement and collects the results. It reconnects if the connection turns out to
 * have died while it lay idle. */
bool postgres_query(PostgresConnection *connection, const Statement *statement);

/* query.c: ends any transaction, without waiting. */
void postgres_reset(PostgresConnection *connection);

/* query.c: closes the connection, if it is open. The next session opens another. */
void postgres_disconnect(PostgresConnection *connection);

/* wait.c: false if the task has stopped, or while the database is silent. */
bool postgres_continues(PostgresConnection *connection);

/* wait.c: waits until the socket has one of poll's events. */
bool postgres_wait(PostgresConnection *connection, short events);

/* url.c: prints why, if the URL cannot be used. */
bool check_url(const char *url);

/* url.c: a parameter's value, or empty if it is not set. */
const char *conninfo_value(const PQconninfoOption *conninfo, const char *keyword);

/* addresses.c, for the listener: looks up the hosts of the store's `conninfo`, which may block. If
 * memory is refused, the addresses stay as they were. */
void addresses_refresh(PostgresStore *store);

/* addresses.c, for the listener: moves the address that the connection has reached. */
typedef enum ListEnd { TO_FRONT, TO_BACK } ListEnd;
void addresses_move(PostgresStore *store, const PGconn *pg, ListEnd end);

/* addresses.c: each part of the addresses as a list with commas, which is empty until
 * they are known. The caller frees them, even after false, which means that memory was refused. */
bool addresses_join(PostgresStore *store, char *lists[static ADDRESS_PARTS]);

/* connect.c: opens and sets up the connection, and creates the tables if there are none. */
bool postgres_connect(PostgresConnection *connection);

/* connect.c: whether the SQLSTATE at the start of `state` is one that waiting will not mend. */
bool is_permanent_error(const char *state);

/* schema.c: applies the settings, finds or creates the tables, and checks their format. */
bool postgres_set_up(PostgresConnection *connection);

/* tables.c: sets the operations on records and chunks. */
void set_postgresql_operations(Store *store);

/* locking.c: begins a transaction that takes the connection's `locks`. The first query waits for
 * them. */
bool locking_begin(PostgresConnection *connection);

/* locking.c: as Store.try_locks. */
bool locking_try(Session *session, Use *uses, size_t count);

/* locking.c: checks the store's limit, updates its total and commits. */
bool locking_commit(PostgresConnection *connection);

/* locking.c: ends the connections that hold locks while stuck in mid-statement. */
bool terminate_stuck_lock_holders(PostgresConnection *connection);

/* listener.c: tries to connect, and starts the thread. Prints why it fails. */
bool listener_start(PostgresStore *store);
void listener_stop(PostgresStore *store);
