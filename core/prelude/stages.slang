// What belongs to one stage: geometry streams, patches, mesh outputs, fragment inputs, and debugging.

#each Name | vertices
#   Point    | 1
#   Line     | 2
#   Triangle | 3
[__handle(stream, @vertices)] struct @NameStream<T> {
    void Append(T vertex) { __ir<void>(stream_append, this, vertex); }
    void RestartStrip() { __ir<void>(stream_restart, this); }
}
#end

// The numbers are IrRoles.
#each Name | role
#   Input  | 1
#   Output | 2
[__handle(array, @role)] struct @NamePatch<T, let N : int> {
    __subscript(uint index) -> T { get { return __ir<T>(extract, this, index); } }
    static const int Length = N;
}
#end

#each Name | role
#   Vertices   | 3
#   Indices    | 4
#   Primitives | 5
[__slang] [__handle(array, @role)] struct Output@Name<T, let N : int> {
    __subscript(uint index) -> T { [mutating] ref { return __ir_place<T>(access, __place(this), index); } }
}
#end

void SetMeshOutputCounts(uint vertex_count, uint primitive_count)
{
    spirv_asm { OpSetMeshOutputsEXT $vertex_count $primitive_count };
}

// The payload is usually groupshared, so it is read only once every invocation has written its part.
void DispatchMesh<T>(uint x, uint y, uint z, __constref T data)
{
    GroupMemoryBarrierWithGroupSync();
    __emit_mesh_tasks<T>(x, y, z, data, __ir_place<T>(stage_variable, 5402));
}

void __emit_mesh_tasks<T>(uint x, uint y, uint z, T data, __ref T variable)
{
    variable = data;
    spirv_asm { OpEmitMeshTasksEXT $x $y $z &variable };
}

[__slang] int3 WorkgroupSize() { return __ir<int3>(builtin, 25); }
[__slang] uint3 WorkgroupCount() { return __ir<uint3>(builtin, 24); }

bool IsHelperLane() { return spirv_asm { result:$$bool = OpIsHelperInvocationEXT }; }

// The numbers are those of GLSL.std.450's instructions.
T EvaluateAttributeCentroid<T>(T input) { return __ir<T>(interpolate, input, 76); }
[__slang] T EvaluateAttributeAtCentroid<T>(T input) { return __ir<T>(interpolate, input, 76); }
T EvaluateAttributeAtSample<T>(T input, uint index) { return __ir<T>(interpolate, input, 77, index); }
T EvaluateAttributeSnapped<T>(T input, int2 offset) { return __ir<T>(interpolate, input, 78, float2(offset) / 16.0f); }
T GetAttributeAtVertex<T, I>(T input, I vertex) { return __ir<T>(vertex_attribute, input, uint(vertex)); }

#each name | Name
#   begin | Begin
#   end   | End
[__slang] void @nameInvocationInterlock()
{
    spirv_asm {
        OpCapability FragmentShaderPixelInterlockEXT;
        OpExecutionMode __entryPoint PixelInterlockOrderedEXT;
        Op@NameInvocationInterlockEXT
    };
}
#end

[__slang] uint2 getRealtimeClock() { return spirv_asm { result:$$uint2 = OpReadClockKHR Device }; }
[__slang] uint getRealtimeClockLow() { return getRealtimeClock().x; }
[__slang] uint2 clock2x32ARB() { return spirv_asm { result:$$uint2 = OpReadClockKHR Subgroup }; }
[__slang] uint64_t clockARB() { return spirv_asm { result:$$uint64_t = OpReadClockKHR Subgroup }; }

void printf<each A>(String format, expand each A values) { spirv_asm { %done:$$void = OpExtInst debugPrintf 1 $format $values }; }
[__slang] void abort<each A>(String format, expand each A values) { __ir<void>(terminate, 5121, format, values); }

#each dialect | Name
#   hlsl  | DebugBreak
#   slang | debugBreak
[__@dialect] void @Name()
{
    spirv_asm {
        OpExtension "SPV_KHR_non_semantic_info";
        %set = OpExtInstImport "NonSemantic.DebugBreak";
        %done:$$void = OpExtInst %set 1
    };
}
#end
