"""Finds the programs that the kernel tests need, and runs them."""

import functools
import os
import shutil
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
KILN = os.environ.get("KILN", str(HERE.parents[1] / "build/kiln"))
POCL = Path(os.environ.get("KILN_TOOLS", Path.home() / ".cache/kiln/tools")) / "pocl"
VERSIONS = [v for v in range(15, 23) if shutil.which(f"clang-{v}") and shutil.which(f"opt-{v}")]


def missing(reason):
    raise (AssertionError if os.environ.get("CI") == "true" else unittest.SkipTest)(reason)


def newest():
    return VERSIONS[-1] if VERSIONS else missing("no clang and opt from 15 to 22 are installed")


@functools.cache
def pocl():
    """Debian's PoCL takes no SPIR-V, so conda-forge's is installed. It brings llvm-spirv-19."""
    if not (POCL / "bin/llvm-spirv-19").exists():
        if not shutil.which("micromamba"):
            missing("PoCL comes from conda-forge, and micromamba is not installed")
        run("micromamba", "create", "-qy", "-p", POCL, "--override-channels", "-c", "conda-forge",
            "pocl-cpu=7.1", "llvm-spirv-19")
    return POCL


def run(*command, stdin=None, **environment):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, env=os.environ | environment)
    if done.returncode:
        raise AssertionError(f"{' '.join(map(str, command))} gave {done.returncode}:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def kiln(data, *flags, version=22):
    return run(KILN, "llvm-spirv", *flags, stdin=data, KILN_LLVM_VERSION=str(version))


def clang(source, version, *flags):
    """Version 15 stands for the releases with typed pointers."""
    typed = ["-Xclang", "-no-opaque-pointers"] if version == 15 else []
    return run(f"clang-{version}", "--target=spir64", "-cl-std=CL3.0", "-w", "-emit-llvm", "-c", *typed, *flags,
               source, "-o", "-")


def validate(module):
    run(pocl() / "bin/spirv-val", "-", stdin=module)
    return module


def disassemble(module):
    return run(pocl() / "bin/spirv-dis", "-", stdin=module).decode()


def verified_text(ir, version):
    done = subprocess.run([f"opt-{version}", "-passes=verify", "-S"], input=ir, capture_output=True)
    assert not done.returncode and b"invalid debug info" not in done.stderr, done.stderr.decode(errors="replace")
    return done.stdout.decode()
