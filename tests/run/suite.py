"""Runs all the tests of this folder and a batch of random programs, and then checks what they have covered together."""

import os
import unittest
from pathlib import Path

import machine

PROGRAMS = 2000
# Opcodes that we emit and that no code of llc's executes in these tests, by the reason.
ONLY_OURS = {
    "llc makes these comparisons strict": "s_cmpk_ge_i32 s_cmpk_ge_u32 s_cmpk_le_i32 s_cmpk_le_u32",
    "llc crashes on them for gfx700": "flat_atomic_fmax_x2 flat_atomic_fmax_x2_rtn flat_atomic_fmin_x2 "
                                      "flat_atomic_fmin_x2_rtn",
    "only an accident of its allocation makes llc swap": "v_swap_b32",
}


class CoverageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        report = machine.tool(machine.TOOLS / "difftest", f"--count={PROGRAMS}", "--reduce=0", "--coverage",
                              "--out=" + os.environ.get("TEST_UNDECLARED_OUTPUTS_DIR", ".")).decode()
        cls.idle_rules, cls.opcodes = (set(line.split(":")[1].split()) for line in report.splitlines()[:2])

    def test_every_rule_fires_in_code_that_runs(self):
        self.assertEqual(sorted(self.idle_rules - machine.FIRED_RULES), [])

    def test_code_of_llc_exercises_the_opcodes_that_we_emit(self):
        unexercised = (self.opcodes | machine.OUR_OPCODES) - machine.LLC_OPCODES
        self.assertEqual(sorted(unexercised - set(" ".join(ONLY_OURS.values()).split())), [])


def load_tests(loader, own_tests, _):
    return unittest.TestSuite([loader.discover(str(Path(__file__).parent), "*_test.py"), own_tests])


if __name__ == "__main__":
    unittest.main()
