"""Every matrix instruction, in our code and in llc's, against plain sums.

The matrices are laid into lanes as AMD's Matrix Instruction Calculator describes. That has no CDNA 4, whose operands of
eight registers are laid out as Triton expects them.
"""

import functools
import itertools
import operator
import random
import re
import struct
import unittest

from machine import HEADER, bits_of, isel, launch, llc, pack, simulate
from small_floats import bits_in, format_of, pack_bits

LANES = 64
CDNA = ["gfx908", "gfx90a", "gfx942", "gfx950"]
BYTES = [f"{a}.{b}" for a in ("fp8", "bf8") for b in ("fp8", "bf8")]
CHOSEN = ["fp8", "bf8", "fp6", "bf6", "fp4"]
# The names after "mfma.", whether they have several blocks, and the GPUs.
DENSE = [
    ("f32.32x32x2f32 f32.16x16x4f32 f32.32x32x8f16 f32.16x16x16f16", False, CDNA),
    ("f32.32x32x1f32 f32.16x16x1f32 f32.4x4x1f32 f32.32x32x4f16 f32.16x16x4f16 f32.4x4x4f16", True, CDNA),
    ("i32.32x32x4i8 i32.16x16x4i8 i32.4x4x4i8", True, CDNA),
    ("i32.32x32x8i8 i32.16x16x16i8 f32.32x32x4bf16 f32.16x16x8bf16", False, CDNA[:2]),
    ("f32.32x32x2bf16 f32.16x16x2bf16 f32.4x4x2bf16", True, CDNA[:2]),
    ("f32.32x32x8bf16.1k f32.16x16x16bf16.1k f64.16x16x4f64", False, CDNA[1:]),
    ("f32.32x32x4bf16.1k f32.16x16x4bf16.1k f32.4x4x4bf16.1k f64.4x4x4f64", True, CDNA[1:]),
    ("f32.32x32x4.xf32 f32.16x16x8.xf32", False, ["gfx942"]),
    ("i32.32x32x16.i8 i32.16x16x32.i8", False, CDNA[2:]),
    (" ".join(f"f32.32x32x16.{each} f32.16x16x32.{each}" for each in BYTES), False, CDNA[2:]),
    ("f32.32x32x16.f16 f32.16x16x32.f16 f32.32x32x16.bf16 f32.16x16x32.bf16 i32.32x32x32.i8 i32.16x16x64.i8", False,
     ["gfx950"]),
]


@functools.cache
def code_of(element, number, gpu):
    if element.endswith(("f32", "f64")):
        return bits_of(number, bits_in(element))
    return int(number) if element[0] == "i" else format_of(element, gpu).code(number)


class Product:
    def __init__(self, name, has_blocks=False, controls=(0, 0, 0), scaled=False):
        self.name, self.controls, self.scaled = name, controls, scaled
        self.sum, size, depth, rest = re.search(r"\.(\w+)\.(\d+)x\d+x(\d+)\.?(.*?)(?:\.1k)?$", name).groups()
        self.size, self.depth, self.is_sparse = int(size), int(depth), name.startswith("smfmac")
        self.is_chosen = rest == "f8f6f4"
        self.elements = [CHOSEN[controls[0]], CHOSEN[controls[2]]] if self.is_chosen else (rest.split(".") * 2)[:2]
        self.blocks = 1 if not has_blocks else 4 if self.sum == "f64" else LANES // self.size
        self.per_lane = self.depth * self.size * self.blocks // LANES

    def factor_type(self, factor):
        element = self.elements[factor]
        count = self.per_lane // (2 if self.is_sparse and factor == 0 else 1)
        if bits_in(element) <= 8:
            words = count * bits_in(element) // 32
            return f"i{32 * words}" if words <= 2 and not self.is_sparse else f"<{words} x i32>"
        is_recent = self.per_lane > (8 if self.is_sparse else 4)
        scalar = {"f64": "double", "f16": "half", "bf16": "bfloat" if is_recent else "i16"}.get(element, "float")
        return scalar if count == 1 else f"<{count} x {scalar}>"

    def kernel(self, kernel):
        """Each lane has 128 bytes for each of the factors, the addend and two further words."""
        count, scalar = self.blocks * self.size**2 // LANES, {"f32": "float", "f64": "double"}.get(self.sum, "i32")
        sums = scalar if count == 1 else f"<{count} x {scalar}>"
        types = [self.factor_type(0), self.factor_type(1), sums, "i32", "i32"]
        lines = [f"define amdgpu_kernel void @{kernel}(ptr addrspace(1) %out, ptr addrspace(1) %in) "
                 '"amdgpu-flat-work-group-size"="64,64" {', "%lane = call i32 @llvm.amdgcn.workitem.id.x()"]
        for i, kind in enumerate(types):
            lines += [f"%at{i} = getelementptr [5 x [128 x i8]], ptr addrspace(1) %in, i32 %lane, i32 {i}",
                      f"%x{i} = load {kind}, ptr addrspace(1) %at{i}"]
        cbsz, abid, blgp = self.controls
        rest = ["%x3", cbsz, abid] if self.is_sparse else self.controls
        if self.is_chosen:
            rest = [cbsz, blgp, *([1, "%x3", 2, "%x4"] if self.scaled else [0, 0, 0, 0])]
        arguments = [f"{kind} %x{i}" for i, kind in enumerate(types[:3])] + [f"i32 {each}" for each in rest]
        return "\n".join([*lines, f"%y = call {sums} @llvm.amdgcn.{self.name}({', '.join(arguments)})",
                          "%to = getelementptr [128 x i8], ptr addrspace(1) %out, i32 %lane",
                          f"store {sums} %y, ptr addrspace(1) %to", "ret void\n}\n"])

    def place_in_factor(self, factor, block, line, k):
        """The lane, and the element's number in it. Of a sparse factor, as if it kept its zeros."""
        is_double = self.per_lane * bits_in(self.elements[factor]) == 256 and not (self.is_sparse and factor == 0)
        run = self.per_lane // (1 + is_double)
        half, k = divmod(k, self.depth // (1 + is_double))
        return (k // run * self.blocks + block) * self.size + line, half * run + k % run

    def place_in_sum(self, block, row, column):
        height, abreast = 1 if self.sum == "f64" else 4, LANES // self.size
        if self.size == 4:
            return (row // height * self.blocks + block) * self.size + column, row % height
        band = row // height
        return (band % abreast * self.size + column,
                block * self.size**2 // LANES + band // abreast * height + row % height)

    def seen_line(self, factor, block, line, held, words):
        """What the product sees as this row or column. Zeros and scales are applied to it."""
        cbsz, abid, blgp = self.controls
        moves = not self.is_sparse and not self.is_chosen and self.sum != "f64"
        values = []
        for k in range(self.depth):
            giver = (block >> cbsz << cbsz) + abid if moves and factor == 0 else block
            lane, index = self.place_in_factor(factor, giver, line, k)
            if moves and factor == 1:
                lane = [lane, lane % 32, lane | 32, (lane + 16) % 64, *(lane % 16 + 16 * n for n in range(4))][blgp]
            if self.is_sparse and factor == 0:
                first = index // 4 * 2
                places = [words[0][lane] >> abid * self.per_lane + 2 * (first + n) & 3 for n in (0, 1)]
                values.append(held[lane][first + places.index(k % 4)] if k % 4 in places else 0)
            else:
                scale = words[factor][k // 32 * self.size + line] >> 8 * (1 + factor) & 255 if self.scaled else 127
                values.append(held[lane][index] * 2**(scale - 127))
        return values

    def draw(self, rng, gpu):
        """The bytes of the arguments, and each lane's sums."""
        held = [[rng.choices([-4, -3, -1, 0, 1, 2, 3], k=self.per_lane) for _ in range(LANES)] for _ in range(2)]
        sums = [[rng.randint(-99, 99) for _ in range(self.blocks * self.size**2 // LANES)] for _ in range(LANES)]
        fields = [4, 8, 12, 9, 13, 14] if self.is_sparse else [12, 13, 14, 15]  # Rising places, or 124 to 127.
        words = [[pack_bits(rng.choices(fields, k=8), 4) for _ in range(LANES)] for _ in range(2)]
        if not self.is_sparse:
            words = [[word & 0x0f0f0f0f | 0x70707070 for word in each] for each in words]
        data = b"".join(pack([pack_bits([code_of(element, x, gpu) for x in matrix[lane]], bits_in(element))
                              for element, matrix in zip([*self.elements, self.sum], [*held, sums])]
                             + [words[0][lane], words[1][lane]], 128) for lane in range(LANES))
        negated = self.controls[2] if self.sum == "f64" else 0
        sums = [[-x if negated & 4 else x for x in lane] for lane in sums]
        for block in range(self.blocks):
            a, b = ([self.seen_line(factor, block, line, held[factor], words) for line in range(self.size)]
                    for factor in (0, 1))
            for row, column in itertools.product(range(self.size), repeat=2):
                lane, index = self.place_in_sum(block, row, column)
                sums[lane][index] += sum(map(operator.mul, a[row], b[column])) * (-1 if negated % 4 in (1, 2) else 1)
        return data, sums

    def read_sums(self, data, count):
        code = {"f32": "f", "f64": "d", "i32": "i"}[self.sum]
        return [list(struct.unpack_from(f"<{count}{code}", data, 128 * lane)) for lane in range(LANES)]


def products(gpu):
    blgps = itertools.cycle(range(1, 8))
    for names, has_blocks, gpus in DENSE:
        for name in names.split() * (gpu in gpus):
            if name.startswith("f64"):
                controls = (0, 0, next(blgps) if gpu in CDNA[2:] else 0)
            else:
                controls = (1, 1, next(blgps)) if has_blocks else (0, 0, 0)
            yield Product("mfma." + name, has_blocks, controls)
    for growth, element, (size, depth) in itertools.product(range(1, CDNA.index(gpu)), ["f16", "bf16", "i8", *BYTES],
                                                            [(32, 16), (16, 32)]):
        depth *= growth * (2 if element.endswith("8") else 1)
        last_part = 32 * LANES // (size * depth) - 1
        yield Product(f"smfmac.{'i32' if element == 'i8' else 'f32'}.{size}x{size}x{depth}.{element}",
                      controls=(0, last_part, 0))
    for shape, first in itertools.product(["32x32x64", "16x16x128"] * (gpu == "gfx950"), range(5)):
        yield Product(f"mfma.scale.f32.{shape}.f8f6f4", controls=(first, 0, (2 * first + 1) % 5), scaled=first != 2)


class MatrixShapesTest(unittest.TestCase):
    def test_every_shape(self):
        rng = random.Random(1)
        for gpu in CDNA:
            cases = list(products(gpu))
            text = HEADER + "".join(each.kernel(f"k{i}") for i, each in enumerate(cases))
            drawn = [each.draw(rng, gpu) for each in cases]
            launches = [launch(f"k{i}", LANES, LANES, 128 * LANES, data) for i, (data, _) in enumerate(drawn)]
            for compiler in (isel, llc):
                for each, (_, sums), result in zip(cases, drawn, simulate(compiler(text, gpu), launches)):
                    with self.subTest(product=each.name, controls=each.controls, gpu=gpu, compiler=compiler.__name__):
                        self.assertTrue(each.read_sums(result["buffers"][0], len(sums[0])) == sums)


if __name__ == "__main__":
    unittest.main()
