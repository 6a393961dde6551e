"""Kernels that invite the mistakes which only real hardware would show. The simulator reports each of those."""

import unittest

from machine import GPUS, HEADER, bits_of, isel, launch, llc, pack, simulate, unpack

TAKE_AND_CLEAR = """define amdgpu_kernel void @k(ptr addrspace(1) %cell, ptr addrspace(1) %out) {
  %old = load i32, ptr addrspace(1) %cell
  store i32 0, ptr addrspace(1) %cell
  store i32 %old, ptr addrspace(1) %out
  ret void
}
"""

STACK_OR_BUFFER = """define amdgpu_kernel void @k(ptr %in, ptr addrspace(1) %out) {
  %own = alloca <4 x i32>, align 16, addrspace(5)
  store <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr addrspace(5) %own
  %own.generic = addrspacecast ptr addrspace(5) %own to ptr
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %lane, 0
  %p = select i1 %first, ptr %in, ptr %own.generic
  %v = load <4 x i32>, ptr %p, align 16
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
  store <4 x i32> %v, ptr addrspace(1) %to
  ret void
}
"""

# Each node lies 4 bytes past a multiple of 8, and holds the distance to the next and a value.
PACKED_LIST = """define amdgpu_kernel void @k(ptr addrspace(4) %nodes, ptr addrspace(1) %out) {
  %first = getelementptr i8, ptr addrspace(4) %nodes, i64 4
  %distance = load i64, ptr addrspace(4) %first, align 4
  %second = getelementptr i8, ptr addrspace(4) %first, i64 %distance
  %value = load i64, ptr addrspace(4) %second, align 4
  store i64 %value, ptr addrspace(1) %out
  ret void
}
"""

TRAP = """define amdgpu_kernel void @k() {
  %slot = alloca i32, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %slot
  call void @llvm.trap()
  unreachable
}
"""

SCALED_HALF = """define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, float %scale,
    float %bias) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr half, ptr addrspace(1) %in, i32 %lane
  %half = load half, ptr addrspace(1) %from
  %x = fpext half %half to float
  %y = call float @llvm.fmuladd.f32(float %x, float %scale, float %bias)
  store float %y, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign" "denormal-fp-math"="MODE" }
"""


class HardwareTest(unittest.TestCase):
    def check(self, text, run, expected, gpus=GPUS, compilers=(isel, llc)):
        """The words of the second argument."""
        for gpu in gpus:
            for compiler in compilers:
                with self.subTest(gpu=gpu, compiler=compiler.__name__):
                    [result] = simulate(compiler(HEADER + text, gpu), [run])
                    self.assertEqual(unpack(result["buffers"][1], 4), expected)

    def test_a_store_does_not_overtake_a_scalar_load(self):
        self.check(TAKE_AND_CLEAR, launch("k", 1, 1, pack([7], 4), 4), [7])

    def test_a_generic_pointer_reaches_a_vector_on_the_stack(self):
        self.check(STACK_OR_BUFFER, launch("k", 2, 2, pack([1, 2, 3, 4], 4), 32), list(range(1, 9)),
                   ["gfx700", "gfx803", "gfx900"])

    def test_an_unaligned_scalar_load_keeps_its_address(self):
        self.check(PACKED_LIST, launch("k", 1, 1, pack([0, 8, 0, 3, 4], 4), 8), [3, 4], ["gfx900", "gfx942"])

    def test_an_lds_argument_may_lie_above_128_kib(self):
        text = HEADER + """define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %low,
                                                        ptr addrspace(3) %high) {
            %address = ptrtoint ptr addrspace(3) %high to i32
            %top = lshr i32 %address, 17
            store i32 %top, ptr addrspace(1) %out
            ret void
        }"""
        [result] = simulate(isel(text, "gfx950"), [launch("k", 1, 1, 4, {"local": 140000}, {"local": 16})])
        self.assertEqual(result["buffers"][0], pack([1], 4))

    def test_lanes_compare_bfloats_as_such(self):
        """As a half, the first would be a NaN."""
        text = HEADER + """define amdgpu_kernel void @k(ptr addrspace(1) %out, bfloat %x) {
            %greater = call i64 @llvm.amdgcn.fcmp.i64.bf16(bfloat %x, bfloat 1.0, i32 2)
            store i64 %greater, ptr addrspace(1) %out
            ret void
        }"""
        launches = [launch("k", 2, 2, 8, {"value": bits}) for bits in ("007d", "003f")]
        self.assertEqual([result["buffers"][0] for result in simulate(isel(text, "gfx942"), launches)],
                         [pack([0b11], 8), pack([0], 8)])

    def test_the_trap_handler_finds_the_queue(self):
        for gpu in ["gfx600", "gfx803", "gfx900", "gfx1100"]:
            for compiler in (isel, llc):
                with self.subTest(gpu=gpu), self.assertRaisesRegex(AssertionError, r"raised trap 2 \("):
                    simulate(compiler(HEADER + TRAP, gpu), [launch("k", 1, 1)])

    def test_a_denormal_half_survives_a_multiply_add(self):
        """llc uses v_mad_mix here, and so loses it."""
        scale, bias = ({"value": pack([bits_of(x, 32)], 4).hex()} for x in (2.0**24, 1.0))
        run = launch("k", 1, 1, pack([3], 2), 4, scale, bias)
        self.check(SCALED_HALF.replace("MODE", "ieee"), run, [bits_of(4.0, 32)], ["gfx900", "gfx906"], [isel])
        self.check(SCALED_HALF.replace("MODE", "preserve-sign"), run, [bits_of(1.0, 32)], ["gfx900"])


if __name__ == "__main__":
    unittest.main()
