"""Kiln beside llvm-spirv-19, one process for each translation, and how Kiln's cost grows."""

import statistics
import tempfile
from pathlib import Path

import generate
import tools
from timing import mebibytes, middle_round, processor_seconds, run_once


def best(commands, runs):
    """The commands take turns, so that a busy moment costs each alike."""
    return [min(times) for times in zip(*([run_once(command)[0] for command in commands] for _ in range(runs)))]


def commands(path, *flags):
    arguments = [*flags, str(path), "-o", str(path.with_suffix(".out"))]
    return [tools.KILN, "llvm-spirv", *arguments], [str(tools.pocl() / "bin/llvm-spirv-19"), *arguments]


def compare(title, paths, runs, *flags):
    ours, theirs = map(statistics.geometric_mean, zip(*(best(commands(path, *flags), runs) for path in paths)))
    print(f"| {title} | {ours * 1000:.1f} ms | {theirs * 1000:.1f} ms | {theirs / ours:.1f} |", flush=True)


def save(folder, name, bitcode):
    """Both tools read the same SPIR-V, which the peer wrote."""
    path = Path(folder, name + ".bc")
    path.write_bytes(bitcode)
    tools.run(tools.pocl() / "bin/llvm-spirv-19", path)
    return path


def main():
    version = max(v for v in tools.VERSIONS if v <= 19)
    with tempfile.TemporaryDirectory() as folder:
        small = [save(folder, source.stem, tools.clang(source, version, "-O1")) for source in sorted(tools.HERE.glob("opencl/*.cl"))
                 if source.stem != "idioms"]  # the peer cannot translate that one
        short, long = (save(folder, str(size), tools.run(f"llvm-as-{version}", stdin=generate.long_module(size).encode()))
                       for size in (10_000, 100_000))
        print("| Translation | Kiln | llvm-spirv-19 | Ratio |\n|---|---|---|---|")
        compare("Small kernels to SPIR-V", small, 15)
        compare("Small kernels to bitcode", [path.with_suffix(".spv") for path in small], 15, "-r")
        compare("100,000 instructions to SPIR-V", [long], 3)
        compare("100,000 instructions to bitcode", [long.with_suffix(".spv")], 3, "-r")

        print("\n| From 10,000 to 100,000 instructions | Time | Memory |\n|---|---|---|")
        for title, suffix, flags in (("To SPIR-V", ".bc", []), ("To bitcode", ".spv", ["-r"])):
            pair = [commands(path.with_suffix(suffix), *flags)[0] for path in (short, long)]
            times = middle_round(lambda: processor_seconds(pair[0]), lambda: processor_seconds(pair[1]), 11)
            peaks = [mebibytes(command) for command in pair]
            print(f"| {title} | {times[1] / times[0]:.1f} times | {peaks[1] / peaks[0]:.1f} times, to {peaks[1]:.0f} MiB |")


if __name__ == "__main__":
    main()
