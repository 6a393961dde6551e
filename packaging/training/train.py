"""Runs an instrumented isel as users would, so that it leaves a profile in the current folder."""

import subprocess
import sys
from pathlib import Path

import branches
import raw_loops
import tiles

ROOT = Path(__file__).resolve().parents[2]
GPUS = ("gfx900", "gfx942", "gfx1100", "gfx1201")


def main(isel: str) -> None:
    # The stored kernels are small, and bring variety. The generated ones show what is hot in large functions.
    stored = [path.read_text() for path in sorted(ROOT.glob("tests/run/kernels/*.ll"))]
    for gpu in GPUS:
        generated = branches.module(), raw_loops.module(), *tiles.modules(gpu)
        for text in [*generated, *(stored if gpu.startswith("gfx9") else [])]:  # Some need waves of 64 lanes.
            # Triton and clang ask for assembly. Two threads would lose counts.
            for file_type in ("hsaco", "asm") if gpu == "gfx942" else ("hsaco",):
                subprocess.run([isel, "-j1", f"-mcpu={gpu}", f"-filetype={file_type}", "-", "-o", "-"],
                               input=text.encode(), capture_output=True, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
