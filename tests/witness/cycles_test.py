"""The simulator's cycle model beside llvm-mca, on inner loops that one wave runs alone."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from references import TOOLS, TRIPLE, all_gpus, assembles, tool

ROUNDS = 50
SLOT = 4  # llvm-mca counts the four cycles of a pass as one.
ADDS = [f"v_add_f32 v{40 + i}, v39, v39" for i in range(8)]
HALVES = [f"v_mfma_f32_32x32x8f16 a[{first}:{first + 15}], v[0:1], v[2:3], a[{first}:{first + 15}]"
          for first in (0, 16)]
SMALL = [f"v_mfma_f32_16x16x16f16 a[{first}:{first + 3}], v[0:1], v[2:3], a[{first}:{first + 3}]"
         for first in range(0, 16, 4)]
LOOPS = {
    "vector": ADDS,
    "matrix": HALVES,
    "small matrix": SMALL,
    "vector hidden by matrix": [HALVES[0], *ADDS[:4], HALVES[1], *ADDS[4:]],
    "matrix hidden by vector": [SMALL[0], *ADDS, *ADDS, SMALL[1], *ADDS, *ADDS],
}
# RDNA stalls until a source is ready, unless independent instructions fill the time.
RDNA_LOOPS = {
    "independent": ADDS,
    "dependent": ["v_add_f32 v1, v1, v1"] * 4,
    "two chains": ["v_add_f32 v1, v1, v1", "v_add_f32 v2, v2, v2"] * 2,
    "transcendental": ["v_rcp_f32 v1, v1", "s_waitcnt_depctr 0xfff", "v_add_f32 v1, v1, v1"],
    "multiplies": ["v_mul_lo_u32 v1, v1, v1"] * 2,
    "doubles": ["v_add_f64 v[2:3], v[2:3], v[2:3]"],
    "scalar": ["s_mul_i32 s0, s0, s0"] * 4,
}
PAIRS = [f"v_dual_add_f32 v{40 + i}, v0, v1 :: v_dual_add_f32 v{41 + i}, v2, v3" for i in range(0, 16, 2)]
KERNEL = """k:
{code}
s_endpgm
.globl k
.protected k
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size {lds}
  .amdhsa_next_free_vgpr 96
  .amdhsa_next_free_sgpr 8
  {accumulators}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .group_segment_fixed_size: {lds}, .private_segment_fixed_size: 0, .wavefront_size: 64,
      .kernarg_segment_size: 0, .kernarg_segment_align: 8, .max_flat_workgroup_size: 64, .sgpr_count: 8,
      .vgpr_count: 96}}
.end_amdgpu_metadata
"""


def our_cycles(loop, gpu):
    """So much LDS leaves the wave alone on its SIMD."""
    shares_file = assembles("v_accvgpr_mov_b32 a0, a1", gpu)
    source = KERNEL.format(code="\n".join(loop * ROUNDS), lds=65536,
                           accumulators=".amdhsa_accum_offset 64" * shares_file)
    with tempfile.TemporaryDirectory() as scratch:
        unlinked, code = Path(scratch, "k.o"), Path(scratch, "k")
        tool("llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={gpu}", "-filetype=obj", "-o", unlinked,
             stdin=".p2align 8\n" + source)
        tool("ld.lld-22", "-shared", unlinked, "-o", code)
        launches = json.dumps({"launches": [{"kernel": "k", "grid": [32], "group": [32], "args": []}]})
        return json.loads(tool(TOOLS / "gcnsim", code, "-", stdin=launches))["results"][0]["cycles"]


def mca_cycles(loop, gpu):
    report = tool("llvm-mca-22", f"-mtriple={TRIPLE}", f"-mcpu={gpu}", f"-iterations={ROUNDS}", stdin="\n".join(loop))
    return int(re.search(r"Total Cycles: +(\d+)", report)[1])


class CyclesTest(unittest.TestCase):
    def test_loops(self):
        gpus = [gpu for gpu in all_gpus() if assembles(HALVES[0], gpu)]
        self.assertTrue(gpus)
        for gpu in gpus:
            for name, loop in LOOPS.items():
                with self.subTest(gpu=gpu, loop=name):
                    self.assertAlmostEqual(our_cycles(loop, gpu) / mca_cycles(loop, gpu), SLOT, delta=0.1 * SLOT)

    def test_rdna(self):
        for gpu in ["gfx1030", "gfx1100"]:
            for name, loop in RDNA_LOOPS.items():
                with self.subTest(gpu=gpu, loop=name):
                    self.assertAlmostEqual(our_cycles(loop, gpu) / mca_cycles(loop, gpu), 1, delta=0.1)

    def test_a_pair_issues_as_one_instruction(self):
        """The manual says so. llvm-mca takes two cycles for it."""
        self.assertEqual(our_cycles(PAIRS, "gfx1100"), our_cycles(ADDS, "gfx1100"))


if __name__ == "__main__":
    unittest.main()
