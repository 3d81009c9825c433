// Reads the token file. Only digests are kept, which also gives every comparison one length.

#include "daemon/tokens.h"

#include "api/cli/command.h"
#include "api/file.h"

#include <errno.h>
#include <nettle/memops.h>
#include <stdio.h>
#include <string.h>

const char *scope_name(Scope scope)
{
    return scope == SCOPE_COMPILE ? "compile" : scope == SCOPE_READ ? "read" : "admin";
}

static const char *read_line(TokenList *list, char *line)
{
    static const char spaces[] = " \t\r";
    char *rest;
    const char *token = strtok_r(line, spaces, &rest), *name = strtok_r(NULL, spaces, &rest);
    if (!token || *token == '#')
        return NULL;
    TokenEntry entry = {.digest = digest_of(token, strlen(token))};
    for (const char *word; name && (word = strtok_r(NULL, spaces, &rest)) && *word != '#';) {
        unsigned scope = SCOPE_COMPILE;
        while (scope <= SCOPE_ADMIN && strcmp(word, scope_name(scope)) != 0)
            scope <<= 1;
        if (scope > SCOPE_ADMIN)
            return "the scopes are compile, read and admin";
        entry.identity.scopes |= scope;
    }
    if (!entry.identity.scopes)
        return "a line must be TOKEN NAME SCOPE...";
    VEC_EACH (earlier, &list->entries)
        if (digest_equal(&earlier->digest, &entry.digest))
            return "an earlier line has the same token";
    snprintf(entry.identity.name, sizeof entry.identity.name, "%s", name);
    VEC_PUSH(&list->arena, &list->entries, entry);
    return NULL;
}

static const char *read_list(TokenList *list, const char *path, Arena *arena)
{
    KilnBytes bytes;
    if (!file_read(arena, path, &bytes))
        return arena_printf(arena, "cannot read the token file '%s': %s", path, strerror(errno));
    const char *text = arguments_text(arena, bytes);
    if (!text)
        return arena_printf(arena, "the token file '%s' is not UTF-8 text", path);
    for (size_t number = 1, length; *text; number++, text += length + (text[length] != 0)) {
        length = strcspn(text, "\n");
        const char *problem = read_line(list, arena_string(arena, text, length));
        if (problem)
            return arena_printf(arena, "%s:%zu: %s", path, number, problem);
    }
    return NULL;
}

const char *tokens_load(Tokens *tokens, const char *path, Arena *messages)
{
    TokenList list = {0};
    const char *problem = read_list(&list, path, messages);
    if (!problem) {
        pthread_mutex_lock(&tokens->lock);
        TokenList old = tokens->list;
        tokens->list = list;
        list = old;
        pthread_mutex_unlock(&tokens->lock);
    }
    arena_free(&list.arena);
    return problem;
}

bool tokens_identify(Tokens *tokens, const char *token, Identity *identity)
{
    Digest digest = digest_of(token, strlen(token));
    size_t match = 0;
    pthread_mutex_lock(&tokens->lock);
    for (size_t i = 0; i < tokens->list.entries.count; i++)
        match |= (i + 1) * (size_t)memeql_sec(&tokens->list.entries.items[i].digest, &digest, sizeof digest);
    if (match)
        *identity = tokens->list.entries.items[match - 1].identity;
    pthread_mutex_unlock(&tokens->lock);
    return match != 0;
}
