"""Checks that an atomicrmw is one instruction exactly where llc's is, and tests for the same kinds of memory."""

import itertools
import re
import unittest

from machine import GPUS, HEADER, TOOLS, tool

OPERATIONS = [(op, "i32") for op in "xchg add sub and or xor max umin uinc_wrap udec_wrap nand".split()]
OPERATIONS += [("add", "i64"), ("or", "i64"), ("add", "i8"), ("or", "i8"), ("and", "i16")]
OPERATIONS += itertools.product(["fadd", "fmin", "fsub"], ["float", "double", "<2 x half>", "<2 x bfloat>"])
COARSE, OWN = ", !amdgpu.no.fine.grained.memory !0", ", !amdgpu.no.remote.memory !0"
DENORMALS, OFF_STACK = ", !amdgpu.ignore.denormal.mode !0", ", !noalias.addrspace !1"
FLUSHING = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


def functions(gpu):
    spaces = [1, 3] if gpu == "gfx600" else [0, 1, 3]
    for (op, t), space, scope in itertools.product(OPERATIONS, spaces, ["", 'syncscope("agent")']):
        variants = [("", "", "%old")]
        if space != 3:
            variants += [(COARSE, "", "%old"), (OWN, "", "%old"), (COARSE + OFF_STACK, "", "%old")]
        if space != 3 and op == "fadd":
            variants += [(COARSE + DENORMALS, "", "%old"), (COARSE + DENORMALS, "", "%v"),
                         (COARSE + OFF_STACK, FLUSHING, "%old")]
        for metadata, attribute, result in variants:
            yield (f"{t} @NAME(ptr addrspace({space}) %p, {t} %v) {attribute} {{\n"
                   f"%old = atomicrmw {op} ptr addrspace({space}) %p, {t} %v {scope} monotonic{metadata}\n"
                   f"ret {t} {result}\n}}\n")


def choice(case, body):
    """Whether it has a loop, and whether it tests the address. Where llc needs a test for private memory or for LDS it
    makes both, so only the needed one counts."""
    has_loop = "cmpxchg" in body
    return has_loop, ("is.shared" in body and not has_loop) if OFF_STACK in case else "is.private" in body


def bodies(printed):
    return re.findall(r"^define .*?^}", printed.decode(), re.S | re.M)


class AtomicChoiceTest(unittest.TestCase):
    def test_the_choices_are_those_of_llc(self):
        for gpu in GPUS:
            cases = list(functions(gpu))
            text = HEADER + "".join("define " + case.replace("NAME", f"f{i}") for i, case in enumerate(cases))
            text += "!0 = !{}\n!1 = !{i32 5, i32 6}\n"
            theirs = tool("opt-22", "-S", f"-mcpu={gpu}", "-passes=require<libcall-lowering-info>,atomic-expand",
                          stdin=text.encode())
            ours = tool(TOOLS / "isel", f"-mcpu={gpu}", "-run-pass=expand-atomics", "-", "-o", "-", stdin=text.encode())
            for case, our, their in zip(cases, bodies(ours), bodies(theirs), strict=True):
                self.assertEqual(choice(case, our), choice(case, their), f"{gpu}: {case}")


if __name__ == "__main__":
    unittest.main()
