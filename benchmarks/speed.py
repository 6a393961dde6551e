"""Times isel beside llc -O2, from IR text to an object file, on one thread each."""

import os
import re
import statistics
from collections import defaultdict
from pathlib import Path

from programs import ISEL, KERNEL, run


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
    """Makes one module, so that starting a process doesn't decide the ratio."""
    parts = [scratch / f"part{index}.ll" for index in range(len(sources))]
    for source, part in zip(sources, parts):
        text = source.read_text()
        for kernel in KERNEL.findall(text):
            text = re.sub(rf"@{re.escape(kernel)}(?![\w.$])", f"@{kernel}_{part.stem}", text)
        part.write_text(text)
    module = scratch / "module.ll"
    run("llvm-link-22", "-S", *parts, "-o", module)
    return module


def flags(module: Path, gpu: str) -> list[str]:
    return [f"-mcpu={gpu}", "-filetype=obj", "-o", str(module.with_suffix(".o"))]


def compare(module: Path, gpu: str) -> tuple[float, float]:
    """Returns llc's seconds without its start-up, and isel's with it."""
    empty = module.with_name("empty.ll")
    empty.write_text('target triple = "amdgcn-amd-amdhsa"\n')
    start_up = cpu_seconds(["llc-22", *flags(module, gpu), str(empty)], 5)
    return (cpu_seconds(["llc-22", "-O2", *flags(module, gpu), str(module)], 3) - start_up,
            cpu_seconds([str(ISEL), "-j1", *flags(module, gpu), str(module)], 15))


def milliseconds_by_pass(module: Path, gpu: str) -> dict[str, float]:
    samples = defaultdict(list)
    for _ in range(15):
        report = run(ISEL, "-j1", "-time-passes", *flags(module, gpu), module).stderr
        for time, name in re.findall(r"([\d.]+) ms +[\d.]+% +(\S+)", report):
            samples[name].append(float(time))
    return {name: statistics.median(times) for name, times in samples.items() if name != "total"}
