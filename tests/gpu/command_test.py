"""Tests the command for owners of a GPU against a stand-in for the HIP runtime."""

import os
import subprocess
import sys
import unittest


def run(library="tests/gpu/libstand_in.so", **environment):
    return subprocess.run([sys.executable, "-B", "tests/run/on_gpu.py", library], text=True, capture_output=True,
                          env=os.environ | environment)


class CommandTest(unittest.TestCase):
    def test_a_gpu_that_agrees(self):
        for name, gpu in ("gfx942:sramecc+:xnack-", "gfx942"), ("gfx1151", "gfx1151"):
            done = run(STAND_IN_GPU=name)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertRegex(done.stdout, rf"\n{gpu}: [1-9]\d+ passed, 0 failed\n$")

    def test_a_wrong_value_is_named(self):
        done = run(STAND_IN_GPU="gfx90a", STAND_IN_SPOILS="row_sums")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"row_sums.ll, row_sums: argument 0: \[0\] is 0x\w+, not 0x")
        self.assertRegex(done.stdout, r" 1 failed\n$")

    def test_no_gpu(self):
        done = run()
        self.assertEqual((done.returncode, done.stderr), (1, "error: hipGetDeviceProperties: there is no device\n"))

    def test_no_runtime(self):
        done = run("./absent.so")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "^error: ./absent.so")


if __name__ == "__main__":
    unittest.main()
