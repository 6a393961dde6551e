"""Checks the maths intrinsics on the arguments that C treats specially, and the directed roundings."""

import ctypes
import ctypes.util
import itertools
import math
import random
import unittest

from machine import HEADER, bits_of, float_of, floats_agree, isel, launch, pack, simulate, unpack

# Without half arithmetic and with a reduced range for sines; with half arithmetic; with neither limit; RDNA.
GPUS = ["gfx600", "gfx803", "gfx942", "gfx1201"]
LIBM = ctypes.CDLL(ctypes.util.find_library("m") or "libm.so.6")
TYPES = {16: "half", 32: "float", 64: "double"}
MAGNITUDES = [0.0, 2.0**-24, 0.5, 1.0, 1.5, 2.0, 3.0, 2.5, math.inf]
SPECIAL = MAGNITUDES + [-x for x in MAGNITUDES] + [math.nan]
UNARY = "sqrt exp exp2 exp10 log log2 log10 sin cos floor ceil trunc round rint fabs".split()
BINARY = ["pow", "copysign"]


def c_function(name, *arguments):
    function = getattr(LIBM, name)
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * len(arguments)
    return function(*arguments)


def nearest(value, width):
    try:
        return bits_of(value, width)
    except OverflowError:
        return bits_of(math.copysign(math.inf, value), width)


def kernel(name, result, argument, expression):
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %xs, ptr addrspace(1) %ys) {{
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %x.at = getelementptr {argument}, ptr addrspace(1) %xs, i32 %id
        %y.at = getelementptr {argument}, ptr addrspace(1) %ys, i32 %id
        %x = load {argument}, ptr addrspace(1) %x.at
        %y = load {argument}, ptr addrspace(1) %y.at
        {expression}
        %to = getelementptr {result}, ptr addrspace(1) %out, i32 %id
        store {result} %r, ptr addrspace(1) %to
        ret void
    }}\n"""


def function_cases():
    """Each is a name, a width, its IR, its pairs of arguments and C's results."""
    for width in [16, 32]:
        t = TYPES[width]
        tiny = [2.0**-149, -2.0**-149, 2.0**100, -2.0**100] if width == 32 else [2048.0, -2048.0]
        for name in UNARY:
            xs = SPECIAL + (tiny[:2] * (width == 32) if name in ("sin", "cos") else tiny)
            yield (f"{name}_{t}", width, f"%r = call {t} @llvm.{name}({t} %x)", [(x, 0.0) for x in xs],
                   [c_function(name, x) for x in xs])
        for part in [0, 1]:
            code = f"%parts = call {{{t}, {t}}} @llvm.modf({t} %x)\n%r = extractvalue {{{t}, {t}}} %parts, {part}"
            yield f"modf{part}_{t}", width, code, [(x, 0.0) for x in SPECIAL], [math.modf(x)[part] for x in SPECIAL]
        pairs = list(itertools.product(SPECIAL, SPECIAL + tiny[-2:]))
        for name in BINARY:
            yield (f"{name}_{t}", width, f"%r = call {t} @llvm.{name}({t} %x, {t} %y)", pairs,
                   [c_function(name, *pair) for pair in pairs])
        yield f"frem_{t}", width, f"%r = frem {t} %x, %y", pairs, [c_function("fmod", *pair) for pair in pairs]
        pairs = list(itertools.product(SPECIAL, [-3.0, -2.0, 0.0, 1.0, 2.0, 3.0]))
        yield (f"powi_{t}", width, f"%n = fptosi {t} %y to i32\n%r = call {t} @llvm.powi({t} %x, i32 %n)", pairs,
               [c_function("pow", *pair) for pair in pairs])


def rounded(x, width, mode):
    near = nearest(x, width)
    back = float_of(near, width)
    is_wrong = {"tonearest": False, "upward": back < x, "downward": back > x, "towardzero": abs(back) > abs(x)}[mode]
    return near + is_wrong * (1 if abs(back) < abs(x) else -1)


class SpecialValuesTest(unittest.TestCase):
    def test_functions_give_what_c_does(self):
        cases = list(function_cases())
        text = HEADER + "".join(kernel(name, TYPES[width], TYPES[width], code) for name, width, code, _, _ in cases)
        launches = [launch(name, len(pairs), len(pairs), len(pairs) * width // 8,
                           *(pack([bits_of(pair[i], width) for pair in pairs], width // 8) for i in (0, 1)))
                    for name, width, _, pairs, _ in cases]
        for gpu in GPUS:
            for (name, width, _, pairs, wanted), result in zip(cases, simulate(isel(text, gpu), launches)):
                for pair, got, want in zip(pairs, unpack(result["buffers"][0], width // 8), wanted):
                    want_bits = nearest(want, width)
                    if float_of(want_bits, width) == 0 or abs(want) == 1:
                        agrees = got == want_bits
                    else:
                        distance = 1e-6 * (name[:3] in ("sin", "cos") and abs(want) > 1e-3)
                        agrees = floats_agree(got, want_bits, width, 64 if name[:3] == "pow" else 3, distance)
                    self.assertTrue(agrees, f"{name}{pair} on {gpu} is {float_of(got, width)}, not {want}")

    def test_directed_roundings(self):
        draw = random.Random(1)
        xs = SPECIAL + [65504.0, 65505.0, -65520.0, 1e30, -1e30, 1e-30, -1e-30, 3.4028235e38]
        xs += [draw.uniform(-1, 1) * 2.0**draw.randint(-30, 18) for _ in range(100)]
        cases = list(itertools.product([(32, 16), (64, 16), (64, 32)], "tonearest upward downward towardzero".split()))
        text, launches, inputs = HEADER, [], {32: [float_of(bits_of(x, 32), 32) for x in xs], 64: xs + [1e300, -1e-300]}
        for (wide, narrow), mode in cases:
            name, values = f"{mode}_{wide}_{narrow}", pack([bits_of(x, wide) for x in inputs[wide]], wide // 8)
            text += kernel(name, TYPES[narrow], TYPES[wide],
                           f'%r = call {TYPES[narrow]} @llvm.fptrunc.round({TYPES[wide]} %x, metadata !"round.{mode}")')
            count = len(inputs[wide])
            launches.append(launch(name, count, count, count * narrow // 8, values, values))
        for gpu in GPUS:
            for ((wide, narrow), mode), result in zip(cases, simulate(isel(text, gpu), launches)):
                for x, got in zip(inputs[wide], unpack(result["buffers"][0], narrow // 8)):
                    agrees = math.isnan(float_of(got, narrow)) if math.isnan(x) else got == rounded(x, narrow, mode)
                    self.assertTrue(agrees, f"{x} {mode} to {narrow} bits on {gpu} is {float_of(got, narrow)}")


if __name__ == "__main__":
    unittest.main()
