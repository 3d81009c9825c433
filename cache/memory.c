// A chained hash table whose items are also on a list in order of use.

#include "cache/memory.h"

#include "core/base/map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { BYTES_PER_BUCKET = 1024 };

typedef struct Item {
    MemoryValue value;
    atomic_uint holders; // the table is one
    uint64_t hash;
    size_t key_size;
    struct Item *next_in_bucket;
    TAILQ_ENTRY(Item) by_use;
    char data[]; // the value, then the key
} Item;

struct Memory {
    pthread_mutex_t lock;
    size_t size, limit, bucket_count;
    TAILQ_HEAD(, Item) by_use; // the oldest first
    Item *buckets[];
};

Memory *memory_new(size_t limit)
{
    size_t bucket_count = limit / BYTES_PER_BUCKET + 1;
    Memory *memory = calloc(1, sizeof *memory + bucket_count * sizeof(Item *));
    if (!memory)
        return NULL;
    pthread_mutex_init(&memory->lock, NULL);
    memory->limit = limit;
    memory->bucket_count = bucket_count;
    TAILQ_INIT(&memory->by_use);
    return memory;
}

void memory_free(Memory *memory)
{
    if (memory)
        memory_clear(memory);
    free(memory);
}

static KilnBytes key_of(const Item *item)
{
    return (KilnBytes){item->data + item->value.bytes.size, item->key_size};
}

static size_t size_of(const Item *item)
{
    return sizeof *item + item->value.bytes.size + item->key_size;
}

// The link that points at the key's item, or at NULL.
static Item **find_link(Memory *memory, KilnBytes key, uint64_t hash)
{
    Item **link = &memory->buckets[hash % memory->bucket_count];
    while (*link && ((*link)->hash != hash || (*link)->key_size != key.size ||
                     memcmp(key_of(*link).data, key.data, key.size) != 0))
        link = &(*link)->next_in_bucket;
    return link;
}

static void unlink_item(Memory *memory, Item **link)
{
    Item *item = *link;
    if (!item)
        return;
    *link = item->next_in_bucket;
    TAILQ_REMOVE(&memory->by_use, item, by_use);
    memory->size -= size_of(item);
    memory_release(&item->value);
}

static void shrink_to(Memory *memory, size_t size)
{
    while (memory->size > size) {
        const Item *oldest = TAILQ_FIRST(&memory->by_use);
        unlink_item(memory, find_link(memory, key_of(oldest), oldest->hash));
    }
}

MemoryValue *memory_hold(Memory *memory, KilnBytes key)
{
    uint64_t hash = hash_bytes(key.data, key.size);
    pthread_mutex_lock(&memory->lock);
    Item *item = *find_link(memory, key, hash);
    if (item) {
        item->holders++;
        TAILQ_REMOVE(&memory->by_use, item, by_use);
        TAILQ_INSERT_TAIL(&memory->by_use, item, by_use);
    }
    pthread_mutex_unlock(&memory->lock);
    return item ? &item->value : NULL;
}

void memory_release(MemoryValue *value)
{
    Item *item = (Item *)value;
    if (atomic_fetch_sub(&item->holders, 1) == 1)
        free(item);
}

bool memory_put(Memory *memory, KilnBytes key, KilnBytes value)
{
    size_t size = sizeof(Item) + key.size + value.size;
    Item *item = size <= memory->limit ? malloc(size) : NULL;
    if (!item)
        return false;
    *item =
        (Item){{.bytes = {item->data, value.size}}, 1, hash_bytes(key.data, key.size), .key_size = key.size};
    if (value.size)
        memcpy(item->data, value.data, value.size);
    memcpy(item->data + value.size, key.data, key.size);

    pthread_mutex_lock(&memory->lock);
    unlink_item(memory, find_link(memory, key, item->hash));
    shrink_to(memory, memory->limit - size);
    *find_link(memory, key, item->hash) = item;
    TAILQ_INSERT_TAIL(&memory->by_use, item, by_use);
    memory->size += size;
    pthread_mutex_unlock(&memory->lock);
    return true;
}

void memory_remove(Memory *memory, KilnBytes key)
{
    pthread_mutex_lock(&memory->lock);
    unlink_item(memory, find_link(memory, key, hash_bytes(key.data, key.size)));
    pthread_mutex_unlock(&memory->lock);
}

void memory_clear(Memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    shrink_to(memory, 0);
    pthread_mutex_unlock(&memory->lock);
}

size_t memory_size(Memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    size_t size = memory->size;
    pthread_mutex_unlock(&memory->lock);
    return size;
}
