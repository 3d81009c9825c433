"""POST /v1/compile, and the routes around it."""

import base64
import json
import re
import signal
from pathlib import Path

import directives
import drivers
import interface
import job
import jsonschema
import values
from harness import CONTRACT, Case, code, request, sha256, shader, validator, wait_for

SLANG = {
    "post/blur.slang": '// run: spirv\n// expect output: 42\nimport color;\n#include "../lib/table.h"\n' + shader("brighten(BASE + RADIUS)"),
    "lib/color.slang": "public int brighten(int value) { return value * 3; }\n",
    "lib/table.h": "#define BASE 10\n",
}
HLSL = {"a.hlsl": shader("twice(21)", '#include "inc/twice.hlsli"\n'), "inc/twice.hlsli": "int twice(int x) { return 2 * x; }\n"}


class Compile(Case):
    def assert_writes_42(self, name):
        test = directives.read_test(self.root / "post/blur.slang")
        work = job.make_job(test, [("compute", self.root / name, interface.read_spirv(self.read(name)))], self.root)
        vulkan = drivers.Vulkan()
        self.addCleanup(vulkan.log.close)
        self.addCleanup(vulkan.stop)
        self.assertFalse(vulkan.execute(work))
        self.assertIsNone(values.compare(test.expected["output"].values, Path(work.resources[0].path).read_bytes(), 0))

    def test_same_bytes_as_the_command_and_hits_after_a_restart(self):
        daemon = self.daemon()
        self.write({**SLANG, **HLSL})
        self.kiln("slangc post/blur.slang -target spirv -I lib -DRADIUS=4 -o slang.spv")
        self.kiln("dxc -spirv -T cs_6_0 a.hlsl -Fo hlsl.spv")
        bodies = {
            "slang.spv": request(SLANG["post/blur.slang"], "post/blur.slang", SLANG, include_dirs=["lib"], defines={"RADIUS": "4"}),
            "hlsl.spv": request(HLSL["a.hlsl"], "a.hlsl", HLSL, options={"profile": "cs_6_0", "validate": True}),
        }
        for cache, stop in ("miss", signal.SIGKILL), ("hit", signal.SIGTERM), ("hit", None):
            for name, body in bodies.items():
                reply = daemon.compile(body)
                self.assertEqual((reply["cache"], code(reply)), (cache, self.read(name)))
                self.assertEqual(sorted(reply["dependencies"]), sorted(body["files"]))
                self.assertEqual(reply["validated"], name == "hlsl.spv")
            if stop:
                daemon.restart(stop)
        for name in bodies:
            self.assert_writes_42(name)

    def test_bare_file(self):
        daemon = self.daemon()
        expected = code(daemon.compile(request(shader("N"), defines={"N": "7"})))
        path = "/v1/compile?input=main.slang&target=spirv&define=N=7"
        for _ in range(3):
            self.assertEqual(daemon.call("POST", path, shader("N"), {"Accept": "application/octet-stream"}).body, expected)
            self.assertEqual(code(daemon.call("POST", path, shader("N")).json), expected)
        self.assertNotEqual(code(daemon.call("POST", path + "1", shader("N")).json), expected)
        self.assertEqual(daemon.call("POST", path, shader("M"), {"Accept": "application/octet-stream"}).status, 422)
        self.assertIn("'colour'", daemon.call("POST", path + "&colour=1", shader()).json["detail"])

    def test_command_lines_and_printed_requests(self):
        daemon = self.daemon()
        self.write(HLSL)
        self.kiln("dxc -spirv -T cs_6_0 a.hlsl -fvk-u-shift 5 all -Fo a.spv")
        printed = json.loads(self.kiln("--print-request dxc -spirv -T cs_6_0 a.hlsl -fvk-u-shift 5 all").stdout)
        validator(json.dumps({"$ref": "#/components/schemas/CompileRequest"})).validate(printed)
        self.assertEqual(code(daemon.compile(printed)), self.read("a.spv"))
        files = {**printed["files"], "flags": {"text": "-T cs_6_0 -fvk-u-shift 5 all"}}
        reply = daemon.compile({"tool": "dxc", "args": ["-spirv", "@flags", "a.hlsl"], "files": files})
        self.assertEqual((reply["cache"], code(reply)), ("hit", self.read("a.spv")))

    def test_errors_are_cached_with_their_places(self):
        daemon = self.daemon()
        body = request("")
        body["files"]["main.slang"] = {"base64": base64.b64encode(shader("missing /* \xe9 */").encode("latin-1")).decode()}
        first, second = daemon.compile(body, 422), daemon.compile(body, 422)
        self.assertEqual((second["cache"], second["diagnostics"]), ("hit", first["diagnostics"]))
        self.assertEqual([first["diagnostics"][0][name] for name in ("file", "line", "column")], ["main.slang", 3, 27])
        self.assertNotIn("output", first)

    def test_wrong_requests_name_their_cause(self):
        daemon = self.daemon()
        good = request(shader())
        for body, cause in [
            ("{", "not JSON"), ("[]", "object"), ('{"input": 1, "input": 2}', "duplicate"),
            ({**good, "colour": 1}, "'colour'"), ({**good, "target": "dxil"}, "dxil"),
            ({**good, "input": "other.slang"}, "other.slang"), ({**good, "options": {"fast": True}}, "'fast'"),
            ({**good, "options": {"validate": 1}}, "'validate'"), ({**good, "options": {"matrix_layout": "x"}}, "row_major"),
            ({**good, "defines": {"A": 1}}, "'A'"), ({**good, "entry_points": [{"name": "main", "stage": "x"}]}, "stage"),
            ({"input": "main.slang", "files": good["files"]}, "'target'"), ({"input": "a", "target": "spirv"}, "'files'"),
            ({**good, "files": {"main.slang": {"base64": "!"}}}, "base64"), (request("", "main.txt"), "language"),
            (request("", files={"./main.slang": ""}), "twice"), ({**good, "target": "llvm"}, "llvm"),
            ({**good, "entry_points": [{"name": "main\0x"}]}, "NUL"), ({**good, "options": {"extensions": ["SPV_X"]}}, "SPV_X"),
            ({"tool": "dxc", "args": ["-T", "cs_6_0", "main.slang"], "files": good["files"]}, "DXIL"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, daemon.compile(body, 400)["detail"])
        self.assertEqual(daemon.call("GET", "/v1/nothing").status, 404)
        reply = daemon.call("GET", "/v1/compile")
        self.assertEqual((reply.status, reply.headers["Allow"]), (405, "POST"))

    def test_limits(self):
        daemon = self.daemon()
        self.assertIn("64 MiB", daemon.compile(b"", 413, headers={"Content-Length": str((64 << 20) + 1)})["detail"])
        self.assertIn("64 MiB", daemon.compile(bytes((64 << 20) + 1), 413)["detail"])
        self.assertIn("64 MiB", daemon.compile((bytes(1 << 20) for _ in range(65)), 413)["detail"])
        self.assertIn("32 MiB", daemon.call("POST", "/v1/compile?input=a.slang&target=spirv", bytes((32 << 20) + 1)).json["detail"])
        self.assertIn("20,000", daemon.compile(request("", files={f"{i}.h": "" for i in range(20000)}), 413)["detail"])
        self.assertIn("2,000,000", daemon.compile("[" + "0," * 2000001 + "0]", 413)["detail"])
        self.assertIn("200", daemon.compile(request('#include "main.slang"\n'), 422)["diagnostics"][0]["message"])

    def test_no_request_reads_a_file_of_the_servers(self):
        daemon = self.daemon()
        self.write({"secret.h": "#define SECRET 1\n", "flags": "-spirv -T cs_6_0 main.slang"})
        daemon.compile(request(shader("SECRET", f'#include "{self.root}/secret.h"\n')), 422)
        daemon.compile(request(shader("SECRET", '#include "secret.h"\n'), include_dirs=[str(self.root)]), 422)
        daemon.compile({"tool": "dxc", "args": [f"@{self.root}/flags"], "files": request(shader())["files"]}, 400)

    def test_blobs(self):
        daemon = self.daemon()
        source = shader().encode()
        digest = sha256(source)
        body = {**request(""), "files": {"main.slang": {"sha256": digest}}, "options": {"inline": False}}
        self.assertEqual(daemon.compile(body, 409)["missing"], [digest])
        self.assertEqual(daemon.call("PUT", f"/v1/blobs/{digest}", source + b" ").status, 400)
        self.assertEqual(daemon.call("GET", f"/v1/blobs/{digest}").status, 404)
        self.assertEqual(daemon.call("PUT", f"/v1/blobs/{digest}", source).status, 201)
        self.assertEqual(daemon.call("POST", "/v1/blobs/missing", {"digests": [digest, "0" * 64]}).json["missing"], ["0" * 64])
        output = daemon.compile(body)["output"]
        self.assertNotIn("base64", output)
        inline = daemon.compile(request(shader()))
        self.assertEqual((inline["cache"], code(inline)), ("hit", daemon.call("GET", f"/v1/blobs/{output['sha256']}").body))

    def test_metrics_and_logs(self):
        daemon = self.daemon()
        for _ in range(3):
            reply = daemon.call("POST", "/v1/compile", request(shader()), {"X-Request-Id": "build-17"})
        self.assertEqual(reply.headers["X-Request-Id"], "build-17")
        daemon.call("GET", '/%22%0a%ff')
        stats = daemon.stats()
        self.assertEqual([stats[name] for name in ("hits", "misses", "compiles")], [2, 1, 1])
        self.assertAlmostEqual(stats["saved_seconds"], 2 * stats["compile_seconds"])
        text = daemon.call("GET", "/metrics").body.decode()
        self.assertIn("kiln_cache_hits_total 2\n", text)
        self.assertIn("kiln_compile_request_seconds_count 3\n", text)
        lines = wait_for(lambda: daemon.log("request")[3:] and daemon.log("request"))
        self.assertEqual([(line["request_id"], line["cache"]) for line in lines[:2]], [("build-17", "miss"), ("build-17", "hit")])
        self.assertEqual(lines[3]["path"], '/"\n\xff')
        self.assertIn("66.7%", self.kiln("stats", env={"KILN_SERVER": daemon.url}).stdout)

    def test_the_contract_is_served_and_sound(self):
        daemon = self.daemon()
        self.assertEqual(daemon.call("GET", "/openapi.json").json, CONTRACT)
        for schema in CONTRACT["components"]["schemas"].values():
            jsonschema.Draft202012Validator.check_schema(schema)
        for kind, name in re.findall(r'"#/components/(\w+)/(\w+)"', json.dumps(CONTRACT)):
            self.assertIn(name, CONTRACT["components"][kind])
        self.assertEqual(daemon.call("GET", "/v1/info").json["targets"], CONTRACT["components"]["schemas"]["Target"]["enum"])
        self.assertEqual([daemon.call("GET", path).status for path in ("/healthz", "/readyz", "/")], [200] * 3)
