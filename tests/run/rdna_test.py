"""What only RDNA has: two sizes of wave, its moves between lanes, and WMMA. Each must give what llc's code gives."""

import random
import struct
import unittest

from machine import HEADER, LlcCode, isel, launch, link, llc_object, simulate

RDNA = ["gfx1030", "gfx1100", "gfx1201"]
WAVE_SIZES = [32, 64]
SLOT = 32  # The bytes that each lane has for each operand.


def kernel(name, result, call, **operands):
    """Each lane loads its operands, and stores what the call gives."""
    lines = [f"define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{",
             "%id = call i32 @llvm.amdgcn.workitem.id.x()"]
    for i, (operand, type) in enumerate(operands.items()):
        lines += [f"%at{i} = getelementptr [3 x [{SLOT} x i8]], ptr addrspace(1) %in, i32 %id, i32 {i}",
                  f"%{operand} = load {type}, ptr addrspace(1) %at{i}, align 16"]
    lines += [f"%r = call {result} @llvm.amdgcn.{call}",
              f"%to = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id",
              f"store {result} %r, ptr addrspace(1) %to, align 16", "ret void\n}\n"]
    return name, "\n".join(lines)


def lane_kernels(gpu):
    for name in ("permlane16", "permlanex16"):
        yield kernel(name, "i64", f"{name}(i64 %a, i64 %b, i32 {0x01234567}, i32 {0x7e89dcba}, i1 0, i1 1)",
                     a="i64", b="i64")
    yield kernel("dpp8", "i32", f"mov.dpp8(i32 %a, i32 {0x2b4c91})", a="i32")
    yield kernel("row_xmask", "i32", "update.dpp(i32 %a, i32 %b, i32 357, i32 13, i32 15, i1 0)", a="i32", b="i32")
    yield kernel("sdot4", "i32", "sdot4(i32 %a, i32 %b, i32 %c, i1 0)", a="i32", b="i32", c="i32")
    if gpu != "gfx1030":
        yield kernel("permlane64", "i32", "permlane64(i32 %a)", a="i32")
        yield kernel("sudot8", "i32", "sudot8(i1 0, i32 %a, i1 1, i32 %b, i32 %c, i1 1)", a="i32", b="i32", c="i32")


def product_kernels(gpu, lanes):
    def vector(count, element):
        return f"<{count} x {element}>" if count > 1 else element

    sums, factors = 256 // lanes, 16 if gpu == "gfx1100" else 256 // lanes
    halves, floats, words = vector(factors, "half"), vector(sums, "float"), vector(sums, "i32")
    yield kernel("f32", floats, f"wmma.f32.16x16x16.f16({halves} %a, {halves} %b, {floats} %c)",
                 a=halves, b=halves, c=floats)
    packed = vector(factors // 4, "i32")
    yield kernel("i32", words, f"wmma.i32.16x16x16.iu8(i1 1, {packed} %a, i1 0, {packed} %b, {words} %c, i1 0)",
                 a=packed, b=packed, c=words)
    narrow, name, high = (vector(2 * sums, "half"), "f16.tied", 1) if gpu == "gfx1100" else (halves, "f16", 0)
    yield kernel("f16", narrow, f"wmma.f16.16x16x16.{name}({halves} %a, {halves} %b, {narrow} %c, i1 {high})",
                 a=halves, b=halves, c=narrow)


class RdnaTest(unittest.TestCase):
    def compare(self, kernels, gpu, lanes, data):
        names, texts = zip(*kernels)
        text, feature = HEADER + "".join(texts), f"-mattr=+wavefrontsize{lanes}"
        launches = [launch(name, 64, 64, 64 * SLOT, data) for name in names]
        expected = simulate(LlcCode(link(llc_object(text, gpu, feature))), launches)
        for name, got, want in zip(names, simulate(isel(text, gpu, feature), launches), expected):
            with self.subTest(gpu=gpu, lanes=lanes, kernel=name):
                self.assertTrue(any(want["buffers"][0]))
                self.assertEqual(got["buffers"][0], want["buffers"][0])

    def test_moves_between_lanes_and_dot_products(self):
        for gpu in RDNA:
            for lanes in WAVE_SIZES:
                self.compare(lane_kernels(gpu), gpu, lanes, random.Random(1).randbytes(64 * 3 * SLOT))

    def test_matrix_products(self):
        draw = random.Random(2)
        row = b"".join(struct.pack("<e", draw.randrange(-8, 8) / 4) for _ in range(16 * 3 * SLOT // 2))
        for gpu in RDNA[1:]:
            for lanes in WAVE_SIZES:
                self.compare(product_kernels(gpu, lanes), gpu, lanes, row * 4)  # gfx1100 wants equal rows of lanes.

    def test_each_function_chooses_its_wave_and_the_option_overrules_it(self):
        text = HEADER + "".join(f"""define amdgpu_kernel void @k{i}(ptr addrspace(1) %out) "target-features"="{wish}" {{
              %lanes = call i64 @llvm.amdgcn.ballot(i1 true)
              store i64 %lanes, ptr addrspace(1) %out
              ret void
            }}\n""" for i, wish in enumerate(["+wavefrontsize32", "+cumode,+wavefrontsize64"]))
        for flags, sizes in [((), [32, 64]), (("-mattr=+wavefrontsize64",), [64, 64])]:
            results = simulate(isel(text, "gfx1100", *flags), [launch(f"k{i}", 64, 64, 8) for i in range(2)])
            self.assertEqual([int.from_bytes(result["buffers"][0], "little").bit_count() for result in results], sizes)

    def test_a_call_cannot_change_the_wave(self):
        text = HEADER + """define void @wide() noinline "target-features"="+wavefrontsize64" { ret void }
            define amdgpu_kernel void @narrow() "target-features"="+wavefrontsize32" {
              call void @wide()
              ret void
            }"""
        with self.assertRaisesRegex(AssertionError, "'narrow' has waves of 32 lanes, and calls 'wide'"):
            isel(text, "gfx1100")


if __name__ == "__main__":
    unittest.main()
