// Ray tracing pipelines and ray queries. Builtins and storage classes have SPIR-V's numbers.

[__handle(acceleration_structure)] struct RaytracingAccelerationStructure {}

[__slang] extension RaytracingAccelerationStructure {
    __init(uint64_t address) { this = spirv_asm { result:$$This = OpConvertUToAccelerationStructureKHR $address }; }
}

struct RayDesc {
    float3 Origin;
    float TMin;
    float3 Direction;
    float TMax;
}

struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; }

#each Name: RAY_FLAG, COMMITTED_STATUS, CANDIDATE_TYPE, RAYQUERY_FLAG
typealias @Name = uint;
#end

#each Name | value
#   RAY_FLAG_NONE                            | 0x000
#   RAY_FLAG_FORCE_OPAQUE                    | 0x001
#   RAY_FLAG_FORCE_NON_OPAQUE                | 0x002
#   RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH | 0x004
#   RAY_FLAG_SKIP_CLOSEST_HIT_SHADER         | 0x008
#   RAY_FLAG_CULL_BACK_FACING_TRIANGLES      | 0x010
#   RAY_FLAG_CULL_FRONT_FACING_TRIANGLES     | 0x020
#   RAY_FLAG_CULL_OPAQUE                     | 0x040
#   RAY_FLAG_CULL_NON_OPAQUE                 | 0x080
#   RAY_FLAG_SKIP_TRIANGLES                  | 0x100
#   RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES      | 0x200
#   RAY_FLAG_FORCE_OMM_2_STATE               | 0x400
#   RAYQUERY_FLAG_NONE                       | 0
#   RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS    | 1
#   HIT_KIND_TRIANGLE_FRONT_FACE             | 254
#   HIT_KIND_TRIANGLE_BACK_FACE              | 255
#   COMMITTED_NOTHING                        | 0
#   COMMITTED_TRIANGLE_HIT                   | 1
#   COMMITTED_PROCEDURAL_PRIMITIVE_HIT       | 2
#   CANDIDATE_NON_OPAQUE_TRIANGLE            | 0
#   CANDIDATE_PROCEDURAL_PRIMITIVE           | 1
static const uint @Name = @value;
#end

#each Name | Type | number
#   DispatchRaysIndex      | uint3    | 5319
#   DispatchRaysDimensions | uint3    | 5320
#   WorldRayOrigin         | float3   | 5321
#   WorldRayDirection      | float3   | 5322
#   ObjectRayOrigin        | float3   | 5323
#   ObjectRayDirection     | float3   | 5324
#   RayTMin                | float    | 5325
#   RayTCurrent            | float    | 5326
#   InstanceID             | uint     | 5327
#   ObjectToWorld4x3       | float4x3 | 5330
#   WorldToObject4x3       | float4x3 | 5331
#   HitKind                | uint     | 5333
#   RayCurrentTime         | float    | 5334
#   RayFlags               | uint     | 5351
#   GeometryIndex          | uint     | 5352
#   InstanceIndex          | uint     | 6
#   PrimitiveIndex         | uint     | 7
@Type @Name() { return __ir<@Type>(builtin, @number); }
#end

#each Name: ObjectToWorld, WorldToObject
float3x4 @Name3x4() { return transpose(@Name4x3()); }
float3x4 @Name() { return transpose(@Name4x3()); }
#end

[__slang] float3 HitTriangleVertexPosition(uint index) { return __ir<float3[3]>(builtin, 5335)[index]; }

#let RAY float3 origin = ray.Origin; float3 direction = ray.Direction; float near = ray.TMin; float far = ray.TMax;
#let TRACE RaytracingAccelerationStructure scene, uint flags, uint mask, uint offset, uint stride, uint miss, RayDesc ray

#each Name | Op | parameter | argument | operand
#   TraceRay       | OpTraceRayKHR      |             |       |
#   TraceMotionRay | OpTraceRayMotionNV | float time, | time, | $time
void @Name<T>(@TRACE, @parameter inout T data)
{
    __@Name<T>(scene, flags, mask, offset, stride, miss, ray, @argument data, __ir_place<T>(stage_variable, 5338));
}

void __@Name<T>(@TRACE, @parameter inout T data, __ref T variable)
{
    @RAY
    variable = data;
    spirv_asm { @Op $scene $flags $mask $offset $stride $miss $origin $near $direction $far @operand &variable };
    data = variable;
}
#end

void CallShader<T>(uint index, inout T data) { __CallShader<T>(index, data, __ir_place<T>(stage_variable, 5328)); }

void __CallShader<T>(uint index, inout T data, __ref T variable)
{
    variable = data;
    spirv_asm { OpExecuteCallableKHR $index &variable };
    data = variable;
}

bool ReportHit<T>(float time, uint kind, T attributes)
{
    __ir_place<T>(stage_variable, 5339) = attributes;
    return spirv_asm { result:$$bool = OpReportIntersectionKHR $time $kind };
}

void IgnoreHit() { spirv_asm { OpIgnoreIntersectionKHR }; }
void AcceptHitAndEndSearch() { spirv_asm { OpTerminateRayKHR }; }

[__handle(ray_query)] struct RayQuery<let Flags : uint = 0, let QueryFlags : uint = 0> {}

extension<let Flags : uint, let QueryFlags : uint> RayQuery<Flags, QueryFlags> {
    [mutating] void TraceRayInline(RaytracingAccelerationStructure scene, uint flags, uint mask, RayDesc ray)
    {
        @RAY
        uint all_flags = flags | Flags;
        spirv_asm { OpRayQueryInitializeKHR &this $scene $all_flags $mask $origin $near $direction $far };
    }

    [mutating] void Abort() { spirv_asm { OpRayQueryTerminateKHR &this }; }
    [mutating] void CommitNonOpaqueTriangleHit() { spirv_asm { OpRayQueryConfirmIntersectionKHR &this }; }
    [mutating] void CommitProceduralPrimitiveHit(float time) { spirv_asm { OpRayQueryGenerateIntersectionKHR &this $time }; }
    [mutating] bool CandidateProceduralPrimitiveNonOpaque()
    {
        bool opaque = spirv_asm { result:$$bool = OpRayQueryGetIntersectionCandidateAABBOpaqueKHR &this };
        return !opaque;
    }

#each Name | Type | operation
#   Proceed               | bool   | ProceedKHR &this
#   RayFlags              | uint   | GetRayFlagsKHR &this
#   RayTMin               | float  | GetRayTMinKHR &this
#   WorldRayOrigin        | float3 | GetWorldRayOriginKHR &this
#   WorldRayDirection     | float3 | GetWorldRayDirectionKHR &this
#   CandidateType         | uint   | GetIntersectionTypeKHR &this 0
#   CommittedStatus       | uint   | GetIntersectionTypeKHR &this 1
#   CandidateTriangleRayT | float  | GetIntersectionTKHR &this 0
#   CommittedRayT         | float  | GetIntersectionTKHR &this 1
    [mutating] @Type @Name() { return spirv_asm { result:$$@Type = OpRayQuery@operation }; }
#end

#each Which | which
#   Candidate | 0
#   Committed | 1
#each Name | Type | Query
#   InstanceIndex                       | uint     | InstanceId
#   InstanceID                          | uint     | InstanceCustomIndex
#   InstanceContributionToHitGroupIndex | uint     | InstanceShaderBindingTableRecordOffset
#   GeometryIndex                       | uint     | GeometryIndex
#   PrimitiveIndex                      | uint     | PrimitiveIndex
#   ObjectRayOrigin                     | float3   | ObjectRayOrigin
#   ObjectRayDirection                  | float3   | ObjectRayDirection
#   TriangleBarycentrics                | float2   | Barycentrics
#   TriangleFrontFace                   | bool     | FrontFace
#   ObjectToWorld4x3                    | float4x3 | ObjectToWorld
#   WorldToObject4x3                    | float4x3 | WorldToObject
    [mutating] @Type @Which@Name() { return spirv_asm { result:$$@Type = OpRayQueryGetIntersection@QueryKHR &this @which }; }
#end

// Slang also has them under SPIR-V's names.
#each Name | Type | Other
#   InstanceId                             | int      | InstanceIndex
#   InstanceCustomIndex                    | int      | InstanceID
#   InstanceShaderBindingTableRecordOffset | uint     | InstanceContributionToHitGroupIndex
#   GeometryIndex                          | int      | GeometryIndex
#   PrimitiveIndex                         | int      | PrimitiveIndex
#   ObjectRayOrigin                        | float3   | ObjectRayOrigin
#   ObjectRayDirection                     | float3   | ObjectRayDirection
#   Barycentrics                           | float2   | TriangleBarycentrics
#   FrontFace                              | bool     | TriangleFrontFace
#   ObjectToWorld                          | float4x3 | ObjectToWorld4x3
#   WorldToObject                          | float4x3 | WorldToObject4x3
    [__slang] [mutating] @Type @WhichRay@Name() { return @Type(@Which@Other()); }
#end
    [mutating] float3x4 @WhichObjectToWorld3x4() { return transpose(@WhichObjectToWorld4x3()); }
    [mutating] float3x4 @WhichWorldToObject3x4() { return transpose(@WhichWorldToObject4x3()); }
#end
}
