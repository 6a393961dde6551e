"""Whole matrix products on the matrix instructions, from our code and from llc's, against plain loops."""

import random
import re
import unittest

from machine import HEADER, bits_of, isel, launch, llc, pack, simulate, unpack

ALL = ["gfx908", "gfx90a", "gfx942"]
# Intrinsic, the factors' elements, a factor's type, GPUs.
SHAPES = [
    ("f32.16x16x4f32", "f32", "float", ALL),
    ("f32.32x32x2f32", "f32", "float", ALL),
    ("f32.16x16x16f16", "f16", "<4 x half>", ALL),
    ("f32.32x32x8f16", "f16", "<4 x half>", ALL),
    ("f32.16x16x8bf16", "bf16", "<2 x i16>", ALL[:2]),
    ("f32.32x32x4bf16", "bf16", "<2 x i16>", ALL[:2]),
    ("f32.16x16x16bf16.1k", "bf16", "<4 x i16>", ALL[1:]),
    ("f32.32x32x8bf16.1k", "bf16", "<4 x i16>", ALL[1:]),
    ("i32.16x16x16i8", "i8", "i32", ALL[:2]),
    ("i32.32x32x8i8", "i8", "i32", ALL[:2]),
    ("i32.16x16x32.i8", "i8", "i64", ALL[2:]),
    ("i32.32x32x16.i8", "i8", "i64", ALL[2:]),
]
ENCODINGS = {"f32": (4, lambda v: bits_of(v, 32)), "f16": (2, lambda v: bits_of(v, 16)),
             "bf16": (2, lambda v: bits_of(v, 32) >> 16), "i8": (1, int), "i32": (4, int)}
STEPS = 6
TILES = 2  # In each direction, all held by one wave.


def gemm(name, factor, n, k, side=TILES):
    """C = A * B, with A and C by rows and B by columns.

    As AMD describes the layout, lane l has row or column l % n of a factor, and the (l / n)-th run of its k elements.
    It has column l % n of the result, and of that the rows from 4 * (l / n) on, in fours that are 256 / n apart.
    """
    scalar = "float" if name[0] == "f" else "i32"
    sums = f"<{n * n // 64} x {scalar}>"
    tiles = [(i, j) for i in range(side) for j in range(side)]
    lines = ['define amdgpu_kernel void @gemm(ptr addrspace(1) %c, ptr addrspace(1) %a, ptr addrspace(1) %b, '
             'i32 %steps) "amdgpu-flat-work-group-size"="64,64" {', "entry:",
             "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
             f"%line = urem i32 %lane, {n}", f"%run = udiv i32 %lane, {n}", "br label %loop", "loop:",
             "%step = phi i32 [ 0, %entry ], [ %next, %loop ]"]
    lines += [f"%old{i}{j} = phi {sums} [ zeroinitializer, %entry ], [ %new{i}{j}, %loop ]" for i, j in tiles]
    for matrix in "ab":
        for t in range(side):
            lines.append(f"%at.{matrix}{t} = getelementptr inbounds [{n} x [{STEPS} x [{64 // n} x {factor}]]], "
                         f"ptr addrspace(1) %{matrix}, i32 {t}, i32 %line, i32 %step, i32 %run")
            lines.append(f"%{matrix}{t} = load {factor}, ptr addrspace(1) %at.{matrix}{t}")
    lines += [f"%new{i}{j} = call {sums} @llvm.amdgcn.mfma.{name}({factor} %a{i}, {factor} %b{j}, {sums} %old{i}{j}, "
              "i32 0, i32 0, i32 0)" for i, j in tiles]
    lines += ["%next = add nuw nsw i32 %step, 1", "%more = icmp ult i32 %next, %steps",
              "br i1 %more, label %loop, label %done", "done:",
              f"%mine = getelementptr inbounds [4 x [{side * n} x {scalar}]], ptr addrspace(1) %c, "
              "i32 %run, i32 0, i32 %line"]
    for i, j in tiles:
        for e in range(n * n // 64):
            row = i * n + e // 4 * (256 // n) + e % 4
            lines += [f"%v{i}{j}{e} = extractelement {sums} %new{i}{j}, i32 {e}",
                      f"%to{i}{j}{e} = getelementptr inbounds {scalar}, ptr addrspace(1) %mine, "
                      f"i32 {(row * side + j) * n}",
                      f"store {scalar} %v{i}{j}{e}, ptr addrspace(1) %to{i}{j}{e}"]
    return HEADER + "\n".join([*lines, "ret void\n}\n"])


class MatrixTest(unittest.TestCase):
    def test_products(self):
        rng = random.Random(1)
        for name, element, factor, gpus in SHAPES:
            n, _, k = map(int, re.search(r"(\d+)x(\d+)x(\d+)", name).groups())
            a, b = ([[rng.randint(-7, 7) for _ in range(STEPS * k)] for _ in range(TILES * n)] for _ in range(2))
            size, encode = ENCODINGS[element]
            factors = [pack([encode(v) for line in matrix for v in line], size) for matrix in (a, b)]
            product = [ENCODINGS[name[:3]][1](sum(x * y for x, y in zip(row, column))) % 2**32
                       for row in a for column in b]
            run = launch("gemm", 64, 64, 4 * len(product), *factors, {"value": pack([STEPS], 4).hex()})
            text = gemm(name, factor, n, k)
            for gpu in gpus:
                with self.subTest(shape=name, gpu=gpu):
                    [ours], [theirs] = simulate(isel(text, gpu), [run]), simulate(llc(text, gpu), [run])
                    self.assertTrue(unpack(theirs["buffers"][0], 4) == product, "llc's code")
                    self.assertTrue(unpack(ours["buffers"][0], 4) == product, "our code")
                    self.assertIn(b".private_segment_fixed_size: 0", isel(text, gpu, filetype="asm"))
                    if element == "f16":
                        self.assertLessEqual(ours["instructions"], 1.2 * theirs["instructions"])

    def test_the_accumulators_can_be_limited(self):
        text = gemm("f32.32x32x8f16", "<4 x half>", 32, 8, side=4)
        for most, uses_them in (256, True), (0, False):
            limited = text.replace('"64,64"', f'"64,64" "amdgpu-agpr-alloc"="0,{most}"')
            code = isel(limited, "gfx942", filetype="asm")
            self.assertEqual(b".agpr_count: 0" not in code, uses_them)

    def test_an_older_gpu_is_told_the_first_that_can(self):
        with self.assertRaisesRegex(AssertionError, r"(?s)<stdin>:\d+:\d+: error: gfx906 has no v_mfma.*is gfx908"):
            isel(gemm("f32.32x32x8f16", "<4 x half>", 32, 8), "gfx906")


if __name__ == "__main__":
    unittest.main()
