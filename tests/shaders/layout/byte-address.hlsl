// Structs, 16- and 64-bit scalars and column-major matrices, at offsets that are not constants.
// run: spirv
// flags: -enable-16bit-types -T cs_6_2 -E main
// input source: 8 0 1s 2s _ 3l 1.0 2.0 3.0 4.0
// input target: 0 0 9s 9s
// expect target: 6 3.0 9s 2s 2.5h 0s 0x100000003l
struct Record { uint16_t a, b; uint64_t c; float2x2 m; };
ByteAddressBuffer source;
RWByteAddressBuffer target;

[numthreads(1, 1, 1)]
void main()
{
    uint at = source.Load(0);
    Record record = source.Load<Record>(at);
    target.Store(0, record.a + record.b + uint(record.c));
    target.Store<float>(4, record.m[0][1]);
    target.Store<uint16_t>(at + 2, record.b);
    target.Store<half>(at + 4, 2.5);
    target.Store<uint64_t>(16, record.c + (1ull << 32));
}
