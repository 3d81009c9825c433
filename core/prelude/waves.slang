// Wave and quad operations. Builtins and scan modes have SPIR-V's numbers.

uint WaveGetLaneCount() { return __ir<uint>(builtin, 36); }
uint WaveGetLaneIndex() { return __ir<uint>(builtin, 41); }
[__hlsl] uint GetGroupWaveCount() { return __ir<uint>(builtin, 38); }
[__hlsl] uint GetGroupWaveIndex() { return __ir<uint>(builtin, 40); }
[__slang] uint WaveGetNumWaves() { return __ir<uint>(builtin, 38); }
[__slang] uint WaveGetWaveIndex() { return __ir<uint>(builtin, 40); }

#each Name | builtin
#   Eq | 4416
#   Ge | 4417
#   Gt | 4418
#   Le | 4419
#   Lt | 4420
[__slang] uint4 WaveGetLane@NameMask() { return __ir<uint4>(builtin, @builtin); }
#end

bool WaveIsFirstLane() { return __ir<bool>(wave_elect); }
bool WaveActiveAnyTrue(bool condition) { return __ir<bool>(wave_any, condition); }
bool WaveActiveAllTrue(bool condition) { return __ir<bool>(wave_all, condition); }
uint4 WaveActiveBallot(bool condition) { return __ir<uint4>(wave_ballot, condition); }

#each Name | op
#   Sum     | add
#   Product | multiply
#   Min     | min
#   Max     | max
#   BitAnd  | and
#   BitOr   | or
#   BitXor  | xor
template<typename T> T __WaveActive@Name(T value) { return __ir<T>(wave_@op, value, 0); }
template<typename T> T __WavePrefix@Name(T value) { return __ir<T>(wave_@op, value, 2); }
#end

#each Name | Mode
#   Active | Reduce
#   Prefix | ExclusiveScan
uint Wave@NameCountBits(bool condition)
{
    __target_switch {
    case spirv:
        uint4 ballot = WaveActiveBallot(condition);
        return spirv_asm { result:$$uint = OpGroupNonUniformBallotBitCount Subgroup @Mode $ballot };
    case wgsl:
        return Wave@NameSum(uint(condition));
    }
}
#end

template<typename T> __Reshape<T, bool> __WaveActiveAllEqual(T value)
{
    if (__is_vector(T)) {
        __Reshape<T, bool> equal;
        [ForceUnroll] for (int i = 0; i < __width(T); i++)
            equal[i] = __WaveActiveAllEqual(value[i]);
        return equal;
    } else {
        return WaveActiveAllTrue(value == WaveReadLaneFirst(value));
    }
}

[__slang] bool WaveActiveAllEqual<T>(T value) { return WaveActiveAllTrue(all(value == WaveReadLaneFirst(value))); }

uint4 WaveMatch<T>(T value)
{
    if (__is_matrix(T)) {
        uint4 mask = WaveMatch(value[0]);
        [ForceUnroll] for (int row = 1; row < __rows(value); row++)
            mask &= WaveMatch(value[row]);
        return mask;
    } else {
        return spirv_asm { result:$$uint4 = OpGroupNonUniformPartitionNV $value };
    }
}

#each Name | Float | Signed | Unsigned
#   Sum     | FAdd       | IAdd       | IAdd
#   Product | FMul       | IMul       | IMul
#   Min     | FMin       | SMin       | UMin
#   Max     | FMax       | SMax       | UMax
#   BitAnd  | BitwiseAnd | BitwiseAnd | BitwiseAnd
#   BitOr   | BitwiseOr  | BitwiseOr  | BitwiseOr
#   BitXor  | BitwiseXor | BitwiseXor | BitwiseXor
#each Scan | Mode
#   Prefix          | PartitionedExclusiveScanNV
#                   | PartitionedReduceNV
#   PrefixInclusive | PartitionedInclusiveScanNV
T WaveMulti@Scan@Name<T>(T value, uint4 mask)
{
    if (__is_matrix(T)) {
        [ForceUnroll] for (int row = 0; row < __rows(value); row++)
            value[row] = WaveMulti@Scan@Name(value[row], mask);
        return value;
    } else if (__is_float(T)) {
        return spirv_asm { result:$$T = OpGroupNonUniform@Float Subgroup @Mode $value $mask };
    } else if (__is_signed(T)) {
        return spirv_asm { result:$$T = OpGroupNonUniform@Signed Subgroup @Mode $value $mask };
    } else {
        return spirv_asm { result:$$T = OpGroupNonUniform@Unsigned Subgroup @Mode $value $mask };
    }
}
#end
[__slang] T WaveMultiPrefixExclusive@Name<T>(T value, uint4 mask) { return WaveMultiPrefix@Name(value, mask); }
[__slang] T WaveMask@Name<T>(WaveMask mask, T value) { return WaveActive@Name(value); }
[__slang] T WaveMaskPrefix@Name<T>(WaveMask mask, T value) { return WavePrefix@Name(value); }
#end

uint WaveMultiPrefixCountBits(bool condition, uint4 mask) { return WaveMultiPrefixSum(uint(condition), mask); }

// A mask must name exactly the active lanes, so on these targets it adds nothing.
[__slang] typealias WaveMask = uint;
[__slang] WaveMask WaveGetActiveMask() { return WaveActiveBallot(true).x; }
[__slang] WaveMask WaveGetConvergedMask() { return WaveActiveBallot(true).x; }
[__slang] uint4 WaveGetActiveMulti() { return WaveActiveBallot(true); }
[__slang] uint4 WaveGetConvergedMulti() { return WaveActiveBallot(true); }
[__slang] bool WaveMaskIsFirstLane(WaveMask mask) { return WaveIsFirstLane(); }
[__slang] bool WaveMaskAllTrue(WaveMask mask, bool condition) { return WaveActiveAllTrue(condition); }
[__slang] bool WaveMaskAnyTrue(WaveMask mask, bool condition) { return WaveActiveAnyTrue(condition); }
[__slang] WaveMask WaveMaskBallot(WaveMask mask, bool condition) { return WaveActiveBallot(condition).x; }
[__slang] uint WaveMaskCountBits(WaveMask mask, bool condition) { return WaveActiveCountBits(condition); }
[__slang] uint WaveMaskPrefixCountBits(WaveMask mask, bool condition) { return WavePrefixCountBits(condition); }
[__slang] bool WaveMaskAllEqual<T>(WaveMask mask, T value) { return WaveActiveAllEqual(value); }
[__slang] WaveMask WaveMaskMatch<T>(WaveMask mask, T value) { return WaveMatch(value).x; }
[__slang] T WaveMaskReadLaneFirst<T>(WaveMask mask, T value) { return WaveReadLaneFirst(value); }
#each Name: ReadLaneAt, BroadcastLaneAt, Shuffle
[__slang] T WaveMask@Name<T>(WaveMask mask, T value, int lane) { return WaveReadLaneAt(value, uint(lane)); }
#end

[__slang] T WaveRotate<T>(T value, uint delta) { return WaveReadLaneAt(value, (WaveGetLaneIndex() + delta) % WaveGetLaneCount()); }

[__slang] T WaveClusteredRotate<T>(T value, uint delta, uint size)
{
    uint lane = WaveGetLaneIndex();
    return WaveReadLaneAt(value, lane - lane % size + (lane + delta) % size);
}

#each Name | direction
#   X        | 0
#   Y        | 1
#   Diagonal | 2
template<typename T> T __QuadReadAcross@Name(T value) { return __ir<T>(quad_swap, value, @direction); }
#end

#each Name | join
#   Any | or
#   All | and
bool Quad@Name(bool condition)
{
    __target_switch {
    case spirv:
        if (__is_slang) { // slangc's form, which needs SPV_KHR_quad_control
            return spirv_asm {
                OpExecutionMode __entryPoint MaximallyReconvergesKHR;
                OpExecutionMode __entryPoint QuadDerivativesKHR;
                result:$$bool = OpGroupNonUniformQuad@NameKHR $condition
            };
        }
    default:
    }
    uint pair = uint(@join(condition, QuadReadAcrossX(uint(condition)) != 0u));
    return @join(pair != 0u, QuadReadAcrossY(pair) != 0u);
}
#end
