"""Runs AMD's intrinsics, atomics and memory operations from our code and from llc's, and compares all memory."""

import random
import re
import unittest

from machine import GPUS, HEADER, WAVE64, bits_of, descends_from, isel, launch, llc, pack, simulate

WITH_DOT2_OF_INTEGERS = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030"]
GLOBALS = """@lds = internal addrspace(3) global [1024 x i8] poison, align 16
@pairs = internal addrspace(3) global [2048 x i8] poison, align 16
"""
# Integers %a, %b and %c, floats %x, %y and %z, doubles %d and %e, and the uniform %u. A case leaves its value in %r.
# Each lane has 16 bytes of its own at %g in global memory, %l in LDS, %p in private memory, and %f, a generic
# pointer to one of the first two.
PROLOGUE = """define amdgpu_kernel void @NAME(ptr addrspace(1) %out, ptr addrspace(1) %in,
ptr addrspace(1) %cells, i32 %u) {
%p = alloca [16 x i8], align 16, addrspace(5)
%id = call i32 @llvm.amdgcn.workitem.id.x()
%row = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %id
%all = load {i32, i32, i32, float, float, float, double, double}, ptr addrspace(1) %row
""" + "".join(f"%{name} = extractvalue {{i32, i32, i32, float, float, float, double, double}} %all, {i}\n"
              for i, name in enumerate("abcxyzde")) + """
%odd = trunc i32 %a to i1
%g = getelementptr <4 x i32>, ptr addrspace(1) %cells, i32 %id
%l = getelementptr <4 x i32>, ptr addrspace(3) @lds, i32 %id
%first = load <4 x i32>, ptr addrspace(1) %g
store <4 x i32> %first, ptr addrspace(3) %l
store volatile <4 x i32> %first, ptr addrspace(5) %p
"""
GENERIC = """%gf = addrspacecast ptr addrspace(1) %g to ptr
%lf = addrspacecast ptr addrspace(3) %l to ptr
%f = select i1 %odd, ptr %gf, ptr %lf
"""
EPILOGUE = """%to = getelementptr [4 x <4 x i32>], ptr addrspace(1) %out, i32 %id
store TYPE %r, ptr addrspace(1) %to
%in.lds = load <4 x i32>, ptr addrspace(3) %l
%to.lds = getelementptr <4 x i32>, ptr addrspace(1) %to, i32 1
store <4 x i32> %in.lds, ptr addrspace(1) %to.lds
%in.private = load volatile <4 x i32>, ptr addrspace(5) %p
%to.private = getelementptr <4 x i32>, ptr addrspace(1) %to, i32 2
store <4 x i32> %in.private, ptr addrspace(1) %to.private
ret void
}
"""
OPERANDS = {"a": "i32", "b": "i32", "c": "i32", "u": "i32", "x": "float", "y": "float", "z": "float", "d": "double",
            "e": "double", "odd": "i1", "f": "ptr"}
POINTERS = {"g": "ptr addrspace(1) %g", "l": "ptr addrspace(3) %l", "p": "ptr addrspace(5) %p", "f": "ptr %f"}


def amd(result, name, arguments="", gpus="gfx600", before=""):
    """`gpus` is the oldest, or a list."""
    listed = ", ".join(f"{OPERANDS[a]} %{a}" if a in OPERANDS else a.strip() for a in arguments.split(",") if a)
    return result, f"{before}%r = call {result} @llvm.amdgcn.{name}({listed})", gpus


def arithmetic_cases():
    for name in "rcp rsq sqrt fract frexp.mant".split():
        yield amd("float", f"{name}.f32", "x")
        yield amd("double", f"{name}.f64", "d")
    for name in "sin cos log exp2".split():
        yield amd("float", f"{name}.f32", "x")
    yield amd("i32", "frexp.exp.i32.f64", "d")
    yield amd("i16", "frexp.exp.i16.f16", "half %h", "gfx803", "%h = fptrunc float %x to half\n")
    yield amd("i1", "class.f32", "x,a")
    yield amd("double", "trig.preop.f64", "d,i32 1")
    yield amd("float", "fmed3.f32", "x,y,z")
    yield amd("float", "fmul.legacy", "x,y")
    yield amd("float", "div.fixup.f32", "x,y,z")
    yield amd("double", "div.fmas.f64", "d,e,d,odd")
    for flag in ["true", "false"]:
        yield amd("{float, i1}", "div.scale.f32", f"x,y,i1 {flag}", "gfx700")
    yield amd("<2 x half>", "cvt.pkrtz", "x,y")
    for name in "alignbyte ubfe.i32 sbfe.i32 sad.u8 sad.hi.u8 sad.u16 msad.u8 lerp".split():
        yield amd("i32", name, "a,b,c")
    yield amd("i32", "perm", "a,b,i32 117571844", "gfx803")
    yield amd("i32", "sffbh.i32", "a")
    for name in "mul.u24.i32 mul.i24.i32 mulhi.u24 mulhi.i24".split():
        yield amd("i32", name, "a,b")
    for clamp in ["true", "false"]:
        for name in "sdot4 udot4 sdot8 udot8".split():
            yield amd("i32", name, f"a,b,c,i1 {clamp}", "gfx906")
        for name in "sdot2 udot2".split():
            yield amd("i32", name, f"<2 x i16> %s,<2 x i16> %t,c,i1 {clamp}", WITH_DOT2_OF_INTEGERS,
                      "%s = bitcast i32 %a to <2 x i16>\n%t = bitcast i32 %b to <2 x i16>\n")
    yield amd("float", "fdot2", "<2 x half> %h,<2 x half> %h,z,i1 false", "gfx906",
              "%h = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %x, float %y)\n")
    yield amd("float", "fdot2.f32.bf16", "<2 x bfloat> %h,<2 x bfloat> %h,z,i1 true", "gfx950",
              "%n = fptrunc float %x to bfloat\n%h = insertelement <2 x bfloat> splat (bfloat 3.0), bfloat %n, i32 1\n")
    yield amd("i32", "bitop3.i32", "a,b,u,i32 202", "gfx950")
    yield amd("i16", "bitop3.i16", "i16 %s,i16 %s,i16 77,i32 27", "gfx950", "%s = trunc i32 %a to i16\n")
    yield amd("i16", "ashr.pk.i8.i32", "a,b,c", "gfx950")
    yield amd("i16", "ashr.pk.u8.i32", "a,b,c", "gfx950")
    yield amd("i32", "prng.b32", "a", "gfx950")
    for t in ["half", "bfloat"]:
        name = "f16" if t == "half" else "bf16"
        yield amd(t, f"fdot2.{name}.{name}", f"<2 x {t}> %h,<2 x {t}> %h,{t} %n", "gfx1100",
                  f"%n = fptrunc float %x to {t}\n%h = insertelement <2 x {t}> splat ({t} 3.0), {t} %n, i32 1\n")
    for formats in "fp8.fp8 fp8.bf8 bf8.fp8 bf8.bf8".split():
        yield amd("float", f"dot4.f32.{formats}", "i32 %finite,u,x", "gfx1201", "%finite = and i32 %a, -1077952577\n")


def lane_cases():
    for name, result in [("tr4.b64", "<2 x i32>"), ("tr6.b96", "<3 x i32>"), ("tr8.b64", "<2 x i32>"),
                         ("tr16.b64", "<4 x half>")]:
        yield amd(result, f"ds.read.{name}", "ptr addrspace(3) %l", "gfx950")
    for lanes in (16, 32):
        yield amd("{i32, i32}", f"permlane{lanes}.swap", f"a,{'a' if lanes == 16 else 'u'},i1 false,i1 false", "gfx950")
    # A branch brings in the pass that removes dead masks.
    yield amd("{i32, i32}", "permlane32.swap", "a,b,i1 false,i1 false", "gfx950",
              """br i1 %odd, label %some, label %all.lanes
        some:
        store i32 1, ptr addrspace(1) %g
        br label %all.lanes
        all.lanes:
        """)
    yield amd("i64", "ballot.i64", "odd")
    yield amd("i1", "inverse.ballot.i64", "i64 %w", before="%w = sext i32 %u to i64\n")
    yield amd("i64", "icmp.i64.i32", "a,b,i32 40")
    yield amd("i64", "fcmp.i64.f32", "x,y,i32 4")
    yield amd("double", "readfirstlane.f64", "d")
    yield amd("i32", "readlane.i32", "a,u")
    yield amd("i32", "writelane.i32", "i32 123456,u,b")
    yield amd("i32", "mbcnt.lo", "a,b")
    yield amd("i32", "mbcnt.hi", "a,b")
    yield amd("i32", "ds.swizzle", "a,i32 1055")
    yield amd("i32", "ds.bpermute", "a,b", "gfx803")
    yield amd("i32", "ds.permute", "i32 %there,b", "gfx803", "%other = xor i32 %id, 21\n%there = shl i32 %other, 2\n")
    yield amd("double", "update.dpp.f64", "d,e,i32 273,i32 13,i32 15,i1 false", "gfx803")
    yield amd("i32", "mov.dpp.i32", "a,i32 27,i32 15,i32 15,i1 true", "gfx803")
    yield amd("i32", "ds.bpermute.fi.b32", "a,b", "gfx1201")
    for name in ["permlane16", "permlanex16"]:
        yield amd("i32", f"{name}.var", "a,b,c,i1 true,i1 false", "gfx1201")
    yield amd("i1", "is.shared", "f", "gfx700")
    yield amd("i1", "is.private", "f", "gfx700")
    for name in "workitem.id.y workitem.id.z workgroup.id.y workgroup.id.z wavefrontsize".split():
        yield amd("i32", name)
    for name, offset in [("dispatch.ptr", 12), ("implicitarg.ptr", 12), ("kernarg.segment.ptr", 24)]:
        yield "i32", f"""%base = call ptr addrspace(4) @llvm.amdgcn.{name}()
            %at = getelementptr i8, ptr addrspace(4) %base, i64 {offset}
            %r = load i32, ptr addrspace(4) %at""", "gfx600"


def memory_cases():
    values = {"i8": "trunc i32 %b to i8", "i16": "trunc i32 %b to i16", "i32": "add i32 %b, 0",
              "i64": "bitcast double %d to i64", "float": "fadd float %x, 1.0", "double": "fadd double %d, 1.0",
              "<2 x half>": "call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %x, float %y)"}
    orders = ['syncscope("workgroup") monotonic', 'syncscope("agent") acq_rel', "seq_cst"]
    integer = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"
    relaxed = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}"
    for space, pointer in POINTERS.items():
        gpus = "gfx700" if space == "f" else "gfx600"
        for t, value in values.items():
            names = integer if t == "i32" else "add umax xchg" if t[0] == "i" else "fadd fsub fmax fmin"
            for i, name in enumerate(names.split()):
                yield t, f"%v = {value}\n%r = atomicrmw {name} {pointer}, {t} %v {orders[i % 3]}", gpus
            if t[0] != "i":
                yield t, f"%v = {value}\n%r = atomicrmw fadd {pointer}, {t} %v {orders[1]}{relaxed}", gpus
                continue
            yield f"{{{t}, i1}}", f"""%v = {value}
                %now = load atomic {t}, {pointer} acquire, align 16
                %guess = select i1 %odd, {t} %now, {t} 5
                %r = cmpxchg {pointer}, {t} %guess, {t} %v {orders[1]} monotonic""", gpus
            yield t, f"%r = {value}\nfence release\nstore atomic {t} %r, {pointer} seq_cst, align 16", gpus
        kind = pointer.rsplit(" ", 1)[0]
        suffix = "p" + "".join(re.findall(r"\d", kind) or "0")
        for t, offset in [("i16", 1), ("i32", 2), ("i64", 3), ("<3 x i32>", 4), ("i56", 1), ("<5 x i8>", 6)]:
            yield t, f"""%at = getelementptr i8, {pointer}, i32 {offset}
                %r = load volatile {t}, {kind} %at, align {offset & -offset}
                store {t} %r, {pointer}, align 1""", gpus
        for length in ["0", "7", "%n"]:
            start = f"%r = and i32 %a, 7\n%n = add i32 %r, 3\n%at = getelementptr i8, {pointer}, i32 3\n"
            for call in [f"memmove.{suffix}.{suffix}.i32({kind} %at, {pointer}",
                         f"memset.{suffix}.i32({kind} %at, i8 77",
                         f"memcpy.{suffix}.p1.i32({kind} %at, ptr addrspace(1) %row"]:
                yield "i32", f"{start}call void @llvm.{call}, i32 {length}, i1 false)", gpus


def atomic_run(t, pointer, names, values):
    """Each atomic with its result and without. All that they give and leave goes into one sum."""
    whole = "i64" if t in ("i64", "double") else "i32"
    order = 'syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}'
    lines, total = [f"%v{i} = {value}" for i, value in enumerate(values)], "0"
    for name in names:
        lines += [f"store volatile {t} %v0, {pointer}", f"atomicrmw {name} {pointer}, {t} %v1 {order}",
                  f"%old.{name} = atomicrmw {name} {pointer}, {t} %v2 {order}",
                  f"%new.{name} = load volatile {t}, {pointer}", 'fence syncscope("workgroup") seq_cst']
        for seen in [f"%old.{name}", f"%new.{name}"]:
            lines += [f"{seen}.bits = bitcast {t} {seen} to {whole}", f"{seen}.rest = mul {whole} {total}, 3",
                      f"{seen}.sum = add {whole} {seen}.rest, {seen}.bits"]
            total = f"{seen}.sum"
    if t == whole:
        lines += [f"store volatile {t} %v0, {pointer}", f"cmpxchg {pointer}, {t} %v0, {t} %v1 monotonic monotonic",
                  f"%pair = cmpxchg {pointer}, {t} %v1, {t} %v2 acquire acquire"]
    last = f"%last = extractvalue {{{t}, i1}} %pair, 0" if t == whole else f"%last = add {whole} 0, 0"
    return whole, "\n".join([*lines, last, f"%r = xor {whole} {total}, %last"])


def opcode_cases():
    integer = "xchg add sub and or xor max min umax umin uinc_wrap udec_wrap".split()
    for space in "glf":
        pointer, gpus = POINTERS[space], "gfx700" if space == "f" else "gfx600"
        for t, names, values in [("i32", integer, [f"add i32 %{x}, 0" for x in "abc"]),
                                 ("i64", integer, [f"bitcast double %{x} to i64" for x in "de"]
                                  + ["sext i32 %c to i64"]),
                                 ("float", ["fadd", "fmax", "fmin"], [f"fneg float %{x}" for x in "xyz"]),
                                 ("double", ["fadd", "fmax", "fmin"], [f"fneg double %{x}" for x in "ded"])]:
            yield *atomic_run(t, pointer, names, values), gpus
        for t in ["<2 x half>", "<2 x bfloat>"]:
            yield *atomic_run(t, pointer, ["fadd"], [f"fptrunc <2 x float> <float {x}, float 3.0> to {t}"
                                                     for x in (0.5, 1.25, -7.0)]), "gfx942"
        for t in ["i8", "i16"]:
            yield "i32", f"%v = load volatile {t}, {pointer}\n%r = sext {t} %v to i32", gpus
    yield *atomic_run("i32", POINTERS["l"], ["usub_cond"], [f"add i32 %{x}, 0" for x in "abc"]), "gfx1201"
    t, body = atomic_run("double", POINTERS["f"], ["fadd"], [f"fneg double %{x}" for x in "ded"])
    yield t, body.replace("denormal.mode !{}", "denormal.mode !{}, !noalias.addrspace !{i32 5, i32 6}"), "gfx942"
    for name in ["minnum", "maxnum"]:
        yield "float", f"""%v = call nnan float @llvm.{name}.f32(float %x, float %y)
            %r = call nnan float @llvm.{name}.f32(float %v, float %z)""", "gfx600"
    # With a uniform operand on the side where the short encoding has no room for it.
    yield "i32", "%n = and i32 %a, 31\n%r = ashr i32 %u, %n", "gfx600"
    yield "i32", "%r = sub i32 %a, %u", "gfx600"
    yield "float", "%v = bitcast i32 %u to float\n%r = fsub float %x, %v", "gfx600"
    yield "half", """%w = trunc i32 %u to i16
        %v = bitcast i16 %w to half
        %h = fptrunc float %x to half
        %r = fsub half %h, %v""", "gfx803"
    yield "<3 x i32>", "%r = load volatile <3 x i32>, ptr addrspace(3) %l, align 16", "gfx600"
    for t, distance in [("i32", 8), ("i32", 1024), ("i64", 8), ("i64", 1024)]:
        yield t, f"""%near = getelementptr [16 x i8], ptr addrspace(3) @pairs, i32 %id
            %far = getelementptr i8, ptr addrspace(3) %near, i32 {distance}
            %first.value = bitcast {"i32 %a" if t == "i32" else "double %d"} to {t}
            %second.value = bitcast {"i32 %b" if t == "i32" else "double %e"} to {t}
            store {t} %first.value, ptr addrspace(3) %near
            store {t} %second.value, ptr addrspace(3) %far
            fence syncscope("workgroup") seq_cst
            %one = load {t}, ptr addrspace(3) %near
            %two = load {t}, ptr addrspace(3) %far
            %r = sub {t} %one, %two""", "gfx600"
    yield "<4 x i32>", """%many = load <16 x i32>, ptr addrspace(1) %in, !invariant.load !{}
        %w = call i32 @llvm.vector.reduce.xor.v16i32(<16 x i32> %many)
        %r = insertelement <4 x i32> %first, i32 %w, i32 0""", "gfx600"


def half_cases():
    """Accesses to one half of a register."""
    for pointer in POINTERS.values():
        for t in ["i8", "i16"]:
            yield "i32", f"%r = lshr i32 %a, 16\n%v = trunc i32 %r to {t}\nstore volatile {t} %v, {pointer}", "gfx900"
        for lane in range(2):
            yield "<2 x i16>", f"""%v = load volatile i16, {pointer}
                %w = bitcast i32 %a to <2 x i16>
                %r = insertelement <2 x i16> %w, i16 %v, i32 {lane}""", "gfx900"


class IntrinsicsTest(unittest.TestCase):
    def check(self, cases, gpus, *flags, oldest_peer=""):
        rng = random.Random(1)

        def reals(count, width):
            return pack([bits_of(rng.randint(-400, 400) / 8 + 1 / 16, width) for _ in range(count)], width // 8)

        rows = b"".join((rng.randbytes(12) + reals(3, 32) + reals(2, 64)).ljust(64, b"\0") for _ in range(64))
        # Normal numbers, whichever float type they are read as.
        cells = reals(64 * 8, 16)
        cases = list(cases)
        never_run = [body for _, body, oldest in cases if not any(descends_from(gpu, oldest) for gpu in gpus)]
        self.assertEqual(never_run, [])
        for gpu in gpus:
            chosen = [(t, body) for t, body, oldest in cases if descends_from(gpu, oldest)]
            text = HEADER + GLOBALS
            for i, (t, body) in enumerate(chosen):
                text += PROLOGUE.replace("NAME", f"k{i}") + GENERIC * ("%f" in body.replace("%first", ""))
                text += body + "\n" + EPILOGUE.replace("TYPE", t)
            launches = [launch(f"k{i}", 64, 64, 64 * 64, rows, cells, {"value": "25000000"})
                        for i in range(len(chosen))]
            theirs = simulate(llc(text, gpu if descends_from(gpu, oldest_peer) else oldest_peer, *flags), launches)
            results = zip(chosen, simulate(isel(text, gpu, *flags), launches), theirs, strict=True)
            with self.subTest(gpu=gpu):
                self.assertEqual([body for (_, body), got, want in results if got["buffers"] != want["buffers"]], [])

    def test_arithmetic(self):
        self.check(arithmetic_cases(), GPUS)

    def test_lanes(self):
        self.check(lane_cases(), ["gfx600", "gfx803", "gfx900", "gfx942", "gfx950", "gfx1100", "gfx1201"], WAVE64)

    def test_memory(self):
        # llc leaves volatile unaligned accesses whole, which the simulator refuses before gfx900.
        self.check(memory_cases(), ["gfx600", "gfx803", "gfx942", "gfx1201"], oldest_peer="gfx900")

    def test_opcodes(self):
        self.check(opcode_cases(), ["gfx600", "gfx803", "gfx90a", "gfx942", "gfx1201"])
        # llc crashes on the doubles there.
        self.check((case for case in opcode_cases() if "fneg float" in case[1]), ["gfx700"])

    def test_halves(self):
        self.check(half_cases(), ["gfx900"])

    def test_float_atomics(self):
        cases = (case for case in memory_cases() if "atomicrmw f" in case[1])
        self.check(cases, ["gfx700", "gfx900", "gfx908", "gfx90a", "gfx1030"])


if __name__ == "__main__":
    unittest.main()
