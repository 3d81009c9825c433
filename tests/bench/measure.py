"""Times commands, and says how each compiler is asked for the same work."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from generate import Files

KILN = os.path.abspath(os.environ.get("KILN", "build/kiln"))
PEERS = ("glslc", "dxc", "slangc")


def find_peers() -> dict[str, str]:
    """A symlink to Kiln is no peer."""
    found = {name: shutil.which(name) for name in PEERS}
    return {name: path for name, path in found.items() if path and Path(path).resolve().name != "kiln"}


def write_files(folder: Path, files: Files) -> Path:
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / next(iter(files))


def command_for(compiler: str, program: str, source: Path, stage: str, output: Path) -> list[str]:
    """Validation is off for all. slangc's optimizer is a library that it may lack, and only slows it."""
    if compiler == "glslc":
        return [program, "-O", "-x", "hlsl", f"-fshader-stage={stage}", "-fentry-point=main", str(source), "-o", str(output)]
    if compiler == "slangc" or source.suffix == ".slang":
        start = [program, "slangc"] if compiler == "kiln" else [program, "-O0"]
        return [*start, str(source), "-target", "spirv", "-entry", "main", "-stage", stage, "-o", str(output)]
    profile = {"fragment": "ps_6_0", "compute": "cs_6_0"}[stage]
    return [program, *["dxc"] * (compiler == "kiln"), "-spirv", "-Vd", "-T", profile, "-E", "main", str(source), "-Fo", str(output)]


def run_once(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock, and in processor time."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        raise SystemExit(f"this failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def seconds(command: list[str]) -> float:
    """The best of 3 to 50 runs: as many as fit in a second."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 1 and len(times) < 50):
        times.append(run_once(command)[0])
    return min(times)


def processor_seconds(commands: list[list[str]]) -> list[float]:
    """Each command's best of 21 runs. They take turns, so that a slow spell of the machine meets all alike."""
    rounds = [[run_once(command)[1] for command in commands] for _ in range(21)]
    return [min(times) for times in zip(*rounds)]


def mebibytes(command: list[str]) -> float:
    """Peak resident memory. A child of Python itself would start with Python's."""
    report = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True).stderr
    return int(report.split()[-1]) / 1024
