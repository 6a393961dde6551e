"""Runs large kernels of the shapes that strain a compiler, and compares all memory with the interpreter's."""

import random
import re
import unittest

from machine import HEADER, interpret, isel, launch, pack, simulate

ITEMS = 70
ROWS = 211  # Each work-item owns one word in every row of the buffer.
PROLOGUE = """define amdgpu_kernel void @{name}(ptr addrspace(1) %io, i32 %n) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %io, i32 %id
  %v0 = load i32, ptr addrspace(1) %p"""


def kernel(body, result, name="k"):
    return "\n".join([PROLOGUE.format(name=name), *body, f"store i32 {result}, ptr addrspace(1) %p\nret void\n}}\n"])


def load(name, row):
    return (f"%{name}.at = getelementptr [{ITEMS} x i32], ptr addrspace(1) %p, i32 {row % ROWS}\n"
            f"%{name} = load volatile i32, ptr addrspace(1) %{name}.at")


def store(name, row, kind="volatile"):
    return (f"%{name}.to{row} = getelementptr [{ITEMS} x i32], ptr addrspace(1) %p, i32 {row % ROWS}\n"
            f"store {kind} i32 %{name}, ptr addrspace(1) %{name}.to{row}")


def chain(count, name="k"):
    """One block in which each value depends on the two before it."""
    operations = ("add", "xor", "mul", "sub")
    lines = (f"%v{i + 1} = {operations[i % 4]} i32 %v{i}, {f'%v{i - 1}' if i else '%n'}\n" + store(f"v{i}", i + 1, "") *
             (i % 50 == 0) for i in range(count))
    return kernel(lines, f"%v{count}", name)


def memory(count):
    """One block of loads and stores that may alias."""
    lines = (f"%row{i} = urem i32 %v{i}, {ROWS}\n"
             f"%q{i} = getelementptr [{ITEMS} x i32], ptr addrspace(1) %p, i32 %row{i}\n{store(f'v{i}', i, '')}\n"
             f"%x{i} = load i32, ptr addrspace(1) %q{i}\n%v{i + 1} = add i32 %x{i}, %v{i}" for i in range(count))
    return kernel(lines, f"%v{count}")


def pressure(count):
    """Far more live values than registers."""
    loads = [load(f"w{i}", i) for i in range(count)]
    uses = [f"%v{i + 1} = sub i32 %w{i}, %v{i}\n{store(f'v{i + 1}', i)}" for i in range(count)]
    return kernel(loads + uses, f"%v{count}")


def branches(count):
    """A sequence of divergent ifs."""
    lines = (f"%c{i} = icmp slt i32 %v{i}, {i}\nbr i1 %c{i}, label %t{i}, label %b{i + 1}\n"
             f"t{i}:\n{load(f'x{i}', i)}\n%y{i} = add i32 %x{i}, %v{i}\nbr label %b{i + 1}\nb{i + 1}:\n"
             f"%z{i} = phi i32 [%v{i}, %b{i}], [%y{i}, %t{i}]\n%v{i + 1} = mul i32 %z{i}, %n" for i in range(count))
    return kernel(["br label %b0\nb0:", *lines], f"%v{count}")


def loops(count):
    """A sequence of divergent loops."""
    lines = (f"br label %l{i}\nl{i}:\n%x{i} = phi i32 [%v{i}, %b{i}], [%v{i + 1}, %l{i}]\n"
             f"%y{i} = mul i32 %x{i}, %n\n%v{i + 1} = add i32 %y{i}, {2 * i + 1}\n"
             f"%c{i} = icmp ult i32 %v{i + 1}, %limit\nbr i1 %c{i}, label %l{i}, label %b{i + 1}\nb{i + 1}:"
             for i in range(count))
    return kernel(["%limit = shl i32 %id, 24\nbr label %b0\nb0:", *lines], f"%v{count}")


def wide_switch(count):
    """A divergent switch whose cases meet in one phi."""
    cases = range(count)
    return kernel(["%key = urem i32 %v0, %n",
                   "switch i32 %key, label %join [", *(f"i32 {3 * i // 2}, label %c{i}" for i in cases), "]",
                   *(f"c{i}:\n{load(f'x{i}', i)}\nbr label %join" for i in cases),
                   "join:\n%r = phi i32 [0, %entry]" + "".join(f", [%x{i}, %c{i}]" for i in cases)], "%r")


def long_lived(count):
    """Many values that live across many blocks, inside a loop."""
    body = (f"{load(f'x{i}', 3 * i)}\n%c{i} = icmp ugt i32 %x{i}, %w{i % 200}\n"
            f"br i1 %c{i}, label %t{i}, label %b{i + 1}\n"
            f"t{i}:\n{store(f'w{i * 7 % 200}', i)}\nbr label %b{i + 1}\nb{i + 1}:" for i in range(count))
    return kernel([*(load(f"w{i}", i) for i in range(200)),
                   f"br label %b0\nb0:\n%trip = phi i32 [0, %entry], [%next, %b{count}]", *body,
                   "%next = add i32 %trip, 1\n%times = and i32 %n, 3\n%more = icmp ule i32 %next, %times",
                   "br i1 %more, label %b0, label %end\nend:"], "%v0")


def booleans(count):
    """So many divergent booleans around one loop that they cross its edges as words."""
    each = range(count)
    return kernel(["%times = and i32 %id, 3\nbr label %loop\nloop:\n%trip = phi i32 [0, %entry], [%next, %loop]",
                   *(f"%b{i} = phi i1 [{i % 3 // 2}, %entry], [%c{(i + 1) % count}, %loop]" for i in each),
                   *(f"%m{i} = mul i32 %v{i}, %n\n%t{i} = icmp slt i32 %m{i}, 0\n%c{i} = xor i1 %b{i}, %t{i}\n"
                     f"%v{i + 1} = select i1 %c{i}, i32 %m{i}, i32 %v0" for i in each),
                   "%next = add i32 %trip, 1\n%more = icmp ule i32 %next, %times",
                   "br i1 %more, label %loop, label %end\nend:"], f"%v{count}")


def loop_exits(count):
    """One divergent loop with many divergent exits, each of which takes its own value out."""
    exits = range(count)
    body = (f"{load(f'x{i}', i)}\n%m{i} = mul i32 %x{i}, %trip\n%c{i} = icmp ult i32 %m{i}, {2**31 // count}\n"
            f"br i1 %c{i}, label %out{i}, label %b{i + 1}\n"
            f"out{i}:\n{store(f'm{i}', i + 1)}\nbr label %end\nb{i + 1}:" for i in exits)
    return kernel([f"br label %b0\nb0:\n%trip = phi i32 [%v0, %entry], [%next, %b{count}]", *body,
                   "%next = add i32 %trip, %n\nbr label %b0",
                   "end:\n%r = phi i32 " + ", ".join(f"[%x{i}, %out{i}]" for i in exits)], "%r")


def state_machine(count):
    """Each state leads to the next or to a far one, so the cycles are irreducible. A count in memory ends them."""
    body = (f"s{i}:\n%x{i} = load volatile i32, ptr addrspace(1) %p\n%y{i} = lshr i32 %x{i}, 1\n"
            f"store volatile i32 %y{i}, ptr addrspace(1) %p\n{store(f'y{i}', 1 + i % 200)}\n"
            f"%c{i} = trunc i32 %x{i} to i1\nbr i1 %c{i}, label %s{(i * 7919 + 13) % count}, label %s{i + 1}"
            for i in range(count))
    return kernel(["br label %s0", *body, f"s{count}:"], "%v0")


def ladder(count):
    """A cycle with an entry at each end, of which the same is true without its ends. Each bit is a step up or down."""
    body = ["%from.top = trunc i32 %v0 to i1", f"br i1 %from.top, label %s{count - 1}, label %s0"]
    for i in range(count):
        sources = [j for j in range(count) if i in (max(j - 1, 0), j + 1)]
        inputs = [f"[ %y{j}, %s{j} ]" for j in sources] + ["[ %v0, %entry ]"] * (i in (0, count - 1))
        body.append(f"s{i}:\n%x{i} = phi i32 {', '.join(inputs)}\n%y{i} = lshr i32 %x{i}, 1\n"
                    f"{store(f'x{i}', 1 + i % 200)}\n%down{i} = trunc i32 %x{i} to i1\n"
                    f"br i1 %down{i}, label %s{max(i - 1, 0)}, label %s{i + 1}")
    return kernel([*body, f"s{count}:"], f"%x{count - 1}")


def uniform_values(count, attributes, call=""):
    """They are all live in a branch that few lanes take, so many are spilled and reloaded without the others."""
    body = ["%u0 = xor i32 %n, 1"]
    body += [f"%t{i} = mul i32 %u{i}, %u{i}\n%u{i + 1} = xor i32 %t{i}, %n" for i in range(count)]
    body += ["%low = and i32 %v0, 7", "%is_rare = icmp eq i32 %low, 0", "br i1 %is_rare, label %rare, label %end",
             "rare:", call or "%s0 = add i32 %v0, 1"]
    body += [f"%m{i} = mul i32 %s{i}, %u{count - i}\n%s{i + 1} = xor i32 %m{i}, %u{i}" for i in range(count)]
    body += ["br label %end", "end:", f"%r0 = phi i32 [ %v0, %entry ], [ %s{count}, %rare ]"]
    body += [f"%q{i} = mul i32 %r{i}, 3\n%r{i + 1} = add i32 %q{i}, %u{i}" for i in range(count)]
    return kernel(body, f"%r{count}").replace(") {", f") {attributes} {{", 1)


class ShapesTest(unittest.TestCase):
    def check(self, text, spills=False, branches_far=False, numbers=(0x9e3779b1,), gpus=("gfx600", "gfx942")):
        """Returns the code for each GPU."""
        data = random.Random(1).randbytes(4 * ITEMS * ROWS)
        launches = [launch(name, ITEMS, ITEMS, data, {"value": pack([n], 4).hex()})
                    for name in re.findall(r"@(\w+)\(ptr", text) for n in numbers]
        expected = [result["buffers"] for result in interpret(HEADER + text, launches)]
        self.assertNotIn([data, None], expected)
        codes = [isel(HEADER + text, gpu) for gpu in gpus]
        for gpu, code in zip(gpus, codes):
            with self.subTest(gpu=gpu):
                results = simulate(code, launches)
                self.assertTrue([result["buffers"] for result in results] == expected)
                if spills:
                    self.assertGreater(code.stats["kernels"][0]["spilled_vgprs"], 0)
                if branches_far:
                    self.assertIn("s_setpc_b64", results[0]["opcodes"])
        return codes

    def test_chain(self):
        self.check(chain(10_000))

    def test_memory(self):
        self.check(memory(1500))

    def test_pressure(self):
        self.check(pressure(1500), spills=True)

    def test_branches(self):
        self.check(branches(1000))

    def test_loops(self):
        self.check(loops(1000))

    def test_wide_switch(self):
        # Only few keys leave so many cases without lanes that the wave jumps far.
        self.check(wide_switch(6000), branches_far=True, numbers=(20, 9000))

    def test_long_lived(self):
        self.check(long_lived(2500), spills=True, branches_far=True)

    def test_booleans(self):
        self.check(booleans(600), spills=True)

    def test_loop_exits(self):
        self.check(loop_exits(400))

    def test_state_machine(self):
        self.check(state_machine(150))

    def test_ladder(self):
        self.check(ladder(600), gpus=["gfx942"])

    def test_more_uniform_values_than_lanes(self):
        callee = "define internal i32 @next(i32 %x) noinline {\n%r = add i32 %x, 1\nret i32 %r\n}\n"
        few_registers = '"amdgpu-waves-per-eu"="16"'
        with_call = callee + uniform_values(600, few_registers, "%s0 = call i32 @next(i32 %v0)")
        for text, gpus in [(uniform_values(900, few_registers), ["gfx700"]), (with_call, ["gfx942", "gfx1100"])]:
            for code in self.check(text, gpus=gpus):
                self.assertGreater(code.stats["kernels"][0]["scratch_bytes"], 0)

    def test_many_kernels(self):
        self.check("".join(chain(20 + i, f"k{i}") for i in range(20)))


if __name__ == "__main__":
    unittest.main()
