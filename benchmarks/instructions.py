"""Counts what each pass executes, with callgrind. Unlike times, counts are the same in every run."""

import itertools
import re
from collections import Counter, defaultdict
from operator import itemgetter
from pathlib import Path

from programs import PLAIN_ISEL, run
from speed import flags

IR_INSTRUCTION = re.compile(r"^  [%a-z]", re.MULTILINE)
HEADING = re.compile(r"^; after (\S+): (.*)", re.MULTILINE)
END_OF_PASS = "gcnisel::driver::PassManager::lap*"
END_OF_READING = "gcnisel::driver::Driver::compile(*"
NOT_COUNTED = "gcnisel::driver::add_time*"
COLUMNS = {"instructions": ["Ir"], "cache misses": ["I1mr", "D1mr", "D1mw"], "mispredictions": ["Bcm", "Bim"]}


def passes_in_order(module: Path, gpu: str) -> list[str]:
    """One name for each stretch that -time-passes measures."""
    printed = run(PLAIN_ISEL, "-print-after=all", *flags(module, gpu), module).stderr
    names = ["read"]
    for _, headings in itertools.groupby(HEADING.findall(printed), key=itemgetter(1)):
        passes = [name for name, _ in headings]
        if "build-dag" in passes:
            first = passes.index("build-dag")
            names += [*passes[:first], "analyse", *passes[first:], "emit"]
        else:
            names += [*passes, "analyse"]
    return names + ["link"]


def count_by_pass(module: Path, gpu: str) -> dict[str, Counter[str]]:
    dumps = module.with_name("callgrind.out")
    run("valgrind", "--tool=callgrind", "--cache-sim=yes", "--branch-sim=yes", "--combine-dumps=yes",
        f"--dump-before={END_OF_READING}", f"--dump-before={END_OF_PASS}", f"--toggle-collect={NOT_COUNTED}",
        "--collect-atstart=yes", f"--callgrind-out-file={dumps}",
        PLAIN_ISEL, "-j1", "-time-passes", *flags(module, gpu), module)
    text = dumps.read_text()
    events = re.findall(r"^events: (.*)", text, re.MULTILINE)[0].split()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    stretches = re.findall(r"^totals: (.*)", text, re.MULTILINE)
    for name, totals in zip(passes_in_order(module, gpu), stretches, strict=True):
        counts[name].update(dict(zip(events, map(int, totals.split()))))
    return counts


def report(module: Path, gpu: str) -> None:
    size, counts = len(IR_INSTRUCTION.findall(module.read_text())), count_by_pass(module, gpu)
    counts["total"] = sum(counts.values(), Counter[str]())
    print(f"{f'for each of {size} IR instructions':36}", *(f"{column:>14}" for column in COLUMNS))
    for name, events in counts.items():
        print(f"{name:36}", *(f"{sum(events[event] for event in column) / size:14.1f}" for column in COLUMNS.values()))
