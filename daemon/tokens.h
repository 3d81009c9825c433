// The file of --tokens: who may do what.

#ifndef KILN_DAEMON_TOKENS_H
#define KILN_DAEMON_TOKENS_H

#include "api/digest.h"
#include "core/base/vec.h"

#include <pthread.h>

typedef enum Scope {
    SCOPE_NONE = 0,
    SCOPE_COMPILE = 1,
    SCOPE_READ = 2,
    SCOPE_ADMIN = 4,
    SCOPE_ANY = 7
} Scope;

typedef struct Identity {
    char name[64];
    unsigned scopes;
} Identity;

typedef struct TokenEntry {
    Digest digest;
    Identity identity;
} TokenEntry;

typedef struct TokenList {
    Arena arena;
    VEC(TokenEntry) entries;
} TokenList;

// Start one with `.lock = PTHREAD_MUTEX_INITIALIZER`.
typedef struct Tokens {
    pthread_mutex_t lock;
    TokenList list;
} Tokens;

// Returns NULL, or what is wrong, and then the earlier tokens stay. A message never quotes a token.
const char *tokens_load(Tokens *tokens, const char *path, Arena *messages);

// Takes the same time whichever token matches, and however nearly.
bool tokens_identify(Tokens *tokens, const char *token, Identity *identity);

const char *scope_name(Scope scope);

#endif
