"""LLVM's hazard pass must find no wait state missing in our code, and the simulator must ask for those that it does."""

import re
import struct
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

from llvm_hazards import additions
from references import TOOLS, TRIPLE, all_gpus, assembles, functions_of, isel, tool

HERE = Path(__file__).parent
PROBE = TOOLS.parent / "tests/witness/probe"
RANDOM_PROGRAMS = 100
GPUS_PER_KERNEL = 5  # The stored kernels are dealt out, since LLVM reads 20,000 instructions a second.
# Pairs, as "first | second", between which the simulator asks for less than LLVM inserts.
UNCHECKED = {
    "the manuals give no hazard for a packed result; LLVM takes op_sel_hi of the first source for that of the result":
        r"v_(pk_|fma_mix|dot2_f32|cvt_scalef32_pk_f16).* \| v_",
    "LLVM takes the result of v_accvgpr_write for a factor of a product": r"v_accvgpr_write.* \| v_accvgpr_write",
}


def gpus_with_wait_states():
    """The others have s_waitcnt_depctr instead, which alu_waits_test.py checks."""
    return [gpu for gpu in all_gpus() if not assembles("s_waitcnt_depctr 0", gpu)]


def encodings_on(gpu):
    """The words of each instruction of neighbours.s that the GPU has."""
    lines = [line for line in (HERE / "neighbours.s").read_text().splitlines() if line and line[0] != ";"]
    done = subprocess.run(["llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={gpu}", "-show-encoding"],
                          input="\n".join(lines), capture_output=True, text=True)
    refused = {int(number) - 1 for number in re.findall(r"<stdin>:(\d+):\d+: error", done.stderr)}
    encodings = [bytes(int(byte, 16) for byte in found.split(",")) for found in re.findall(r"g: \[(.*)\]", done.stdout)]
    return dict(zip((line for i, line in enumerate(lines) if i not in refused), encodings, strict=True))


def our_distances(gpu):
    """For each pair, the compiler's and the simulator's."""
    encodings = encodings_on(gpu)
    words = "\n".join(" ".join(f"{word:x}" for word, in struct.iter_unpack("<I", code)) for code in encodings.values())
    rows = (map(int, line.split()) for line in tool(PROBE, "distances", gpu, stdin=words).splitlines())
    texts = list(encodings)
    return {(texts[i], texts[j]): (compiler, simulator) for i, j, compiler, simulator in rows}


def llvm_distances(pairs, gpu):
    lines = [line for pair in pairs for line in (*pair, "s_endpgm")]
    distances = dict.fromkeys(pairs, 0)
    for addition in additions({"pairs": lines}, gpu, "-mattr=-xnack"):
        distances[pairs[addition.place // 3]] = sum(int(nop.removeprefix("S_NOP")) + 1 for nop in addition.added)
    return distances


def kernels_for(gpu):
    sources = sorted(HERE.parent.glob("run/kernels/*.ll"))
    stride = len(all_gpus()) // GPUS_PER_KERNEL
    for source in sources[all_gpus().index(gpu) % stride::stride]:
        text = source.read_text()
        if gpu.endswith("generic") and "amdhsa_code_object_version" in text:
            continue  # A generic target needs version 6.
        if all(all_gpus().index(gpu) >= all_gpus().index(oldest) for oldest in re.findall(r"Oldest GPU: (\w+)", text)):
            yield source.name, text


class WaitStatesTest(unittest.TestCase):
    def assert_none(self, findings):
        if findings:
            self.fail("\n".join([f"{len(findings)} findings:", *findings[:25]]))

    def test_llvm_would_notice(self):
        lines = ["v_mov_b32 v0, 0", "s_cbranch_scc0 over", "s_nop 7", "over:", "v_mov_b32_dpp v1, v0 row_shr:1"]
        self.assertEqual(additions({"f": lines}, "gfx803"), [("f", 4, ["S_NOP 0"])])

    def test_pairs_of_instructions(self):
        for gpu in gpus_with_wait_states():
            with self.subTest(gpu=gpu):
                ours = our_distances(gpu)
                findings = []
                for pair, wanted in llvm_distances(list(ours), gpu).items():
                    compiler, simulator = ours[pair]
                    text = " | ".join(pair)
                    is_unchecked = simulator < wanted and any(re.match(each, text) for each in UNCHECKED.values())
                    if compiler < wanted or (simulator != wanted and not is_unchecked):
                        findings.append(f"{text}: LLVM {wanted}, the compiler {compiler}, the simulator {simulator}")
                self.assert_none(findings)

    def test_compiled_code(self):
        programs = defaultdict(list)
        for seed, program in enumerate(tool(PROBE, "programs", str(RANDOM_PROGRAMS)).split("; GPU: ")[1:], 1):
            gpu, _, text = program.partition("\n")
            programs[gpu].append((f"seed {seed}", text))
        for gpu in gpus_with_wait_states():
            with self.subTest(gpu=gpu):
                functions = {f"{source}, {name}": lines for source, text in [*kernels_for(gpu), *programs[gpu]]
                             for name, lines in functions_of(isel(text, gpu)).items()}
                self.assertTrue(functions)
                self.assert_none([f"{name}: LLVM adds {added} before the last of {functions[name][:place + 1][-6:]}"
                                  for name, place, added in additions(functions, gpu)])


if __name__ == "__main__":
    unittest.main()
