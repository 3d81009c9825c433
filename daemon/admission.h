// Decides from a request's headers alone whether its body is worth reading.

#ifndef KILN_DAEMON_ADMISSION_H
#define KILN_DAEMON_ADMISSION_H

#include "daemon/exchange.h"

// Finds the route and the client, or says why the request is refused.
Problem admission_check(Exchange *exchange);

#endif
