"""How each compiler is asked for the same work."""

import os
import shutil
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
