"""Compiles IR, with this project's compiler or with llc, and runs it in the simulator."""

import json
import math
import os
import struct
import subprocess
import tempfile
from pathlib import Path

RDNA = ["gfx1030", "gfx1100", "gfx1201"]
GPUS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", *RDNA]
WAVE64 = "-mattr=+wavefrontsize64"
TOOLS = Path(os.environ.get("TOOLS", "tools"))
HEADER = 'target triple = "amdgcn-amd-amdhsa"\n'
VERSION_5 = '!llvm.module.flags = !{!9999}\n!9999 = !{i32 1, !"amdhsa_code_object_version", i32 500}\n'
FLOAT_CODES = {16: "e", 32: "f", 64: "d"}

# What has run in the simulator so far.
FIRED_RULES, OUR_OPCODES, LLC_OPCODES = set(), set(), set()


class OurCode(bytes):
    """Its `stats` are those of `isel -stats=json`."""


class LlcCode(bytes):
    pass


def is_rdna(gpu):
    return gpu.startswith("gfx1")


def descends_from(gpu, oldest):
    """Whether the GPU has what came with `oldest`, or is in that list. RDNA parted from the others after gfx906."""
    if isinstance(oldest, list):
        return gpu in oldest
    if oldest in RDNA:
        return is_rdna(gpu) and gpu >= oldest
    return oldest <= ("gfx906" if is_rdna(gpu) else gpu)


def tool(*command, stdin=b"", accept=(0,)):
    done = subprocess.run(command, input=stdin, capture_output=True)
    if done.returncode not in accept:
        output = (done.stderr or done.stdout).decode()[:2000]
        raise AssertionError(f"{command[0]} exited with {done.returncode}:\n{output}")
    return done.stdout


def isel(text, gpu, *flags, filetype="hsaco"):
    with tempfile.NamedTemporaryFile() as stats:
        code = OurCode(tool(TOOLS / "isel", f"-mcpu={gpu}", f"-filetype={filetype}", "-verify-each", "-stats=json",
                            f"-stats-file={stats.name}", *flags, "-", "-o", "-", stdin=text.encode()))
        code.stats = json.loads(Path(stats.name).read_text())
    return code


def llc_object(text, gpu, *flags):
    text += VERSION_5 * ("!llvm.module.flags" not in text)
    return tool("llc-22", "-O2", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", *flags, "-o", "-",
                stdin=text.encode())


def link(*objects):
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{i}.o") for i in range(len(objects))]
        for path, contents in zip(paths, objects):
            path.write_bytes(contents)
        tool("ld.lld-22", "-shared", "--no-undefined", *paths, "-o", Path(scratch, "linked"))
        return Path(scratch, "linked").read_bytes()


def llc(text, gpu, *flags):
    return LlcCode(link(llc_object(text, gpu, *flags)))


def launch(kernel, grid, group, *args):
    """An argument is a buffer's bytes, the size of one that starts as zeros, or its JSON."""
    described = [{"buffer": a.hex()} if isinstance(a, bytes) else {"zeros": a} if isinstance(a, int) else a
                 for a in args]
    return {"kernel": kernel, "grid": [grid, 1, 1], "group": [group, 1, 1], "args": described}


def run_launches(command, code, launches, accept=(0,)):
    """Returns each launch's result, with its buffers as bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "code").write_bytes(code)
        Path(scratch, "launches").write_text(json.dumps({"launches": launches}))
        output = tool(*command, Path(scratch, "code"), Path(scratch, "launches"), accept=accept)
    results = json.loads(output)["results"]
    for result in results:
        if "error" in result:
            raise AssertionError(result["error"])
        result["buffers"] = [None if data is None else bytes.fromhex(data) for data in result["buffers"]]
    return results


def simulate(code_object, launches):
    results = run_launches([TOOLS / "gcnsim", "-list-opcodes"], code_object, launches, accept=(0, 1))
    opcodes = {opcode for result in results for opcode in result["opcodes"]}
    if isinstance(code_object, OurCode):
        FIRED_RULES.update(rule["name"] for rule in code_object.stats["rules"])
        OUR_OPCODES.update(opcodes)
    elif isinstance(code_object, LlcCode):
        LLC_OPCODES.update(opcodes)
    return results


def interpret(text, launches, *flags):
    return run_launches([TOOLS / "interpret", *flags], text.encode(), launches)


def pack(values, size):
    return b"".join((value % 256**size).to_bytes(size, "little") for value in values)


def unpack(data, size):
    return [int.from_bytes(data[i:i + size], "little") for i in range(0, len(data) - size + 1, size)]


def float_of(bits, width):
    return struct.unpack("<" + FLOAT_CODES[width], bits.to_bytes(width // 8, "little"))[0]


def bits_of(value, width):
    return int.from_bytes(struct.pack("<" + FLOAT_CODES[width], value), "little")


def floats_agree(got, want, width, ulps=0, distance=0):
    """Any NaN equals any other, and so do the zeros."""
    a, b = float_of(got, width), float_of(want, width)
    if not (math.isfinite(a) and math.isfinite(b)):
        return a == b or (math.isnan(a) and math.isnan(b))
    sign = 1 << (width - 1)
    steps = abs((-(got ^ sign) if got & sign else got) - (-(want ^ sign) if want & sign else want))
    return steps <= ulps or abs(a - b) <= distance
