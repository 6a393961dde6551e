#!/usr/bin/env python3
"""Compares isel with llc-22 -O2 in compile time and in code, on the kernels in benchmarks/kernels."""

import argparse
import statistics
import tempfile
from pathlib import Path

import chart
import instructions
import quality
import speed
from launches import read_launches
from programs import ROOT, compile_opencl

PASSES_IN_CHART = 27
HAS_MATRIX_UNITS = ("gfx908", "gfx90a", "gfx94", "gfx95", "gfx11", "gfx12")


def report_code(sources: list[Path], files: list[Path], gpu: str) -> chart.Panel:
    rows = {source.stem: quality.compare(file, read_launches(source), gpu) for source, file in zip(sources, files)}
    columns = list(rows[sources[0].stem])
    means = {column: statistics.geometric_mean(row[column] for row in rows.values()) for column in columns}
    print(f"{'isel / llc -O2':20}", *(f"{column:>14}" for column in columns))
    for name, row in [*rows.items(), ("geometric mean", means)]:
        print(f"{name:20}", *(f"{ratio:14.2f}" for ratio in row.values()))
    cycles = {name: rows[name]["cycles"] for name in sorted(rows, key=lambda name: rows[name]["cycles"])}
    return chart.Panel(f"Modelled cycles on {gpu}, isel / llc -O2", cycles, parity=1)


def report_time(module: Path, gpu: str) -> chart.Panel:
    llc, isel = speed.compare(module, gpu)
    print(f"llc -O2 {llc:.3f} s without its start-up, isel {isel:.4f} s: {llc / isel:.1f} times as fast")
    passes = sorted(speed.milliseconds_by_pass(module, gpu).items(), key=lambda item: -item[1])
    bars = dict(passes[:PASSES_IN_CHART]) | {"all others": sum(time for _, time in passes[PASSES_IN_CHART:])}
    return chart.Panel(f"Milliseconds by pass; llc -O2 takes {llc * 1000:,.0f} in all", bars)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="IR files to time instead; their code is not compared")
    parser.add_argument("--mcpu", default="gfx942", help="gfx803 or later")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the figures too")
    output.add_argument("--instructions", action="store_true", help="count what each pass executes, and nothing else")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, files, panels = Path(name), args.files, []
        if not files:
            sources = sorted(ROOT.glob("benchmarks/kernels/*.cl"))
            if args.mcpu.startswith(HAS_MATRIX_UNITS):
                sources += sorted(ROOT.glob("benchmarks/kernels/matrix/*.cl"))
            files = [compile_opencl(source, args.mcpu, scratch) for source in sources]
            if not args.instructions:
                panels.append(report_code(sources, files, args.mcpu))
        module = speed.link(files, scratch)
        if args.instructions:
            instructions.report(module, args.mcpu)
        else:
            panels.append(report_time(module, args.mcpu))
    if args.chart:
        args.chart.write_text(chart.draw(panels))


if __name__ == "__main__":
    main()
