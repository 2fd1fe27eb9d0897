/* What the files of the PostgreSQL store share.
 *
 * No call to libpq waits for the database: every connection is a non-blocking pipeline. Statements
 * go out in batches, and `link_settle` collects their results. */
#pragma once

#include "server/store/postgresql.h"

#include <libpq-fe.h>
#include <pthread.h>

enum { MAX_PREPARED = 32, MAX_PARAMETERS = 6 };

/* The server has room for 64 locks a connection. A turn with more names locks the whole store. */
enum { MAX_LOCKS = 48 };

/* As SQL. The table's OID keeps apart the locks and the news of stores that share a database. */
#define STORE_ID "'tensord_records'::regclass::oid"
#define CHANNEL "'tensord_' || " STORE_ID
#define FREED "SELECT -coalesce(sum(size), 0)::bigint AS growth"

typedef enum Role { ROLE_READER, ROLE_WRITER, ROLE_LISTENER } Role;

typedef struct Parameter {
    enum { TYPE_NONE, TYPE_BYTEA = 17, TYPE_BIGINT = 20, TYPE_TEXT = 25, TYPE_TEXTS = 1009 } type;
    int64_t number;
    Text bytes;
} Parameter;

/* A connection, and the session that has borrowed it. */
typedef struct Link {
    Session session; /* first, so that a Session * is a Link * */
    Role role;
    bool is_busy; /* under the store's lock */

    struct Wire {
        PGconn *connection; /* NULL until it is needed, and after any failure */
        unsigned outages;   /* the store's count when it was made */
        bool is_set_up;
        bool is_swollen; /* libpq's buffer has grown, and never shrinks */
        size_t pending;  /* results yet to be collected */
        size_t batched;  /* roughly, the bytes of statements that are yet to be sent */
        PGresult *rows;  /* the last statement's */
        const char *prepared[MAX_PREPARED];
    } wire;

    struct Progress {
        enum { AWAITS_ROWS, AWAITS_LOCKS, AWAITS_COMMIT } awaits;
        bool may_be_stale; /* the connection lay idle, and has yet to answer this session */
        bool is_lost;      /* the connection broke, or was given up, with no word of the outcome */
        bool is_refused;   /* for a reason that waiting will not mend */
        int64_t growth;    /* the sum of each result's column of that name */
        Parameter locks;   /* a turn's uses, or TYPE_NONE for the whole store */
        int64_t expire_before, max_expired; /* to drop at the commit */
    } progress;
} Link;

/* One place to connect to, as libpq's host, hostaddr and port. Any part may be empty. */
enum { ADDRESS_HOST, ADDRESS_NUMBER, ADDRESS_PORT, ADDRESS_PARTS };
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
    PQconninfoOption *settings; /* from the URL and the environment, fixed at start-up; or NULL */
    Addresses addresses;        /* only the listener changes them, and under the lock */

    /* By clock_seconds. */
    _Atomic double asked_at;   /* when the listener spoke, if nothing has been heard since; or 0 */
    _Atomic double stalled_at; /* when a request last ran out of time with no answer */

    atomic_uint outages;    /* connections that the listener has lost or given up */
    atomic_bool is_blocked; /* a writer has waited long for its locks */
    atomic_bool is_closing;
    _Atomic uint64_t signature; /* on the news of this process's commits */

    Link listener;
    pthread_t thread;
    int closing_event; /* -1 unless the thread runs */

    pthread_mutex_t lock;
    pthread_cond_t link_freed;
    Link links[]; /* the readers', then the writers' */
} PostgresStore;

static inline PostgresStore *store_of(const Link *link) {
    return (PostgresStore *)link->session.store;
}

typedef struct Statement {
    const char *sql; /* a literal, which is prepared once for each connection */
    Parameter parameters[MAX_PARAMETERS];
} Statement;

#define SQL(...) (&(Statement){__VA_ARGS__})

static inline Parameter bigint(int64_t number) {
    return (Parameter){TYPE_BIGINT, number};
}

static inline Parameter string(const char *text) {
    return (Parameter){TYPE_TEXT, .bytes = text_of(text)};
}

static inline Parameter bytea(Text bytes) {
    return (Parameter){TYPE_BYTEA, .bytes = bytes};
}

/* values.c: a text[] of each use as "r" or "w", the digit of its kind, and its name. */
bool encode_uses(Task *task, const Use *uses, size_t count, Parameter *array);

/* values.c: from the link's rows. A NULL is 0, or empty. */
int64_t integer_at(const Link *link, int row, int column);
Text bytes_at(const Link *link, int row, int column);

/* query.c. A failure of any of these drops the connection, and with it the transaction
 * and its locks. `link_query` sends and settles. */
bool link_send(Link *link, const Statement *statement);
bool link_push(Link *link); /* ends the batch, even an empty one */
bool link_settle(Link *link);
bool link_query(Link *link, const Statement *statement);

/* query.c: ends any transaction, without waiting. */
void link_reset(Link *link);
void link_drop(Link *link);

/* wait.c: as task_continues, but also false while the database is silent. */
bool link_continues(Link *link);

/* wait.c: until the socket has one of poll's events. */
bool link_wait(Link *link, short events);

/* url.c: prints what is wrong with it. */
bool check_url(const char *url);

/* url.c: empty if it is not set. */
const char *find_setting(const PQconninfoOption *settings, const char *keyword);

/* addresses.c, for the listener: looks up the hosts of the store's settings, which may
 * block. If memory is refused, the addresses stay as they were. */
void addresses_refresh(PostgresStore *store);

/* addresses.c, for the listener: moves the address that the connection has reached. */
typedef enum ListEnd { TO_FRONT, TO_BACK } ListEnd;
void addresses_move(PostgresStore *store, const PGconn *connection, ListEnd end);

/* addresses.c: each part of the addresses as a list with commas, which is empty until
 * they are known. The caller frees them, even after false, which means that memory was refused. */
bool addresses_join(PostgresStore *store, char *lists[static ADDRESS_PARTS]);

/* connect.c: also sets up the connection, and the tables if there are none. */
bool link_connect(Link *link);

/* connect.c: whether the error that this SQLSTATE starts is one of settings. */
bool is_refusal(const char *state);

/* schema.c */
bool link_set_up(Link *link);

/* tables.c: sets the operations on records and chunks. */
void set_postgresql_operations(Store *store);

/* locking.c: begins a transaction that takes the link's `locks`. The first query waits for
 * them. */
bool turn_begin(Link *link);
bool turn_commit(Link *link);

/* locking.c: ends the connections that hold locks while stuck in mid-statement. */
bool end_stuck_turns(Link *link);

/* listener.c: tries to connect, and starts the thread. Prints why it fails. */
bool listener_start(PostgresStore *store);
void listener_stop(PostgresStore *store);
