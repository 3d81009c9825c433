const float scale = 2;                       // error: E0420 static const
static const int missing;                    // error: E0420 needs a value
uniform float gain;
static const float doubled = gain * 2;       // error: E0420 shader parameter
StructuredBuffer<Texture2D> textures;        // error: E0422
Texture2D<float4x4> matrices;                // error: E0422
struct Tail { int items[]; int count; }      // error: E0420 last field
void blend(float a = 1, float b) {}          // error: E0421
