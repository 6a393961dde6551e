"""Runs the stored kernels on every GPU. Their launch files hold values that were computed elsewhere."""

import json
import re
import unittest
from pathlib import Path

from machine import GPUS, RDNA, WAVE64, descends_from, floats_agree, interpret, isel, llc, simulate, unpack

HERE = Path(__file__).parent
SOURCES = sorted([*HERE.glob("kernels/*.ll"), *HERE.parent.parent.glob("examples/*.ll")])
FEW_REGISTERS = ' "amdgpu-num-vgpr"="12" "amdgpu-num-sgpr"="24"'
NEED_64_LANES = {"lanes_compaction", "wave_reduce_active_lanes"}
BEFORE_RDNA = {"lanes_butterfly", "lanes_wave_reduce"}  # They move values between the halves of such a wave.
# One reaches an LDS argument through an extern array, one stores poison, and four cross lanes under divergent
# branches.
OUTSIDE_THE_INTERPRETER = {"hip22_O1_debug_templates", "poison_lane", "lanes_butterfly", "lanes_compaction",
                           "lanes_wave_reduce", "wave_reduce_active_lanes"}


def with_few_registers(text):
    heading = r"^(define [^\n]*amdgpu_kernel [^\n]*\)(?: \w*unnamed_addr)?)(?=[^()\n]*\s\{$)"
    return re.sub(heading, lambda found: found[1] + FEW_REGISTERS, text, flags=re.MULTILINE)


def launches_of(source):
    return json.loads(source.with_suffix(".json").read_text())["launches"]


class KernelsTest(unittest.TestCase):
    def compare(self, actual, expect):
        width = int(expect["type"][1:])
        wanted = unpack(bytes.fromhex(expect["hex"]), width // 8)
        got = unpack(actual, width // 8)
        self.assertGreaterEqual(len(got), len(wanted))
        for i in sorted(set(range(len(wanted))) - set(expect.get("skip", []))):
            if expect["type"][0] == "f":
                agree = floats_agree(got[i], wanted[i], width, expect.get("ulp", 0), expect.get("abs", 0))
            else:
                agree = abs(got[i] - wanted[i]) <= expect.get("abs", 0)
            self.assertTrue(agree, f"[{i}] is {got[i]:#x}, not {wanted[i]:#x}")

    def compare_all(self, launches, results):
        for launch, result in zip(launches, results, strict=True):
            for argument, buffer in zip(launch["args"], result["buffers"]):
                if "expect" in argument:
                    self.compare(buffer, argument["expect"])

    def check_all(self, gpus, compile=isel, sources=SOURCES):
        self.assertTrue(sources)
        for source in sources:
            text = source.read_text()
            launches = launches_of(source)
            oldest = max(re.findall(r"^; Oldest GPU: (\w+)$", text, re.MULTILINE), default="")
            flags = [WAVE64] * (source.stem in NEED_64_LANES)
            for gpu in (gpu for gpu in gpus if descends_from(gpu, oldest)):
                if gpu in RDNA and source.stem in BEFORE_RDNA:
                    continue
                with self.subTest(source=source.name, gpu=gpu):
                    self.compare_all(launches, simulate(compile(text, gpu, *flags), launches))

    def test_every_gpu(self):
        self.check_all(GPUS)

    def test_rdna_with_64_lanes(self):
        self.check_all(RDNA[1:], lambda text, gpu, *_: isel(text, gpu, WAVE64))

    def test_without_optimisation(self):
        self.check_all(["gfx700", "gfx900", "gfx942", "gfx1201"], lambda *job: isel(*job, "-O0"))

    def test_with_spills(self):
        self.check_all(["gfx600", "gfx900", "gfx942", "gfx1100"],
                       lambda text, *target: isel(with_few_registers(text), *target))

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
