// compile: spirv
[RemovedSince(-1, "use New")] struct Old {}
[RemovedSince(9999, "not yet")] void later() {}
[RemovedSince(2018, "use later")] void earlier() {}
[RemovedSince(10000, "never")] struct Far {} // error: E0380

[__AttributeUsage(_AttributeTargets.Struct)] struct WeightAttribute { float value; }
[Weight("heavy")] struct Heavy {} // error: E0320

class Shared { int value; } // error: E0420 not a class
Shared shared_value;
Buffer untyped; // error: E0343
interface IThing {}
struct Block { ParameterBlock<int> block; }
static String label = "label";

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Old old; // error: E0408 use New
    later();
    earlier(); // error: E0408 use later
    Tuple pair; // error: E0343
    groupshared int total; // error: E0384 must be static
    Block blocks[2]; // error: E0422
    int local = 0;
    int* address = __getAddress(local); // error: E0322
    int hash = getStringHash(label); // error: E0323
    spirv_asm {
        result:$$int = OpIAdd $local $local; // error: E0342 last instruction
        OpNop
    };
    int64_t wide = 1;
#pragma warning(error : 30081)
    local = wide; // error: narrowed
}
