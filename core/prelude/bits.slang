// Counting, reinterpreting and packing bits.

// Functions of a scalar that the targets lack for vectors. The scalar form is __NAME_one.
#each Name | Result
#   f16tof32     | float
#   f32tof16     | uint
#   reversebits64 | __Scalar<T>
template<typename T> __Reshape<T, @Result > __@Name(T x)
{
    if (__is_vector(T)) {
        __Reshape<T, @Result > result;
        [ForceUnroll] for (int i = 0; i < __width(T); i++)
            result[i] = __@Name_one(x[i]);
        return result;
    } else {
        return __@Name_one(x);
    }
}
#end

float __f16tof32_one(uint bits) { return __ir<float2>(unpack_half2, bits).x; }
template<typename T> uint __f32tof16_one(T x) { return __ir<uint>(pack_half2, float2(float(x), 0.0f)); }
template<typename T> T __reversebits64_one(T x)
{
    return T(uint64_t(reversebits(uint(x))) << 32 | uint64_t(reversebits(uint(x >> 32))));
}

[__slang] float f16tof32(half x) { return float(x); }
[__slang] vector<float, N> f16tof32<let N : int>(vector<half, N> x) { return vector<float, N>(x); }

#let U __Reshape<T, uint>

// The low 32 bits of any integer, without extending its sign.
template<typename T> @U __low_bits(T x)
{
    if (__bits(T) < 32)
        return (@U)x & ((1u << __bits(T)) - 1u);
    else
        return (@U)x;
}

template<typename T> @U __countbits(T x)
{
    if (__bits(T) == 64)
        return __countbits((@U)x) + __countbits((@U)(x >> 32));
    else
        return __ir<@U >(count_bits, __low_bits(x));
}

template<typename T> T __reversebits(T x)
{
    if (__bits(T) == 64)
        return __reversebits64(x);
    else
        return T(__ir<@U >(reverse_bits, (@U)x) >> (32 - __bits(T)));
}

// These give all ones when there is no such bit, which OR-ing in 32 keeps.
template<typename T> @U __firstbitlow(T x)
{
    if (__bits(T) == 64)
        return min(__firstbitlow((@U)x), __firstbitlow((@U)(x >> 32)) | 32u);
    else
        return __ir<@U >(first_bit_low, (@U)x);
}

template<typename T> @U __firstbithigh(T x)
{
    if (__bits(T) == 64) {
        T magnitude = select(x < T(0), ~x, x);
        @U high = (@U)(magnitude >> 32);
        return select(high != 0u, __firstbithigh(high) | 32u, __firstbithigh((@U)magnitude));
    } else if (__is_signed(T)) {
        return (@U)__ir<__Reshape<T, int> >(first_bit_high, (__Reshape<T, int>)x);
    } else {
        return __ir<@U >(first_bit_high, (@U)x);
    }
}

template<typename T> T __bitfieldExtract(T x, uint offset, uint count)
{
    if (__bits(T) == 32)
        return __ir<T>(extract_bits, x, offset, count);
    else
        return count == 0u ? T(0) : (x << (uint(__bits(T)) - offset - count)) >> (uint(__bits(T)) - count);
}

template<typename T> T __bitfieldInsert(T x, T field, uint offset, uint count)
{
    if (__bits(T) == 32) {
        return __ir<T>(insert_bits, x, field, offset, count);
    } else {
        T mask = count == uint(__bits(T)) ? ~T(0) : ((T(1) << count) - T(1)) << offset;
        return (x & ~mask) | ((field << offset) & mask);
    }
}

template<typename T> __Reshape<T, double> __asdouble(T low, T high)
{
    if (__is_vector(T) || __is_matrix(T)) {
        __Reshape<T, double> result;
        [ForceUnroll] for (int i = 0; i < __length(low); i++)
            result[i] = __asdouble(low[i], high[i]);
        return result;
    } else {
        return __ir<double>(bitcast, uint2(low, high));
    }
}

template<typename T> void __asuint(T x, out @U low, out @U high)
{
    if (__is_vector(T) || __is_matrix(T)) {
        [ForceUnroll] for (int i = 0; i < __length(x); i++)
            __asuint(x[i], low[i], high[i]);
    } else {
        uint2 words = __ir<uint2>(bitcast, x);
        low = words.x;
        high = words.y;
    }
}

template<typename T> int __length(T x)
{
    if (__is_matrix(T))
        return __rows(x);
    else
        return __width(T);
}

// Four bytes in a word, the first lowest.
uint __pack_bytes(uint4 v) { return (v.x & 255u) | (v.y & 255u) << 8 | (v.z & 255u) << 16 | v.w << 24; }
uint4 __unpack_u8(uint word) { return (uint4(word) >> uint4(0, 8, 16, 24)) & 255u; }
int4 __unpack_s8(uint word) { return int4(uint4(word) << uint4(24, 16, 8, 0)) >> 24; }

#each kind | Wide | Narrow | Packed | least | most
#   u | uint | uint16_t | uint8_t4_packed | 0    | 255
#   s | int  | int16_t  | int8_t4_packed  | -128 | 127
[__hlsl] @Packed pack_@kind8<T>(vector<T, 4> v) { return @Packed(__pack_bytes(uint4(v))); }
[__hlsl] @Packed pack_clamp_@kind8<T>(vector<T, 4> v) { return pack_@kind8(clamp(int4(v), @least, @most)); }
[__slang] uint pack_@kind8<T>(vector<T, 4> v) { return __pack_bytes(uint4(v)); }
[__slang] uint pack_clamp_@kind8<T>(vector<T, 4> v) { return pack_@kind8(clamp(int4(v), @least, @most)); }
@Wide4 unpack_@kind8@kind32(uint word) { return __unpack_@kind8(word); }
vector<@Narrow, 4> unpack_@kind8@kind16(uint word) { return vector<@Narrow, 4>(__unpack_@kind8(word)); }
#end

#each Name | kind | Wide | Narrow | least | most
#   Uint | u | uint | uint16_t | 0    | 255
#   Int  | s | int  | int16_t  | -128 | 127
[__slang] uint pack@Name4x8<T>(vector<T, 4> v) { return pack_@kind8(v); }
[__slang] uint pack@Name4x8Clamp<T>(vector<T, 4> v) { return pack_clamp_@kind8(v); }
[__slang] @Wide4 unpack@Name4x8To@Name32(uint word) { return __unpack_@kind8(word); }
[__slang] vector<@Narrow, 4> unpack@Name4x8To@Name16(uint word) { return unpack_@kind8@kind16(word); }
#end

#each Name | op | N
#   Half2x16  | half2  | 2
#   Snorm2x16 | snorm2 | 2
#   Unorm2x16 | unorm2 | 2
#   Snorm4x8  | snorm4 | 4
#   Unorm4x8  | unorm4 | 4
[__slang] uint pack@Name(float@N v) { return __ir<uint>(pack_@op, v); }
[__slang] uint pack@Name(half@N v) { return __ir<uint>(pack_@op, float@N(v)); }
[__slang] float@N unpack@NameToFloat(uint word) { return __ir<float@N>(unpack_@op, word); }
[__slang] float@N unpack@Name(uint word) { return __ir<float@N>(unpack_@op, word); }
[__slang] half@N unpack@NameToHalf(uint word) { return half@N(__ir<float@N>(unpack_@op, word)); }
#end

uint dot4add_u8packed(uint a, uint b, uint sum) { return dot(__unpack_u8(a), __unpack_u8(b)) + sum; }
int dot4add_i8packed(uint a, uint b, int sum) { return dot(__unpack_s8(a), __unpack_s8(b)) + sum; }

uint4 msad4(uint reference, uint2 source, uint4 sums)
{
    int4 wanted = int4(__unpack_u8(reference));
    [ForceUnroll] for (uint i = 0u; i < 4u; i++) {
        uint window = i == 0u ? source.x : source.x >> (8u * i) | source.y << (32u - 8u * i);
        int4 differences = select(wanted == 0, int4(0), abs(wanted - int4(__unpack_u8(window))));
        sums[i] += uint(dot(differences, int4(1)));
    }
    return sums;
}
