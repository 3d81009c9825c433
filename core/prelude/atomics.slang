// Atomic operations and barriers.

#each Name | op
#   Add      | add
#   Min      | min
#   Max      | max
#   And      | and
#   Or       | or
#   Xor      | xor
#   Exchange | exchange
template<typename T> void __Interlocked@Name(__ref T place, T value) { __ir<T>(atomic_@op, __place(place), value); }
template<typename T> void __Interlocked@Name(__ref T place, T value, out T original)
{
    original = __ir<T>(atomic_@op, __place(place), value);
}
#end

template<typename T> void __InterlockedCompareStore(__ref T place, T expected, T value)
{
    __ir<T>(atomic_compare_exchange, __place(place), expected, value);
}

template<typename T> void __InterlockedCompareExchange(__ref T place, T expected, T value, out T original)
{
    original = __ir<T>(atomic_compare_exchange, __place(place), expected, value);
}

#each name | reduction | parameters | operation
#   add       | add | T value, | atomic_add, __place(place), value
#   sub       | sub | T value, | atomic_subtract, __place(place), value
#   min       | min | T value, | atomic_min, __place(place), value
#   max       | max | T value, | atomic_max, __place(place), value
#   and       | and | T value, | atomic_and, __place(place), value
#   or        | or  | T value, | atomic_or, __place(place), value
#   xor       | xor | T value, | atomic_xor, __place(place), value
#   increment | inc |          | atomic_add, __place(place), T(1)
#   decrement | dec |          | atomic_subtract, __place(place), T(1)
#each function: __atomic_@name, __atomic_reduce_@reduction
[__slang] T @function<T>(__ref T place, @parameters MemoryOrder order = MemoryOrder.Relaxed)
{
    __fence_before(order);
    T original = __ir<T>(@operation);
    __fence_after(order);
    return original;
}
#end
#end

[__slang] void InterlockedAddF16x2(Ptr<half2> place, half2 value, out half2 original)
{
    original = __ir<half2>(atomic_add, __place(*place), value);
}

[__slang] enum MemoryOrder { Relaxed, Acquire, Release, AcquireRelease, SeqCst }
[__slang] enum MemoryScope { CrossDevice, Device, Workgroup, Subgroup, Invocation, QueueFamily, ShaderCall }

[__slang] [__scalars(0xFFE)] interface IAtomicable {}
[__slang] [__scalars(0xFFE)] interface IArithmeticAtomicable : IAtomicable, IArithmetic {}
[__slang] [__scalars(0x1FE)] interface IBitAtomicable : IArithmeticAtomicable, IInteger {}

// The IR's atomics are relaxed, so a stronger order is a fence on that side.
[__slang] void __fence_before(MemoryOrder order)
{
    if (order != MemoryOrder.Relaxed && order != MemoryOrder.Acquire)
        __fence();
}

[__slang] void __fence_after(MemoryOrder order)
{
    if (order != MemoryOrder.Relaxed && order != MemoryOrder.Release)
        __fence();
}

[__slang] void __fence()
{
    __target_switch {
    case spirv: AllMemoryBarrier();
    case wgsl: __ir<void>(require, false, "an atomic memory order other than Relaxed");
    }
}

[__slang] [__handle(same)] struct Atomic<T> {}

#let ORDER MemoryOrder order = MemoryOrder.Relaxed
[__slang] extension<T> Atomic<T> {
    [__implicit] __init(T value) { this = __ir<This>(bitcast, value); }

    [mutating] void store(T value, @ORDER)
    {
        __fence_before(order);
        __ir<void>(atomic_store, __place(this), value);
    }

    [mutating] T compareExchange(T expected, T value, @ORDER, MemoryOrder failure = MemoryOrder.Relaxed)
    {
        __fence_before(order);
        T original = __ir<T>(atomic_compare_exchange, __place(this), expected, value);
        __fence_after(order);
        return original;
    }

#each name | parameters | operation
#   load      |          | atomic_load, __place(this)
#   exchange  | T value, | atomic_exchange, __place(this), value
#   add       | T value, | atomic_add, __place(this), value
#   sub       | T value, | atomic_subtract, __place(this), value
#   min       | T value, | atomic_min, __place(this), value
#   max       | T value, | atomic_max, __place(this), value
#   and       | T value, | atomic_and, __place(this), value
#   or        | T value, | atomic_or, __place(this), value
#   xor       | T value, | atomic_xor, __place(this), value
#   increment |          | atomic_add, __place(this), T(1)
#   decrement |          | atomic_subtract, __place(this), T(1)
    [mutating] T @name(@parameters @ORDER)
    {
        __fence_before(order);
        T original = __ir<T>(@operation);
        __fence_after(order);
        return original;
    }
#end

#each Name | name
#   Add | add
#   Sub | sub
#   Min | min
#   Max | max
#   And | and
#   Or  | or
#   Xor | xor
    [mutating] void reduce@Name(T value, @ORDER) { this.@name(value, order); }
#end
    [mutating] void reduceInc(@ORDER) { this.increment(order); }
    [mutating] void reduceDec(@ORDER) { this.decrement(order); }
}

#each assign | name | updated
#   += | add | + T(value)
#   -= | sub | - T(value)
#   &= | and | & T(value)
#   |= | or  | |T(value)
#   ^= | xor | ^ T(value)
[__slang] T operator@assign<T, V>(__ref Atomic<T> place, V value) { return place.@name(T(value)) @updated; }
#end

[__slang] __prefix T operator++<T>(__ref Atomic<T> place) { return place.increment() + T(1); }
[__slang] __prefix T operator--<T>(__ref Atomic<T> place) { return place.decrement() - T(1); }
[__slang] __postfix T operator++<T>(__ref Atomic<T> place) { return place.increment(); }
[__slang] __postfix T operator--<T>(__ref Atomic<T> place) { return place.decrement(); }

// The numbers are IrBarrier bits.
#each Name | memory
#   Group  | 1
#   Device | 2
#   All    | 3
void @NameMemoryBarrier() { __ir<void>(barrier, @memory); }
void @NameMemoryBarrierWithGroupSync() { __ir<void>(barrier, @memory + 4); }
#end

#each Name | semantics
#   Group | WorkgroupMemory
#   All   | WorkgroupMemory|UniformMemory|ImageMemory
[__slang] void @NameMemoryBarrierWithWaveSync()
{
    spirv_asm { OpControlBarrier Subgroup Subgroup AcquireRelease|@semantics };
}
#end

#each Name | value
#   UAV_MEMORY          | 1
#   GROUP_SHARED_MEMORY | 2
#   NODE_INPUT_MEMORY   | 4
#   NODE_OUTPUT_MEMORY  | 8
#   ALL_MEMORY          | 15
#   GROUP_SYNC          | 1
#   GROUP_SCOPE         | 2
#   DEVICE_SCOPE        | 4
[__hlsl] static const uint @Name = @value;
#end

[__hlsl] void Barrier(uint memory, uint semantics)
{
    __ir<void>(barrier, (memory & 1u) << 1 | (memory & 2u) >> 1 | (semantics & 1u) << 2);
}

[__slang] T workgroupUniformLoad<T>(__ref T place)
{
    GroupMemoryBarrierWithGroupSync();
    T value = place;
    GroupMemoryBarrierWithGroupSync();
    return value;
}
