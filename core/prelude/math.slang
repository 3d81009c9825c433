// Arithmetic that is no single instruction. A template named __NAME serves the rows of intrinsics.def.

#each Name | parameters | value
#   rcp       | T x           | T(1) / x
#   log10     | T x           | log2(x) * T(0.30102999566398120L)
#   exp10     | T x           | exp2(x * T(3.3219280948873623L))
#   sinpi     | T x           | sin(x * T(3.1415926535897932L))
#   cospi     | T x           | cos(x * T(3.1415926535897932L))
#   tanpi     | T x           | tan(x * T(3.1415926535897932L))
#   ldexp     | T x, T power  | x * exp2(power)
#   fdim      | T x, T y      | max(x - y, T(0))
#   mad       | T a, T b, T c | a * b + c
#   min3      | T a, T b, T c | min(a, min(b, c))
#   max3      | T a, T b, T c | max(a, max(b, c))
#   median3   | T a, T b, T c | max(min(a, b), min(max(a, b), c))
#   fmin3     | T a, T b, T c | min3(a, b, c)
#   fmax3     | T a, T b, T c | max3(a, b, c)
#   fmedian3  | T a, T b, T c | median3(a, b, c)
#   distance  | T a, T b      | abs(a - b)
#   normalize | T x           | __ir<T>(sign, x)
#   reflect   | T ray, T normal | ray - T(2) * normal * ray * normal
#   faceforward | T normal, T ray, T reference | select(ray * reference < T(0), normal, -normal)
template<typename T> T __@Name(@parameters) { return @value; }
#end

template<typename T> __Reshape<T, int> __sign(T x)
{
    if (__is_float(T) || __is_signed(T))
        return (__Reshape<T, int>)__ir<T>(sign, x);
    else
        return (__Reshape<T, int>)(x != T(0));
}

template<typename T> void __sincos(T angle, out T sine, out T cosine)
{
    sine = sin(angle);
    cosine = cos(angle);
}

template<typename T> T __modf(T x, out T whole)
{
    whole = trunc(x);
    return x - trunc(x);
}

template<typename T> T __frexp(T x, out T power)
{
    if (__is_matrix(T)) {
        T fraction;
        [ForceUnroll] for (int row = 0; row < __rows(x); row++)
            fraction[row] = __frexp(x[row], power[row]);
        return fraction;
    } else {
        power = T(__ir<__Reshape<T, int> >(frexp_exponent, x));
        return __ir<T>(frexp_fraction, x);
    }
}

#each generics | Shape | Power
#   T : __BuiltinFloatingPointType                           | T               | int
#   T : __BuiltinFloatingPointType, let N : int              | vector<T, N>    | vector<int, N>
#   T : __BuiltinFloatingPointType, let R : int, let C : int | matrix<T, R, C> | matrix<int, R, C>
[__slang] @Shape frexp<@generics>(@Shape x, out @Power power)
{
    @Shape real;
    @Shape fraction = __frexp(x, real);
    power = @Power(real);
    return fraction;
}
#end

template<typename T> __Reshape<T, bool> __isfinite(T x) { return !or(isnan(x), isinf(x)); }

template<typename T> __Reshape<T, bool> __isnormal(T x)
{
    if (__bits(T) == 16)
        return and(isfinite(x), abs((__Reshape<T, float>)x) >= 6.103515625e-5f);
    else if (__bits(T) == 32)
        return (asuint(x) & 0x7F800000u) - 0x800000u < 0x7F000000u;
    else
        return and(isfinite(x), abs(x) >= 2.2250738585072014e-308L);
}

// Through abs and select, so that it has a derivative; like slangc's, that is zero where y is.
// Converting to float keeps the sign of any number.
template<typename T> T __copysign(T x, T y)
{
    T result = select(asint((__Reshape<T, float>)y) < 0, -abs(x), abs(x));
    return select(y == T(0), detach(result), result);
}

template<typename T> T __nextafter(T x, T y)
{
    if (__bits(T) == 16)
        return __step_toward<T, __Reshape<T, uint16_t> >(x, y);
    else if (__bits(T) == 32)
        return __step_toward<T, __Reshape<T, uint> >(x, y);
    else
        return __step_toward<T, __Reshape<T, uint64_t> >(x, y);
}

template<typename T, typename Bits> T __step_toward(T x, T y)
{
    Bits sign = Bits(1) << (__bits(T) - 1);
    Bits bits = __ir<Bits>(bitcast, x);
    Bits next = select((x < y) == (x > T(0)), bits + Bits(1), bits - Bits(1));
    next = select(x == T(0), (__ir<Bits>(bitcast, y) & sign) | Bits(1), next);
    return select(or(isnan(x), isnan(y)), x + y, select(x == y, y, __ir<T>(bitcast, next)));
}

template<typename T> void __clip(T x)
{
    if (any(x < T(0)))
        discard;
}

int __rows<T, let R : int, let C : int>(matrix<T, R, C> m) { return R; }

#each Name | join
#   any | or
#   all | and
template<typename T> bool __@Name(T x)
{
    if (__is_matrix(T)) {
        bool result = @Name(x[0]);
        [ForceUnroll] for (int row = 1; row < __rows(x); row++)
            result = @join(result, @Name(x[row]));
        return result;
    } else if (__width(T) > 1) {
        return __ir<bool>(@Name, x != T(0));
    } else {
        return bool(x);
    }
}
#end

template<typename T> __Scalar<T> __dot(T a, T b)
{
    T products = a * b;
    __Scalar<T> sum = products.x;
    if (__width(T) > 1) sum += products.y;
    if (__width(T) > 2) sum += products.z;
    if (__width(T) > 3) sum += products.w;
    return sum;
}

template<typename T> T __refract(T ray, T normal, T eta)
{
    T cosine = normal * ray;
    T k = T(1) - eta * eta * (T(1) - cosine * cosine);
    return select(k < T(0), T(0), eta * ray - (eta * cosine + sqrt(k)) * normal);
}

matrix<T, C, R> transpose<T : __BuiltinLogicalType, let R : int, let C : int>(matrix<T, R, C> m)
{
    matrix<T, C, R> result;
    [ForceUnroll] for (int row = 0; row < R; row++)
        [ForceUnroll] for (int column = 0; column < C; column++)
            result[column][row] = m[row][column];
    return result;
}

[__slang] vector<T, 3> cross<T : __BuiltinIntegerType>(vector<T, 3> a, vector<T, 3> b)
{
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

// By the first row's minors.
[__slang] T determinant<T : __BuiltinIntegerType, let N : int>(matrix<T, N, N> m)
{
    if (N == 1) {
        return m[0][0];
    } else {
        T sum = T(0);
        [ForceUnroll] for (int left_out = 0; left_out < N; left_out++) {
            matrix<T, N - 1, N - 1> minor;
            [ForceUnroll] for (int row = 1; row < N; row++)
                [ForceUnroll] for (int column = 0; column < N - 1; column++)
                    minor[row - 1][column] = m[row][column < left_out ? column : column + 1];
            T term = m[0][left_out] * determinant(minor);
            sum = left_out % 2 == 0 ? sum + term : sum - term;
        }
        return sum;
    }
}

vector<T, 4> dst<T : __BuiltinArithmeticType>(vector<T, 4> a, vector<T, 4> b)
{
    return vector<T, 4>(T(1), a.y * b.y, a.z, b.w);
}

float4 lit(float n_dot_l, float n_dot_h, float power)
{
    return float4(1.0f, max(n_dot_l, 0.0f), select(min(n_dot_l, n_dot_h) < 0.0f, 0.0f, pow(n_dot_h, power)), 1.0f);
}

float dot2add(half2 a, half2 b, float sum) { return float(dot(a, b)) + sum; }

int4 D3DCOLORtoUBYTE4(float4 color) { return int4(color.zyxw * 255.001953f); }

[__slang] T ldexp<T : __BuiltinFloatingPointType, E : __BuiltinIntegerType>(T x, E power)
{
    return __ir<T>(ldexp, x, int(power));
}
[__slang] vector<T, N> ldexp<T : __BuiltinFloatingPointType, E : __BuiltinIntegerType, let N : int>(vector<T, N> x, vector<E, N> power)
{
    return __ir<vector<T, N> >(ldexp, x, vector<int, N>(power));
}
