// Structs by value and in memory, pointers through phis and tables, globals, and copies.
typedef struct { char tag; short parts[3]; long total; float3 direction; } Record;
typedef struct __attribute__((packed)) { char first; int second; } Tight;
typedef struct Link { struct Link *next; uint value; } Link;

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant Tight tights[2] = {{1, 1000}, {2, 2000}};
global uint seed = 41;

__attribute__((noinline)) Record advance(Record record, uint by)
{
    record.parts[by % 3] += by;
    record.total = record.total * 3 + record.tag;
    return record;
}

__attribute__((noinline)) uint read_any(const uint *place)
{
    return *place + (to_global(place) != 0);
}

kernel void test(global const uint *input, global uint *output)
{
    size_t id = get_global_id(0);
    global uint *out = output + 16 * id;
    uint n = input[id], scratch[24] = {0};

    Record record = {n, {1, 2, 3}, id, (float3)(1, 2, 3)};
    for (uint i = 0; i < (n & 3) + 1; i++)
        record = advance(record, n >> i);
    out[0] = record.total + record.parts[n % 3] + (int)record.direction.z;

    for (uint i = 0; i < 12; i++)
        scratch[(n + i) % 24] = input[i + 8];
    for (uint i = 0; i < n % 16; i++)
        scratch[i] = scratch[i + 1];
    const global uchar *bytes = n & 4 ? (const global uchar *)input : (const global uchar *)(input + 9) + 1;
    out[1] = scratch[n % 24] + bytes[id] + primes[n & 7] + tights[n & 1].second + seed;

    Link links[3] = {{links + 2, n}, {0, 5}, {links + 1, 9}};
    for (Link *link = links + (n & 2); link; link = link->next)
        out[2] = out[2] * 7 + link->value;
    out[3] = read_any(n & 1 ? (const uint *)input + 20 : (const uint *)scratch + 2);
}
