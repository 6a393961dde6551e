"""Runs the stored kernels on every GPU. Their launch files hold values that were computed elsewhere."""

import json
import re
import unittest
from pathlib import Path

from machine import GPUS, RDNA, WAVE64, descends_from, floats_agree, interpret, is_rdna, isel, llc, simulate, unpack

HERE = Path(__file__).parent
SOURCES = sorted([*HERE.glob("kernels/*.ll"), *HERE.parent.parent.glob("examples/*.ll")])
FEW_REGISTERS = ' "amdgpu-num-vgpr"="12" "amdgpu-num-sgpr"="24"'
NEED_64_LANES = {"lanes_compaction", "wave_reduce_active_lanes"}
BEFORE_RDNA = {"lanes_butterfly", "lanes_wave_reduce"}  # They move values between the halves of such a wave.
# One reaches an LDS argument through an extern array, one stores poison, and five cross lanes under divergent
# branches.
OUTSIDE_THE_INTERPRETER = {"hip22_O1_debug_templates", "poison_lane", "lanes_butterfly", "lanes_compaction",
                           "lanes_wave_reduce", "wave_reduce_active_lanes", "discarded_carry_after_compare"}


def with_few_registers(text):
    heading = r"^(define [^\n]*amdgpu_kernel [^\n]*\)(?: \w*unnamed_addr)?)(?=[^()\n]*\s\{$)"
    return re.sub(heading, lambda found: found[1] + FEW_REGISTERS, text, flags=re.MULTILINE)


def with_wishes(text, kinds):
    """Ends each block with wishes for groups of instructions, which pull it far from its own order."""
    wishes = "".join(f"  call void @llvm.amdgcn.sched.group.barrier(i32 {kind}, i32 3, i32 0)\n" for kind in kinds * 4)
    return re.sub(r"^(?=  (br|ret) )", wishes + "  call void @llvm.amdgcn.iglp.opt(i32 0)\n", text, flags=re.MULTILINE)


def launches_of(source):
    return json.loads(source.with_suffix(".json").read_text())["launches"]


def suitable(sources, gpu):
    """Yields each source that can run on the GPU, with the flags that it needs."""
    for source in sources:
        oldest = max(re.findall(r"^; Oldest GPU: (\w+)$", source.read_text(), re.MULTILINE), default="")
        if descends_from(gpu, oldest) and not (is_rdna(gpu) and source.stem in BEFORE_RDNA):
            yield source, [WAVE64] * (source.stem in NEED_64_LANES)


def find_difference(actual, wanted, expect):
    """Describes the first element of a buffer that is not within the tolerance of `expect`."""
    width = int(expect["type"][1:])
    got, wanted = unpack(actual, width // 8), unpack(wanted, width // 8)
    if len(got) < len(wanted):
        return f"there are {len(got)} elements, not {len(wanted)}"
    for i in sorted(set(range(len(wanted))) - set(expect.get("skip", []))):
        if expect["type"][0] == "f":
            agree = floats_agree(got[i], wanted[i], width, expect.get("ulp", 0), expect.get("abs", 0))
        else:
            agree = abs(got[i] - wanted[i]) <= expect.get("abs", 0)
        if not agree:
            return f"[{i}] is {got[i]:#x}, not {wanted[i]:#x}"
    return None


class KernelsTest(unittest.TestCase):
    def compare_all(self, launches, results):
        for launch, result in zip(launches, results, strict=True):
            for argument, buffer in zip(launch["args"], result["buffers"]):
                if expect := argument.get("expect"):
                    self.assertIsNone(find_difference(buffer, bytes.fromhex(expect["hex"]), expect))

    def check_all(self, gpus, compile=isel, sources=SOURCES):
        self.assertTrue(sources)
        for gpu in gpus:
            for source, flags in suitable(sources, gpu):
                with self.subTest(source=source.name, gpu=gpu):
                    launches = launches_of(source)
                    self.compare_all(launches, simulate(compile(source.read_text(), gpu, *flags), launches))

    def test_every_gpu(self):
        self.check_all(GPUS)

    def test_rdna_with_64_lanes(self):
        self.check_all(RDNA[1:], lambda text, gpu, *_: isel(text, gpu, WAVE64))

    def test_without_optimisation(self):
        self.check_all(["gfx700", "gfx900", "gfx942", "gfx1201"], lambda *job: isel(*job, "-O0"))

    def test_with_spills(self):
        self.check_all(["gfx600", "gfx900", "gfx942", "gfx1100"],
                       lambda text, *target: isel(with_few_registers(text), *target))

    def test_with_wishes_for_the_order(self):
        stores_first, loads_first = [0x240, 0x4, 0x120], [0x120, 0x400, 0x2]
        for kinds in stores_first, loads_first:
            self.check_all(["gfx700", "gfx942", "gfx1100"],
                           lambda text, *target: isel(with_wishes(text, kinds), *target))

    def test_code_of_llc(self):
        """This checks the simulator. Many of the other kernels are traps that llc falls into."""
        sources = [source for source in SOURCES if source.stem.startswith(("cl22_", "lanes_", "row_"))]
        self.check_all(["gfx600", "gfx803", "gfx942", "gfx1100", "gfx1201"], llc, sources)

    def test_interpreter(self):
        for source in (source for source in SOURCES if source.stem not in OUTSIDE_THE_INTERPRETER):
            with self.subTest(source=source.name):
                launches = launches_of(source)
                self.compare_all(launches, interpret(source.read_text(), launches, "--pick"))


if __name__ == "__main__":
    unittest.main()
