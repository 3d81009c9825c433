"""Measures Kiln beside the peers on PATH. docs/performance.md gives the method, and --write updates its tables."""

import argparse
import re
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import chart
import generate
import permutations
from compilers import KILN, command_for, find_peers, write_files
from timing import mebibytes, middle_round, processor_seconds, seconds

DOCS = Path(__file__).resolve().parents[2] / "docs"
Table = list[list[str]]

SCALING = {
    "Functions": (generate.functions, 2000),
    "Statements in one function": (generate.statements, 4000),
    "Macro expansions": (generate.macro_expansions, 10000),
    "Includes": (generate.includes, 1000),
    "Slang modules with generics and interfaces": (generate.slang_modules, 200),
}


def measure_peers(folder: Path, writes: bool) -> Table:
    def shipped(*names: str) -> generate.Files:
        return {name: (generate.SHADERS / name).read_text() for name in names}

    shaders = {"tonemap": shipped("tonemap.hlsl"), "lit": shipped("lit.hlsl", "lighting.hlsli"),
               "layered": generate.layered(1000), "many layers": generate.layered(5000)}
    compilers = {"kiln": KILN} | find_peers()
    table, times = [["Shader", "Lines", *compilers]], {}
    for name, files in shaders.items():
        source = write_files(folder / name, files)
        lines = sum(text.count("\n") for text in files.values())
        row, cells = times.setdefault(f"{name}, {lines:,} lines", {}), []
        for compiler, program in compilers.items():
            command = command_for(compiler, program, source, "fragment", folder / "out.spv")
            row[compiler] = 1000 * seconds(command)
            ratio = f" (**{row[compiler] / row['kiln']:.0f}x**)" if compiler != "kiln" else ""
            cells.append(f"{row[compiler]:,.1f} ms{ratio}, {mebibytes(command):.0f} MiB")
        table.append([name, f"{lines:,}", *cells])
    if writes:
        (DOCS / "performance.svg").write_text(chart.draw(times))
    return table


def compare(small: float, large: float) -> list[str]:
    return [f"{small:.1f} to {large:.1f}", f"{large / small:.1f}"]


def measure_scaling(folder: Path, _: bool) -> Table:
    table = [["What grows", "Count", "Time (ms)", "Ratio", "Memory (MiB)", "Ratio"]]
    for name, (generator, count) in SCALING.items():
        sources = [write_files(folder / f"{name} {size}", generator(size)) for size in (count, 10 * count)]
        commands = [command_for("kiln", KILN, source, "compute", folder / "out.spv") for source in sources]
        times = middle_round(lambda: 1000 * processor_seconds(commands[0]), lambda: 1000 * processor_seconds(commands[1]), 41)
        table.append([name, f"{count:,} to {10 * count:,}", *compare(*times), *compare(*map(mebibytes, commands))])

    memory: dict[int, float] = {}

    def batch(count: int) -> float:
        cost = permutations.through_service(folder, count, 1)
        memory[count] = cost.mebibytes
        return 1000 * cost.seconds

    times = middle_round(lambda: batch(100), lambda: batch(1000), 3)
    return [*table, ["Permutations in a batch", "100 to 1,000", *compare(*times), *compare(memory[100], memory[1000])]]


def measure_permutations(folder: Path, _: bool) -> Table:
    """Each figure is the median of five rounds, in which all take turns."""
    count, dxc = 1000, find_peers().get("dxc")
    source = write_files(folder / "source", permutations.FILES)
    ways = {"`kilnd`, one worker": lambda: permutations.through_service(folder, count, 1).seconds,
            "`kilnd`, two workers": lambda: permutations.through_service(folder, count, 2).seconds,
            "`kiln build`, every core": lambda: permutations.through_build(source, count),
            "`kiln dxc`, one at a time": lambda: permutations.one_at_a_time("kiln", KILN, source, count)}
    if dxc:
        ways["dxc, one at a time"] = lambda: permutations.one_at_a_time("dxc", dxc, source, count)
    usual = [statistics.median(times) for times in zip(*[[way() for way in ways.values()] for _ in range(5)])]
    return [["How", "Compiles a second", "Times the last"],
            *[[name, f"{count / time:,.1f}", f"{usual[-1] / time:.1f}"] for name, time in zip(ways, usual)]]


def measure_limits(folder: Path, _: bool) -> Table:
    table = [["Limit", "Refused in"]]
    for name, files in generate.past_limits().items():
        command = command_for("kiln", KILN, write_files(folder / name, files), "compute", folder / "out.spv")
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
        if done.returncode <= 0 or "E0002" not in done.stderr:
            raise SystemExit(f"{name}: no limit was named\n{done.stderr[:1000]}")
        table.append([name, f"{1000 * (time.perf_counter() - start):,.0f} ms"])
    return table


BENCHMARKS = {"peers": measure_peers, "permutations": measure_permutations, "scaling": measure_scaling,
              "limits": measure_limits}


def markdown(table: Table) -> str:
    rows = [table[0], ["---"] * len(table[0]), *table[1:]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, action="append")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.only or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="kiln-bench-") as folder:
            text = markdown(BENCHMARKS[name](Path(folder), arguments.write))
        print(text, flush=True)
        if arguments.write:
            page = DOCS / "performance.md"
            page.write_text(re.sub(rf"(<!-- {name} -->\n)(\|.*\n)*", lambda marker: marker[1] + text, page.read_text()))


if __name__ == "__main__":
    main()
