"""Runs each operation at many types, on both units and with constants, against LLVM's constant folder."""

import random
import re
import unittest
from dataclasses import dataclass, replace

from machine import HEADER, bits_of, floats_agree, isel, launch, llc, pack, simulate, tool, unpack

ROWS = 24
SLOT = 64  # Bytes for each operand and result.
INTEGERS = ["i1", "i5", "i8", "i16", "i24", "i32", "i48", "i64", "i72", "i128", "<3 x i8>", "<2 x i16>", "<2 x i64>"]
FLOATS = ["half", "bfloat", "float", "double", "<3 x half>", "<4 x float>"]
WIDTHS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}


def element(t):
    return re.sub(r"<\d+ x (\w+)>", r"\1", t)


def lanes(t):
    return int(t[1:].split()[0]) if t[0] == "<" else 1


def width(t):
    return WIDTHS.get(element(t)) or int(element(t)[1:])


def like(t, scalar):
    return f"<{lanes(t)} x {scalar}>" if t[0] == "<" else scalar


def suffix(t):
    return (f"v{lanes(t)}" if t[0] == "<" else "") + SUFFIXES.get(element(t), element(t))


def constant(t, values):
    scalars = [f"bitcast (i{width(t)} {v} to {element(t)})" if element(t) in WIDTHS else str(v) for v in values]
    return "<" + ", ".join(f"{element(t)} {s}" for s in scalars) + ">" if t[0] == "<" else scalars[0]


def splat(t, value):
    return constant(t, [value % 2**width(t)] * lanes(t))


@dataclass(frozen=True)
class Case:
    """`body` computes %r from $0, $1 and so on."""

    result: str
    operands: tuple
    body: str
    ulps: int = 0
    distance: float = 0
    any_zero: bool = False
    span: float = 0  # If set, float operands lie within it.


def call(name, result, *operands, extra="", on=None):
    arguments = ", ".join(f"{t} ${i}" for i, t in enumerate(operands))
    name = ".".join(["llvm", name, *map(suffix, on or operands[:1])])
    return Case(result, operands, f"%r = call {result} @{name}({arguments}{extra})")


def pair_cases(case, first, second):
    kind = f"{{{first}, {second}}}"
    body = case.body.replace(f"%r = call {case.result}", f"%both = call {kind}")
    return [Case(t, case.operands, f"{body}\n%r = extractvalue {kind} %both, {i}")
            for i, t in enumerate([first, second])]


def integer_cases(t):
    for op in "add sub mul udiv sdiv urem srem and or xor".split():
        yield Case(t, (t, t), f"%r = {op} {t} $0, $1")
    in_range = f"%n = urem {t} $1, {splat(t, width(t))}\n" if width(t) > 1 else "%n = and i1 $1, 0\n"
    for op in "shl lshr ashr".split():
        yield Case(t, (t, t), f"{in_range}%r = {op} {t} $0, %n")
    for predicate in "eq ne ult ule ugt uge slt sle sgt sge".split():
        yield Case(t, (t, t), f"%c = icmp {predicate} {t} $0, $1\n"
                              f"%r = select {like(t, 'i1')} %c, {t} $0, {t} {splat(t, 6)}")
    for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split():
        yield call(name, t, t, t)
    for name in "fshl fshr".split():
        yield call(name, t, t, t, t)
    for name in ["ctpop", "bitreverse"] + ["bswap"] * (width(t) % 16 == 0):
        yield call(name, t, t)
    for name in "abs ctlz cttz".split():
        yield call(name, t, t, extra=", i1 false")
    if lanes(t) > 1:
        for name in "add mul and or xor smin smax umin umax".split():
            yield call(f"vector.reduce.{name}", element(t), t)
        index = f"%i = urem i8 $1, {lanes(t)}\n"
        yield Case(element(t), (t, "i8"), f"{index}%r = extractelement {t} $0, i8 %i")
        yield Case(t, (t, "i8", element(t)), f"{index}%r = insertelement {t} $0, {element(t)} $2, i8 %i")
        yield Case(f"<3 x {element(t)}>", (t, t), f"%r = shufflevector {t} $0, {t} $1, <3 x i32> <i32 3, i32 0, i32 2>")
        yield Case(f"i{lanes(t) * width(t)}", (t,), f"%r = bitcast {t} $0 to i{lanes(t) * width(t)}")
        return
    for name in "sadd uadd ssub usub".split() + ["smul", "umul"] * (width(t) <= 64):
        yield from pair_cases(call(f"{name}.with.overflow", t, t, t), t, "i1")
    for name in "scmp ucmp".split():
        yield call(name, "i8", t, t, on=("i8", t))
    for other in ["i1", "i8", "i32", "i48", "i128"]:
        for op in ["zext", "sext"] * (width(other) > width(t)) + ["trunc"] * (width(other) < width(t)):
            yield Case(other, (t,), f"%r = {op} {t} $0 to {other}")


def float_cases(t):
    for op in "fadd fsub fmul fdiv frem".split():
        yield Case(t, (t, t), f"%r = {op} {t} $0, $1")
    yield Case(t, (t,), f"%r = fneg {t} $0")
    for predicate in "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split():
        yield Case(like(t, "i8"), (t, t), f"%c = fcmp {predicate} {t} $0, $1\n"
                                          f"%r = zext {like(t, 'i1')} %c to {like(t, 'i8')}")
    for name in "fabs floor ceil trunc round roundeven rint sqrt".split():
        if element(t) != "bfloat" or name != "sqrt":
            yield call(name, t, t)
    for name in "copysign minimum maximum minimumnum maximumnum".split():
        yield call(name, t, t, t)
    for name in "minnum maxnum".split():
        yield replace(call(name, t, t, t), any_zero=True)
    yield call("fma", t, t, t, t)
    if lanes(t) > 1:
        return
    yield call("ldexp", t, t, "i8", on=(t, "i8"))
    yield from pair_cases(call("frexp", t, t, on=(t, "i32")), t, "i32")[:1]
    for classes in [3, 0x204, 0x90, 0x108, 0x20]:
        yield call("is.fpclass", "i1", t, extra=f", i32 {classes}")
    for other in ["half", "bfloat", "float", "double"]:
        if width(other) != width(t):
            yield Case(other, (t,), f"%r = {'fpext' if width(other) > width(t) else 'fptrunc'} {t} $0 to {other}")
    for other in ["i8", "i32", "i48", "i64", "i128"]:
        for sign in "su":
            yield Case(other, (t,), f"%r = fpto{sign}i {t} $0 to {other}")
            yield Case(t, (other,), f"%r = {sign}itofp {other} $0 to {t}")
            if other != "i128":
                yield call(f"fpto{sign}i.sat", other, t, on=(other, t))
    if t in ("half", "float"):
        for name in "exp exp2 exp10 log log2 log10".split():
            yield replace(call(name, t, t), ulps=3)
        for name in "sin cos".split():
            yield replace(call(name, t, t), ulps=1, distance=2**-18, span=4)
    if t == "float":
        yield Case(t, (t, t), "%r = fdiv float $0, $1, !fpmath !{float 2.5}", ulps=3)
        yield Case(t, (t,), "%r = fdiv float 1.0, $0, !fpmath !{float 1.0}", ulps=1)
        yield Case(t, (t,), "%r = call float @llvm.sqrt.f32(float $0), !fpmath !{float 1.0}", ulps=1)


def draw(rng, t, span):
    bits = width(t)
    if element(t) not in WIDTHS:
        edge = (1 << rng.randrange(bits + 1)) + rng.choice([-1, 0, 1])
        return rng.choice([edge, -edge, rng.getrandbits(bits), rng.getrandbits(rng.randint(1, bits))]) % 2**bits
    fraction = {"half": 10, "bfloat": 7, "float": 23, "double": 52}[element(t)]
    if span:
        return bits_of(rng.uniform(-span, span), bits)
    top = 2**(bits - fraction - 1) - 1
    ordinary = [min(top - 1, top // 2 + rng.randint(-3, most)) for most in (2, 2, 8, 8, 33, 66)]
    exponent = rng.choice([0, 1, top - 1, top, rng.randrange(top), *ordinary])
    mantissa = rng.choice([0, 1 << rng.randrange(fraction), 2**fraction - 1] + [rng.getrandbits(fraction)] * 3)
    if exponent == top and mantissa:
        mantissa |= 1 << (fraction - 1)  # LLVM leaves open what a signalling NaN does.
    return rng.getrandbits(1) << (bits - 1) | exponent << fraction | mantissa


def substitute(case, operands, tag=""):
    body = re.sub(r"%(\w+)", rf"%\1{tag}", case.body)
    return re.sub(r"\$(\d)", lambda found: operands[int(found[1])], body)


def fold(cases, inputs):
    """Returns {(case, row, lane): bits}, without what is poison or what LLVM doesn't fold."""
    lines = []
    for c, case in enumerate(cases):
        t, whole = element(case.result), f"i{width(case.result)}"
        lines.append(f"define void @f{c}() {{")
        for row, values in enumerate(inputs[c]):
            lines.append(substitute(case, list(map(constant, case.operands, values)), f"_{row}"))
            for lane in range(lanes(case.result)):
                name = f"%r_{row}"
                if case.result != t:
                    lines.append(f"%e{row}_{lane} = extractelement {case.result} {name}, i32 {lane}")
                    name = f"%e{row}_{lane}"
                lines.append(f"%b{row}_{lane} = bitcast {t} {name} to {whole}")
                key = (c * ROWS + row) * 4 + lane + 1
                lines.append(f"store {whole} %b{row}_{lane}, ptr inttoptr (i64 {key} to ptr)")
        lines.append("ret void\n}")
    folded = tool("opt-22", "-S", "-passes=instsimplify", stdin="\n".join(lines).encode()).decode()
    expected = {}
    for bits, value, key in re.findall(r"store i(\d+) (-?\d+|true|false), ptr inttoptr \(i64 (\d+)", folded):
        place, lane = divmod(int(key) - 1, 4)
        expected[*divmod(place, ROWS), lane] = int({"true": 1, "false": 0}.get(value, value)) % 2**int(bits)
    # One lane that divides by zero or overflows makes the whole division undefined, though LLVM folds the other lanes.
    divides = [re.match(r"%r = [us](div|rem) ", case.body) for case in cases]
    return {(c, row, lane): bits for (c, row, lane), bits in expected.items()
            if not divides[c] or all((c, row, other) in expected for other in range(lanes(cases[c].result)))}


def kernel(name, case, index, attributes):
    lines = [f"define amdgpu_kernel void @{name}(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in)",
             attributes + " {",
             f"%id = call i32 @llvm.amdgcn.{index}.id.x()"]
    for i, t in enumerate(case.operands):
        lines.append(f"%p{i} = getelementptr [3 x [{SLOT} x i8]], ptr addrspace(1) %in, i32 %id, i32 {i}")
        lines.append(f"%x{i} = load {t}, ptr addrspace(1) %p{i}, align 16")
    lines.append(substitute(case, ["%x0", "%x1", "%x2"]))
    lines.append(f"%to = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id")
    return "\n".join([*lines, f"store {case.result} %r, ptr addrspace(1) %to, align 16", "ret void\n}\n"])


def with_constants(cases, rng):
    for case in cases:
        yield case
        last = len(case.operands) - 1
        t = case.operands[last]
        for _ in range(0 if last == 0 else 6 if "div" in case.body or "rem" in case.body else 1):
            value = constant(t, [draw(rng, t, case.span) or 1 for _ in range(lanes(t))])
            yield replace(case, operands=case.operands[:last], body=case.body.replace(f"${last}", value))


def llc_may_misround(case, values):
    """For a divisor whose mantissa is all ones, Newton's step ends on a tie. Our division mends that; llc's doesn't."""
    return "fdiv double" in case.body and (values[1][0] + 1) % 2**52 == 0


class FolderTest(unittest.TestCase):
    def agrees(self, case, got, want):
        t = element(case.result)
        if got == want or t not in WIDTHS:
            return got == want
        if t == "bfloat":
            got, want, t = got << 16, want << 16, "float"
        if (got | want) << 1 & (2**WIDTHS[t] - 1) == 0:
            return case.any_zero
        return floats_agree(got, want, WIDTHS[t], case.ulps, case.distance)

    def check(self, cases, gpus, llc_gpus=(), attributes=""):
        rng = random.Random(1)
        cases = list(with_constants(cases, rng) if gpus else cases)
        inputs = [[[[draw(rng, t, case.span) for _ in range(lanes(t))] for t in case.operands] for _ in range(ROWS)]
                  for case in cases]
        expected = fold(cases, inputs)
        self.assertGreater(len({key[0] for key in expected}), 0.9 * len(cases))
        text, launches = HEADER, []
        for c, case in enumerate(cases):
            data = b"".join(b"".join(pack(values, (width(t) + 7) // 8).ljust(SLOT, b"\0")
                                     for t, values in zip(case.operands, row)).ljust(3 * SLOT, b"\0")
                            for row in inputs[c])
            for index, group in [("workitem", ROWS), ("workgroup", 1)]:
                text += kernel(f"{index}{c}", case, index, attributes)
                launches.append(launch(f"{index}{c}", ROWS, group, ROWS * SLOT, data))
        for compile, gpu in [(isel, gpu) for gpu in gpus] + [(llc, gpu) for gpu in llc_gpus]:
            outputs = [result["buffers"][0] for result in simulate(compile(text, gpu), launches)]
            wrong = {}
            for (c, row, lane), want in expected.items():
                if compile is llc and llc_may_misround(cases[c], inputs[c][row]):
                    continue
                bits = width(cases[c].result)
                start = row * SLOT + lane * ((bits + 7) // 8)
                for unit in (0, 1):
                    got = unpack(outputs[2 * c + unit][start:start + (bits + 7) // 8], (bits + 7) // 8)[0] % 2**bits
                    if got != want and not self.agrees(cases[c], got, want):
                        shown = [[hex(v) for v in values] for values in inputs[c][row]]
                        wrong.setdefault(c, f"{launches[2 * c + unit]['kernel']}: {cases[c].body!r} of {shown} "
                                            f"is {got:#x}, not {want:#x}")
            with self.subTest(compiler=compile.__name__, gpu=gpu):
                self.assertFalse(wrong, "\n" + "\n".join(list(wrong.values())[:20]))


class OperationsTest(FolderTest):
    def test_code_of_llc(self):
        """This checks the simulator."""
        cases = [case for t in ["i16", "i32", "i64", "<2 x i16>"] for case in integer_cases(t)]
        shifts = [case for case in cases if re.search("sh[lr] i", case.body)]
        of_constants = [replace(case, body=case.body.replace("$0", "-12345")) for case in shifts]
        self.check(shifts + of_constants, [], llc_gpus=["gfx600"])
        cases += [case for t in ["half", "float", "double", "<2 x half>"] for case in float_cases(t)]
        self.check((case for case in cases if not re.search("frem|ldexp|sin|cos|i128|i48|bfloat", case.body)), [],
                   llc_gpus=["gfx942", "gfx1201"])

    def test_integers(self):
        self.check((case for t in INTEGERS for case in integer_cases(t)), ["gfx600", "gfx900", "gfx942", "gfx1201"])

    def test_floats(self):
        self.check((case for t in FLOATS for case in float_cases(t)),
                   ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1100", "gfx1201"])


if __name__ == "__main__":
    unittest.main()
