"""Every conversion of the small floats, in our code and in llc's, against the formats' definitions."""

import itertools
import math
import random
import re
import unittest

from machine import HEADER, bits_of, float_of, isel, launch, llc, pack, simulate, unpack
from small_floats import bits_in, format_of, pack_bits

LANES = 64
WIDE = {"f32": "float", "f16": "half", "bf16": "bfloat"}
# llc-22 forgets to give these the old value of their result, so only the byte that they write is compared.
LOSES_OLD_VALUE = r"scalef32\.sr\.pk\.fp4"


def names(gpu):
    yield from (f"{how}.{small}" for how in ("f32", "pk.f32") for small in ("fp8", "bf8"))
    yield from (f"{how}.{small}.f32" for how in ("pk", "sr") for small in ("fp8", "bf8"))
    if gpu != "gfx950":
        return
    yield from ["sr.f16.f32", "sr.bf16.f32"]
    for small, wide in itertools.product(["fp8", "bf8", "fp4", "fp6", "bf6"], WIDE):
        if small.endswith("6"):
            narrowing = "2xpk16" if wide == "f32" else "pk32"
            hows = [f"pk32.{wide}.{small}", f"{narrowing}.{small}.{wide}", f"sr.pk32.{small}.{wide}"]
        else:
            hows = [f"pk.{wide}.{small}", f"pk.{small}.{wide}", f"sr.{'pk.' * (small == 'fp4')}{small}.{wide}"]
            hows += [f"{wide}.{small}"] * (small != "fp4" and wide != "bf16")
        yield from ("scalef32." + how for how in hows)


def type_of(element, count):
    if element not in WIDE:
        return "<6 x i32>" if count == 32 else "i32"
    return WIDE[element] if count == 1 else f"<{count} x {WIDE[element]}>"


class Conversion:
    """One call, whose name says all that it does. It takes the last part of a word wherever it has the choice."""

    def __init__(self, name, gpu):
        self.name, self.gpu = name, gpu
        *words, self.to, self.source = name.split(".")
        self.count = 32 if {"pk32", "2xpk16"} & set(words) else 2 if "pk" in words else 1
        self.is_scaled, self.is_random = "scalef32" in words, "sr" in words
        self.in_two = "2xpk16" in words or (self.source == "f32" and self.count == 2 and not self.is_random)
        self.source_bits, self.result_bits = (self.count * bits_in(each) for each in (self.source, self.to))
        self.source_parts = 32 // self.source_bits if self.source not in WIDE and self.count < 32 else 1
        self.result_parts = max(32 // self.result_bits, 1)
        self.result = type_of(self.to, 2 if self.result_parts > 1 else self.count)
        if self.is_scaled and self.result_parts == 2 and self.to not in WIDE:
            self.result = "<2 x i16>"

    def parameters(self):
        values = [("value", type_of(self.source, self.count // (1 + self.in_two)))] * (1 + self.in_two)
        rest = [("random", "i32")] * self.is_random + [("scale", "float")] * self.is_scaled
        old = [("old", self.result)] * (self.result_parts > 1)
        return values + rest + old if self.to.endswith("8") and not self.is_scaled else old + values + rest

    def kernel(self, kernel):
        """Each lane has 128 bytes for each argument, and as many for the result."""
        lines = [f"define amdgpu_kernel void @{kernel}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{",
                 "%lane = call i32 @llvm.amdgcn.workitem.id.x()"]
        for i, (_, kind) in enumerate(self.parameters()):
            lines += [f"%at{i} = getelementptr [{len(self.parameters())} x [128 x i8]], ptr addrspace(1) %in, "
                      f"i32 %lane, i32 {i}", f"%x{i} = load {kind}, ptr addrspace(1) %at{i}"]
        arguments = [f"{kind} %x{i}" for i, (_, kind) in enumerate(self.parameters())]
        arguments += [{2: "i1 true", 4: "i32 3"}[parts] for parts in (self.source_parts, self.result_parts)
                      if parts > 1]
        return "\n".join([*lines, f"%y = call {self.result} @llvm.amdgcn.cvt.{self.name}({', '.join(arguments)})",
                          "%to = getelementptr [128 x i8], ptr addrspace(1) %out, i32 %lane",
                          f"store {self.result} %y, ptr addrspace(1) %to", "ret void\n}\n"])

    def value(self, element, code):
        return float_of(code, 32) if element == "f32" else format_of(element, self.gpu).value(code)

    def draw_code(self, rng):
        """Any code of a small float; of a wide one, numbers near the result's range, and often on a tie."""
        if self.source not in WIDE:
            return rng.getrandbits(bits_in(self.source))
        scale = 2.0**rng.randint(-12, 8) if bits_in(self.to) >= 8 else 2.0**rng.randint(-7, 1)
        number = rng.choice([-1, 1]) * rng.randint(0, 63) * scale
        if self.source == "f32":
            return bits_of(number, 32) + rng.choice([0, 0, 0x1357])
        return bits_of(number, 16) if self.source == "f16" else bits_of(number, 32) >> 16

    def draw_lane(self, rng):
        """The bytes of its arguments, the values of its result, and the old word."""
        codes = [self.draw_code(rng) for _ in range(self.count * self.source_parts)]
        exponent, seed, old = rng.randint(-2, 2) * self.is_scaled, rng.getrandbits(32), rng.getrandbits(32)
        values = iter([codes[0::2], codes[1::2]] if self.in_two else [codes])
        fixed = {"random": seed, "scale": bits_of(1.25 * 2.0**exponent, 32), "old": old}
        words = [pack_bits(next(values), bits_in(self.source)) if role == "value" else fixed[role]
                 for role, _ in self.parameters()]
        expected = []
        for code in codes[-self.count:]:
            number = self.value(self.source, code) * 2.0**(-exponent if self.source in WIDE else exponent)
            if self.to != "f32" and math.isfinite(number):
                number = format_of(self.to, self.gpu).round(number, seed if self.is_random else None)
            expected.append(number)
            seed = (seed << 1 ^ 197 * (seed >> 31)) % 2**32
        return pack(words, 128), expected, old

    def read_lane(self, bits):
        """The values of the result, and the rest of its word."""
        shift, width = self.result_bits * (self.result_parts - 1), bits_in(self.to)
        codes = [bits >> shift + width * i & 2**width - 1 for i in range(self.count)]
        return [self.value(self.to, code) for code in codes], bits % 2**shift


def comparable(values):
    return ["NaN" if math.isnan(value) else value for value in values]


class ConversionsTest(unittest.TestCase):
    def check(self, gpu):
        rng = random.Random(1)
        conversions = [Conversion(name, gpu) for name in names(gpu)]
        text = HEADER + "".join(each.kernel(f"k{i}") for i, each in enumerate(conversions))
        lanes = [[each.draw_lane(rng) for _ in range(LANES)] for each in conversions]
        launches = [launch(f"k{i}", LANES, LANES, 128 * LANES, b"".join(lane[0] for lane in drawn))
                    for i, drawn in enumerate(lanes)]
        for compiler in (isel, llc):
            for each, drawn, result in zip(conversions, lanes, simulate(compiler(text, gpu), launches)):
                with self.subTest(conversion=each.name, compiler=compiler.__name__):
                    for (_, expected, old), bits in zip(drawn, unpack(result["buffers"][0], 128), strict=True):
                        values, rest = each.read_lane(bits)
                        self.assertEqual(comparable(values), comparable(expected))
                        if compiler is isel or not re.match(LOSES_OLD_VALUE, each.name):
                            self.assertEqual(rest, each.read_lane(old)[1])

    def test_fnuz_formats(self):
        self.check("gfx942")

    def test_ocp_formats(self):
        self.check("gfx950")
        self.check("gfx1201")


if __name__ == "__main__":
    unittest.main()
