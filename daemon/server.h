// The HTTP server: connections, their deadlines, and the memory that their bodies take.

#ifndef KILN_DAEMON_SERVER_H
#define KILN_DAEMON_SERVER_H

#include "daemon/service.h"

typedef struct Server Server;

// NULL, with errno set, if it cannot listen.
Server *server_start(Service *service);
void server_stop(Server *server); // only while nothing is in hand
const char *server_url(const Server *server);

// Hangs up on clients that are past their deadline, or on all.
void server_hang_up(Server *server, bool on_all);

// Requests that have arrived whole and are not yet answered in full.
size_t server_in_hand(const Server *server);

#endif
