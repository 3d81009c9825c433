"""A translated kernel computes what its source does: OpenCL C as PoCL builds it, and LLVM IR as clang does."""

import itertools
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

import device
import generate
import tools

POCL_LIMIT = "--spirv-max-version=1.4"
SPELLINGS = [["--spirv-target-env=CL1.2"], ["--spirv-target-env=CL2.0"], ["--spirv-target-env=SPV-IR"],
             ["--spirv-target-env=SPV-IR", "--spirv-builtin-format=global"]]
SOURCES = sorted((tools.HERE / "opencl").glob("*.cl"))


def forward(ir):
    return tools.validate(tools.kiln(ir, POCL_LIMIT))


def reverse(module, flags, version, suffix):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel" + suffix)
        tools.kiln(module, "-r", *flags, "-o", path, version=version)
        tools.verified_text(path.read_bytes(), version)
        return path.read_bytes()


class Run(unittest.TestCase):
    def assert_computes(self, module, expected, items):
        self.assertTrue(any(expected))
        wrong = [(i, a, b) for i, (a, b) in enumerate(zip(device.execute(module, items), expected)) if a != b]
        self.assertEqual(wrong[:8], [], "(index, result, expected)")

    def test_opencl(self):
        """Each source meets both levels and both forms, and the versions take turns."""
        versions = itertools.cycle(tools.VERSIONS or [tools.newest()])
        for source, flags in itertools.product(SOURCES, [["-O0", "-g"], ["-O2"], ["-O2", "-S"]]):
            version = next(versions)
            with self.subTest(source=source.name, flags=flags, version=version):
                self.assert_computes(forward(tools.clang(source, version, *flags)), device.execute(source.read_bytes(), 16), 16)
            if "-S" in flags:
                next(versions)

    def test_round_trips(self):
        """Every spelling is verified by LLVM, and two for each source are run."""
        versions = itertools.cycle(tools.VERSIONS or [tools.newest()])
        for number, source in enumerate(SOURCES):
            module = forward(tools.clang(source, tools.newest(), "-O2", "-gline-tables-only"))
            for index, flags in enumerate(SPELLINGS):
                version, suffix = next(versions), [".ll", ".bc"][(index + number // 2) % 2]
                with self.subTest(source=source.name, flags=flags, version=version, suffix=suffix):
                    again = forward(reverse(module, flags, version, suffix))
                    if (index + number) % 2:
                        self.assert_computes(again, device.execute(source.read_bytes(), 16), 16)

    def test_llvm_spirv_reads_what_kiln_writes(self):
        """Kiln could misspell a builtin alike in both directions; its namesake could not."""
        for source in SOURCES:
            with self.subTest(source=source.name):
                ir = reverse(forward(tools.clang(source, tools.newest(), "-O2")), SPELLINGS[1], 19 if 19 in tools.VERSIONS else 15, ".bc")
                module = tools.run(tools.pocl() / "bin/llvm-spirv-19", POCL_LIMIT, stdin=ir)
                self.assert_computes(module, device.execute(source.read_bytes(), 16), 16)

    def test_pocl_uses_kiln_as_its_translator(self):
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "llvm-spirv")
            script.write_text('#!/bin/sh\ntouch "$0.used"\nKILN_LLVM_VERSION=19 exec "$KILN" llvm-spirv "$@"\n')
            script.chmod(0o755)
            modules = [Path(folder, source.stem) for source in SOURCES]
            for source, module in zip(SOURCES, modules):
                module.write_bytes(forward(tools.clang(source, tools.newest(), "-O2")))
            results = tools.run(sys.executable, device.__file__, *modules, POCL_PATH_LLVM_SPIRV=str(script), KILN=tools.KILN)
            self.assertTrue(script.with_suffix(".used").exists())
        self.assertTrue(json.loads(results) == [device.execute(source.read_bytes(), 16) for source in SOURCES])

    def check_ir(self, text):
        expected = device.execute_on_host(text)
        self.assert_computes(forward(text.encode()), expected, 1)
        return expected

    def test_ir(self):
        for source in sorted((tools.HERE / "ir").glob("*.ll")):
            with self.subTest(source=source.name):
                expected = self.check_ir(source.read_text())
                module = forward(tools.run(f"llvm-as-{tools.newest()}", source, "-o", "-"))
                self.assert_computes(forward(reverse(module, [], tools.newest(), ".bc")), expected, 1)

    def test_mixed_widths(self):
        for seed in range(int(os.environ.get("SEEDS", 6))):
            with self.subTest(seed=seed):
                self.check_ir(generate.mixed_widths(seed))

    def test_spirv(self):
        """Instructions that no LLVM IR becomes. Their results are in the file."""
        source = tools.HERE / "inputs/arithmetic.spvasm"
        module = tools.run(tools.pocl() / "bin/spirv-as", "--target-env", "spv1.4", source, "-o", "-")
        expected = [int(line.split()[-1]) & 0xFFFFFFFF for line in source.read_text().splitlines() if "; expect" in line]
        ir = reverse(module, ["--spec-const", "7:i32:5"], tools.newest(), ".ll")
        self.assert_computes(forward(ir), expected + [0], 1)
