// The `vk` namespace, and access to memory by address.

namespace vk {
#each Name | value
#   CrossDevice | 0
#   Device      | 1
#   Workgroup   | 2
#   Subgroup    | 3
#   Invocation  | 4
#   QueueFamily | 5
    static const uint @NameScope = @value;
#end

    uint64_t ReadClock(uint scope) { return spirv_asm { result:$$uint64_t = OpReadClockKHR $scope }; }

    [__handle(address)] struct BufferPointer<T, let Alignment : int = 0> {
        __init(uint64_t address) { this = __ir<This>(bitcast, address); }
        [__place_result] T Get()
        {
            if (Alignment != 0)
                return __ir_place<T>(dereference, this, Alignment);
            else
                return __ir_place<T>(dereference, this);
        }
    }

#each kind: static, reinterpret
    BufferPointer<T, A> @kind_pointer_cast<T, let A : int = 0, From, let B : int>(BufferPointer<From, B> pointer)
    {
        return __ir<BufferPointer<T, A> >(bitcast, pointer);
    }
#end

    T RawBufferLoad<T = uint>(uint64_t address, uint alignment = 4)
    {
        return __ir_place<T>(dereference, BufferPointer<T>(address), alignment);
    }

    void RawBufferStore<T>(uint64_t address, T value, uint alignment = 4)
    {
        __ir_place<T>(dereference, BufferPointer<T>(address), alignment) = value;
    }

    [__hlsl] [__handle(same)] struct ext_result_id<T> {}
    [__hlsl] [__handle(integral_constant)] struct integral_constant<T, let Value : int64_t> {}
    [__hlsl] [__handle(literal)] struct Literal<T> {}
    [__hlsl] [__handle(spirv_type)] struct SpirvType<let Opcode : uint, let Size : uint, let Alignment : uint, each Operands> {}
    [__hlsl] [__handle(spirv_opaque_type)] struct SpirvOpaqueType<let Opcode : uint, each Operands> {}

    [__hlsl] typealias ext_result_id<T> = T;

    [__hlsl] void ext_execution_mode(uint mode) { spirv_asm { OpExecutionMode __entryPoint $mode }; }
#each Suffix | Op
#       | OpExecutionMode
#   _id | OpExecutionModeId
#each parameters | operands
#   uint a                 | $a
#   uint a, uint b         | $a $b
#   uint a, uint b, uint c | $a $b $c
    [__hlsl] void ext_execution_mode@Suffix(uint mode, @parameters) { spirv_asm { @Op __entryPoint $mode @operands }; }
#end
#end
}

extension<T : __BuiltinLogicalType> T {
    __init<P, let A : int>(vk::BufferPointer<P, A> pointer) { this = T(__ir<uint64_t>(bitcast, pointer)); }
}

[__slang] [__handle(address)] struct ConstBufferPointer<T, let Alignment : int = 16> {
    T get() { return __ir_place<T>(dereference, this); }
    __subscript(int index) -> T { get { return __ir_place<T>(dereference, __ir<This>(address_offset, this, index)); } }
    static This fromUInt(uint64_t address) { return __ir<This>(bitcast, address); }
    uint64_t toUInt() { return __ir<uint64_t>(bitcast, this); }
    bool isValid() { return toUInt() != 0; }
}

[__slang] enum Access { ReadWrite, Read, Immutable }
[__slang] enum AddressSpace { Device, GroupShared, UserPointer = 0 }
[__slang] typealias ImmutablePtr<T> = Ptr<T, Access.Immutable>;
[__slang] typealias LayoutPtr<T, L> = Ptr<T, Access.ReadWrite, AddressSpace.Device, L>;

[__slang] T loadAligned<let Alignment : int, T>(Ptr<T> pointer) { return __ir_place<T>(dereference, pointer, Alignment); }
[__slang] void storeAligned<let Alignment : int, T>(Ptr<T> pointer, T value) { __ir_place<T>(dereference, pointer, Alignment) = value; }

// A relaxed atomic access is coherent at every scope.
#let COHERENT <let Alignment : int, let Scope : MemoryScope, T : IAtomicable, let A : Access, let S : AddressSpace>
[__slang] T loadCoherent@COHERENT(Ptr<T, A, S> pointer) { return __ir<T>(atomic_load, __place(*pointer)); }
[__slang] void storeCoherent@COHERENT(Ptr<T, A, S> pointer, T value) { __ir<void>(atomic_store, __place(*pointer), value); }
