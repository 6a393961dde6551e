"""Runs atomics that a whole wave makes on one address, which one lane does for all."""

import unittest

from machine import HEADER, WAVE64, isel, launch, pack, simulate, unpack

ITEMS, START, OPERAND = 150, 0x1234, -0x321
KERNEL = HEADER + """
@lds = addrspace(3) global {t} poison
define amdgpu_kernel void @k(ptr addrspace(1) %cell, ptr addrspace(1) %found, {t} %same) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %own = add {t} %same, {own}
  %start = load {t}, ptr addrspace(1) %cell
  store {t} %start, ptr addrspace(3) @lds
  {barrier}
  %rest = urem i32 %id, {gap}
  %takes_part = icmp ne i32 %rest, 0
  br i1 %takes_part, label %update, label %done
update:
  %old = atomicrmw {op} {address}, {t} {operand} syncscope("agent") monotonic, !amdgpu.no.remote.memory !{{}}
  %slot = getelementptr {t}, ptr addrspace(1) %found, i32 %id
  store {t} {kept}, ptr addrspace(1) %slot
  br label %done
done:
  {barrier}
  %end = load {t}, {address}
  store {t} %end, ptr addrspace(1) %found
  ret void
}}
"""
BARRIER = 'fence syncscope("agent") release\ncall void @llvm.amdgcn.s.barrier()\nfence syncscope("agent") acquire'
GLOBAL, LDS = "ptr addrspace(1) %cell", "ptr addrspace(3) @lds"
TARGETS = [("gfx600",), ("gfx942",), ("gfx1100",), ("gfx1201", WAVE64)]


def lanes(gap):
    """Those that take part. With a wide gap, some waves are full."""
    return [lane for lane in range(ITEMS) if lane % gap]


def operations(bits):
    def signed(x):
        return x ^ 1 << bits - 1

    return {"add": lambda a, b: (a + b) % 2**bits, "sub": lambda a, b: (a - b) % 2**bits, "and": int.__and__,
            "or": int.__or__, "xor": int.__xor__, "umax": max, "umin": min,
            "max": lambda a, b: max(a, b, key=signed), "min": lambda a, b: min(a, b, key=signed)}


def run(target, bits, gap, **fields):
    """Returns the cell's last value, and what each lane has found."""
    text = KERNEL.format(t=f"i{bits}", own="%id" if bits == 32 else "%wide", barrier=BARRIER, gap=gap, **fields)
    size = bits // 8
    job = launch("k", ITEMS, ITEMS, pack([START], size), ITEMS * size, {"value": pack([OPERAND], size).hex()})
    found = unpack(simulate(isel(text, *target), [job])[0]["buffers"][1], size)
    return found[0], [found[lane] for lane in lanes(gap)]


class WaveAtomicsTest(unittest.TestCase):
    def each_case(self):
        for bits in 32, 64:
            for i, (op, apply) in enumerate(operations(bits).items()):
                yield TARGETS[(i + bits // 64) % len(TARGETS)], bits, op, apply

    def test_lanes_find_the_values_of_some_order(self):
        for target, bits, op, apply in self.each_case():
            for address in GLOBAL, LDS:
                with self.subTest(target=target, bits=bits, op=op, address=address):
                    values = [START]
                    for _ in lanes(3):
                        values.append(apply(values[-1], OPERAND % 2**bits))
                    end, found = run(target, bits, 3, op=op, address=address, operand="%same", kept="%old")
                    self.assertEqual((end, sorted(found)), (values[-1], sorted(values[:-1])))

    def test_operands_that_differ(self):
        for target, bits, op, apply in self.each_case():
            with self.subTest(target=target, bits=bits, op=op):
                value = START
                for lane in lanes(140):
                    value = apply(value, (OPERAND + lane) % 2**bits)
                self.assertEqual(run(target, bits, 140, op=op, address=GLOBAL, operand="%own", kept="0")[0], value)


if __name__ == "__main__":
    unittest.main()
