"""Integers of more than 128 bits, beside Python's."""

import random
import struct
import unittest

from machine import HEADER, TOOLS, isel, launch, pack, simulate, tool, unpack

SLOT = 40  # Bytes for each operand and result.
LANES = 32


def signed(x, bits):
    return x - (x >> (bits - 1) << bits)


def quotient(x, y):
    return abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1)


def cases(bits):
    """Instructions that leave %r, from %x, %y and the amount %n, and what it must be."""
    t, top = f"i{bits}", 2**(bits - 1)

    def s(x):
        return signed(x, bits)

    def call(name, *more, result=t):
        return f"call {result} @llvm.{name}.{t}({', '.join([f'{t} %x', *more])})"

    for name, model in [("add", lambda x, y: x + y), ("sub", lambda x, y: x - y), ("mul", lambda x, y: x * y),
                        ("xor", lambda x, y: x ^ y), ("udiv", lambda x, y: x // y), ("urem", lambda x, y: x % y),
                        ("sdiv", lambda x, y: quotient(s(x), s(y))),
                        ("srem", lambda x, y: s(x) - s(y) * quotient(s(x), s(y)))]:
        yield f"%r = {name} {t} %x, %y", model
    yield f"%r = shl {t} %x, %n", lambda x, y: x << (y & 127 ^ 1) + 1
    yield f"%r = lshr {t} %x, {bits - 60}", lambda x, y: x >> bits - 60
    yield f"%r = ashr {t} %x, %n", lambda x, y: s(x) >> (y & 127 ^ 1) + 1
    yield f"%r = add {t} %x, -{2**100 + 5}", lambda x, y: x - 2**100 - 5
    yield f"%r = load {t}, ptr addrspace(1) @constant", lambda x, y: -3**70
    for name, model in [("ne", lambda x, y: x != y), ("ule", lambda x, y: x <= y), ("sgt", lambda x, y: s(x) > s(y))]:
        yield f"%c = icmp {name} {t} %x, %y\n%r = sext i1 %c to {t}", lambda x, y, holds=model: -holds(x, y)
    yield f"%c = trunc {t} %x to i100\n%r = sext i100 %c to {t}", lambda x, y: signed(x % 2**100, 100)
    yield f"%c = sitofp {t} %x to double\n%d = bitcast double %c to i64\n%r = zext i64 %d to {t}", \
        lambda x, y: struct.unpack("<Q", struct.pack("<d", float(s(x))))[0]
    yield f"%h = ashr {t} %x, 1\n%c = sitofp {t} %h to double\n%r = fptosi double %c to {t}", \
        lambda x, y: int(float(s(x) >> 1))
    yield f"%r = {call('ctpop')}", lambda x, y: bin(x).count("1")
    yield f"%r = {call('ctlz', 'i1 0')}", lambda x, y: bits - x.bit_length()
    yield f"%r = {call('cttz', 'i1 0')}", lambda x, y: (x & -x).bit_length() - 1 if x else bits
    yield f"%r = {call('bitreverse')}", lambda x, y: int(f"{x:0{bits}b}"[::-1], 2)
    yield f"%r = {call('abs', 'i1 0')}", lambda x, y: abs(s(x))
    yield f"%r = {call('smin', f'{t} %y')}", lambda x, y: min(s(x), s(y))
    yield f"%r = {call('fshl', f'{t} %y', f'{t} %y')}", lambda x, y: (x << bits | y) << y % bits >> bits
    yield f"%r = {call('fshr', f'{t} %y', f'{t} %y')}", lambda x, y: (x << bits | y) >> y % bits
    yield f"%r = {call('usub.sat', f'{t} %y')}", lambda x, y: max(x - y, 0)
    yield f"%r = {call('sadd.sat', f'{t} %y')}", lambda x, y: max(-top, min(s(x) + s(y), top - 1))
    pair = f"{{ {t}, i1 }}"
    yield f"""%p = {call("smul.with.overflow", f"{t} %y", result=pair)}
        %c = extractvalue {pair} %p, 1
        %r = zext i1 %c to {t}""", lambda x, y: not -top <= s(x) * s(y) < top
    yield f"""switch {t} %x, label %other [ {t} -1, label %end  {t} {2**64}, label %end ]
        other: br label %end
        end: %r = phi {t} [ 0, %other ], [ 1, %entry ], [ 1, %entry ]""", lambda x, y: s(x) in (-1, 2**64)
    if bits % 16 == 0:
        vector = f"<{bits // 16} x i16>"
        yield f"%r = {call('bswap')}", lambda x, y: int.from_bytes(x.to_bytes(bits // 8, "big"), "little")
        yield f"""%v = bitcast {t} %x to {vector}
            %w = insertelement {vector} %v, i16 0, i32 5
            %r = bitcast {vector} %w to {t}""", lambda x, y: x & ~(0xFFFF << 80)

    if bits % 64 == 0:
        pair, floats = f"<2 x {t}>", f"<{bits // 16} x float>"
        yield f"""%i = trunc {t} %y to i1
            %v = insertelement {pair} <{t} 5, {t} -7>, {t} %x, i1 %i
            %w = bitcast {pair} %v to {floats}
            %u = bitcast {floats} %w to {pair}
            %r = extractelement {pair} %u, i32 1""", lambda x, y: x if y & 1 else -7
        yield f"""%v = insertelement {pair} zeroinitializer, {t} %x, i32 1
            %w = bitcast {pair} %v to i{2 * bits}
            %u = lshr i{2 * bits} %w, {bits - 8}
            %r = trunc i{2 * bits} %u to {t}""", lambda x, y: x << 8


def kernel(number, bits, body):
    return f"""define amdgpu_kernel void @k{number}(ptr addrspace(1) %out, ptr addrspace(1) %xs,
                                                    ptr addrspace(1) %ys) {{
        entry:
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %px = getelementptr [{SLOT} x i8], ptr addrspace(1) %xs, i32 %id
        %py = getelementptr [{SLOT} x i8], ptr addrspace(1) %ys, i32 %id
        %pr = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id
        %x = load i{bits}, ptr addrspace(1) %px
        %y = load i{bits}, ptr addrspace(1) %py
        %low = and i{bits} %y, 127
        %odd = xor i{bits} %low, 1
        %n = add i{bits} %odd, 1
        {body}
        store i{bits} %r, ptr addrspace(1) %pr
        ret void
    }}\n"""


class LongIntegersTest(unittest.TestCase):
    def test_beside_python(self):
        chance = random.Random(1)
        for bits, gpu in [(131, "gfx900"), (256, "gfx1100")]:
            def any_number():
                return chance.choice([1, -1]) * (chance.getrandbits(chance.randint(1, bits)) | 2) % 2**bits

            xs = [0, 2**bits - 1, 2**(bits - 1), 2**64, 2**120 + 2**67, 2**120 + 2**67 + 1]
            xs += [any_number() for _ in range(LANES - len(xs))]
            ys = [1, 2**bits - 1, 2**(bits - 1)] + [any_number() for _ in range(LANES - 3)]
            bodies, models = zip(*cases(bits))
            text = HEADER + f"@constant = addrspace(1) global i{bits} {-3**70}\n"
            text += "".join(kernel(number, bits, body) for number, body in enumerate(bodies))
            launches = [launch(f"k{number}", LANES, LANES, SLOT * LANES, pack(xs, SLOT), pack(ys, SLOT))
                        for number in range(len(bodies))]
            code = isel(text, gpu)
            for body, model, result in zip(bodies, models, simulate(code, launches)):
                with self.subTest(body):
                    self.assertEqual([x % 2**bits for x in unpack(result["buffers"][0], SLOT)],
                                     [model(x, y) % 2**bits for x, y in zip(xs, ys)])
            self.assertEqual(tool(TOOLS / "isel", f"-mcpu={gpu}", "-filetype=hsaco", "-", "-o", "-",
                                  stdin=tool("llvm-as-22", stdin=text.encode())), code)


if __name__ == "__main__":
    unittest.main()
