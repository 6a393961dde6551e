#!/usr/bin/env python3
"""Times isel beside llc-22 -O2, from IR text to an object file, on one thread each.

The files are linked into one module, so that starting a process doesn't decide the ratio.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KERNEL = re.compile(r"^define [^@]*amdgpu_kernel [^@]*@([\w.$]+)\(", re.MULTILINE)


def cpu_seconds(command: list[str], runs: int) -> float:
    """The median of user and system time together."""
    samples = []
    for _ in range(runs):
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            raise SystemExit(f"{command[0]} failed")
        samples.append(usage.ru_utime + usage.ru_stime)
    return float(statistics.median(samples))


def link(sources: list[Path], scratch: Path) -> Path:
    parts = [scratch / f"{index}.ll" for index in range(len(sources))]
    for source, part in zip(sources, parts):
        text = source.read_text()
        for kernel in KERNEL.findall(text):
            text = re.sub(rf"@{re.escape(kernel)}(?![\w.$])", f"@{kernel}_{part.stem}", text)
        part.write_text(text)
    module = scratch / "module.ll"
    subprocess.run(["llvm-link-22", "-S", "--suppress-warnings", *parts, "-o", module], check=True)
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="IR that llc accepts")
    parser.add_argument("--mcpu", default="gfx900")
    parser.add_argument("--isel", default=str(ROOT / "bazel-bin/tools/isel"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        module, empty = link(args.files, scratch), scratch / "empty.ll"
        empty.write_text('target triple = "amdgcn-amd-amdhsa"\n')
        flags = [f"-mcpu={args.mcpu}", "-filetype=obj", "-o", str(scratch / "out.o")]
        start_up = cpu_seconds(["llc-22", *flags, str(empty)], 5)
        llc = cpu_seconds(["llc-22", "-O2", *flags, str(module)], 1) - start_up
        isel = cpu_seconds([args.isel, "-j1", *flags, str(module)], 5)
    print(f"llc -O2 {llc:.3f} s without its start-up, isel {isel:.3f} s: {llc / isel:.1f} times as fast")


if __name__ == "__main__":
    main()
