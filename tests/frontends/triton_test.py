"""Launches kernels through real Triton in the simulator. GPUS holds the names of the GPUs to try."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import triton
import triton.language as tl

import gcnisel.triton
from gcnisel.triton import Tensor

GPUS = os.environ.get("GPUS", "gfx942 gfx950 gfx1100 gfx1201").split()


@triton.jit
def scale(out, x, factor, count, BLOCK: tl.constexpr, CHECKED: tl.constexpr = True):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < (count if CHECKED else 1 << 20)
    tl.store(out + at, tl.load(x + at, inside) * factor, inside)


@triton.jit
def softmax(out, x, columns, BLOCK: tl.constexpr):
    at = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    row = tl.load(x + at, inside, -float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + at, powers / tl.sum(powers), inside)


@triton.jit
def product(out, a, b, N: tl.constexpr):
    at = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    tl.store(out + at, tl.dot(tl.load(a + at), tl.load(b + at)))


@triton.jit
def multiply_add(out, terms):
    tl.store(out, terms[0] * terms[1] + terms[2])


@triton.jit
def scalars(out, flag, wide, half: tl.float16, brain: tl.bfloat16, absent):
    tl.store(out + 0, flag)
    tl.store(out + 1, wide)
    tl.store(out + 2, half)
    tl.store(out + 3, brain.to(tl.float32))


@triton.jit
def copy_tile(out, descriptor):
    tl.store(out + tl.arange(0, 4)[:, None] * 8 + tl.arange(0, 8)[None, :], descriptor.load([4, 8]))


@triton.jit
def assembled(out):
    """Our inline assembly has no macros."""
    text: tl.constexpr = ".macro seven\nv_mov_b32 $0, 7\n.endm\nseven\n.purgem seven"
    tl.store(out, tl.inline_asm_elementwise(text, "=v", [], tl.int32, False, 1))


def setUpModule():
    cache = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(cache.cleanup)
    os.environ["TRITON_CACHE_DIR"] = cache.name


class TritonTest(unittest.TestCase):
    def setUp(self):
        gcnisel.triton.install(strict=True, simulate=GPUS[0])
        self.random = np.random.default_rng(1)

    def test_values_on_each_gpu(self):
        for gpu in GPUS:
            with self.subTest(gpu):
                gcnisel.triton.install(strict=True, simulate=gpu)
                x, out = self.random.normal(size=(3, 100)).astype("f4"), np.zeros((3, 100), "f4")
                kernel = softmax[(3,)](Tensor(out), Tensor(x), 100, 128)
                np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)
                ours = gcnisel.compile(kernel.asm["llir"], gpu, options=["-fp-contract=fast"])
                self.assertEqual(kernel.asm["hsaco"], ours.output)
                self.assertEqual((kernel.n_regs, kernel.n_spills), (ours.kernels["softmax"].vgprs, 0))

                a, b = self.random.integers(-4, 5, (2, 32, 32)).astype("f2")
                out = np.zeros((32, 32), "f4")
                product[(1,)](Tensor(out), Tensor(a), Tensor(b), 32)
                np.testing.assert_array_equal(out, a.astype("f4") @ b.astype("f4"))

    def test_contraction_is_passed_on(self):
        out = np.zeros(1, "f4")
        for fused, expected in (True, 2.0 ** -26), (False, 0):
            multiply_add[(1,)](Tensor(out), (1 + 2.0 ** -13, 1 + 2.0 ** -13, -1 - 2.0 ** -12), enable_fp_fusion=fused)
            self.assertEqual(out[0], expected)

    def test_the_denormal_mode_is_passed_on(self):
        out = np.zeros(1, "f4")
        for flushed, expected in (True, 0), (False, 2.0 ** -140):
            multiply_add[(1,)](Tensor(out), (2.0 ** -70, 2.0 ** -70, 0.0), allow_flush_denorm=flushed)
            self.assertEqual(out[0], expected)

    def test_scalars(self):
        out = np.zeros(4, "f8")
        scalars[(1,)](Tensor(out), True, -(1 << 40), 0.25, 3.5, None)
        self.assertEqual(list(out), [1, -(1 << 40), 0.25, 3.5])

    def test_an_access_out_of_bounds_is_reported(self):
        x = np.zeros(100, "f4")
        with self.assertRaisesRegex(gcnisel.SimulationError, "argument 1"):
            scale[(1,)](Tensor(x.copy()), Tensor(x), 2.0, 100, 128, CHECKED=False)

    def test_the_autotuner_takes_the_fewest_cycles(self):
        tuned = triton.autotune([triton.Config({"BLOCK": size}) for size in (2, 256)], key=[])(scale)
        x, out = np.arange(250, dtype="f4"), np.zeros(250, "f4")
        tuned[lambda meta: (triton.cdiv(250, meta["BLOCK"]),)](Tensor(out), Tensor(x), 2.0, 250)
        self.assertEqual(tuned.best_config.kwargs, {"BLOCK": 256})
        np.testing.assert_array_equal(out, x * 2)

    def test_the_size_of_lds(self):
        for gpu, size in ("gfx942", 64 << 10), ("gfx950", 160 << 10):
            gcnisel.triton.install(simulate=gpu)
            self.assertEqual(triton.runtime.driver.active.utils.get_device_properties(0)["max_shared_mem"], size)

    def test_a_refused_kernel_falls_back_unless_strict(self):
        out = np.zeros(1, "i4")
        gcnisel.triton.install()
        with self.assertWarnsRegex(gcnisel.FallbackWarning, "macro"):
            assembled[(1,)](Tensor(out))
        self.assertEqual(out[0], 7)
        assembled.device_caches.clear()
        gcnisel.triton.install(strict=True)
        self.assertRaises(gcnisel.CompileError, assembled[(1,)], Tensor(out))

    def test_an_untested_version_is_reported(self):
        with mock.patch.object(triton, "__version__", "3.60.0"):
            self.assertWarnsRegex(gcnisel.UntestedVersionWarning, "3.60.0", gcnisel.triton.install)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_views_and_descriptors_of_pytorch(self):
        import torch
        from triton.tools.tensor_descriptor import TensorDescriptor
        x = torch.arange(200, dtype=torch.bfloat16)
        scale[(1,)](x[100:], x[:100], 2.0, 100, 128)
        self.assertEqual(x[100:].tolist(), list(range(0, 200, 2)))
        matrix, out = torch.arange(128.0).reshape(8, 16), torch.zeros(4, 8)
        copy_tile[(1,)](triton.reinterpret(out, tl.float32), TensorDescriptor.from_tensor(matrix, [4, 8]))
        self.assertEqual(out.tolist(), matrix[4:, 8:].tolist())

    def test_an_unchanged_script(self):
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "script.py")
            script.write_text("import sys, triton\nprint(triton.runtime.driver.active.get_current_target(), sys.argv)")
            command = [sys.executable, "-m", "gcnisel", "--simulate", "gfx950", script, "--strict"]
            self.assertRegex(subprocess.check_output(command, text=True), "gfx950.*script.py', '--strict'")


if __name__ == "__main__":
    unittest.main()
