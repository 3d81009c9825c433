// Shader execution reordering, and the queries of spheres, swept spheres and clusters.

[__slang] [__handle(opaque, 5281)] struct HitObject {}

#let RAY float3 origin = ray.Origin; float3 direction = ray.Direction; float near = ray.TMin; float far = ray.TMax;
#let ray $origin $near $direction $far
#let SCENE RaytracingAccelerationStructure scene
#let PAYLOAD __ir_place<T>(stage_variable, 5338)
#let ATTRIBUTES __ir_place<T>(stage_variable, 5385)

[__slang] extension HitObject {
#each Motion | parameter | argument | operand
#          |               |        |
#   Motion | , float time  | , time | $time
#let TRACE @SCENE, uint flags, uint mask, uint offset, uint stride, uint miss, RayDesc ray @parameter, inout T data
    static HitObject Trace@MotionRay<T>(@TRACE)
    {
        return __Trace@MotionRay<T>(scene, flags, mask, offset, stride, miss, ray @argument, data, @PAYLOAD);
    }

    static HitObject __Trace@MotionRay<T>(@TRACE, __ref T variable)
    {
        @RAY
        HitObject hit;
        variable = data;
        spirv_asm { OpHitObjectTraceRay@MotionNV &hit $scene $flags $mask $offset $stride $miss @ray @operand &variable };
        data = variable;
        return hit;
    }

    static HitObject Make@MotionMiss(uint index, RayDesc ray @parameter)
    {
        @RAY
        HitObject hit;
        spirv_asm { OpHitObjectRecordMiss@MotionNV &hit $index @ray @operand };
        return hit;
    }

#each Indexed | first | last | first_name | last_names | record
#             |             | uint offset, uint stride, |        | offset, stride, | $offset $stride
#   WithIndex | uint index, |                           | index, |                 | $index
#let HIT @first @SCENE, uint instance, uint geometry, uint primitive, uint kind, @last RayDesc ray @parameter, T attributes
    static HitObject Make@MotionHit<T>(@HIT)
    {
        return __Make@MotionHit<T>(@first_name scene, instance, geometry, primitive, kind, @last_names ray @argument, attributes, @ATTRIBUTES);
    }

    static HitObject __Make@MotionHit<T>(@HIT, __ref T variable)
    {
        @RAY
        HitObject hit;
        variable = attributes;
        spirv_asm { OpHitObjectRecordHit@Indexed@MotionNV &hit $scene $instance $primitive $geometry $kind @record @ray @operand &variable };
        return hit;
    }
#end
#end

    static HitObject MakeNop()
    {
        HitObject hit;
        spirv_asm { OpHitObjectRecordEmptyNV &hit };
        return hit;
    }

    static void Invoke<T>(@SCENE, __constref HitObject hit, inout T data) { hit.__invoke<T>(data, @PAYLOAD); }

    [constref] void __invoke<T>(inout T data, __ref T variable)
    {
        variable = data;
        spirv_asm { OpHitObjectExecuteShaderNV &this &variable };
        data = variable;
    }

    [constref] T GetAttributes<T>() { return __attributes<T>(@ATTRIBUTES); }

    [constref] T __attributes<T>(__ref T variable)
    {
        spirv_asm { OpHitObjectGetAttributesNV &this &variable };
        return variable;
    }

#each Name | Type | Query
#   IsMiss                      | bool      | IsMiss
#   IsHit                       | bool      | IsHit
#   IsNop                       | bool      | IsEmpty
#   IsSphereHit                 | bool      | IsSphereHit
#   IsLssHit                    | bool      | IsLSSHit
#   GetShaderTableIndex         | uint      | GetShaderBindingTableRecordIndex
#   GetShaderRecordBufferHandle | uint2     | GetShaderRecordBufferHandle
#   GetInstanceIndex            | uint      | GetInstanceId
#   GetInstanceID               | uint      | GetInstanceCustomIndex
#   GetGeometryIndex            | uint      | GetGeometryIndex
#   GetPrimitiveIndex           | uint      | GetPrimitiveIndex
#   GetHitKind                  | uint      | GetHitKind
#   GetClusterID                | int       | GetClusterId
#   GetRayTMin                  | float     | GetRayTMin
#   GetRayTCurrent              | float     | GetRayTMax
#   GetCurrentTime              | float     | GetCurrentTime
#   GetWorldRayOrigin           | float3    | GetWorldRayOrigin
#   GetWorldRayDirection        | float3    | GetWorldRayDirection
#   GetObjectRayOrigin          | float3    | GetObjectRayOrigin
#   GetObjectRayDirection       | float3    | GetObjectRayDirection
#   GetWorldToObject            | float4x3  | GetWorldToObject
#   GetObjectToWorld            | float4x3  | GetObjectToWorld
#   __sphere_position           | float3    | GetSpherePosition
#   __sphere_radius             | float     | GetSphereRadius
#   __swept_positions           | __Ends<float3> | GetLSSPositions
#   __swept_radii               | __Ends<float>  | GetLSSRadii
    [constref] @Type @Name() { typealias R = @Type; return spirv_asm { result:$$R = OpHitObject@QueryNV &this }; }
#end

    [constref] RayDesc GetRayDesc() { return {GetWorldRayOrigin(), GetRayTMin(), GetWorldRayDirection(), GetRayTCurrent()}; }
    [constref] float4 GetSpherePositionAndRadius() { return float4(__sphere_position(), __sphere_radius()); }
    [constref] float2x4 GetLssPositionsAndRadii() { return __swept_spheres(__swept_positions(), __swept_radii()); }
}

[__slang] typealias __Ends<T> = Array<T, 2>;

[__slang] float2x4 __swept_spheres(__Ends<float3> positions, __Ends<float> radii)
{
    return float2x4(float4(positions[0], radii[0]), float4(positions[1], radii[1]));
}

// Of the hit that a closest-hit or any-hit shader was called for. The numbers are SPIR-V's builtins.
[__slang] int GetClusterID() { return __ir<int>(builtin, 5436); }
[__slang] bool IsSphereHit() { return __ir<bool>(builtin, 5359); }
[__slang] bool IsLssHit() { return __ir<bool>(builtin, 5360); }
[__slang] float4 GetSpherePositionAndRadius() { return float4(__ir<float3>(builtin, 5361), __ir<float>(builtin, 5420)); }
[__slang] float2x4 GetLssPositionsAndRadii()
{
    return __swept_spheres(__ir<__Ends<float3> >(builtin, 5396), __ir<__Ends<float> >(builtin, 5421));
}

[__slang] void ReorderThread(uint hint, uint bits) { spirv_asm { OpReorderThreadWithHintNV $hint $bits }; }
[__slang] void ReorderThread(__constref HitObject hit) { spirv_asm { OpReorderThreadWithHitObjectNV &hit }; }
[__slang] void ReorderThread(__constref HitObject hit, uint hint, uint bits)
{
    spirv_asm { OpReorderThreadWithHitObjectNV &hit $hint $bits };
}

[__slang] extension<let Flags : uint, let QueryFlags : uint> RayQuery<Flags, QueryFlags> {
#each Which | which | Opaque
#   Candidate | 0 | NonOpaque
#   Committed | 1 |
#each Name | Type | Query
#   @WhichClusterID                   | int              | GetIntersectionClusterIdNV
#   @WhichIs@OpaqueSphereNV           | bool             | IsSphereHitNV
#   @WhichIs@OpaqueLssNV              | bool             | IsLSSHitNV
#   @WhichLssHitParameterNV           | float            | GetIntersectionLSSHitValueNV
#   @WhichTriangleVertexPositions     | Array<float3, 3> | GetIntersectionTriangleVertexPositionsKHR
#   __sphere_position@which           | float3           | GetIntersectionSpherePositionNV
#   __sphere_radius@which             | float            | GetIntersectionSphereRadiusNV
#   __swept_positions@which           | __Ends<float3>   | GetIntersectionLSSPositionsNV
#   __swept_radii@which               | __Ends<float>    | GetIntersectionLSSRadiiNV
    [mutating] @Type @Name() { typealias R = @Type; return spirv_asm { result:$$R = OpRayQuery@Query &this @which }; }
#end
    [mutating] Array<float3, 3> @WhichGetIntersectionTriangleVertexPositions() { return @WhichTriangleVertexPositions(); }
    [mutating] float4 @WhichSphereObjectPositionAndRadiusNV() { return float4(__sphere_position@which(), __sphere_radius@which()); }
    [mutating] float2x4 @WhichLssObjectPositionsAndRadiiNV() { return __swept_spheres(__swept_positions@which(), __swept_radii@which()); }
#end
}
