// Only device pointers have a SPIR-V type of their own.
groupshared int cells[4];
typealias Shared = Ptr<int, Access.ReadWrite, AddressSpace.GroupShared>;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    let cell = spirv_asm { result:$$Shared = OpAccessChain &cells $(1) }; // error: E0004 groupshared
}
