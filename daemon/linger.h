// Closing a socket with unread bytes resets it, and a client that is still sending then loses the reply.
// So after a refusal that came before the body, the rest is read and dropped for a moment.

#ifndef KILN_DAEMON_LINGER_H
#define KILN_DAEMON_LINGER_H

#include <stdatomic.h>

// Keeps a copy of the socket open, unless too many linger already. `count` is how many do.
void linger_start(atomic_uint *count, int socket);

#endif
