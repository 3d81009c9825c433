// Work-items, barriers, local memory and atomics. Results do not depend on the order of the items.
kernel __attribute__((reqd_work_group_size(8, 1, 1))) void test(global const uint *input, global uint *output)
{
    local uint shared[8], copied[8];
    local atomic_int lowest;
    size_t id = get_global_id(0), lane = get_local_id(0);
    global uint *out = output + 16 + 4 * id;

    shared[lane] = input[id];
    if (lane == 0)
        atomic_init(&lowest, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_min_explicit(&lowest, (int)input[id + 16], memory_order_relaxed, memory_scope_work_group);
    event_t done = async_work_group_copy(copied, input + 32, 8, 0);
    wait_group_events(1, &done);
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    out[0] = shared[7 - lane] + copied[lane] + atomic_load(&lowest);
    out[1] = get_group_id(0) + 10 * get_num_groups(0) + 100 * get_local_size(lane % 3) + 1000 * get_work_dim();
    atomic_add(output, input[id]);
    atomic_max(output + 1, input[id]);
    atomic_max((global int *)output + 2, (int)input[id]);
    atomic_inc(output + 3);
    atomic_cmpxchg(out + 2, 0, id + 1);

    uint expected = id & 1;
    bool swapped = atomic_compare_exchange_strong((global atomic_uint *)out + 3, &expected, 9);
    out[3] += 16 * swapped + 32 * expected;
}
