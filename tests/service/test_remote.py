"""KILN_SERVER, and the recipes that use it."""

import http.server
import json
import shutil
import signal
import subprocess
import sys
import threading

from harness import KILN, ROOT, Case, shader, wait_for

RECIPES = ROOT / "docs/recipes"
COMPILE = "dxc -spirv -T cs_6_0 a.hlsl -Fo a.spv"


class Remote(Case):
    def setUp(self):
        super().setUp()
        self.write({"a.hlsl": shader("N", '#include "n.h"\n'), "n.h": "#define N 1\n"})
        self.kiln(COMPILE)
        self.expected = self.read("a.spv")

    def compile(self, url, status=0, **env):
        (self.root / "a.spv").unlink(missing_ok=True)
        done = self.kiln(COMPILE, env={"KILN_SERVER": url, **env}, status=status)
        self.assertEqual(self.read("a.spv") if (self.root / "a.spv").exists() else None, None if status else self.expected)
        return done.stderr

    def proxy(self, daemon, tamper):
        """A server in front of kilnd. tamper(number, reply) gives the status, headers and body to send."""
        calls = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                calls.append((self.path, body))
                reply = daemon.call(self.command, self.path, body)
                status, headers, data = tamper(len(calls), reply) or (reply.status, {}, reply.body)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            do_PUT = do_POST

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", calls

    def test_only_missing_files_are_uploaded(self):
        url, calls = self.proxy(self.daemon(), lambda *_: None)
        for uploads in 2, 0, 1:
            calls.clear()
            self.assertEqual(self.compile(url, KILN_FALLBACK="never"), "")
            self.assertEqual(sum("blobs" in path for path, _ in calls), uploads)
            if not uploads:
                self.write({"n.h": "#define N 1 // edited\n"})

    def test_messages_and_reflection_are_the_same_either_way(self):
        daemon = self.daemon()
        self.write({"bad.slang": shader("missing"), "good.slang": shader("1", "#warning careful\n")})
        results = []
        for env in {}, {"KILN_SERVER": daemon.url}:
            bad = self.kiln("slangc -o a.spv", self.root / "bad.slang", env=env, status=255)
            good = self.kiln("slangc good.slang -o a.wgsl -reflection-json r.json", env=env)
            results.append((bad.stderr, good.stderr, self.read("a.wgsl"), self.read("r.json")))
        self.assertEqual(results[0], results[1])
        self.assertTrue(bad.stderr.startswith(f"{self.root}/bad.slang:3:"))
        self.assertEqual(daemon.stats()["compiles"], 2)

    def test_an_outage_is_remembered(self):
        daemon = self.daemon()
        daemon.signal_workers(signal.SIGSTOP)
        self.assertIn("Timeout", self.compile(daemon.url, KILN_TIMEOUT="0.5"))
        self.assertIn("a moment ago", self.compile(daemon.url))
        daemon.stop()
        self.assertIn(daemon.url, self.compile(daemon.url, status=1, KILN_FALLBACK="never"))

    def test_a_wrong_token_fails(self):
        self.write({"tokens": "good farm compile\nreader viewer read\n"})
        daemon = self.daemon("--tokens", self.root / "tokens")
        self.assertEqual(self.compile(daemon.url, KILN_TOKEN="good"), "")
        self.assertIn("401", self.compile(daemon.url, status=1, KILN_TOKEN="bad"))
        self.assertIn("403", self.compile(daemon.url, status=1, KILN_TOKEN="reader"))

    def test_busy_is_retried(self):
        url, _ = self.proxy(self.daemon(), lambda number, _: {1: (429, {"Retry-After": "0"}, b""), 2: (503, {"Retry-After": "1"}, b"")}.get(number))
        self.assertEqual(self.compile(url), "")

    def test_another_build_or_a_damaged_reply_falls_back(self):
        daemon = self.daemon()
        for old, new, cause in (b'"build_id":"', b'"build_id":"0', "build id"), (b'"base64":"AwIj', b'"base64":"AAAA', "damaged"):
            url, _ = self.proxy(daemon, lambda _, reply: (reply.status, {}, reply.body.replace(old, new)))
            self.assertIn(cause, self.compile(url))

    def test_arguments_that_json_cannot_carry_are_compiled_locally(self):
        self.write({"b.hlsl": shader(), "flags": b"-spirv -T cs_6_0 b.hlsl -fspv-entrypoint-name=caf\xe9",
                    "list.cfg": b"b.hlsl -T cs -X -fspv-entrypoint-name=caf\xe9"})
        server = {"KILN_SERVER": self.daemon().url}
        for line, output in ("dxc @flags -Fo b.spv", "b.spv"), ("build -p SPIRV -c list.cfg -o out", "out/b.spirv"):
            self.assertIn("not UTF-8", self.kiln(line, env=server).stderr)
            self.assertIn(b"caf\xe9", self.read(output))
        self.assertIn("not UTF-8", self.kiln("--print-request dxc @flags", status=1).stderr)

    def test_a_broken_batch_resends_its_unfinished_jobs(self):
        self.write({"b.hlsl": shader("N"), "list.cfg": "b.hlsl -T cs -D N={0,1,2,3,4,5,6,7,8,9}"})
        url, calls = self.proxy(self.daemon(), lambda number, reply: number == 3 and (200, {}, b"".join(reply.body.splitlines(True)[:5])[:-9]))
        self.kiln("build -p SPIRV -B -c list.cfg -o local")
        self.kiln("build -p SPIRV -B -c list.cfg -o remote --serial", env={"KILN_SERVER": url, "KILN_FALLBACK": "never"})
        self.assertEqual([len(json.loads(body)["jobs"]) for path, body in calls if path == "/v1/batch"], [10, 10, 6])
        self.assertEqual(self.read("remote/b.spirv"), self.read("local/b.spirv"))


class Recipes(Case):
    def checkout(self, name):
        files = {f"shaders/s{i}.slang": shader(f"{i} + N", f'#include "{"ab"[i % 2]}.h"\n') for i in range(12)}
        self.write({**files, "include/a.h": "#define N 100\n", "include/b.h": "#define N 200\n"}, name)
        shutil.copy(RECIPES / "CMakeLists.txt", self.root / name)
        self.command("cmake", "-G", "Ninja", "-B", "build", f"-DKILN={KILN}", "-DSHADER_FLAGS=-g", cwd=name)

    def modules(self, name):
        return {file.name: file.read_bytes() for file in (self.root / name / "build").glob("*.spv")}

    def test_cmake(self):
        daemon = self.daemon()
        self.env["KILN_SERVER"] = daemon.url
        self.checkout("one")
        self.command("ninja", cwd="one/build")
        first = self.modules("one")
        self.assertEqual((len(first), daemon.stats()["compiles"]), (12, 12))

        self.checkout("somewhere/else")
        self.command("ninja", cwd="somewhere/else/build")
        self.assertEqual((self.modules("somewhere/else"), daemon.stats()["hits"], daemon.stats()["compiles"]), (first, 12, 12))

        self.write({"one/include/a.h": "#define N 300\n"})
        self.assertIn("[6/6]", self.command("ninja", cwd="one/build").stdout)
        second = self.modules("one")
        self.assertEqual({name for name in first if first[name] != second[name]}, {f"s{i}.spv" for i in range(0, 12, 2)})
        self.assertIn("no work", self.command("ninja", cwd="one/build").stdout)

        # Half are hits, and then the server dies with a compile in hand.
        self.write({"somewhere/else/include/a.h": "#define N 300\n", "somewhere/else/include/b.h": "#define N 400\n"})
        daemon.signal_workers(signal.SIGSTOP)
        with subprocess.Popen(["ninja", "-j1"], cwd=self.root / "somewhere/else/build", env=self.env, stdout=subprocess.PIPE) as ninja:
            wait_for(lambda: daemon.stats()["busy_workers"])
            daemon.process.kill()
            daemon.process.wait()
            self.assertIn(b"compiling locally", ninja.communicate()[0])
        self.assertEqual(ninja.returncode, 0)
        self.write({"one/include/b.h": "#define N 400\n"})
        self.command("ninja", cwd="one/build", env={"KILN_SERVER": ""})
        self.assertEqual(self.modules("somewhere/else"), self.modules("one"))

    def test_ci_job_and_asset_script(self):
        daemon = self.daemon()
        self.env.update(KILN_SERVER=daemon.url, PATH=f"{KILN.parent}:{self.env['PATH']}")
        self.write({"shaders/a.slang": shader("QUALITY"), "shaders/shaders.cfg": "a.slang -T cs -D QUALITY={0,1}\n"})
        self.assertIn("2 misses", self.command("sh", RECIPES / "ci.sh").stdout)
        self.command(sys.executable, RECIPES / "assets.py", "shaders", "out")
        self.assertEqual(sorted(file.name for file in (self.root / "out").iterdir()), [f"a.QUALITY={i}.spv" for i in range(3)])
        self.write({"shaders/a.slang": shader("missing")})
        self.assertIn("a.slang:3:", self.command(sys.executable, RECIPES / "assets.py", "shaders", "out", status=1).stderr)
