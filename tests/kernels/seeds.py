"""Writes the tests' kernels as bitcode and as SPIR-V, for the fuzzers to start from."""

import sys
from pathlib import Path

import tools

folder = Path(sys.argv[1])
modules = {source.stem: tools.run(f"llvm-as-{tools.newest()}", source, "-o", "-") for source in tools.HERE.glob("*/*.ll")}
for source in tools.HERE.glob("*/*.cl"):
    for version in tools.VERSIONS:
        modules[f"{source.stem}-{version}"] = tools.clang(source, version, "-cl-std=CL2.0", "-O2")
for kind in ("bitcode", "spirv"):
    (folder / kind).mkdir(parents=True, exist_ok=True)
for name, bitcode in modules.items():
    (folder / "bitcode" / name).write_bytes(bitcode)
    (folder / "spirv" / name).write_bytes(tools.kiln(bitcode, "--spirv-ext=+all"))
folder.touch()
