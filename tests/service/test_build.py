"""kiln build reads ShaderMake's lists and writes its files."""

import json
import struct

from harness import Case, shader

SOURCE = """#include "common.h"
#ifndef A
#define A 0
#endif
RWStructuredBuffer<int> output : register(u1, space2);
[numthreads(1, 1, 1)] void main() { output[0] = A + COMMON; }
[numthreads(2, 1, 1)] void other() { output[1] = A; }
"""


def read_blob(data):
    assert data[:4] == b"NVSP"
    entries, at = {}, 4
    while at < len(data):
        key_size, size = struct.unpack_from("<II", data, at)
        entries[data[at + 8 : at + 8 + key_size].decode()] = data[at + 8 + key_size : at + 8 + key_size + size]
        at += 8 + key_size + size
    assert at == len(data)
    return entries


class Build(Case):
    def setUp(self):
        super().setUp()
        self.write({"src/fx/Blur.cs.hlsl": SOURCE, "src/inc/common.h": "#define COMMON 1\n", "src/plain.hlsl": shader()})

    def build(self, flags="", **keywords):
        return self.kiln(f"build -p SPIRV -c src/list.cfg -o out -I inc {flags}", **keywords)

    def outputs(self):
        return sorted(str(file.relative_to(self.root / "out")) for file in (self.root / "out").rglob("[!.]*") if file.is_file())

    def test_names_blobs_and_defaults(self):
        self.write({"src/list.cfg": "// shaders\r\nfx/Blur.cs.hlsl -T cs -E {main,other} -D Z -D A={0,1}\r\nplain.hlsl -T cs -o sub -s _x\r\n"})
        self.build("--binaryBlob --headerBlob")
        names = ["fx/Blur.cs.spirv", "fx/Blur_other.cs.spirv", "sub/plain_x.spirv"]
        self.assertEqual(self.outputs(), sorted(name + end for name in names for end in ("", ".h")))
        self.assertIn(b"const uint8_t g_Blur_other_cs_spirv[] = {", self.read("out/fx/Blur_other.cs.spirv.h"))
        self.assertEqual(self.read("out/sub/plain_x.spirv")[:8], struct.pack("<II", 0x07230203, 0x10600))
        blob = read_blob(self.read("out/fx/Blur.cs.spirv"))
        self.assertEqual(list(blob), ["A=0 Z", "A=1 Z"])
        self.kiln("dxc -spirv -T cs_6_5 -O3 -enable-16bit-types -fspv-target-env=vulkan1.3 -fspv-extension=KHR -fvk-u-shift 400 2 "
                  "-DA=1 -I src/inc src/fx/Blur.cs.hlsl -Fo expected.spv")
        self.assertEqual(blob["A=1 Z"], self.read("expected.spv"))

    def test_permutations_are_named_by_the_c_plus_plus_hash(self):
        keys = ["A=1", "A=1 LONGER_NAME=2", "A=1 B=22"]
        self.write({"src/list.cfg": "".join(f"plain.hlsl -T cs -D {' -D '.join(key.split())}\n" for key in keys), "hash.cpp": """
            #include <cstdio>
            #include <string>
            int main(int, char **keys) { while (*++keys) { size_t h = std::hash<std::string>()(*keys); printf("%08X\\n", unsigned(h ^ h >> 32)); } }
        """})
        self.build()
        self.command("c++", "hash.cpp")
        self.assertEqual(self.outputs(), sorted(f"plain_{line}.spirv" for line in self.command("./a.out", *keys).stdout.split()))

    def test_conditions_slang_and_wgsl(self):
        self.write({"src/a.slang": shader("1", "interface IOnlySlang {}\n"), "src/list.cfg": """
            #ifdef EXTRA
              #if 0
                absent.hlsl -T cs
              #else
                a.slang -T cs
              #endif
            #else
              #if 1
                plain.hlsl -T cs
              #endif
            #endif
        """})
        self.build("-D EXTRA=1")
        self.kiln("build -p WGSL -c src/list.cfg -o out")
        self.assertEqual(self.outputs(), ["a.spirv", "plain.wgsl"])
        self.assertIn(b"@compute", self.read("out/plain.wgsl"))
        self.assertEqual(json.loads(self.kiln("--print-request build -p SPIRV -c src/list.cfg -o out").stdout)["input"], "src/plain.hlsl")

    def test_only_what_changed_is_rebuilt(self):
        self.write({"src/list.cfg": "fx/Blur.cs.hlsl -T cs -D A={0,1}\nplain.hlsl -T cs\n"})
        for change, flags, compiled in [
            ({}, "", 3), ({}, "", 0), ({"src/inc/common.h": "#define COMMON 2\n"}, "", 2),
            ({"src/fx/common.h": "#define COMMON 3\n"}, "", 2), ({"src/inc/common.h": "#error shadowed\n"}, "", 0),
            ({}, "--force", 3), ({}, "--uRegShift 7", 3), ({}, "-B", 3), ({}, "-B", 0),
            ({"src/list.cfg": "fx/Blur.cs.hlsl -T cs -D A=0\nplain.hlsl -T cs\n"}, "-B", 1),
        ]:
            self.write(change)
            self.assertRegex(self.build(flags).stdout, rf"(?m)^{compiled} compiled", (change, flags))
        (self.root / "out/plain.spirv").unlink()
        self.assertRegex(self.build("-B").stdout, r"(?m)^1 compiled")

    def test_an_unreadable_file_fails_only_the_shaders_that_include_it(self):
        self.write({"src/list.cfg": "fx/Blur.cs.hlsl -T cs -D A={0,1}\nplain.hlsl -T cs\n"})
        (self.root / "src/fx/common.h").symlink_to("common.h")
        self.assertEqual(self.build("--continue --serial", status=1).stderr.count("cannot read"), 2)
        self.assertEqual(self.outputs(), ["plain.spirv"])

    def test_failures(self):
        self.write({"src/list.cfg": "fx/Blur.cs.hlsl -T cs -D A={0,wrong,2}\nplain.hlsl -T cs\n"})
        for compiled in 3, 2:
            done = self.build("-B --continue", status=1)
            self.assertRegex(done.stdout, rf"(?m)^{compiled} compiled.* 1 failed")
            self.assertIn("src/fx/Blur.cs.hlsl:6:", done.stderr)
            self.assertEqual(self.outputs(), ["plain.spirv"])
        for text, cause in [("plain.hlsl", "-T"), ("plain.hlsl -T cs -D A={1", "'{'"), ("#endif", "#if"), ("#if 1", "#endif"),
                            ("plain.hlsl -T cs -D {A,A}", "also writes"), ("plain.hlsl -T cs" + " -D A={0,1}" * 30, "1,000,000"),
                            ("plain.hlsl -T cs --new", "--new"), ("plain.hlsl -T xs", "xs_6_5")]:
            self.write({"src/list.cfg": f"\n{text}"})
            message = self.build(status=1).stderr
            self.assertRegex(message, r"list\.cfg:\d")
            self.assertIn(cause, message)
        self.assertIn("DXIL", self.kiln("build -p DXIL -c src/list.cfg -o out", status=1).stderr)
