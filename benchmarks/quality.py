"""Compares isel's code with llc's. Both run in the simulator, and must give the same results."""

import json
import re
from pathlib import Path

from launches import Json, unpack
from programs import GCNSIM, ISEL, run

Figures = dict[str, float]


def register_file(gpu: str) -> tuple[int, int, int]:
    """The registers of a lane, the step in which they are given out, and the most waves."""
    if gpu in ("gfx90a", "gfx942", "gfx950"):
        return 512, 8, 8
    if gpu in ("gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"):
        return 1536, 24, 16
    return (1024, 16, 16) if gpu.startswith("gfx1") else (256, 4, 10)


def waves_with(vgprs: int, gpu: str) -> int:
    registers, granule, most = register_file(gpu)
    return min(most, registers // max(granule, -(-vgprs // granule) * granule))


def simulate(code: Path, launches: list[Json]) -> list[Json]:
    code.with_suffix(".json").write_text(json.dumps({"launches": launches}))
    return list(json.loads(run(GCNSIM, code, code.with_suffix(".json")).stdout)["results"])


def agree(buffers: tuple[str, str], expect: Json | None) -> bool:
    if buffers[0] == buffers[1] or expect is None or not expect["type"].startswith("f"):
        return buffers[0] == buffers[1]
    values, bits = ([unpack(kind, bytes.fromhex(buffer)) for buffer in buffers]
                    for kind in (expect["type"], "u" + expect["type"][1:]))
    return all(abs(i - j) <= expect.get("ulp", 0) or abs(x - y) <= expect.get("abs", 0)
               for x, y, i, j in zip(*values, *bits))


def figures(code: Path, gpu: str, results: list[Json]) -> Figures:
    listing = run("llvm-objdump-22", "--disassemble", code).stdout
    # The padding after a function is s_nop or s_code_end, so none counts for the size.
    encodings = re.findall(r"^\t(?!s_nop|s_code_end)\w.*// [0-9A-F]+:((?: [0-9A-F]{8})+)", listing, re.MULTILINE)
    notes = run("llvm-readelf-22", "--notes", code).stdout
    [vgprs], [scratch] = (re.findall(rf"\.{key}: +(\d+)", notes)
                          for key in ("vgpr_count", "private_segment_fixed_size"))
    return {"size": sum(len(words.split()) for words in encodings),
            "1 / occupancy": 1 / waves_with(int(vgprs), gpu),
            "scratch": 256 + int(scratch),  # The ratio must be finite where one side has none.
            "executed": sum(result["instructions"] for result in results),
            "cycles": sum(result["cycles"] for result in results)}


def compare(source: Path, launches: list[Json], gpu: str) -> Figures:
    """Returns ours over llc's."""
    ours, theirs, unlinked = (source.with_suffix(suffix) for suffix in (".isel.hsaco", ".llc.hsaco", ".o"))
    run(ISEL, f"-mcpu={gpu}", "-filetype=hsaco", source, "-o", ours)
    run("llc-22", "-O2", f"-mcpu={gpu}", "-filetype=obj", source, "-o", unlinked)
    run("ld.lld-22", "-shared", unlinked, "-o", theirs)

    our_results, their_results = simulate(ours, launches), simulate(theirs, launches)
    for launch, our_result, their_result in zip(launches, our_results, their_results, strict=True):
        for index, pair in enumerate(zip(our_result["buffers"], their_result["buffers"], strict=True)):
            if not agree(pair, launch["args"][index].get("expect")):
                raise SystemExit(f"{launch['name']}: argument {index} differs from the result of llc's code")
    our_figures, their_figures = figures(ours, gpu, our_results), figures(theirs, gpu, their_results)
    return {name: value / their_figures[name] for name, value in our_figures.items()}
