#include "server/store/sqlite/internal.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>

bool query_fail_disk_full(SqliteConnection *connection) {
    connection->found_disk_full = true;
    return fail_disk_full(connection->session.task);
}

bool query_fail(SqliteConnection *connection) {
    Task *task = connection->session.task;
    int code = sqlite3_errcode(connection->db) & 0xFF, cause = sqlite3_system_errno(connection->db);
    cause = cause ? cause : errno;
    const char *message = sqlite3_errmsg(connection->db);
    if (code == SQLITE_FULL ||
        (code == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)))
        return query_fail_disk_full(connection);
    ErrorCode error = code == SQLITE_NOMEM                             ? ERROR_OVERLOADED
                      : code == SQLITE_TOOBIG                          ? ERROR_TOO_LARGE
                      : code == SQLITE_CORRUPT || code == SQLITE_ERROR ? ERROR_INTERNAL
                                                                       : ERROR_STORE_UNAVAILABLE;
    return task_fail(task, error, NULL, "the store failed: %s", message);
}

static sqlite3_stmt *prepare(SqliteConnection *connection, const char *sql) {
    size_t at = 0;
    while (connection->prepared[at].statement && connection->prepared[at].sql != sql)
        at++;
    assert(at + 1 < MAX_STATEMENTS);
    sqlite3_stmt **statement = &connection->prepared[at].statement;
    connection->prepared[at].sql = sql;
    if (!*statement)
        sqlite3_prepare_v3(connection->db, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL);
    return *statement;
}

sqlite3_stmt *query_start(SqliteConnection *connection, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = prepare(connection, sql);
    int status = statement ? SQLITE_OK : SQLITE_ERROR;
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; status == SQLITE_OK && types[i]; i++) {
        if (types[i] == 'i') {
            status = sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
        } else if (types[i] == 't') {
            status = sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1,
                                       SQLITE_STATIC);
        } else {
            Text blob = va_arg(arguments, Text);
            status = sqlite3_bind_blob64(statement, i + 1, blob.bytes, blob.length, SQLITE_STATIC);
        }
    }
    va_end(arguments);
    return status == SQLITE_OK || query_fail(connection) ? statement : NULL;
}

bool query_script(SqliteConnection *connection, const char *sql) {
    return sqlite3_exec(connection->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           query_fail(connection);
}

void query_unchecked(SqliteConnection *connection, const char *sql) {
    sqlite3_stmt *statement = prepare(connection, sql);
    if (statement)
        sqlite3_step(statement);
    sqlite3_reset(statement);
}

bool query_next(SqliteConnection *connection, sqlite3_stmt *statement) {
    int status =
        statement && !connection->session.task->failed ? sqlite3_step(statement) : SQLITE_DONE;
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        query_fail(connection);
    sqlite3_reset(statement);
    return false;
}

bool query_finish(SqliteConnection *connection, sqlite3_stmt *statement, int64_t *result) {
    while (query_next(connection, statement))
        if (result)
            *result = sqlite3_column_int64(statement, 0);
    return !connection->session.task->failed;
}
