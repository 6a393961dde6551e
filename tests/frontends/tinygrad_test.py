"""Runs tinygrad on its own mock GPU, for which a checkout of it must be on PYTHONPATH. GPUS names the GPUs to try."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GPUS = os.environ.get("GPUS", "gfx950 gfx1100 gfx1201").split()

VALUES = """
import pickle, subprocess, sys
from tinygrad import Device, Tensor
rows = [[(3 * i + j) % 7 for j in range(16)] for i in range(16)]
a = Tensor(rows).float()
assert (a @ a).tolist() == [[sum(row[k] * rows[k][j] for k in range(16)) for j in range(16)] for row in rows]
assert (a - a.max(1, keepdim=True)).sum().item() == sum(sum(row) - 16 * max(row) for row in rows)
assert type(Device["AMD"].compiler).__module__ == "gcnisel.tinygrad"
assert "llvm" not in vars(Device["AMD"].compiler)
worker = "import pickle, sys; assert pickle.load(sys.stdin.buffer).compiler.strict"
subprocess.run([sys.executable, "-c", worker], input=pickle.dumps(Device["AMD"].renderer), check=True)
"""
REFUSED = r"""
from tinygrad import Device
assert Device["AMD"].compiler.compile_cached('''define amdgpu_kernel void @k() {
  call void asm sideeffect ".macro nothing\\0A.endm", ""()
  ret void
}''').startswith(b"\x7fELF")
"""


class TinygradTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_script(self, text, *flags, gpu=GPUS[0]):
        (self.folder / "script.py").write_text(text)
        environment = {**os.environ, "DEV": f"MOCK+AMD::{gpu}", "CACHEDB": str(self.folder / "cache.db")}
        return subprocess.run([sys.executable, "-m", "gcnisel", *flags, self.folder / "script.py"],
                              env=environment, capture_output=True, text=True)

    def test_values_on_each_gpu(self):
        for gpu in GPUS:
            with self.subTest(gpu):
                run = self.run_script(VALUES, "--strict", gpu=gpu)
                self.assertEqual(run.returncode, 0, run.stderr)

    def test_a_refused_kernel_falls_back_unless_strict(self):
        run = self.run_script(REFUSED)
        self.assertEqual((run.returncode, run.stderr.count("FallbackWarning")), (0, 1), run.stderr)
        self.assertIn("CompileError", self.run_script(REFUSED, "--strict").stderr)


if __name__ == "__main__":
    unittest.main()
