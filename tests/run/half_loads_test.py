"""Runs pairs of 16-bit loads that fill one register."""

import unittest

from machine import HEADER, RDNA, isel, launch, llc, pack, simulate, unpack

ITEMS = 32
# Each work-item packs its own half with that of the one 32 further on.
KERNEL = HEADER + """
@lds = addrspace(3) global [32 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) %in) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  %word = load i32, ptr addrspace(1) %from
  store i32 %word, ptr addrspace(3) %to
  fence syncscope("workgroup") acq_rel
  %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 128, i32 822243328)
  %low.at = shl i32 %id, 1
  %high.at = add i32 %low.at, 64
  {loads}
  %one = insertelement <2 x i16> poison, i16 %low, i32 0
  %both = insertelement <2 x i16> %one, i16 %high, i32 1
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store <2 x i16> %both, ptr addrspace(1) %slot
  ret void
}}
"""
LOADS = [
    "%{0}.p = getelementptr i8, ptr addrspace(3) @lds, i32 %{0}.at\n%{0} = load i16, ptr addrspace(3) %{0}.p",
    "%{0}.p = getelementptr i8, ptr addrspace(1) %in, i32 %{0}.at\n%{0} = load i16, ptr addrspace(1) %{0}.p",
    "%{0} = call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %resource, i32 %{0}.at, i32 0, i32 0)",
]


class HalfLoadsTest(unittest.TestCase):
    def test_each_memory_in_both_orders(self):
        halves = [0x8001 + 257 * i for i in range(2 * ITEMS)]
        job = launch("k", ITEMS, ITEMS, 4 * ITEMS, pack(halves, 2))
        for load in LOADS:
            for order in ("low", "high"), ("high", "low"):
                text = KERNEL.format(loads="\n".join(map(load.format, order)))
                for compile, gpu in [*((isel, gpu) for gpu in RDNA), (llc, "gfx1100")]:
                    with self.subTest(load=load, first=order[0], compile=compile.__name__, gpu=gpu):
                        out = simulate(compile(text, gpu), [job])[0]["buffers"][0]
                        self.assertEqual(unpack(out, 2), [halves[i // 2 + i % 2 * ITEMS] for i in range(2 * ITEMS)])


if __name__ == "__main__":
    unittest.main()
