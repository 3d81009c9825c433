// The SQLite tier. One connection holds the file exclusively, so its write-ahead log needs no shared
// memory: a file that is truncated under the daemon gives an error, not a SIGBUS.

#include "cache/database.h"

#include "api/clock.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LAST_VERSION = 100 }; // a schema version past this is a damaged header, not a newer Kiln's
enum { EMPTY_PAGES = 16 };   // more than the schema alone takes
enum { PAGE_SIZE = 4096, LOG_PAGES = 4096, REOPEN_PAUSE = SECOND, WARNING_PAUSE = 5 * SECOND };

// Step N takes the schema from version N to N + 1. Released steps never change.
static const char *const migrations[] = {
    // Contents are apart, so that marking an entry as used does not rewrite its value.
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL);"
    "CREATE INDEX entries_by_use ON entries (used);"
    "CREATE TABLE contents (id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, value BLOB NOT NULL);"
    "CREATE TRIGGER drop_contents AFTER DELETE ON entries BEGIN DELETE FROM contents WHERE id = old.id; END;",
};

typedef enum Query {
    HAS,
    GET,
    TOUCH,
    REMOVE,
    ADD_ENTRY,
    ADD_CONTENTS,
    EVICT,
    PAGES,
    FREE_PAGES,
    BEGIN,
    COMMIT,
    QUERY_COUNT
} Query;

#define NEXT_USE "(SELECT coalesce(max(used), 0) + 1 FROM entries)"

static const char *const queries[QUERY_COUNT] = {
    [HAS] = "SELECT 1 FROM entries WHERE key = ?1",
    [GET] = "SELECT checksum, value FROM entries JOIN contents USING (id) WHERE key = ?1",
    [TOUCH] = ("UPDATE entries SET used = " NEXT_USE " WHERE key = ?1"),
    [REMOVE] = "DELETE FROM entries WHERE key = ?1",
    [ADD_ENTRY] = ("INSERT INTO entries (key, used) VALUES (?1, " NEXT_USE ")"),
    [ADD_CONTENTS] = "INSERT OR REPLACE INTO contents VALUES (last_insert_rowid(), ?1, ?2)",
    [EVICT] = "DELETE FROM entries WHERE id IN (SELECT id FROM entries ORDER BY used LIMIT 4)",
    [PAGES] = "PRAGMA page_count",
    [FREE_PAGES] = "PRAGMA freelist_count",
    [BEGIN] = "BEGIN",
    [COMMIT] = "COMMIT",
};

struct Database {
    pthread_mutex_t lock;
    Arena arena;
    const char *path, *log_path;
    sqlite3 *connection; // NULL while the file cannot be used
    sqlite3_stmt *statements[QUERY_COUNT];
    int failure; // the first since `enter`
    int64_t page_limit, log_pages, next_open, next_warning;
    CacheLog log;
    _Atomic uint64_t bytes, evictions, errors;
};

static void warn(Database *database, const char *detail, bool always)
{
    database->errors++;
    if (!always && clock_now() < database->next_warning)
        return;
    database->next_warning = clock_now() + WARNING_PAUSE;
    database->log.warn(database->log.context, "cache_error", detail);
}

static bool check(Database *database, int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !database->failure)
        database->failure = code;
    return !database->failure;
}

static bool execute(Database *database, const char *sql)
{
    return !database->failure && check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

// Runs a query whose only parameter, if any, is a key. Returns the number in its first row, or 0.
static int64_t run(Database *database, Query query, const CacheKey *key)
{
    if (database->failure)
        return 0;
    sqlite3_stmt *statement = database->statements[query];
    if (key)
        sqlite3_bind_blob(statement, 1, key, sizeof *key, SQLITE_STATIC);
    int code = sqlite3_step(statement);
    int64_t number = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    check(database, code);
    sqlite3_reset(statement);
    return number;
}

static void disconnect(Database *database)
{
    for (int i = 0; i < QUERY_COUNT; i++) {
        sqlite3_finalize(database->statements[i]);
        database->statements[i] = NULL;
    }
    sqlite3_close(database->connection);
    database->connection = NULL;
}

static int read_version(void *version, int count, char **values, char **names)
{
    (void)names;
    *(unsigned long *)version = count && values[0] ? strtoul(values[0], NULL, 10) : 0;
    return 0;
}

// The page size and auto_vacuum must come before the write-ahead log and the first table.
static void configure(Database *database)
{
    char *sql = sqlite3_mprintf(
        "PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; PRAGMA cell_size_check = ON;"
        "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16384;"
        "PRAGMA wal_autocheckpoint = %lld; PRAGMA journal_size_limit = %lld",
        PAGE_SIZE, (long long)database->log_pages, (long long)database->log_pages * PAGE_SIZE);
    execute(database, sql);
    sqlite3_free(sql);
}

static bool migrate(Database *database)
{
    unsigned long version = 0;
    check(database, sqlite3_exec(database->connection, "PRAGMA user_version", read_version, &version, NULL));
    if (version > LAST_VERSION)
        return check(database, SQLITE_CORRUPT);
    if (version > COUNT_OF(migrations)) {
        warn(database, "a newer Kiln wrote the cache; it is left alone, and results stay in memory", false);
        return false;
    }
    configure(database);
    for (; version < COUNT_OF(migrations); version++) {
        char *sql =
            sqlite3_mprintf("BEGIN; %s PRAGMA user_version = %lu; COMMIT", migrations[version], version + 1);
        execute(database, sql);
        sqlite3_free(sql);
    }
    return !database->failure;
}

static void connect(Database *database)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ok = check(database, sqlite3_open_v2(database->path, &database->connection, flags, NULL)) &&
              execute(database, "PRAGMA locking_mode = EXCLUSIVE") && migrate(database);
    for (int i = 0; i < QUERY_COUNT && ok; i++)
        ok = check(database, sqlite3_prepare_v3(database->connection, queries[i], -1,
                                                SQLITE_PREPARE_PERSISTENT, &database->statements[i], NULL));
    if (ok)
        return;
    disconnect(database);
    database->next_open = clock_now() + REOPEN_PAUSE;
}

// Takes the lock, which `leave` gives back. Returns false if there is no file to use.
static bool enter(Database *database)
{
    pthread_mutex_lock(&database->lock);
    if (!database->connection && clock_now() >= database->next_open)
        connect(database);
    return database->connection != NULL;
}

// Kiln's own statements cannot cause these, so the file did.
static bool means_damage(int failure)
{
    return failure == SQLITE_CORRUPT || failure == SQLITE_NOTADB || failure == SQLITE_ERROR ||
           failure == SQLITE_CONSTRAINT || failure == SQLITE_MISMATCH || failure == SQLITE_TOOBIG;
}

static bool leave(Database *database)
{
    int failure = database->failure;
    bool ok = database->connection && !failure;
    database->failure = SQLITE_OK;
    // A damaged header can say that a file is read-only.
    if (means_damage(failure) || (failure == SQLITE_READONLY && access(database->path, W_OK) == 0)) {
        warn(database, "the database is damaged; starting an empty one", true);
        disconnect(database);
        unlink(database->path);
        unlink(database->log_path);
        database->bytes = 0;
        database->next_open = 0;
    } else if (failure) {
        warn(database,
             failure == SQLITE_BUSY ? "another process has the database; results stay in memory"
                                    : sqlite3_errstr(failure),
             false);
        if (database->connection && !sqlite3_get_autocommit(database->connection))
            sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    }
    pthread_mutex_unlock(&database->lock);
    return ok;
}

Database *database_open(const char *directory, uint64_t limit, CacheLog log)
{
    Database *database = calloc(1, sizeof *database);
    if (!database)
        return NULL;
    pthread_mutex_init(&database->lock, NULL);
    database->path = arena_printf(&database->arena, "%s/cache.sqlite", directory);
    database->log_path = arena_printf(&database->arena, "%s-wal", database->path);
    database->log = log;
    // The write-ahead log counts against the limit too.
    int64_t pages = (int64_t)(limit / PAGE_SIZE);
    database->log_pages = pages / 8 < LOG_PAGES ? pages / 8 + 1 : LOG_PAGES;
    database->page_limit = pages - 2 * database->log_pages;
    database_write(database, NULL, 0, NULL, 0);
    return database;
}

void database_close(Database *database)
{
    if (!database)
        return;
    disconnect(database);
    arena_free(&database->arena);
    free(database);
}

bool database_has(Database *database, const CacheKey *key)
{
    bool found = enter(database) && run(database, HAS, key);
    return leave(database) && found;
}

static bool read_row(Database *database, CacheEntry *entry, Arena *arena, Digest *checksum)
{
    sqlite3_stmt *statement = database->statements[GET];
    sqlite3_bind_blob(statement, 1, &entry->key, sizeof entry->key, SQLITE_STATIC);
    int code = sqlite3_step(statement);
    if (code == SQLITE_ROW) {
        const void *stored = sqlite3_column_blob(statement, 0), *value = sqlite3_column_blob(statement, 1);
        size_t size = value ? (size_t)sqlite3_column_bytes(statement, 1) : 0;
        if (stored && sqlite3_column_bytes(statement, 0) == sizeof *checksum)
            memcpy(checksum, stored, sizeof *checksum);
        entry->value = (KilnBytes){size ? arena_copy(arena, value, size) : "", size};
    }
    check(database, code);
    check(database, sqlite3_reset(statement));
    return code == SQLITE_ROW;
}

bool database_get(Database *database, const CacheKey *key, Arena *arena, KilnBytes *value)
{
    CacheEntry entry = {.key = *key};
    Digest stored = {0};
    bool found = enter(database) && read_row(database, &entry, arena, &stored);
    if (!leave(database) || !found)
        return false;
    Digest actual = cache_checksum(&entry);
    *value = entry.value;
    if (digest_equal(&stored, &actual))
        return true;
    if (enter(database))
        run(database, REMOVE, key);
    warn(database, "an entry is damaged; dropping it", true);
    leave(database);
    return false;
}

void database_remove(Database *database, const CacheKey *key)
{
    if (enter(database))
        run(database, REMOVE, key);
    leave(database);
}

static void insert(Database *database, const CacheEntry *entry)
{
    Digest checksum = cache_checksum(entry);
    sqlite3_stmt *statement = database->statements[ADD_CONTENTS];
    run(database, REMOVE, &entry->key);
    run(database, ADD_ENTRY, &entry->key);
    sqlite3_bind_blob(statement, 1, &checksum, sizeof checksum, SQLITE_STATIC);
    sqlite3_bind_blob64(statement, 2, entry->value.size ? entry->value.data : "", entry->value.size,
                        SQLITE_STATIC);
    run(database, ADD_CONTENTS, NULL);
}

// `newest` is the entry that was just written, if any.
static void evict(Database *database, const CacheKey *newest)
{
    int64_t pages = run(database, PAGES, NULL), used = pages - run(database, FREE_PAGES, NULL);
    for (int removed = 1; used > database->page_limit && removed && !database->failure;) {
        run(database, EVICT, NULL);
        removed = sqlite3_changes(database->connection);
        database->evictions += (uint64_t)removed;
        used = pages - run(database, FREE_PAGES, NULL);
    }
    // It goes last, so only lost pages or a damaged order can push it out of a file that is not empty.
    if (newest && used > EMPTY_PAGES && !run(database, HAS, newest))
        check(database, SQLITE_CORRUPT);
    if (pages > database->page_limit)
        execute(database, "PRAGMA incremental_vacuum");
    if (!database->failure)
        database->bytes = (uint64_t)used * PAGE_SIZE;
}

bool database_write(Database *database, const CacheKey *used, size_t used_count, const CacheEntry *entries,
                    size_t entry_count)
{
    bool all_fit = true;
    const CacheKey *newest = NULL;
    if (enter(database)) {
        run(database, BEGIN, NULL);
        for (size_t i = 0; i < used_count; i++)
            run(database, TOUCH, &used[i]);
        for (size_t i = 0; i < entry_count; i++) {
            // A value that would push out most of the others is not worth keeping.
            bool fits = (int64_t)(entries[i].value.size / PAGE_SIZE) < database->page_limit / 2;
            if (fits) {
                insert(database, &entries[i]);
                newest = &entries[i].key;
            }
            all_fit &= fits;
        }
        evict(database, newest);
        run(database, COMMIT, NULL);
    }
    return leave(database) && all_fit;
}

DatabaseStats database_stats(Database *database)
{
    return (DatabaseStats){database->bytes, database->evictions, database->errors};
}
