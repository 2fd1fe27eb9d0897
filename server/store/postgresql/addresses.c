/* Where the database may be: each address of each host in the URL, in the order to try them.
 *
 * libpq goes on to the next address when one refuses, but would wait for ever for one that is
 * silent. So the listener looks the names up itself, and keeps the address that last answered at
 * the front, and silent ones at the back. Every connection is given that list. Each address goes
 * with its host's name, by which libpq checks a certificate and finds a password. */
#include "server/store/postgresql/internal.h"

#include <assert.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const keywords[ADDRESS_PARTS] = {
    [ADDRESS_HOST] = "host", [ADDRESS_IP] = "hostaddr", [ADDRESS_PORT] = "port"};

static bool append(Addresses *list, const Address *address) {
    Address *items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return false;
    items[list->count++] = *address;
    list->items = items;
    return true;
}

/* A socket's folder is left as it is. So is a name with no address, for libpq to report. */
static bool append_resolved(Addresses *list, Address address) {
    char *host = address.parts[ADDRESS_HOST], *ip = address.parts[ADDRESS_IP];
    struct addrinfo *found;
    if (*ip || !*host || *host == '/' || *host == '@' ||
        getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return append(list, &address);
    bool done = true;
    for (const struct addrinfo *at = found; done && at; at = at->ai_next)
        done = getnameinfo(at->ai_addr, at->ai_addrlen, ip, sizeof *address.parts, NULL, 0,
                           NI_NUMERICHOST) == 0 &&
               append(list, &address);
    freeaddrinfo(found);
    return done;
}

/* The parameters are lists with commas, which libpq has found to match. A single port applies to
 * every host. */
static bool resolve(const PQconninfoOption *conninfo, Addresses *list) {
    const char *entries[ADDRESS_PARTS];
    for (size_t part = 0; part < ADDRESS_PARTS; part++)
        entries[part] = conninfo_value(conninfo, keywords[part]);
    for (bool has_more = true; has_more;) {
        Address address = {0};
        has_more = false;
        for (size_t part = 0; part < ADDRESS_PARTS; part++) {
            int length = (int)strcspn(entries[part], ",");
            snprintf(address.parts[part], sizeof *address.parts, "%.*s", length, entries[part]);
            if (entries[part][length] == ',') {
                entries[part] += length + 1;
                has_more = true;
            }
        }
        if (!append_resolved(list, address))
            return false;
    }
    return true;
}

static void move(Addresses *list, size_t from, size_t to) {
    assert(from < list->count && to < list->count);
    Address moved = list->items[from];
    for (; from < to; from++)
        list->items[from] = list->items[from + 1];
    for (; from > to; from--)
        list->items[from] = list->items[from - 1];
    list->items[to] = moved;
}

static bool are_same(const Address *a, const Address *b) {
    for (size_t part = 0; part < ADDRESS_PARTS; part++)
        if (strcmp(a->parts[part], b->parts[part]) != 0)
            return false;
    return true;
}

/* New addresses come first, and those that were known follow in the order that they had. */
void addresses_refresh(PostgresStore *store) {
    Addresses fresh = {0}, known = store->addresses;
    if (!resolve(store->conninfo, &fresh)) {
        free(fresh.items);
        return;
    }
    for (size_t i = 0; i < known.count; i++) {
        size_t at = 0;
        while (at < fresh.count && !are_same(&fresh.items[at], &known.items[i]))
            at++;
        if (at < fresh.count)
            move(&fresh, at, fresh.count - 1);
    }
    pthread_mutex_lock(&store->lock);
    store->addresses = fresh;
    pthread_mutex_unlock(&store->lock);
    free(known.items);
}

/* The address that a connection has reached. If libpq spells it otherwise this is the first, so
 * that giving up still leads through them all. */
static size_t position_of(const Addresses *list, const PGconn *pg) {
    for (size_t i = 0; i < list->count; i++) {
        const Address *address = &list->items[i];
        const char *ip = address->parts[ADDRESS_IP], *port = address->parts[ADDRESS_PORT];
        if ((*ip ? strcmp(ip, PQhostaddr(pg)) : strcmp(address->parts[ADDRESS_HOST], PQhost(pg))) ==
                0 &&
            (!*port || strcmp(port, PQport(pg)) == 0))
            return i;
    }
    return 0;
}

void addresses_move(PostgresStore *store, const PGconn *pg, ListEnd end) {
    Addresses *list = &store->addresses;
    pthread_mutex_lock(&store->lock);
    if (list->count > 0)
        move(list, position_of(list, pg), end == TO_FRONT ? 0 : list->count - 1);
    pthread_mutex_unlock(&store->lock);
}

static char *join(const Addresses *list, size_t part) {
    char *joined = calloc(list->count + 1, sizeof *list->items->parts), *end = joined;
    for (size_t i = 0; joined && i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), list->items[i].parts[part]);
    return joined;
}

bool addresses_join(PostgresStore *store, char *lists[static ADDRESS_PARTS]) {
    bool done = true;
    pthread_mutex_lock(&store->lock);
    for (size_t part = 0; part < ADDRESS_PARTS; part++) {
        lists[part] = join(&store->addresses, part);
        done = done && lists[part];
    }
    pthread_mutex_unlock(&store->lock);
    return done;
}
