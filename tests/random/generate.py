"""Writes seeded random shader tests, alternately HLSL and Slang: generate.py FOLDER FIRST_SEED COUNT."""

import sys
from pathlib import Path

from program import Program

if __name__ == "__main__":
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True)
    for seed in range(first, first + count):
        (folder / f"{seed}.{'slang' if seed % 2 else 'hlsl'}").write_text(Program(seed).write())
