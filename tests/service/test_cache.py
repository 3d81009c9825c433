"""The cache is exact, and shares what it can."""

import collections
import hashlib
import random
import signal
import sqlite3

from harness import Case, code, essence, long_shader, request, shader, wait_for


class Project:
    """A program that random edits change in ways that matter, and in ways that do not."""

    def __init__(self, random, language):
        self.random, self.language = random, language
        self.values = dict(blank=0, comment="", header_blank=0, scale=2, statement="", pragma="", shadow=None, unused=0,
                           module=1, module_blank=0, order=("a", "b"), define=None, idle=None, option=None, name="main")

    def edit(self):
        choices = dict(
            blank=range(4), comment=["", "/* x */ ", "/* longer */ "], header_blank=range(3), scale=[2, 3],
            statement=["", "", "output[1] = undeclared;", "output[1] = __LINE__;", "float2 v = float4(1, 2, 3, 4);",
                       "output[1] = 2.5;", "output[1] = (;"],
            pragma=["", "", "#pragma pack_matrix(row_major)", "#warning careful", "#error no"],
            shadow=[None, None, 7, 8], unused=range(100), module=["1", "2", "2", "FROM_FLAG", "nothing"], module_blank=range(3),
            order=[("a", "b"), ("b", "a")], define=[None, "5", "6"], idle=[None, "1", "2"], name=["main", "other"],
            option=[None, None, ("matrix_layout", "row_major"), ("debug_info", "lines"), ("optimization", 0),
                    ("warnings_as_errors", ["all"]), ("reflection", True), ("debug_source", True)])
        name = self.random.choice(sorted(choices))
        self.values[name] = self.random.choice(choices[name])

    def request(self):
        v = self.values
        use = "import helper;" if self.language == "slang" else '#include "helper.slang"'
        files = {
            "a/pick.h": "\n" * v["header_blank"] + f"int pick() {{ return {v['scale']}; }}\n",
            "b/pick.h": "int pick() { return 100; }\n",
            "a/helper.slang": "\n" * v["module_blank"] + f"int help() {{ return {v['module']}; }}\n",
            "unused.h": f"// {v['unused']}\n",
        }
        if v["shadow"]:
            files["pick.h"] = f"int pick() {{ return {v['shadow']}; }}\n"
        main = "\n" * v["blank"] + f"""{v['pragma']}
#include "pick.h"
{use}
#ifndef FROM_FLAG
#define FROM_FLAG 0
#endif
struct Data {{ float2x3 m; }};
StructuredBuffer<Data> data;
RWStructuredBuffer<int> output;
[shader("compute")] [numthreads(1, 1, 1)]
void main() {{
    output[0] = pick() + help() + FROM_FLAG + int(data[0].m[1][2]);
    {v['comment']}{v['statement']}
}}
"""
        defines = {name: value for name, value in (("FROM_FLAG", v["define"]), ("IDLE", v["idle"])) if value}
        return request(main, f"{v['name']}.{self.language}", files, include_dirs=list(v["order"]), defines=defines,
                       entry_points=[{"name": "main", "stage": "compute"}], options=dict([v["option"]] if v["option"] else []))


class Cache(Case):
    def test_every_cached_answer_equals_a_fresh_compile(self):
        cached, fresh = self.daemon(), self.daemon("--cache-size", "1")
        seen = collections.Counter()
        for seed in range(20):
            project = Project(random.Random(seed), ("slang", "hlsl")[seed % 2])
            for step in range(30):
                project.edit()
                body = project.request()
                reply, expected = cached.compile(body, None), fresh.compile(body, None)
                self.assertEqual(expected["cache"], "miss")
                self.assertEqual(essence(reply), essence(expected), (seed, step, project.values))
                seen[reply["cache"], reply["ok"], bool(reply["diagnostics"])] += 1
            if seed % 7 == 6:
                cached.restart()
        for kind in ("hit", True, False), ("hit", True, True), ("hit", False, True), ("miss", True, False):
            self.assertGreater(seen[kind], 10, seen)

    def test_what_hits_and_what_misses(self):
        daemon = self.daemon()
        main, files = shader("N", '#include "n.h"\n'), {"lib/n.h": "#define N 1\n"}
        for cache, text, more, fields in [
            ("miss", main, {}, {}),
            ("hit", main, {"unrelated.h": "x"}, {}),
            ("hit", "// a comment\n" + main, {}, {}),
            ("hit", main, {}, {"defines": {"UNUSED": "1"}}),
            ("hit", main, {}, {"options": {"matrix_layout": "column_major"}}),
            ("miss", main, {"n.h": "#define N 2\n"}, {}),
            ("miss", main, {}, {"options": {"matrix_layout": "row_major"}}),
            ("miss", main, {}, {"options": {"debug_info": "lines"}}),
            ("miss", "\n" + main, {}, {"options": {"debug_info": "lines"}}),
        ]:
            with self.subTest((text[:12], more, fields)):
                reply = daemon.compile(request(text, files={**files, **more}, include_dirs=["lib"], **fields))
                self.assertEqual(reply["cache"], cache)

    def test_an_unrelated_edit_needs_no_worker(self):
        daemon = self.daemon()
        daemon.compile(request(shader(), files={"other.h": "1"}))
        daemon.signal_workers(signal.SIGSTOP)
        self.assertEqual(daemon.compile(request(shader(), files={"other.h": "2"}))["cache"], "hit")

    def test_identical_requests_cause_one_compile(self):
        daemon = self.daemon()
        daemon.signal_workers(signal.SIGSTOP)
        connections = [daemon.send("POST", "/v1/compile", request(shader())) for _ in range(32)]
        wait_for(lambda: daemon.stats()["busy_workers"] == 1)
        daemon.compile("{}", 400)  # parsed after those before it
        daemon.signal_workers(signal.SIGCONT)
        replies = [daemon.receive(connection).json for connection in connections]
        uses = collections.Counter(reply["cache"] for reply in replies)
        self.assertEqual((uses["miss"], daemon.stats()["compiles"], len({code(reply) for reply in replies})), (1, 1, 1))
        self.assertGreater(uses["joined"], 24)

    def test_purge(self):
        daemon = self.daemon()
        key = [daemon.compile(request(shader())) for _ in range(3)][0]["key"]
        self.assertEqual([daemon.call("DELETE", f"/v1/results/{key}").status for _ in range(2)], [204, 404])
        self.assertEqual(daemon.compile(request(shader()))["cache"], "miss")

    def test_eviction_keeps_what_is_used(self):
        daemon = self.daemon("--cache-size", "1M")
        hot, cold = request(shader("-1")), request(shader("-2"))
        daemon.compile(cold)
        for i in range(120):
            daemon.compile(hot)
            daemon.compile(request(long_shader(100, i)))
        self.assertGreater(daemon.stats()["cache_evictions"], 0)
        self.assertLessEqual(sum(file.stat().st_size for file in daemon.cache.iterdir()), 1 << 20)
        daemon.restart()
        self.assertEqual([daemon.compile(body)["cache"] for body in (hot, cold)], ["hit", "miss"])

    def test_a_newer_schema_is_left_alone(self):
        daemon = self.daemon()
        daemon.stop()
        database = sqlite3.connect(daemon.cache / "cache.sqlite")
        self.assertEqual(database.execute("PRAGMA user_version").fetchone(), (1,))
        database.execute("PRAGMA user_version = 99")
        database.close()
        before = (daemon.cache / "cache.sqlite").read_bytes()
        daemon.start()
        self.assertEqual([daemon.compile(request(shader()))["cache"] for _ in range(2)], ["miss", "hit"])
        daemon.stop()
        self.assertIn("newer", daemon.log("cache_error")[0]["detail"])
        self.assertEqual((daemon.cache / "cache.sqlite").read_bytes(), before)

    def test_a_cache_in_the_first_format_opens_whole(self):
        daemon = self.daemon()
        daemon.stop()
        (daemon.cache / "cache.sqlite").unlink()
        blob = b"#define OLD 1\n"
        key = b"b" + hashlib.sha256(blob).digest()
        database = sqlite3.connect(daemon.cache / "cache.sqlite")
        database.executescript("""
            CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL);
            CREATE INDEX entries_by_use ON entries (used);
            CREATE TABLE contents (id INTEGER PRIMARY KEY, checksum BLOB NOT NULL, value BLOB NOT NULL);
            CREATE TRIGGER drop_contents AFTER DELETE ON entries BEGIN DELETE FROM contents WHERE id = old.id; END;
            PRAGMA user_version = 1;""")
        database.execute("INSERT INTO entries VALUES (1, ?, 1)", [key])
        database.execute("INSERT INTO contents VALUES (1, ?, ?)", [hashlib.sha256(key + blob).digest(), blob])
        database.commit()
        database.close()
        daemon.start()
        self.assertEqual(daemon.call("GET", f"/v1/blobs/{key[1:].hex()}").body, blob)
