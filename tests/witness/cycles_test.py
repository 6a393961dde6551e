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
        launches = json.dumps({"launches": [{"kernel": "k", "grid": [64], "group": [64], "args": []}]})
        return json.loads(tool(TOOLS / "gcnsim", code, "-", stdin=launches))["results"][0]["cycles"]


def mca_cycles(loop, gpu):
    report = tool("llvm-mca-22", f"-mtriple={TRIPLE}", f"-mcpu={gpu}", f"-iterations={ROUNDS}", stdin="\n".join(loop))
    return SLOT * int(re.search(r"Total Cycles: +(\d+)", report)[1])


class CyclesTest(unittest.TestCase):
    def test_loops(self):
        gpus = [gpu for gpu in all_gpus() if assembles(HALVES[0], gpu)]
        self.assertTrue(gpus)
        for gpu in gpus:
            for name, loop in LOOPS.items():
                with self.subTest(gpu=gpu, loop=name):
                    self.assertAlmostEqual(our_cycles(loop, gpu) / mca_cycles(loop, gpu), 1, delta=0.1)


if __name__ == "__main__":
    unittest.main()
