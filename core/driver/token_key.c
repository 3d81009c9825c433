// The digest of a preprocessed program: all that kiln_finish reads from the sources, and no position.

#include "core/driver/driver.h"
#include "core/syntax/token.h"

#include <nettle/sha2.h>
#include <string.h>

// Most items are a few bytes, so they are gathered before they are hashed.
typedef struct Hasher {
    struct sha256_ctx context;
    size_t length;
    uint8_t pending[4096];
} Hasher;

static void flush(Hasher *hasher)
{
    sha256_update(&hasher->context, hasher->length, hasher->pending);
    hasher->length = 0;
}

// Seven bits a byte, with the top bit set on all but the last.
static inline void add_number(Hasher *hasher, uint32_t number)
{
    if (hasher->length + 5 > sizeof hasher->pending)
        flush(hasher);
    for (; number >= 0x80; number >>= 7)
        hasher->pending[hasher->length++] = (uint8_t)(number | 0x80);
    hasher->pending[hasher->length++] = (uint8_t)number;
}

static inline void add_name(Hasher *hasher, const Name *name)
{
    add_number(hasher, name->length);
    if (hasher->length + name->length + NAME_READABLE > sizeof hasher->pending) {
        flush(hasher);
        sha256_update(&hasher->context, name->length, (const uint8_t *)name->text);
        return;
    }
    uint8_t *next = hasher->pending + hasher->length;
    hasher->length += name->length;
    memcpy(next, name->text, NAME_READABLE); // a fixed size needs no branch
    if (name->length > NAME_READABLE)
        memcpy(next, name->text, name->length);
}

static void add_tokens(Hasher *hasher, const Compile *compile)
{
    add_number(hasher, compile->prelude_start);
    for (Loc loc = 1; loc < compile->prelude_start; loc++) {
        const Token *token = &compile->tokens.items[loc];
        add_number(hasher, (uint32_t)(token->flags & TOKEN_MEANINGS) << 8 | token->kind);
        if (token->text)
            add_name(hasher, token->text);
    }
}

static void add_modules(Hasher *hasher, const Modules *modules)
{
    add_number(hasher, modules->input_count);
    add_number(hasher, modules->files.count);
    VEC_EACH (file, &modules->files) {
        add_number(hasher, file->module);
        add_number(hasher, file->tokens.version);
        add_name(hasher, modules->decls.items[file->module]->name);
    }
    add_number(hasher, modules->imports.count);
    VEC_EACH (import, &modules->imports)
        add_number(hasher, import->module);
}

static void add_warning_rules(Hasher *hasher, const WarningRules *rules)
{
    add_number(hasher, rules->rules.count);
    VEC_EACH (rule, &rules->rules) {
        add_number(hasher, rule->outer);
        add_number(hasher, rule->action);
        add_name(hasher, rule->warning);
    }
    VEC_EACH (span, &rules->spans) {
        add_number(hasher, span->first);
        add_number(hasher, span->rule);
    }
}

bool kiln_scan_token_key(KilnScan *scan, uint8_t key[32])
{
    const Options *options = &scan->options;
    if (!scan->scan_result.ok || scan->kernel || options->debug_info != DEBUG_INFO_NONE ||
        options->debug_source || options->target == KILN_TARGET_PREPROCESSED)
        return false;
    Hasher hasher;
    hasher.length = 0;
    sha256_init(&hasher.context);
    add_number(&hasher, options->language);
    add_tokens(&hasher, &scan->compile);
    add_modules(&hasher, &scan->modules);
    add_warning_rules(&hasher, &scan->warning_rules);
    flush(&hasher);
    sha256_digest(&hasher.context, SHA256_DIGEST_SIZE, key);
    return true;
}
