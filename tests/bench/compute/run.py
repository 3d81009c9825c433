"""Times Kiln's and a peer's modules for the shaders in this folder on lavapipe. docs/output.md gives the method.

A shader's comments give its `groups`, and each binding's kind and contents: listed values, or a size in words or
texels with `random` or `resulting`, and `floats` or `uints`.
"""

import argparse
import math
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parents[1] / "runner")]

from drivers import Vulkan
from job import DRAW_DEFAULTS, Job, Resource, Shader, parse_size
from compilers import KILN, command_for, find_peers
from values import pack, parse_values

PAGE = HERE.parents[2] / "docs/output.md"
BINDING = re.compile(r"^// (storage|uniform|texture|image) (\d+): (.*)$", re.MULTILINE)
ROUNDS = 100
TOLERANCE = 2e-3
OP_FUNCTION = 54


def count_instructions(module: Path) -> int:
    """Those from the first function on."""
    words, opcodes, position = array("I", module.read_bytes()), [], 5
    while position < len(words):
        opcodes.append(words[position] & 0xFFFF)
        position += words[position] >> 16
    return len(opcodes) - opcodes.index(OP_FUNCTION)


def contents(description: str, rng: random.Random) -> bytes:
    size, origin, kind, *_ = description.split()
    if origin not in ("random", "resulting"):
        return pack(parse_values(description))
    count = math.prod(map(int, size.split("x"))) * (4 if "x" in size else 1)
    if origin == "resulting":
        return bytes(4 * count)
    return rng.randbytes(4 * count) if kind == "uints" else array("f", [rng.random() for _ in range(count)]).tobytes()


class Benchmark:
    def __init__(self, source: Path, folder: Path, vulkan: Vulkan) -> None:
        self.source, self.folder, self.vulkan = source, folder, vulkan
        text, rng = source.read_text(), random.Random(0)
        self.groups = [int(word) for word in re.findall(r"^// groups: (.*)$", text, re.MULTILINE)[0].split()]
        self.bindings = [(Resource(description, kind, str(folder / number), binding=int(number),
                                   size=parse_size(description.split(), [1, 1, 1])), contents(description, rng))
                         for kind, number, description in BINDING.findall(text)]

    def compile(self, compiler: str, program: str) -> Path:
        module = self.folder / f"{compiler}.spv"
        subprocess.run(command_for(compiler, program, self.source, "compute", module), check=True)
        return module

    def execute(self, modules: list[Path], rounds: int = 0) -> None:
        for resource, data in self.bindings:
            Path(resource.path).write_bytes(data)
        job = Job([Shader("compute", str(module), "main") for module in modules], {}, self.groups, DRAW_DEFAULTS, [1, 1, 1],
                  [resource for resource, _ in self.bindings])
        if problem := self.vulkan.execute(job, ["time", rounds, self.folder / "times"] if rounds else []):
            raise SystemExit(f"{self.source.name}: {problem}")

    def results(self, module: Path) -> list[int | float]:
        self.execute([module])
        return [value for resource, _ in self.bindings if "resulting" in resource.name
                for value in array("f" if "floats" in resource.name else "I", Path(resource.path).read_bytes())]

    def check(self, modules: list[Path]) -> None:
        ours, theirs = map(self.results, modules)
        if len(set(ours)) < 32:
            raise SystemExit(f"{self.source.name}: the results are too alike to show anything")
        for index, (a, b) in enumerate(zip(ours, theirs)):
            if a != b and not (isinstance(a, float) and math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)):
                raise SystemExit(f"{self.source.name}: result {index} is {a} from Kiln, and {b} from the peer")

    def milliseconds(self, modules: list[Path]) -> tuple[float, ...]:
        self.execute(modules, ROUNDS)
        return struct.unpack(f"{len(modules)}d", (self.folder / "times").read_bytes())


def measure(sources: list[Path], peer: str, program: str, folder: Path) -> str:
    rows = [["Shader", "Kiln (ms)", f"{peer} (ms)", "Ratio", "Kiln's instructions", f"{peer}'s", "Ratio"], ["---"] * 7]
    vulkan, ratios = Vulkan(), []
    for source in sources:
        benchmark = Benchmark(source, folder, vulkan)
        modules = [benchmark.compile("kiln", KILN), benchmark.compile(peer, program)]
        benchmark.check(modules)
        times, sizes = benchmark.milliseconds(modules), [count_instructions(module) for module in modules]
        ratios.append((times[0] / times[1], sizes[0] / sizes[1]))
        rows.append([source.stem.replace("_", " "), *(f"{each:.1f}" for each in times), f"{ratios[-1][0]:.2f}",
                     *map(str, sizes), f"{ratios[-1][1]:.2f}"])
    vulkan.stop()
    time, size = (f"**{geometric_mean(column):.2f}**" for column in zip(*ratios))
    return "".join(f"| {' | '.join(row)} |\n" for row in [*rows, ["Geometric mean", "", "", time, "", "", size]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, default=sorted(HERE.glob("*.hlsl")))
    parser.add_argument("--write", action="store_true", help="put the table in docs/output.md")
    arguments = parser.parse_args()
    peers = find_peers()
    peer = next((name for name in ("dxc", "glslc") if name in peers), None)
    if not peer:
        raise SystemExit("neither dxc nor glslc is on PATH")
    os.environ["LP_NUM_THREADS"] = "0"  # the queue's own thread does the work
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as folder:
        table = measure(arguments.sources, peer, peers[peer], Path(folder))
    print(table)
    if arguments.write:
        PAGE.write_text(re.sub(r"(<!-- compute -->\n)(\|.*\n)*", lambda marker: marker[1] + table, PAGE.read_text()))


if __name__ == "__main__":
    main()
