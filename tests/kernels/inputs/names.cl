// Builtins that come back from SPIR-V under the very names that they went in with.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
uint4 __attribute__((overloadable)) intel_sub_group_block_read4(const global uint *);

kernel void test(global int *p, global float4 *f, local float *l, read_only pipe int in, write_only pipe int out,
                 read_only image2d_array_t layers, write_only image3d_t volume, read_only image2d_depth_t depth,
                 sampler_t sampler, global atomic_uint *counter, global atomic_flag *flag)
{
    int x = get_global_linear_id() + get_sub_group_local_id() + get_work_dim();
    x += intel_sub_group_block_read4((global uint *)p).y;
    f[0] = sincos(f[1], f + 2) + remquo(f[3], f[4], (global int4 *)p) + mad(f[5], f[6], f[7]) + pown(f[8], (int4)x);
    f[1] = vload4(1, l) + vloada_half4(2, (global half *)p) + cross(f[2], f[3]) + dot(f[4], f[5]) + nan((uint4)x);
    vstore_half4_rtp(f[0], 1, (global half *)p);
    p[0] = max((uint)x, 3u) + mul24(x, x) + upsample((char)x, (uchar)x) + convert_ushort_sat_rte(l[0]) + isinf(f[0]).x;

    p[1] = work_group_reduce_add(x) + work_group_scan_exclusive_max((uint)x) + work_group_any(x) +
           work_group_broadcast(x, 1, 2) + sub_group_broadcast(x, 1) + sub_group_scan_inclusive_min(l[1]);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    p[2] = atomic_fetch_max_explicit(counter, x, p[3], p[4]) +
           atomic_flag_test_and_set_explicit(flag, memory_order_acquire, memory_scope_device);
    event_t copied = async_work_group_strided_copy(l, (global float *)f, 4, 2, 0);
    wait_group_events(1, &copied);

    f[2] = read_imagef(layers, sampler, (float4)x) + read_imagef(depth, sampler, (float2)x) +
           convert_float4_rtz(read_imagei(layers, (int4)x));
    write_imageui(volume, (int4)x, (uint4)x);
    p[5] = get_image_dim(volume).z + get_image_channel_order(volume) + get_fence((int *)p) + *to_local((int *)p);

    read_pipe(in, &x);
    reserve_id_t reserved = work_group_reserve_write_pipe(out, get_pipe_num_packets(in));
    if (is_valid_reserve_id(reserved))
        write_pipe(out, reserved, get_pipe_max_packets(out), &x);
    work_group_commit_write_pipe(out, reserved);

    clk_event_t event = create_user_event();
    enqueue_kernel(get_default_queue(), 0, ndrange_1D(0, 8, 4), 1, &event, &event, ^(local void *q) { p[6] = 1; }, 4u);
    p[7] = get_kernel_work_group_size(^{ p[8] = 2; });
    release_event(event);
    printf("%d %v4hlf\n", x, f[0]);
}
