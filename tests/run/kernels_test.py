"""Runs the stored kernels on every GPU. Their launch files hold values that were computed elsewhere."""

import json
import re
import unittest
from pathlib import Path

from machine import GPUS, floats_agree, isel, simulate, unpack

HERE = Path(__file__).parent
SOURCES = sorted([*HERE.glob("kernels/*.ll"), *HERE.parent.parent.glob("examples/*.ll")])
FEW_REGISTERS = ' "amdgpu-num-vgpr"="12" "amdgpu-num-sgpr"="24"'


def with_few_registers(text):
    heading = r"^(define [^\n]*amdgpu_kernel [^\n]*\)(?: \w*unnamed_addr)?)(?=[^()\n]*\s\{$)"
    return re.sub(heading, lambda found: found[1] + FEW_REGISTERS, text, flags=re.MULTILINE)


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

    def check_all(self, gpus, change=str, flags=()):
        self.assertTrue(SOURCES)
        for source in SOURCES:
            text = change(source.read_text())
            launches = json.loads(source.with_suffix(".json").read_text())["launches"]
            oldest = max(re.findall(r"^; Oldest GPU: (\w+)$", text, re.MULTILINE), default="")
            for gpu in (gpu for gpu in gpus if gpu >= oldest):
                with self.subTest(source=source.name, gpu=gpu):
                    for launch, result in zip(launches, simulate(isel(text, gpu, *flags), launches), strict=True):
                        for argument, buffer in zip(launch["args"], result["buffers"]):
                            if "expect" in argument:
                                self.compare(buffer, argument["expect"])

    def test_every_gpu(self):
        self.check_all(GPUS)

    def test_without_optimisation(self):
        self.check_all(["gfx700", "gfx900", "gfx942"], flags=["-O0"])

    def test_with_spills(self):
        self.check_all(["gfx600", "gfx900", "gfx942"], change=with_few_registers)


if __name__ == "__main__":
    unittest.main()
