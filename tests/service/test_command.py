"""kiln dxc and kiln slangc, in their own process."""

import json
import re

from harness import BUILD, KILN, ROOT, Case, shader

STAGES = """
[shader("vertex")] float4 place(float4 p : POSITION) : SV_Position { return p; }
[shader("fragment")] float4 paint() : SV_Target { return 1; }
"""


class Command(Case):
    def test_links_and_version_probes(self):
        self.write({"a.vert": shader()})
        for name in "dxc", "slangc", "llvm-spirv-19", "ShaderMake":
            (self.root / name).symlink_to(KILN)
            self.assertTrue(self.command(f"./{name}", "--help").stdout)
        self.assertRegex(self.command("./dxc", "--version").stdout, r"^libdxcompiler\.so: 1\.\d+")
        self.assertRegex(self.command("./slangc", "-v").stderr, r"^20\d\d\.\d+\n")
        self.command("./dxc", "", "/T", "ps_6_0", "-Tcs_6_0", "-spirv", self.root / "a.vert", "/Fo", "a.spv")
        self.assertEqual(self.read("a.spv")[:4], bytes.fromhex("03022307"))

    def test_response_files(self):
        self.write({"my shader.hlsl": shader("N"), "outer": '\ufeff-spirv @inner\r\n"my shader.hlsl"', "inner": '-T cs_6_0 -D "N=1 + 2"',
                    "loop": "@loop", "wide": "-spirv".encode("utf-16")})
        self.kiln("dxc @outer -Fo a.spv")
        self.kiln("dxc -spirv -T cs_6_0 -DN=5 -DN=3 -Fo b.spv", "my shader.hlsl")
        self.assertEqual(self.read("a.spv"), self.read("b.spv"))
        self.write({**{f"fan{i}": f"@fan{i + 1} " * 100 for i in range(10)}, "fan10": ""})
        for name, cause in ("loop", "limit"), ("absent", "absent"), ("wide", "UTF-8"), ("fan0", "4 MiB"):
            self.assertIn(cause, self.kiln(f"dxc @{name}", status=1).stderr)

    def test_depfiles_keep_the_callers_paths(self):
        self.write({"src/a.slang": shader("N + help()", '#include "odd $#.h"\nimport helper;\n'), "my inc/odd $#.h": "#define N 1\n",
                    "src/helper.slang": "int help() { return 1; }\n", "b.hlsl": shader("N", '#include "odd $#.h"\n')})
        self.kiln("slangc -target spirv -depfile a.d -o a.spv src/a.slang -I", self.root / "my inc")
        rule = self.read("a.d").decode()
        self.assertTrue(rule.startswith("a.spv: src/a.slang "), rule)
        self.assertIn(f" {self.root}/my\\ inc/odd\\ $$\\#.h", rule)
        self.assertIn(" src/helper.slang", rule)
        self.kiln("dxc -spirv -T cs_6_0 -MD -MF b.d -Fo b.spv b.hlsl -I", "my inc")
        self.assertEqual(self.read("b.d"), b"b.spv: b.hlsl my\\ inc/odd\\ $$\\#.h\n")
        self.assertTrue(self.read("b.spv"))

    def test_headers_compile_to_the_same_bytes(self):
        self.write({"a.hlsl": shader(), "dump.c": """
            #include <stdint.h>
            #include <stdio.h>
            #include "dxc.h"
            #include "words.h"
            #include "text.h"
            static void save(const char *path, const void *data, size_t size) { fwrite(data, 1, size, fopen(path, "wb")); }
            int main(void) { save("1", g_main, sizeof g_main); save("2", words, words_sizeInBytes); save("3", data, data_sizeInBytes); }
        """})
        self.kiln("dxc -spirv -T cs_6_0 a.hlsl -Fo dxc.spv -Fh dxc.h -Fc dxc.txt")
        self.kiln("slangc a.hlsl -target spirv -o words -source-embed-style u32 -source-embed-name words")
        self.kiln("slangc a.hlsl -target spirv-asm -o text.h -source-embed-style text")
        self.kiln("slangc a.hlsl -o slang.spv -o slang.spv-asm")
        self.command("cc", "dump.c")
        self.command("./a.out")
        self.assertEqual([self.read(name) for name in "123"], [self.read(name) for name in ("dxc.spv", "slang.spv", "slang.spv-asm")])
        self.assertIn(b"OpEntryPoint GLCompute", self.read("dxc.txt"))

    def test_entry_points_pair_with_outputs(self):
        self.write({"a.slang": STAGES})
        self.kiln("slangc a.slang -target spirv-asm -entry place -o v.txt -entry paint -o f.txt -reflection-json r.json")
        whole = self.kiln("slangc a.slang -target spirv-asm").stdout.encode()
        models = [re.findall(rb"OpEntryPoint (\w+)", text) for text in (self.read("v.txt"), self.read("f.txt"), whole)]
        self.assertEqual(models, [[b"Vertex"], [b"Fragment"], [b"Vertex", b"Fragment"]])
        self.assertEqual([entry["name"] for entry in json.loads(self.read("r.json"))["entryPoints"]], ["place", "paint"])

    def test_unused_functions_of_imports_are_checked_on_request(self):
        self.write({"a.slang": shader("used()", "import lib;\n"),
                    "lib.slang": "int used() { return 1; }\nint unused() { return missing; }\n"})
        self.kiln("slangc a.slang -target spirv -o a.spv")
        refused = self.kiln("slangc a.slang -target spirv -o a.spv -check-imports", status=255)
        self.assertIn("lib.slang:2:", refused.stderr)

    def test_inline_spirv_that_is_named_like_a_type_but_defines_none(self):
        self.write({"a.slang": "[numthreads(1, 1, 1)] void main() { spirv_asm { OpTypeStructContinuedINTEL $$uint }; }"})
        self.kiln("slangc a.slang -target spirv -entry main -stage compute -skip-spirv-validation -o a.spv")

    def test_a_failure_writes_nothing(self):
        self.write({"a.slang": STAGES, "bad.hlsl": shader("\tmissing")})
        self.kiln("slangc a.slang -target spirv -entry place -o v.spv -entry absent -o f.spv", status=255)
        message = self.kiln("dxc -spirv -T cs_6_0 bad.hlsl -Fo a.spv -MF a.d", status=5).stderr.split("\n")
        self.assertRegex(message[0], r"^bad\.hlsl:3:28: error\[E\d{4}\]: .*'missing'")
        self.assertEqual(message[1], "    3 | void main() { output[0] = \tmissing; }")
        self.assertTrue(message[2].startswith("      | " + " " * 26 + "\t^~~~~~~"), message[2])
        self.assertIn("no/such/a.spv", self.kiln("slangc a.slang -o no/such/a.spv", status=255).stderr)
        self.assertEqual(sorted(file.name for file in self.root.iterdir()), ["a.slang", "bad.hlsl"])

    def test_what_is_not_supported_is_named_or_passed_on(self):
        self.write({"a.hlsl": shader(), "other": '#!/bin/sh\necho "$@"\nexit 7\n'})
        (self.root / "other").chmod(0o755)
        for line, cause in [("dxc -T cs_6_0 a.hlsl", "DXIL"), ("dxc -spirv -T cs_6_0 -Oconfig=-O a.hlsl", "-Oconfig"),
                            ("dxc -spirv -T cs_6_0 -fnew a.hlsl", "-fnew"), ("dxc -spirv a.hlsl -T", "-T"),
                            ("dxc -spirv -T cs_6_0 -HV 1999 a.hlsl", "1999"), ("slangc a.hlsl -target metal", "metal"),
                            ("slangc a.hlsl -o a.dxil", "dxil"), ("slangc a.hlsl -trace-coverage", "-trace-coverage")]:
            self.assertIn(cause, self.kiln(line, status=1).stderr)
        env = {"KILN_PASS_DXC": "./other", "KILN_PASS_SLANGC": "./other"}
        self.assertEqual(self.kiln("dxc -fnew -T cs_6_0 a.hlsl", env=env, status=7).stdout, "-fnew -T cs_6_0 a.hlsl\n")
        self.kiln("slangc a.hlsl -target metal", env=env, status=7)
        self.kiln("dxc -spirv -T cs_6_0 a.hlsl", env=env)

    def test_preprocessing_and_standard_input(self):
        self.write({"a.hlsl": "#ifdef __spirv__\nvulkan N\n#else\ndirect N\n#endif\n"})
        for line, output, expected in [("-P -spirv a.hlsl", "a.i", "vulkan 1"), ("-P -Fi b.i a.hlsl", "b.i", "direct 1"),
                                       ("-P c.i a.hlsl", "c.i", "direct 1"), ("a.hlsl -P d.i", "d.i", "direct 1")]:
            self.kiln(f"dxc -DN {line}")
            self.assertIn(expected, self.read(output).decode())
        self.assertIn("OpEntryPoint", self.kiln("slangc -lang slang -target spirv-asm -- -", stdin=shader()).stdout)

    def test_a_local_compile_loads_no_library_but_libc(self):
        allowed = {"libc", "libasan", "libubsan", "libm", "libgcc_s"} if BUILD.name == "sanitize" else {"libc"}
        needed = re.findall(r"NEEDED.*\[(\S+?)\.so", self.command("readelf", "-d", KILN).stdout)
        self.assertLessEqual({name for name in needed if not name.startswith("ld-")}, allowed)

    def test_the_manual_lists_each_flag_in_its_group(self):
        manual = (ROOT / "docs/command.md").read_text()
        for tool in "dxc", "slangc", "build":
            section = manual.split(f"## kiln {tool}\n")[1].split("\n## ")[0]
            for group, flags in re.findall(r"^(Supported|Without effect|Refused):\n((?:  .*\n)+)", self.kiln(f"{tool} --help").stdout, re.M):
                self.assertEqual(re.findall(r"`(\S+)`", re.search(rf"^\| {group} \|.*", section, re.M)[0]), flags.split())
