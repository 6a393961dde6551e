"""Runs the idioms and float permissions that have rules of their own, against LLVM's constant folder."""

import unittest
from dataclasses import replace

import operations_test
from operations_test import Case, call, pair_cases

FLUSHES = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


def steps(result, operands, *instructions, **tolerance):
    """The instructions are named %a, %b and so on, and the last is the result."""
    names = [*"abcdefgh"[:len(instructions) - 1], "r"]
    return Case(result, operands, "\n".join(f"%{n} = {text}" for n, text in zip(names, instructions)), **tolerance)


def integer_cases():
    words, longs = ("i32",) * 3, ("i64",) * 2
    for op in ["or", "xor"]:
        yield steps("i32", words, "and i32 $0, $1", f"{op} i32 $0, $1", "and i32 %b, $2", f"{op} i32 %a, %c")
    yield steps("i32", words, "xor i32 $0, $1", "and i32 %a, $2", "xor i32 %b, $1")
    yield steps("i32", words[:2], "xor i32 $0, $1", "xor i32 %a, -1")
    for first, second in [("smin -7", "smax -900"), ("smax -900", "smin -7"), ("umax 70", "umin 70000")]:
        yield steps("i32", words[:1], "call i32 @llvm.{}.i32(i32 $0, i32 {})".format(*first.split()),
                    "call i32 @llvm.{}.i32(i32 %a, i32 {})".format(*second.split()))
    for shift, extend in [("lshr", "zext"), ("ashr", "sext")]:
        factors = [f"{shift} i32 $0, 8", f"{shift} i32 $1, 9", f"{extend} i32 %a to i64", f"{extend} i32 %b to i64",
                   "mul i64 %c, %d"]
        yield steps("i64", words[:2], *factors)
        yield steps("i32", words[:2], *factors, "lshr i64 %e, 32", "trunc i64 %f to i32")
        for op in ["udiv", "urem", "sdiv", "srem"]:
            yield steps("i64", longs, f"{shift} i64 $0, 33", f"{shift} i64 $1, 40", "or i64 %b, 1", f"{op} i64 %a, %c")
    for factor in [5, 24, 31, 0x80000001]:
        yield steps("i32", words[:1], f"mul i32 $0, {factor}")
    yield steps("i64", ("i32",) * 3, "zext i32 $0 to i64", "zext i32 $1 to i64", "zext i32 $2 to i64", "mul i64 %a, %b",
                "add i64 %d, %c", "add i64 %e, %a")
    yield steps("i64", words[:2], "zext i32 $0 to i64", "zext i32 $1 to i64", "add i64 %a, %b")
    yield steps("i32", words[:2], "call i32 @llvm.ctpop.i32(i32 $0)", "add i32 %a, $1")
    for least in [13, -13]:
        yield steps("i32", words[:1], f"icmp slt i32 $0, {least}", f"sub i32 $0, {least}",
                    "select i1 %a, i32 0, i32 %b",
                    "call i32 @llvm.smin.i32(i32 %c, i32 1254)", "srem i32 %d, 66")
    yield steps("i32", words[:1], "ashr i32 $0, 8", "sdiv i32 %a, 641")
    yield steps("i64", longs[:1], "shl i64 $0, 32", "ashr i64 %a, 9")
    yield steps("i32", words[:1], "shl i32 $0, 30", "sdiv i32 %a, -2147483648")
    yield steps("i8", longs[:1], "icmp sgt i64 $0, -1", "zext i1 %a to i8")
    yield steps("i8", words[:2], "icmp ult i32 $0, $1", "sext i1 %a to i32", "icmp sgt i32 %b, -1", "zext i1 %c to i8")
    yield steps("i16", ("i16", "i16"), "insertelement <2 x i16> poison, i16 $0, i32 0",
                "insertelement <2 x i16> %a, i16 $1, i32 1", "bitcast <2 x i16> %b to i32", "trunc i32 %c to i16")


def bit_cases():
    words = ("i32",) * 3
    yield steps("i32", words[:2], "shl i32 $0, 13", "lshr i32 $1, 19", "add i32 %a, %b")
    yield steps("i32", words[:1], "and i32 $0, 255", "and i32 $0, 61440", "add i32 %a, %b")
    yield steps("i32", words, "icmp ult i32 $0, $1", "zext i1 %a to i32", "mul i32 %b, $2")
    yield steps("i32", words[:2], "and i32 $0, 8", "and i32 $1, 8", "icmp ne i32 %a, 0", "icmp ne i32 %b, 0",
                "or i1 %c, %d", "select i1 %e, i32 $0, i32 5")
    for order in ["{t} 32767, {t} %c", "{t} %c, {t} 32767"]:
        for t, narrowing in [("i32", "or i32 %b, 0"), ("half", None)]:
            high = [narrowing] if narrowing else ["trunc i32 %b to i16", "bitcast i16 %c to half"]
            sides = order.format(t=t) if narrowing else order.format(t=t).replace("32767", "1.5").replace("%c", "%d")
            end = [] if narrowing else ["bitcast half %e to i16", "zext i16 %f to i32"]
            yield steps("i32", words[:2], "icmp ult i32 $0, $1", "lshr i32 $0, 16", *high, f"select i1 %a, {sides}",
                        *end)
    for predicate in ["slt", "uge"]:
        yield steps("i16", ("i16", "i16"), f"icmp {predicate} i16 $0, $1", "select i1 %a, i16 $1, i16 $0")
    for lanes in ["0, i32 2", "0, i32 3", "1, i32 2", "1, i32 3"]:
        yield steps("<2 x i16>", ("<2 x i16>",) * 2,
                    f"shufflevector <2 x i16> $0, <2 x i16> $1, <2 x i32> <i32 {lanes}>")
    yield steps("<2 x i16>", ("i32", "<2 x i16>"), "and i32 $0, 4095", "trunc i32 %a to i16",
                "shufflevector <2 x i16> $1, <2 x i16> poison, <2 x i32> zeroinitializer",
                "insertelement <2 x i16> %c, i16 %b, i32 0")
    yield steps("<2 x i16>", words[:1], "lshr i32 $0, 2", "add nuw i32 %a, 7", "trunc i32 %b to i16",
                "insertelement <2 x i16> zeroinitializer, i16 %c, i32 0")


def division_cases():
    for op in ["udiv", "urem"]:
        yield steps("i64", ("i32", "i64"), "zext i32 $0 to i64", "or i64 $1, 1", f"{op} i64 %a, %b")
        yield steps("i32", ("i32",) * 2, "icmp ult i32 $0, $1", "select i1 %a, i32 4, i32 1024", f"{op} i32 $0, %b")
        for shift in [1, 22, 28]:
            yield steps("i32", ("i32",) * 2, "lshr i32 $0, 12", f"lshr i32 $1, {shift}", "or i32 %b, 1",
                        f"{op} i32 %a, %c")
    # A multiple of the divisor, and one less, are where a float's error would show.
    for less in [0, 1]:
        yield steps("i32", ("i32",) * 2, "lshr i32 $0, 22", "lshr i32 $1, 22", "or i32 %a, 1", "or i32 %b, 1",
                    "mul i32 %c, %d", f"sub i32 %e, {less}", "and i32 %f, 1048575", "udiv i32 %g, %d")


def lane_by_lane(t, operation, sources):
    """Of a vector of two, as a frontend without vectors writes it."""
    result = operation.split()[-1]
    lines = [f"%x{lane}{i} = extractelement <2 x {t}> ${i}, i32 {lane}" for lane in (0, 1) for i in range(sources)]
    lines += [f"%y{lane} = " + operation.rsplit(" ", 1)[0].format(*(f"%x{lane}{i}" for i in range(sources)))
              for lane in (0, 1)]
    lines += [f"%z = insertelement <2 x {result}> poison, {result} %y0, i32 0",
              f"%r = insertelement <2 x {result}> %z, {result} %y1, i32 1"]
    return Case(f"<2 x {result}>", (f"<2 x {t}>",) * sources, "\n".join(lines))


def packing_cases():
    for t, name in [("half", "f16"), ("float", "f32")]:
        for op in ["fadd", "fsub", "fmul"]:
            yield lane_by_lane(t, f"{op} {t} {{}}, {{}} {t}", 2)
        yield lane_by_lane(t, f"call {t} @llvm.fma.{name}({t} {{}}, {t} {{}}, {t} {{}}) {t}", 3)
    for narrow in ["half", "bfloat"]:
        yield lane_by_lane("float", f"fptrunc float {{}} to {narrow} {narrow}", 1)
    pair = "<2 x float>"
    for whole in [f"fadd {pair} $0, $1", f"call {pair} @llvm.fma.v2f32({pair} $0, {pair} $1, {pair} $0)"]:
        yield steps("float", (pair,) * 2, whole, f"extractelement {pair} %a, i32 0")


def instruction_cases():
    """Each is what one instruction does, so that llc's code has it too."""
    words = ("i32",) * 3
    for first, second in [("or", "or"), ("xor", "add"), ("xor", "xor")]:
        yield steps("i32", words, f"{first} i32 $0, $1", f"{second} i32 %a, $2")
    for name in ["smin", "smax", "umin", "umax"]:
        yield steps("i32", words, *(f"call i32 @llvm.{name}.i32(i32 {x}, i32 {y})" for x, y in ["$0 $1".split(),
                                                                                                "%a $2".split()]))
    for outer, inner in [("smin", "smax"), ("smax", "smin"), ("umin", "umax"), ("umax", "umin")]:
        yield steps("i32", words, f"call i32 @llvm.{inner}.i32(i32 $0, i32 $1)",
                    f"call i32 @llvm.{outer}.i32(i32 %a, i32 $2)")
    for outer, inner in [("minnum", "maxnum"), ("maxnum", "minnum")]:
        yield steps("float", ("float",) * 3, f"call float @llvm.{inner}.f32(float $0, float $1)",
                    f"call float @llvm.{outer}.f32(float %a, float $2)", span=100)
    for amount in range(1, 5):
        yield steps("i32", words[:2], f"shl i32 $0, {amount}", "add i32 %a, $1")
    yield steps("i32", words[:2], "add i32 $0, $1", "shl i32 %a, 7")
    yield steps("i32", words[:1], "shl i32 $0, 7", "ashr i32 %a, 12")
    yield steps("i32", words[:1], "trunc i32 $0 to i8", "sext i8 %a to i32", "mul i32 %b, $0")
    yield steps("i32", words, "ashr i32 $0, 8", "ashr i32 $1, 8", "mul i32 %a, %b", "add i32 %c, $2")
    yield steps("i64", ("i32", "i32", "i64"), "sext i32 $0 to i64", "sext i32 $1 to i64", "mul i64 %a, %b",
                "add i64 %c, $2")
    for t in ["i32", "i64"]:
        yield steps(t, (t,), f"xor {t} $0, -1")
        for op in ["and", "or", "xor"]:
            yield steps(t, (t, t), f"xor {t} $0, -1", f"{op} {t} %a, $1")
            yield steps(t, (t, t), f"{op} {t} $0, $1", f"xor {t} %a, -1")
    for predicate in "eq ne ult ule ugt uge slt sle sgt sge".split():
        bound = 1024 if predicate[0] == "s" else 2**15
        yield steps("i32", words[:1], f"icmp {predicate} i32 $0, {bound}", "select i1 %a, i32 $0, i32 5")
    for predicate in ["eq", "ne"]:
        yield steps("i32", words[:1], f"icmp {predicate} i32 $0, -129", "select i1 %a, i32 7, i32 5")
        yield steps("i32", words[:1], "and i32 $0, 256", f"icmp {predicate} i32 %a, 0", "select i1 %b, i32 $0, i32 5")
    for amount in [8, 16, 24]:
        yield steps("float", words[:1], f"lshr i32 $0, {amount}", "and i32 %a, 255", "uitofp i32 %b to float")
    yield steps("float", words[:1], "lshr i32 $0, 16", "trunc i32 %a to i16", "bitcast i16 %b to half",
                "fneg half %c", "fpext half %d to float")
    for op in ["fadd", "fmul"]:
        yield steps("<2 x float>", ("<2 x float>",) * 2, f"{op} <2 x float> $0, $1")


def fusing_cases():
    """The operands are at most 4, so fusing or not changes little."""
    for t, name, distance in [("float", "f32", 2**-19), ("double", "f64", 2**-48), ("half", "f16", 2**-6),
                              ("<2 x half>", "v2f16", 2**-6), ("<2 x float>", "v2f32", 2**-19)]:
        near = {"span": 4, "distance": distance}
        for last in [f"fadd contract {t} %a, $2", f"fsub contract {t} $2, %a"]:
            yield steps(t, (t, t, t), f"fmul contract {t} $0, $1", last, **near)
        yield steps(t, (t, t, t), f"call {t} @llvm.fmuladd.{name}({t} $0, {t} $1, {t} $2)", **near)
    for name in ["fma", "fmuladd"]:
        yield steps("float", ("half", "half", "float"), "fpext half $0 to float", "fpext half $1 to float",
                    f"call float @llvm.{name}.f32(float %a, float %b, float $2)", span=4)


def extreme_cases():
    for op in ["smin", "smax", "umin", "umax"]:
        lines = ["%v = bitcast i64 $0 to <4 x i16>"]
        lines += [f"%h{i} = extractelement <4 x i16> %v, i32 {i}" for i in range(4)]
        lines += [f"{result} = call i16 @llvm.{op}.i16(i16 {so_far}, i16 %h{i})"
                  for i, (so_far, result) in enumerate([("$1", "%a"), ("%a", "%b"), ("%b", "%c"), ("%c", "%r")])]
        yield Case("i16", ("i64", "i16"), "\n".join(lines))


def long_extreme_cases():
    for op in ["smin", "smax", "umin", "umax"]:
        lines = [f"%h{i} = extractelement <8 x i16> ${i // 8}, i32 {i % 8}" for i in range(16)]
        names = ["$2", *(f"%e{i}" for i in range(15)), "%r"]
        lines += [f"{names[i + 1]} = call i16 @llvm.{op}.i16(i16 {names[i]}, i16 %h{i})" for i in range(16)]
        yield Case("i16", ("<8 x i16>", "<8 x i16>", "i16"), "\n".join(lines))


def byte_cases():
    """Words of bytes from one to four other words."""
    for lanes in [(3, 2, 1, 0), (0, 8, 1, 9), (13, 2, 7, 2), (1, 5, 9, 13), (0, 4, 8, 12)]:
        mask = ", ".join(f"i32 {lane}" for lane in lanes)
        yield steps("<4 x i8>", ("<8 x i8>",) * 2, f"shufflevector <8 x i8> $0, <8 x i8> $1, <4 x i32> <{mask}>")


def logic_cases():
    for inner in ["and", "or", "xor"]:
        for outer in ["and", "or", "xor"]:
            yield steps("i32", ("i32",) * 3, f"{inner} i32 $0, $1", f"{outer} i32 %a, $2")


def dot_cases(*orders):
    for extend in ["zext", "sext"]:
        lines = [f"%v{i} = bitcast i32 ${i} to <4 x i8>\n%w{i} = {extend} <4 x i8> %v{i} to <4 x i32>" for i in (0, 1)]
        lines += ["%m = mul <4 x i32> %w0, %w1", *(f"%t{i} = extractelement <4 x i32> %m, i32 {i}" for i in range(4))]
        for terms in orders:
            sums = "%a = add i32 {}, {}\n%b = add i32 %a, {}\n%c = add i32 %b, {}\n%r = add i32 %c, {}"
            yield Case("i32", ("i32",) * 3, "\n".join([*lines, sums.format(*terms.split())]))


def approximate_cases():
    one = ("float",)
    for flags, accuracy in [("afn", ""), ("", ", !fpmath !{float 1.0}"), ("", ", !fpmath !{float 2.5}")]:
        root = f"call contract {flags} float @llvm.sqrt.f32(float $0){accuracy}"
        yield steps("float", one * 2, f"fdiv {flags} float $0, $1{accuracy}", ulps=3, span=100)
        yield steps("float", one, f"fdiv {flags} float 1.0, $0{accuracy}", ulps=1, span=100)
        yield steps("float", one, root, ulps=1, span=100)
        yield steps("float", one, root, f"fdiv contract {flags} float 1.0, %a{accuracy}", ulps=2, span=100)
    yield steps("float", one * 2, "call float @llvm.sqrt.f32(float $0)", "fdiv contract afn float $1, %a", ulps=3,
                span=100)
    yield steps("double", ("double",) * 2, "fdiv afn double $0, $1", ulps=1, span=100)
    yield steps("half", ("half", "half"), "fdiv afn half $0, $1", ulps=2, span=4)
    for name in "exp exp2 log log2".split():
        yield replace(call(name, "float", "float"), ulps=3, span=20)
    for t, name, ulps in [("float", "f32", 16), ("half", "f16", 1)]:
        yield steps(t, (t, t), f"call {t} @llvm.fabs.{name}({t} $0)", f"call {t} @llvm.pow.{name}({t} %a, {t} $1)",
                    ulps=ulps, span=2)
    yield steps("float", one, "fadd nsz float $0, 0.0", span=4)
    for t in ["half", "float", "double"]:
        yield replace(pair_cases(call("frexp", t, t, on=(t, "i32")), t, "i32")[1], span=100)


class IdiomsTest(operations_test.FolderTest):
    def test_integers(self):
        self.check([*integer_cases(), *instruction_cases()], ["gfx600", "gfx942", "gfx1100"],
                   llc_gpus=["gfx600", "gfx942", "gfx1100"])

    def test_bits_and_divisions(self):
        self.check([*bit_cases(), *division_cases()], ["gfx600", "gfx942"], llc_gpus=["gfx942"])

    def test_dot_products(self):
        cases = [*dot_cases("$2 %t0 %t1 %t2 %t3", "%t0 %t1 %t2 %t3 $2")]
        self.check(cases, ["gfx906", "gfx942", "gfx1100"], llc_gpus=["gfx906"])
        # llc 22 takes this near miss for a dot product.
        self.check([*dot_cases("%t0 %t1 %t1 %t3 $2")], ["gfx906"], llc_gpus=[])

    def test_lanes_that_are_packed(self):
        cases = [*packing_cases(), *extreme_cases(), *long_extreme_cases(), *byte_cases()]
        self.check(cases, ["gfx803", "gfx900", "gfx942", "gfx950", "gfx1030"], llc_gpus=["gfx950"])

    def test_truth_tables(self):
        self.check([*logic_cases()], ["gfx950"], llc_gpus=["gfx950"])

    def test_floats(self):
        cases = [*fusing_cases(), *approximate_cases()]
        self.check(cases, ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1201"], llc_gpus=["gfx900", "gfx942", "gfx1201"])
        self.check(cases, ["gfx600", "gfx900", "gfx942"], llc_gpus=["gfx900"], attributes=FLUSHES)


if __name__ == "__main__":
    unittest.main()
