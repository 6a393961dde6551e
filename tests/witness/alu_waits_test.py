"""LLVM's hazard passes must find nothing to add to RDNA code that has our waits for the ALUs.

The code is random sequences of instructions that share a few registers, and what we make of the stored kernels.
"""

import random
import re
import struct
import unittest

from llvm_hazards import additions
from references import TRIPLE, functions_of, isel, tool
from wait_states_test import HERE, PROBE

GPUS = ["gfx1030", "gfx1100", "gfx1151", "gfx1201"]
SEQUENCES = 600
LENGTH = 12
COMMON = ["v_mov_b32 v0, 0", "v_mov_b32 v1, v2", "v_mov_b32 v3, 1", "v_mov_b32 v3, s4", "v_add_f32 v2, v0, v1",
          "v_add_f32 v3, s6, v3", "v_fma_f32 v1, v0, v2, v3", "v_rcp_f32 v0, v1", "v_exp_f32 v2, v3", "v_nop",
          "v_readfirstlane_b32 s5, v0", "v_cndmask_b32 v3, v1, v2, {vcc}", "v_cndmask_b32 v3, v1, v2, {mask}",
          "v_cmp_eq_u32 {vcc}, 0, v0", "v_cmp_eq_u32 {mask}, v1, v0", "v_cmpx_eq_u32 0, v1", "s_mov_b32 s4, 0",
          "s_mov_b32 s6, s5", "s_mov_{bits} {vcc}, {mask}", "s_mov_{bits} {exec}, {mask}", "s_mov_{bits} {exec}, -1",
          "v_permlanex16_b32 v2, v0, s4, s5", "ds_swizzle_b32 v9, v9", "v_div_fmas_f32 v0, v1, v2, v3",
          "v_swap_b32 v0, v1"]
SALU_SGPRS, VALU_VCC, VALU_SGPRS, VALU_VGPRS = 0x1, 0x2, 0xe02, 0xf000
NAMES = {32: {"vcc": "vcc_lo", "exec": "exec_lo", "mask": "s4", "bits": "b32"},
         64: {"vcc": "vcc", "exec": "exec", "mask": "s[4:5]", "bits": "b64"}}


def products(gpu, lanes):
    """Two, of which each takes the other's result as a factor."""
    sums, factors = 256 // lanes, 8 if gpu < "gfx12" else 128 // lanes
    return [f"v_wmma_f32_16x16x16_f16 v[{d}:{d + sums - 1}], v[{a}:{a + factors - 1}], v[32:{31 + factors}], "
            f"v[{d}:{d + sums - 1}]"
            for d, a in [(16, 24), (24, 16)] if gpu >= "gfx11"]


def sequences_for(gpu, lanes):
    choices = [line.format(**NAMES[lanes]) for line in COMMON] + products(gpu, lanes)
    draw = random.Random(0)
    # LLVM moves and merges the waits for lane masks, so each sequence can need either those or the ones for VGPRs.
    families = [[line for line in choices if not re.search(left_out, line)]
                for left_out in ["v_cndmask|v_div_fmas", "v_rcp|v_exp|exec"]]
    return [draw.choices(families[i % 2], k=LENGTH) for i in range(SEQUENCES)]


def with_our_waits(sequences, gpu, lanes):
    distinct = sorted({line for sequence in sequences for line in sequence})
    listing = tool("llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={gpu}", f"-mattr=+wavefrontsize{lanes}", "-show-encoding",
                   stdin="\n".join(distinct))
    codes = (bytes(int(byte, 16) for byte in found.split(",")) for found in re.findall(r"g: \[(.*)\]", listing))
    words = {line: " ".join(f"{word:x}" for word, in struct.iter_unpack("<I", code))
             for line, code in zip(distinct, codes, strict=True)}
    source = "\n".join(" ".join(words[line] for line in sequence) for sequence in sequences)
    return [text.splitlines() for text in tool(PROBE, "waits", gpu, str(lanes), stdin=source).strip().split("\n\n")]


def counters_of(line):
    """The bits that a wait clears in its operand."""
    found = re.match(r"s_wait\w+ (0x\w+)|S_WAITCNT_DEPCTR (\d+)", line)
    return ~int(found[1] or found[2], 0) & (SALU_SGPRS | VALU_SGPRS | VALU_VGPRS) if found else 0


def scalars_of(text):
    ranges = re.findall(r"\bs\[?(\d+)(?::(\d+))?", text)
    numbers = {n for first, last in ranges for n in range(int(first), int(last or first) + 1)}
    return numbers | set(re.findall("vcc", text))


def is_awaited_before_use(write, later):
    written = scalars_of(write.split(",")[0])
    counter = SALU_SGPRS if write.startswith("s_") else VALU_VCC if "vcc" in written else VALU_SGPRS & ~VALU_VCC
    for line in later:
        if counters_of(line) & counter == counter or line.startswith(("s_branch", "s_endpgm", "s_setpc")):
            return True
        if written & scalars_of(line.partition(",")[2] + " vcc" * line.startswith("v_div_fmas")):
            return False
    return True


def missing(sequences, gpu, lanes, kernels=()):
    # Before gfx12, LLVM waits right after each write of a lane mask, whatever follows. We wait before its first use.
    # So LLVM sees the code without those waits, and for each that it adds there must be one of ours in time.
    def is_shown(line):
        return gpu >= "gfx12" or counters_of(line) == 0 or counters_of(line) & VALU_VGPRS

    places = [[i for i, line in enumerate(lines) if is_shown(line)] + [len(lines)] for lines in sequences]
    shown = {i: [*filter(is_shown, lines), "s_endpgm"] for i, lines in enumerate(sequences)}
    findings = []
    for i, place, added in additions(shown, gpu, lanes=lanes, kernels=kernels):
        write = places[i][place - 1]
        follows_write = gpu < "gfx12" and all(0 < counters_of(each) < 0x1000 for each in added)
        if not (follows_write and is_awaited_before_use(sequences[i][write], sequences[i][write + 1:])):
            findings.append(f"LLVM adds {added} after {sequences[i][:write + 1][-LENGTH:]}")
    return findings


class AluWaitsTest(unittest.TestCase):
    def test_llvm_would_notice(self):
        for gpu in GPUS[1:]:
            for lanes in NAMES:
                with self.subTest(gpu=gpu, lanes=lanes):
                    self.assertTrue(missing(sequences_for(gpu, lanes), gpu, lanes))

    def test_random_sequences(self):
        for gpu in GPUS:
            for lanes in NAMES:
                with self.subTest(gpu=gpu, lanes=lanes):
                    findings = missing(with_our_waits(sequences_for(gpu, lanes), gpu, lanes), gpu, lanes)
                    self.assertFalse(findings[:5], f"{len(findings)} findings")

    def test_compiled_code(self):
        """This has the branches, loops and calls. The kernels are dealt out."""
        sources = [source for source in sorted(HERE.parent.glob("run/kernels/*.ll")) if "lanes_" not in source.name]
        for i, (gpu, lanes) in enumerate([("gfx1100", 32), ("gfx1100", 64), ("gfx1201", 32)]):
            with self.subTest(gpu=gpu, lanes=lanes):
                texts = (isel(source.read_text(), gpu, f"-mattr=+wavefrontsize{lanes}") for source in sources[i::3])
                functions = [lines for text in texts for lines in functions_of(text).values()]
                kernels = [number for number, lines in enumerate(functions) if "s_endpgm" in lines]
                findings = missing(functions, gpu, lanes, kernels)
                self.assertFalse(findings[:5], f"{len(findings)} findings")


if __name__ == "__main__":
    unittest.main()
