"""The programs that execute jobs. Each serves many, because starting a driver takes longer than a test."""

import dataclasses
import glob
import json
import os
import select
import subprocess
import tempfile
from pathlib import Path
from typing import Iterable

from job import FORMATS, Job, Resource
from values import pack

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("KILN_TOOLS") or CACHE / "kiln/tools")
RECENT = TOOLS / "vulkan"
HAS_RECENT_TOOLS = (RECENT / "bin/spirv-val").exists()
DEADLINE = 60

# The values of Vulkan's enumerations.
STAGES = {
    "vertex": 0x1, "hull": 0x2, "domain": 0x4, "geometry": 0x8, "fragment": 0x10, "compute": 0x20,
    "amplification": 0x40, "mesh": 0x80, "raygeneration": 0x100, "anyhit": 0x200, "closesthit": 0x400, "miss": 0x800,
    "callable": 0x2000,
}
VIEW_TYPES = {"1d": 0, "2d": 1, "3d": 2, "cube": 3, "1d-array": 4, "2d-array": 5, "cube-array": 6, "buffer": 0}


def spirv_tool(name: str) -> str:
    return str(RECENT / "bin" / name) if HAS_RECENT_TOOLS else name


def lavapipe_environment() -> dict[str, str]:
    """Makes lavapipe the only driver, with subgroups of 8 on every processor."""
    manifests = glob.glob(f"{RECENT if HAS_RECENT_TOOLS else '/usr'}/share/vulkan/icd.d/lvp_icd*.json")
    environment = os.environ | {
        "VK_ICD_FILENAMES": ":".join(manifests),
        "VK_LOADER_LAYERS_DISABLE": "~implicit~",
        "LP_NATIVE_VECTOR_WIDTH": "256",
        "MESA_SHADER_CACHE_DISABLE": "true",
        "NODE_PATH": str(TOOLS / "npm/node_modules"),
    }
    if HAS_RECENT_TOOLS:
        environment["LD_PRELOAD"] = f"{RECENT}/lib/libstdc++.so.6 {RECENT}/lib/libvulkan.so.1"
    return environment


class Driver:
    """Sends a job as one line, and reads one line back: "ok", or what went wrong."""

    command: list[str]
    # The drivers free nothing, so they are replaced now and then.
    JOBS_PER_PROCESS = 200

    def __init__(self) -> None:
        self.process: subprocess.Popen | None = None
        self.log = tempfile.TemporaryFile()
        self.jobs = 0

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def ask(self, line: str) -> str | None:
        self.jobs += 1
        if self.jobs % self.JOBS_PER_PROCESS == 0:
            self.stop()
        self.log.seek(0)
        self.log.truncate()
        if not self.process:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log,
                                            text=True, env=lavapipe_environment())
        print(line, file=self.process.stdin, flush=True)
        is_ready = select.select([self.process.stdout], [], [], DEADLINE)[0]
        answer = self.process.stdout.readline().strip() if is_ready else f"no result in {DEADLINE} seconds"
        if answer == "ok":
            return None
        if not answer or not is_ready:
            self.stop()
        self.log.seek(0)
        return answer.replace("\\n", "\n") or "the driver stopped: " + self.log.read().decode(errors="replace")[-1000:]


class Vulkan(Driver):
    command = [str(HERE.parent.parent / "build/tools/run-vulkan")]

    @staticmethod
    def resource_words(resource: Resource) -> list:
        r = resource
        return ["resource", r.kind, r.path, r.set, r.binding, r.element, VIEW_TYPES[r.dimension], FORMATS[r.format][0],
                *r.size, r.mips, r.texel_bytes, int(r.is_linear), int(r.repeats), int(r.compares)]

    def execute(self, job: Job, options: Iterable = ()) -> str | None:
        words = list(options)
        names = [resource.name for resource in job.resources]
        for shader in job.shaders:
            words += ["shader", STAGES[shader.stage], shader.path, shader.entry_point]
        for resource in job.resources:
            words += self.resource_words(resource)
        for index, resource in enumerate(job.resources):
            for offset, name in resource.addresses.items():
                words += ["address", index, offset, names.index(name)]
        for number, value in job.constants.items():
            words += ["constant", number, value.size, int.from_bytes(pack([value]), "little")]
        counts = [job.draw[key] for key in ("vertices", "instances", "first_vertex", "first_instance", "patch")]
        return self.ask(" ".join(map(str, words + ["run", *job.groups, *job.size[:2], *counts])))


class Dawn(Driver):
    # Dawn refuses Debian 12's lavapipe. Its null back end still validates.
    command = ["sh", "-c", 'exec node "$@" 3>&1 >&2', "sh", str(HERE / "dawn.cjs"), "vulkan" if HAS_RECENT_TOOLS else "null"]

    def validate(self, path: Path) -> str | None:
        return self.ask(json.dumps({"validate": str(path)}))

    def execute(self, job: Job) -> str | None:
        return self.ask(json.dumps(dataclasses.asdict(job)))
