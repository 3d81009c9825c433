// OpenCL.std, relations and conversions, on scalars and vectors. Every result is exactly rounded.
kernel void test(global const uint *input, global uint *output)
{
    size_t id = get_global_id(0);
    global uint *out = output + 64 * id;
    int a = input[id], b = input[id + 16];
    int4 v = as_int4(vload4(id, input));
    float x = (a >> 12) / 8.0f, whole;
    float4 w = convert_float4_rtz(v) * 0x1p-20f;
    int exponent;

    *out++ = max(a, b) ^ min((uint)a, (uint)b) ^ abs_diff(a, b) ^ mul_hi((uint)a, (uint)b) ^ mul_hi(a, b);
    *out++ = add_sat(a, b) + rotate(a, b) + clz(a) + popcount(b) + upsample((short)a, (ushort)b) + hadd(a, b);
    *out++ = as_uint(fract(x, &whole) + frexp(x, &exponent));
    *out++ = as_uint(whole) + exponent;
    *out++ = as_uint(clamp(x, -100.0f, 100.0f) + ldexp(floor(x), b & 3));
    *out++ = convert_uchar_sat(a >> 22) | convert_char_sat((uint)b >> 23) << 8 | convert_short_sat_rtp(x) << 16;
    *out++ = convert_int_rte(x) + convert_uint_sat(b) + convert_int_rtn(x);
    *out++ = any(v) + 2 * all(v) + 4 * isnan(as_float(a)) + 8 * signbit(x) + 16 * isless(x, 0.5f);
    vstore4(as_uint4(isgreater(w, w.wzyx) + isfinite(as_float4(v))), 0, out);
    vstore4(as_uint4(fmax(w, 1.5f) + step(0.0f, w)), 1, out);
    vstore4(as_uint4(select(v, min(v, 7), v > 0) ^ shuffle(v, as_uint4(v) >> 3)), 2, out);
    vstore3(as_uint3(v.zxy * v.yyw), 4, out);
    vstore_half4_rtz(w, 8, (global half *)out);
    out[18] = as_uint(vload_half(33, (global half *)out));
    out[19] = as_uint2((double)a * b).y + (uint)((long)a * b >> 29);
}
