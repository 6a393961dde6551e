"""Runs the RISC-V example's code under qemu, and compares its results with Python's."""

import itertools
import math
import operator
import random
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from random_function import RandomFunction

HERE = Path("tests/riscv")
COMPILER = "examples/riscv/riscv"


def signed(value, bits):
    return (value + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def words(value, bits):
    return [value % 2**32, value >> 32] if bits == 64 else [value]


def samples(bits):
    return sorted({v % 2**bits for v in (0, 1, 5, 31, 32, 47, -1, -7, 2047, 2048, -2049, 2**(bits - 1),
                                         2**(bits - 1) - 1, 2**32, 0x9E3779B97F4A7C15)})


def operations(n):
    """IR that computes %r from %a and $b, and its value for unsigned operands, or None where it has none."""
    t = f"i{n}"

    def s(value):
        return signed(value, n)

    def call(name, arguments=f"{t} %a, {t} $b"):
        return f"%r = call {t} @llvm.{name}.{t}({arguments})"

    def divides(a, b):
        return b != 0 and (s(a), s(b)) != (-2**(n - 1), -1)

    binary = {
        "add": operator.add, "sub": operator.sub, "mul": operator.mul,
        "and": operator.and_, "or": operator.or_, "xor": operator.xor,
        "shl": lambda a, b: a << b if b < n else None,
        "lshr": lambda a, b: a >> b if b < n else None,
        "ashr": lambda a, b: s(a) >> b if b < n else None,
        "udiv": lambda a, b: a // b if b else None,
        "urem": lambda a, b: a % b if b else None,
        "sdiv": lambda a, b: quotient(s(a), s(b)) if divides(a, b) else None,
        "srem": lambda a, b: s(a) - quotient(s(a), s(b)) * s(b) if divides(a, b) else None,
    }
    for name, model in binary.items():
        yield f"%r = {name} {t} %a, $b", model
    if n == 1:
        return

    for name in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]:
        def holds(a, b, name=name):
            return getattr(operator, name[-2:])(*((s(a), s(b)) if name[0] == "s" else (a, b)))
        compare = f"%c = icmp {name} {t} %a, $b\n"
        yield compare + f"%r = sext i1 %c to {t}", lambda a, b, holds=holds: -holds(a, b)
        yield compare + f"%r = select i1 %c, {t} 77, {t} %a", lambda a, b, holds=holds: 77 if holds(a, b) else a
        # The volatile store keeps the branch from becoming a select.
        yield compare + f"""br i1 %c, label %yes, label %join
            yes: store volatile i8 0, ptr @sink
            br label %join
            join: %r = phi {t} [ 1, %yes ], [ 0, %entry ]""", holds

    yield call("umin"), min
    yield call("umax"), max
    yield call("smin"), lambda a, b: min(s(a), s(b))
    yield call("smax"), lambda a, b: max(s(a), s(b))
    yield call("uadd.sat"), lambda a, b: min(a + b, 2**n - 1)
    yield call("abs", f"{t} %a, i1 false"), lambda a, b: abs(s(a))
    yield call("fshr", f"{t} 5, {t} %a, {t} $b"), lambda a, b: (5 << n | a) >> b % n
    if n > 8:
        yield call("bswap", f"{t} %a"), lambda a, b: int.from_bytes(a.to_bytes(n // 8, "big"), "little")
    for name, model in [("uadd", operator.add), ("usub", operator.sub), ("umul", operator.mul)]:
        yield f"""%both = call {{ {t}, i1 }} @llvm.{name}.with.overflow.{t}({t} %a, {t} $b)
            %c = extractvalue {{ {t}, i1 }} %both, 1
            %r = zext i1 %c to {t}""", lambda a, b, model=model: not 0 <= model(a, b) < 2**n


class RiscvTest(unittest.TestCase):
    def compile(self, ir, *flags):
        return subprocess.run([COMPILER, "-verify-each", *flags, "-"], input=ir, text=True, capture_output=True)

    def check(self, ir, calls):
        """Each call is a function, its argument words, the result and the result's width. Returns the assembly."""
        compiled = self.compile(ir)
        self.assertEqual((compiled.returncode, compiled.stderr), (0, ""))
        rows = [", ".join(map(str, [name, *arguments] + [0xDEADBEEF] * (8 - len(arguments))))
                for name, arguments, _, _ in calls]
        table = ".data\n.globl calls\ncalls:\n" + "".join(f".word {row}\n" for row in rows + ["0"])
        with tempfile.TemporaryDirectory() as folder:
            objects = [f"{folder}/{i}.o" for i in range(3)]
            for text, path in zip([compiled.stdout, table, (HERE / "start.s").read_text()], objects):
                subprocess.run(["llvm-mc-22", "-triple=riscv32", "-mattr=+m", "-filetype=obj", "-o", path],
                               input=text, text=True, check=True)
            subprocess.run(["ld.lld-22", *objects, "-o", f"{folder}/program"], check=True)
            output = subprocess.check_output(["qemu-riscv32", f"{folder}/program"], timeout=20)
        self.assertEqual(len(output), 8 * len(calls))
        for (name, arguments, expected, bits), (result,) in zip(calls, struct.iter_unpack("<Q", output)):
            if result % 2**bits != expected % 2**bits:
                source = re.search(rf"define[^\n]* @{name}\(.*?\n}}", ir, re.DOTALL)[0]
                self.fail(f"{arguments} gave {result % 2**bits}, not {expected % 2**bits}, in\n{source}")
        return compiled.stdout

    def test_operations(self):
        for bits in (1, 8, 16, 32, 64):
            functions, calls = ["@sink = global i8 0"], []
            for (body, model), constant in itertools.product(operations(bits), [None, *samples(bits)]):
                if bits == 64 and re.search("div|rem", body) and not constant:
                    continue
                name = f"f{len(functions)}"
                body = body.replace("$b", "%b" if constant is None else str(signed(constant, bits)))
                t = f"i{bits}"
                functions.append(f"define {t} @{name}({t} %a, {t} %b) {{\nentry:\n{body}\nret {t} %r\n}}")
                # Nothing is promised of the bits above a narrow argument.
                junk = 0xA5A5A5A5 >> bits << bits
                for a, b in itertools.product(samples(bits), samples(bits) if constant is None else [constant]):
                    if model(a, b) is not None:
                        calls.append((name, words(a | junk, bits) + words(b | junk, bits), model(a, b), bits))
            with self.subTest(bits=bits):
                self.check("\n".join(functions), calls)

    def test_programs(self):
        primes = [n for n in range(2, 5000) if all(n % d for d in range(2, math.isqrt(n) + 1))]
        fibonacci = [0, 1]
        while len(fibonacci) <= 90:
            fibonacci.append(fibonacci[-2] + fibonacci[-1])
        self.check((HERE / "programs.ll").read_text() + Path("examples/riscv/gcd.ll").read_text(), [
            ("count", [], 41, 32),
            ("count", [], 42, 32),
            ("through_pointers", [], 42 + 300, 32),
            *[("signed_byte", [i], v, 32) for i, v in enumerate([1, -128, -1, 127])],
            *[("unsigned_half", [i], v, 32) for i, v in enumerate([65534, 300, 32768])],
            ("unaligned", ['"far off"', 0x44332211, 0x88776655], 0x0088776655443322, 64),
            ("sum_back", ['"far off"', '"far off" + 8000'], 0x33221100 + 0x77665544 + 0x88, 32),
            *[("classify", [x], v, 32) for x, v in {0: 10, 1: 10, 2: 2, 7: 70000, -5000: -1, -4999: -4999}.items()],
            *[("count_primes", [n], sum(p < n for p in primes), 32) for n in (0, 3, 100, 5000)],
            *[("fibonacci", [n], fibonacci[n], 64) for n in (0, 1, 10, 90)],
            *[("gcd", pair, math.gcd(*pair), 32) for pair in [(0, 5), (5, 0), (1071, 462), (2**32 - 2, 2**31 - 1)]],
            ("either", [0xF0, 0], 1, 32),
        ])

    def check_random(self, count, variables, frame_bytes=0):
        rng = random.Random(variables)
        ir, calls = [], []
        for name in (f"f{i}" for i in range(count)):
            function = RandomFunction(name, variables, frame_bytes, rng)
            ir += function.ir
            for _ in range(8):
                arguments = [rng.getrandbits(32) for _ in range(8)]
                calls.append((name, arguments, function.evaluate(arguments), 32))
        return self.check("\n".join(ir), calls)

    def test_control_flow(self):
        self.check_random(200, variables=5)
        self.check_random(100, variables=16)

    def test_spills(self):
        assembly = self.check_random(40, variables=60)
        self.assertRegex(assembly, r"sw s11, \d+\(sp\)")
        self.assertRegex(assembly, r"lw [at]\d, \d+\(sp\)")

    def test_spills_beyond_an_immediate(self):
        self.assertRegex(self.check_random(10, variables=60, frame_bytes=3000), r"lw [at]\d, 0\(t6\)")

    def test_the_driver_prints_and_times_the_passes_of_every_form(self):
        report = self.compile(Path("examples/riscv/gcd.ll").read_text(), "-print-after=all", "-time-passes").stderr
        for name in ["simplify", "combine", "allocate"]:
            self.assertIn(f"; after {name}: gcd\n", report)
            self.assertIn(f"%  {name}\n", report)

    def test_refusals(self):
        def function(body, parameters="i32 %a, i64 %b, ptr %p"):
            return f"define void @f({parameters}) {{\n{body}\nret void\n}}"

        for ir, message in [
            (function("", "float %x"), "only pointers and integers"),
            (function("", ", ".join(["i64"] * 5)), "must fit the registers"),
            (function("%r = udiv i64 -7, %b\nstore i64 %r, ptr %p"), "no rule selects 'udiv' of 64 bits"),
            (function("%r = sitofp i32 %a to float\nstore float %r, ptr %p"), "has no floats"),
            (function("%r = atomicrmw add ptr %p, i32 1 seq_cst"), "no atomic accesses"),
            (function("%r = alloca i32, align 64\nstore ptr %r, ptr %p"), "at most 16 bytes"),
            (function("call void @llvm.debugtrap()"), "not supported here"),
            ("define spir_kernel void @f() {\nret void\n}", "a GPU kernel"),
        ]:
            with self.subTest(message):
                result = self.compile(ir)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
