"""Writes the benchmarks' larger shaders. Each generator gives files by name, with the input first."""

import random
from pathlib import Path

Files = dict[str, str]
SHADERS = Path(__file__).parent / "shaders"
COMPUTE = "RWStructuredBuffer<float> data;\n{}\n[numthreads(1, 1, 1)]\nvoid main()\n{{\n    float x = data[0];\n{}    data[1] = x;\n}}\n"


def material_layer(index: int, rng: random.Random) -> str:
    def number() -> str:
        return f"{rng.uniform(0.1, 4):.3f}"

    wave = rng.choice(["sin(p.x) * cos(p.y)", "frac(p.x + p.y) - 0.5", "abs(frac(p.x) - frac(p.y))", "length(frac(p) - 0.5)"])
    blend = rng.choice(["lerp(surface.albedo, paint.rgb, mask)", "surface.albedo * (1 + (paint.rgb - 1) * mask)",
                        "max(surface.albedo, paint.rgb * mask)"])
    return f"""
float pattern{index}(float2 p)
{{
    float sum = 0, amplitude = 0.5;
    for (int octave = 0; octave < {rng.randint(2, 5)}; octave++)
    {{
        sum += amplitude * ({wave});
        p = mul(float2x2({number()}, {number()}, -{number()}, {number()}), p);
        amplitude *= 0.5;
    }}
    return sum;
}}

void layer{index}(inout Surface surface, float2 uv)
{{
    float4 paint = materials.Sample(trilinear, float3(uv * {number()}, {index + 3}));
    float mask = paint.a * smoothstep(0, {number()}, pattern{index}(uv + time * {number()}));
    if (mask < 0.01)
        return;
    surface.albedo = {blend};
    surface.roughness = lerp(surface.roughness, paint.{rng.choice("rgb")}, mask);
    surface.normal = normalize(surface.normal + (paint.{"".join(rng.sample("xyz", 3))} - 0.5) * mask);
    surface.emission += paint.rgb * pow(mask, {number()});
}}
"""


def layered(lines: int, used: int | None = None) -> Files:
    """The lit shader under enough material layers to fill `lines`. With `used`, it calls only so many, by a macro."""
    lighting = (SHADERS / "lighting.hlsli").read_text()
    rng = random.Random(lines)
    count = (lines - lighting.count("\n")) // 25
    calls = [f"    layer{index}(surface, input.uv);\n" for index in range(count)]
    if used:
        calls = calls[:used] + ["    surface.emission *= VARIANT;\n"]
    main = f"float4 main(Varyings input) : SV_Target\n{{\n    Surface surface = baseSurface(input);\n{''.join(calls)}    return shade(surface);\n}}\n"
    return {"main.hlsl": f'#include "lighting.hlsli"\n#include "layers.hlsli"\n{main}', "lighting.hlsli": lighting,
            "layers.hlsli": "".join(material_layer(index, rng) for index in range(count))}


def functions(count: int) -> Files:
    definitions = "".join(f"float f{i}(float x) {{ return x > {i} ? sin(x) : x * {i}.5; }}\n" for i in range(count))
    return {"main.hlsl": COMPUTE.format(definitions, "".join(f"    x = f{i}(x);\n" for i in range(count)))}


def statements(count: int) -> Files:
    body = "".join(f"    float v{i} = x * {i}.5; if (v{i} > data[{i}]) x += v{i};\n" for i in range(count // 2))
    return {"main.hlsl": COMPUTE.format("", body)}


def macro_expansions(count: int) -> Files:
    macros = "#define SCALE(a, b) ((a) * b##.5)\n#define STEP(n) x = SCALE(x, n) + data[n];\n"
    return {"main.hlsl": COMPUTE.format(macros, "".join(f"    STEP({i})\n" for i in range(count // 2)))}


def includes(count: int) -> Files:
    headers = {f"h{i}.hlsli": f'#pragma once\n#include "h{i // 2}.hlsli"\nstatic const float c{i} = {i}.5;\n' for i in range(count)}
    uses = "".join(f"    x = x * c{i} + 1;\n" for i in range(count))
    return {"main.hlsl": COMPUTE.format("".join(f'#include "{name}"\n' for name in headers), uses)} | headers


def slang_modules(count: int) -> Files:
    """A material system: each module has an implementation of an interface, and a generic that wraps another."""
    files = {"main.slang": "", "material.slang": """module material;
public interface IMaterial
{
    associatedtype Inputs;
    Inputs gather(float x);
    float shade(Inputs inputs);
}
public float evaluate<M : IMaterial>(M material, float x) { return material.shade(material.gather(x)); }
"""}
    for i in range(count):
        files[f"m{i}.slang"] = f"""module m{i};
import material;
public struct Plain{i} : IMaterial
{{
    public typealias Inputs = float{i % 3 + 2};
    public Inputs gather(float x) {{ return Inputs(x * {i}.5); }}
    public float shade(Inputs inputs) {{ return length(inputs); }}
}}
public struct Coated{i}<Base : IMaterial, let Layers : int> : IMaterial
{{
    public typealias Inputs = Base.Inputs;
    public Base base;
    public Inputs gather(float x) {{ return base.gather(x + Layers); }}
    public float shade(Inputs inputs)
    {{
        float sum = 0;
        for (int layer = 0; layer < Layers; layer++)
            sum = sum * 0.5 + base.shade(inputs);
        return sum;
    }}
}}
"""
    imports = "import material;\n" + "".join(f"import m{i};\n" for i in range(count))
    uses = "".join(f"    Coated{i}<Plain{i // 2}, {i % 4 + 1}> v{i}; x = evaluate(v{i}, x);\n" for i in range(count))
    return files | {"main.slang": COMPUTE.format(imports, uses)}


def doubling(leaf: str) -> Files:
    return {"main.hlsl": f"#define M0 {leaf}\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40)) + "M40\n"}


def past_limits() -> dict[str, Files]:
    """Inputs that must be refused, by the limit that each passes."""
    runaway = "template <int N> float f(float x) { return f<N + 1>(x); }"
    calls = "float f0(float x) { return sin(x); }\n" + "".join(f"float f{i + 1}(float x) {{ return f{i}(f{i}(x)); }}\n" for i in range(40))
    structs = "struct S0 { float a; };" + "".join(f"struct S{i + 1} {{ S{i} a, b; }};" for i in range(40))
    forks = "struct A<T> {} struct B<T> {} float f<T>(float x) { return f<A<T>>(x) + f<B<T>>(x); }"
    return {
        "Include depth": {"main.hlsl": '#include "main.hlsl"\n'},
        "Nesting": {"main.hlsl": COMPUTE.format("", f"x = {'(' * 100_000}x{')' * 100_000};\n")},
        "Tokens after expansion": doubling("a b c d"),
        "Expansions to nothing": doubling(""),
        "Size of a file": {"main.hlsl": "\n" * (33 << 20)},
        "Instantiation depth": {"main.hlsl": COMPUTE.format(runaway, "x = f<0>(x);\n")},
        "Instantiation depth, branching": {"main.slang": COMPUTE.format(forks, "x = f<int>(x);\n")},
        "Fields in a type": {"main.hlsl": COMPUTE.format(structs, "S40 s;\n")},
        "Repetitions of `$for`": {"main.slang": COMPUTE.format("", "$for (i in Range(1000)) " * 3 + "x = sin(x);\n")},
        "Instructions after inlining": {"main.hlsl": COMPUTE.format(calls, "x = f40(x);\n")},
    }
