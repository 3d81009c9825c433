"""Runs shader tests: run.py [--target spirv|wgsl] [--peer COMPILER] [FILE or FOLDER]... See docs/testing.md."""

import argparse
import multiprocessing
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import drivers
from directives import TARGETS, Test, read_test
from interface import Interface, read_spirv, read_wgsl
from job import make_job
from values import compare

KILN = os.path.abspath(os.environ.get("KILN", "build/kiln"))
PROFILES = {"vertex": "vs", "hull": "hs", "domain": "ds", "geometry": "gs", "fragment": "ps", "compute": "cs",
            "amplification": "as", "mesh": "ms"}
REPORTED = re.compile(r"^(?:(.*?):(\d+):\d+|kiln): (error|warning)\[(\w+)\]: (.*)$", re.MULTILINE)
CRASH = re.compile(r"internal compiler error|Sanitizer|runtime error:")
PEER_FAULT = re.compile(r"the compiler crashed|the module is invalid|generated SPIR-V is invalid")
# The extensions that Debian 12's lavapipe and spirv-val both know.
OLD_EXTENSIONS = re.compile(r"SPV_GOOGLE_|SPV_EXT_(demote|shader_viewport|shader_stencil)|SPV_KHR_(storage_buffer|"
                            r"\d+bit_storage|shader_draw|multiview|non_semantic|physical_storage|vulkan_memory|terminate)")

vulkan, dawn = None, None


class Failure(Exception):
    pass


class NeedsRecentTools(Exception):
    pass


@dataclass
class Case:
    test: Test
    target: str
    variant: list[str]
    checks_text: bool  # patterns describe the optimized output
    peer: str | None = None  # a dxc or slangc that compiles it in Kiln's place

    def __str__(self) -> str:
        return " ".join([str(self.test.path), self.target, *self.variant, *["by", self.peer] * bool(self.peer)])


def require(problem: str | None) -> None:
    if problem:
        raise Failure(problem)


def command_line(case: Case, stage: str, entry_point: str | None, output: Path) -> list[str]:
    test = case.test
    flags = test.flags + case.variant
    tool = Path(case.peer).name if case.peer else test.tool
    # slangc's optimizer is a library that it may lack.
    program = [case.peer, *["-O0"] * (tool == "slangc")] if case.peer else [KILN, tool]
    if tool == "slangc":
        chosen = ["-entry", entry_point, "-stage", stage] if entry_point and "-entry" not in flags else []
        return [*program, test.path.name, "-target", case.target, *chosen, *flags, "-o", str(output)]
    profile = f"{PROFILES.get(stage, 'lib') if entry_point else 'lib'}_6_8"
    chosen = ["-T", profile] * ("-T" not in flags) + ["-E", entry_point] * bool(entry_point and "-E" not in flags)
    if stage not in PROFILES and entry_point and "-T" not in flags:
        chosen = ["-T", profile]
    return [*program, f"-{case.target}", *chosen, *flags, test.path.name, "-Fo", str(output)]


def check_diagnostics(test: Test, output: str) -> str | None:
    """Every marked diagnostic must be reported, and every error must be marked."""
    reported = set(REPORTED.findall(output))
    for wanted in test.diagnostics:
        found = {(file, line, severity, code, message) for file, line, severity, code, message in reported
                 if (not file or (file, line) == (test.path.name, str(wanted.line))) and severity == wanted.severity
                 and wanted.code in (None, code) and wanted.text in message}
        if not found:
            return f"line {wanted.line} has no such {wanted.severity}"
        reported -= found
    marks_warnings = any(wanted.severity == "warning" for wanted in test.diagnostics)
    return next((f"an unexpected {each[2]}" for each in reported if each[2] == "error" or marks_warnings), None)


def compile_stage(case: Case, stage: str, entry_point: str | None, output: Path) -> None:
    test = case.test
    command = command_line(case, stage, entry_point, output)
    if any(pattern.subject == "reflection" for pattern in test.patterns):
        command += ["-reflection-json", str(output.with_suffix(".json"))]
    done = subprocess.run(command, cwd=test.path.parent, capture_output=True, text=True, errors="replace",
                          timeout=drivers.DEADLINE)
    if done.returncode < 0 or CRASH.search(done.stderr):
        problem = f"the compiler crashed, with status {done.returncode}"
    elif bool(done.returncode) != test.must_fail or output.exists() == test.must_fail:
        problem = "the compile should fail, and write nothing" if test.must_fail else "the compile failed"
    else:
        problem = None if case.peer else check_diagnostics(test, done.stderr)
    require(problem and f"{problem}\n(cd {test.path.parent}; {shlex.join(command[:-2])})\n{done.stderr[:3000]}")


def validate_spirv(case: Case, path: Path, interface: Interface) -> None:
    if not drivers.HAS_RECENT_TOOLS and not all(map(OLD_EXTENSIONS.match, interface.extensions)):
        raise NeedsRecentTools
    is_packed = re.search(r"(scalar|dx|c)-layout|(Scalar|CData)\w*Layout|\w\*|Ptr\b|Pointer\b", case.test.path.read_text(errors="replace"))
    is_library = not interface.entry_point or "-fspv-target-env=universal1.5" in case.test.flags
    command = [drivers.spirv_tool("spirv-val"), str(path), "--target-env", "spv1.6" if is_library else "vulkan1.3"]
    done = subprocess.run(command + ["--scalar-block-layout"] * bool(is_packed), capture_output=True, text=True)
    require(done.returncode and f"the module is invalid: {done.stderr}")


def output_text(subject: str, path: Path) -> str:
    if subject == "spirv":
        return subprocess.run([drivers.spirv_tool("spirv-dis"), str(path)], capture_output=True, text=True, check=True).stdout
    return (path.with_suffix(".json") if subject == "reflection" else path).read_text()


def check_patterns(case: Case, paths: list[Path]) -> None:
    for subject in {pattern.subject for pattern in case.test.patterns} & {case.target, "reflection"}:
        text = "".join(output_text(subject, path) for path in paths)
        if subject == "reflection":
            text = re.sub(r"\s+", " ", text)
        for pattern in case.test.patterns:
            if pattern.subject == subject and bool(re.search(pattern.regex, text, re.MULTILINE)) != pattern.is_wanted:
                raise Failure(f"the {subject} output {'lacks' if pattern.is_wanted else 'contains'} /{pattern.regex}/")


def stages_of(test: Test) -> list[tuple[str, str | None]]:
    """What to compile, one module each. No entry point means the whole file."""
    if "-T" in test.flags and not test.run or "-entry" in test.flags and not test.run:
        return [("compute", None)]
    if test.diagnostics and len(test.entry_points) > 1:
        return [("compute", None)]
    has_main = re.search(r"\bmain\s*\(", test.path.read_text(errors="replace"))
    return test.entry_points or [("compute", "main" if has_main else None)]


def run_case(case: Case, folder: Path) -> None:
    test = case.test
    if test.needs_recent_tools and not drivers.HAS_RECENT_TOOLS:
        raise NeedsRecentTools
    modules = []
    for index, (stage, entry_point) in enumerate(stages_of(test)):
        path = folder / f"{index}.{'spv' if case.target == 'spirv' else 'wgsl'}"
        compile_stage(case, stage, entry_point, path)
        if test.must_fail:
            return
        if case.target == "spirv":
            interface = read_spirv(path.read_bytes())
            validate_spirv(case, path, interface)
            if test.tool == "dxc" and stage not in PROFILES:
                interface.entry_point = entry_point  # a library holds them all
        else:
            if "wgsl" not in test.run or not drivers.HAS_RECENT_TOOLS:  # running it validates it
                require(dawn.validate(path))
            interface = read_wgsl(path.read_bytes())
        modules.append((stage, path, interface))
    if case.checks_text:
        check_patterns(case, [path for _, path, _ in modules])
    if case.target not in test.run:
        return
    if case.target == "wgsl" and not drivers.HAS_RECENT_TOOLS:
        raise NeedsRecentTools

    job = make_job(test, modules, folder)
    require((vulkan if case.target == "spirv" else dawn).execute(job))
    for resource in job.resources:
        if expected := test.expected.get(resource.name):
            difference = compare(expected.values, Path(resource.path).read_bytes(), test.tolerance)
            require(difference and f"{resource.name}: {difference}")


def judge(case: Case) -> tuple[str, str]:
    try:
        with tempfile.TemporaryDirectory(prefix="kiln-test-") as folder:
            run_case(case, Path(folder))
    except NeedsRecentTools:
        return "failed" if os.environ.get("CI") else "skipped", f"{case}: needs conda-forge's lavapipe; install micromamba"
    except (Failure, ValueError, subprocess.SubprocessError) as failure:
        return judge_peer(case, str(failure)) if case.peer and not case.variant else ("failed", f"{case}: {failure}")
    return "passed", ""


def judge_peer(case: Case, failure: str) -> tuple[str, str]:
    """Tells a peer's own faults from a disagreement."""
    if judge(replace(case, variant=["-O0"]))[0] == "passed":
        return "passed", f"{case}: agrees only with its optimizer off"
    if fault := PEER_FAULT.search(failure):
        return "skipped", f"{case}: {fault[0]}"
    return "failed", f"{case}: {failure}"


def start_worker() -> None:
    """The drivers end when their input closes."""
    global vulkan, dawn
    vulkan, dawn = drivers.Vulkan(), drivers.Dawn()


def cases_of(test: Test, targets: list[str], peers: list[str]) -> list[Case]:
    cases = []
    for target in dict.fromkeys(target for target in test.run + test.compile if target in targets):
        cases += [Case(test, target, variant, True) for variant in test.variants or [[]]]
        if target == "spirv" and target in test.run and not any(re.match(r"-O[\dd]", flag) for flag in test.flags):
            cases.append(Case(test, target, (test.variants or [[]])[0] + ["-O0"], False))
    return cases + [Case(test, "spirv", [], False, peer) for peer in peers if "spirv" in test.run]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path("tests/shaders")])
    parser.add_argument("--target", choices=TARGETS, action="append")
    parser.add_argument("--peer", action="append", default=[], help="also run what this dxc or slangc makes of each test")
    arguments = parser.parse_args()
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    cases = []
    for root in arguments.paths:
        for path in sorted([*root.rglob("*.slang"), *root.rglob("*.hlsl")]) if root.is_dir() else [root]:
            try:
                test = read_test(path)
                cases += cases_of(test, arguments.target or TARGETS, arguments.peer) if test else []
            except ValueError as problem:
                print(f"FAILED {path}: {problem}")
                counts["failed"] += 1

    with multiprocessing.Pool(min(len(os.sched_getaffinity(0)), len(cases) // 16 + 1), start_worker) as pool:
        for verdict, message in pool.imap(judge, cases, chunksize=4):
            counts[verdict] += 1
            if verdict == "failed" or message and arguments.peer:
                print("FAILED" if verdict == "failed" else "NOTE", message.rstrip(), flush=True)
    if counts["skipped"] and not drivers.HAS_RECENT_TOOLS:
        print("Some tests were skipped: they need conda-forge's lavapipe, which `make test` installs if it finds micromamba.")
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count or verdict != "skipped"))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
