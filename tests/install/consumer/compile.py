"""Compiles standard input, with the installed package's own copy of each library."""

import sys
from pathlib import Path

import gcnisel

sys.stdout.buffer.write(gcnisel.compile(sys.stdin.read(), "gfx900").output)
loaded = [line for line in Path("/proc/self/maps").read_text().splitlines() if "libabsl" in line]
assert loaded and all(str(Path(gcnisel.__file__).resolve().parent) in line for line in loaded), loaded
