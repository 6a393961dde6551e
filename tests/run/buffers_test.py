"""Runs accesses to buffers and loads to LDS, from our code and from llc's, against a model of the range check."""

import random
import unittest

from machine import HEADER, RDNA, bits_of, descends_from, isel, launch, llc, pack, simulate, unpack

GPUS = ["gfx600", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx950", *RDNA]
LANES, BYTES, LIMIT = 64, 2048, 600
# %r covers the first LIMIT bytes of %data, %words is the same as four words, and %rows has 40 records of 32 bytes.
# %mixed is %r in some lanes, and in others starts 1024 bytes on. %at is 16 bytes for each lane. A case leaves %x.
KERNEL = """define amdgpu_kernel void @NAME(ptr addrspace(1) %out, ptr addrspace(1) %data, i32 %four) {
%id = call i32 @llvm.amdgcn.workitem.id.x()
%at = shl i32 %id, 4
%r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 600, i32 FORMAT)
%bits = ptrtoint ptr addrspace(8) %r to i128
%words = bitcast i128 %bits to <4 x i32>
%rows = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 32, i64 40, i32 FORMAT)
%odd = and i32 %id, 1
%base = getelementptr [1024 x i8], ptr addrspace(1) %data, i32 %odd
%mixed = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 600, i32 FORMAT)
%fat = addrspacecast ptr addrspace(8) %r to ptr addrspace(7)
%own = getelementptr i8, ptr addrspace(7) %fat, i32 %at
%wide = zext i32 %id to i64
BODY
%to = getelementptr [32 x i8], ptr addrspace(1) %out, i32 %id
store TYPE %x, ptr addrspace(1) %to
ret void
}
"""
LDS = "@tile = internal addrspace(3) global [1280 x i8] poison, align 16\n"
RAW = "ptr addrspace(8) %r, i32 %at, i32 0, i32 0"
STRAY = "ptr addrspace(8) %mixed, i32 %at, i32 %step, i32 0"
FORMS = {"raw.ptr": RAW, "raw": "<4 x i32> %words, i32 %at, i32 %four, i32 2",
         "struct.ptr": "ptr addrspace(8) %rows, i32 %id, i32 8, i32 0, i32 1",
         "struct": "<4 x i32> %words, i32 %id, i32 %at, i32 0, i32 0"}
SUFFIXES = {"i8": "i8", "i16": "i16", "i32": "i32", "i64": "i64", "half": "f16", "float": "f32", "double": "f64",
            "<2 x half>": "v2f16", "<2 x bfloat>": "v2bf16", "<2 x i32>": "v2i32", "<3 x i32>": "v3i32",
            "<4 x float>": "v4f32"}


def call(t, name, arguments, form="raw.ptr", result="%x"):
    head = f"{result} = call {t}" if result else "call void"
    return f"{head} @llvm.amdgcn.{form}.buffer.{name}.{SUFFIXES[t]}({arguments})\n"


def access_cases():
    """Each is a type, its IR, and the oldest GPU."""
    for t in ["i8", "i16", "i32", "<2 x i32>", "<3 x i32>", "<4 x float>", "double"]:
        oldest = "gfx700" if t == "<3 x i32>" else "gfx600"
        for form, place in FORMS.items():
            beside = place.replace("%r,", "%mixed,")
            yield t, call(t, "load", place, form) + call(t, "store", f"{t} zeroinitializer, {beside}", form, ""), oldest
    yield "i32", call("i8", "load", RAW, result="%byte") + "%x = sext i8 %byte to i32", "gfx600"
    yield "i32", "%step = and i32 %at, 48\n" + call("i32", "load", STRAY), "gfx600"
    yield "i32", call("i32", "store", f"i32 7, {RAW}", result="") + call("i32", "load", RAW), "gfx600"
    yield "i32", f"%x = call i32 @llvm.amdgcn.raw.ptr.atomic.buffer.load.i32({RAW})", "gfx600"
    yield "i32", "%x = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %words, i32 %four, i32 0)", "gfx600"


def atomic_cases():
    def twice(t, name, value, place=RAW, form="raw.ptr"):
        return "".join(call(t, f"atomic.{name}", f"{value}, {place}", form, result) for result in ["%unused", "%x"])

    for name in "swap add sub and or xor smin smax umin umax inc dec".split():
        yield "i32", twice("i32", name, "i32 %id"), "gfx600"
        yield "i64", twice("i64", name, "i64 %wide"), "gfx600"
    for t, value in [("i32", "%id"), ("i64", "%wide")]:
        yield t, call(t, "load", RAW, result="%now") + twice(t, "cmpswap", f"{t} {value}, {t} %now"), "gfx600"
    for form, place in FORMS.items():
        # On gfx1201 llc lets cache bit 0 turn an atomic without a result into one that overwrites its operand.
        place = place.replace("%r,", "%mixed,").replace("i32 0, i32 1", "i32 0, i32 0")
        yield "i32", twice("i32", "add", "i32 %id", place, form), "gfx600"
    for t, name in [("float", "fadd"), ("double", "fadd"), ("double", "fmin"), ("double", "fmax")]:
        yield t, twice(t, name, f"{t} 1.5"), "gfx90a"
    yield "<2 x half>", twice("<2 x half>", "fadd", "<2 x half> <half 1.5, half -2.0>"), "gfx90a"
    yield "<2 x bfloat>", twice("<2 x bfloat>", "fadd", "<2 x bfloat> <bfloat 1.5, bfloat -2.0>"), "gfx950"


def pointer_cases():
    yield "{i16, i64}", """%x = load {i16, i64}, ptr addrspace(7) %own
        store <2 x i32> <i32 1, i32 2>, ptr addrspace(7) %own, !nontemporal !{i32 1}""", "gfx600"
    yield "i32", """br label %loop
        loop:
        %p = phi ptr addrspace(7) [ %own, %0 ], [ %next, %loop ]
        %sum = phi i32 [ 0, %0 ], [ %x, %loop ]
        %v = load i32, ptr addrspace(7) %p
        %x = add i32 %sum, %v
        %next = getelementptr i32, ptr addrspace(7) %p, i32 1
        %end = getelementptr i32, ptr addrspace(7) %own, i32 %four
        %more = icmp ne ptr addrspace(7) %next, %end
        br i1 %more, label %loop, label %done
        done:""", "gfx600"
    yield "i32", """%other = addrspacecast ptr addrspace(8) %mixed to ptr addrspace(7)
        %low = icmp ult i32 %id, 20
        %p = select i1 %low, ptr addrspace(7) %other, ptr addrspace(7) %own
        %slot = alloca ptr addrspace(7), addrspace(5)
        store volatile ptr addrspace(7) %p, ptr addrspace(5) %slot
        %q = load volatile ptr addrspace(7), ptr addrspace(5) %slot
        %v = load i32, ptr addrspace(7) %q
        %offset = ptrtoint ptr addrspace(7) %q to i32
        %x = add i32 %v, %offset""", "gfx900"
    yield "i32", """%far = getelementptr i8, ptr addrspace(7) %own, i32 8
        call void @llvm.memcpy.p7.p7.i32(ptr addrspace(7) align 4 %far, ptr addrspace(7) align 4 %own, i32 8, i1 false)
        %x = load atomic i32, ptr addrspace(7) %far acquire, align 4""", "gfx600"
    for op in ["add", "umax", "nand"]:
        yield "i32", f"""%inside = and i32 %at, 511
            %near = getelementptr i8, ptr addrspace(7) %fat, i32 %inside
            %half = lshr i32 %id, 5
            %p = getelementptr i32, ptr addrspace(7) %near, i32 %half
            %x = atomicrmw {op} ptr addrspace(7) %p, i32 %id syncscope("agent") acq_rel""", "gfx600"
    yield "{i64, i1}", """%now = load i64, ptr addrspace(7) %own
        %x = cmpxchg ptr addrspace(7) %own, i64 %now, i64 %wide syncscope("agent") seq_cst monotonic""", "gfx600"


def lds_cases():
    sources = {"raw.ptr.buffer.load.lds": ("ptr addrspace(8) %mixed", "i32 %at, i32 %four, "),
               "struct.ptr.buffer.load.lds": ("ptr addrspace(8) %rows", "i32 %id, i32 4, i32 0, "),
               "global.load.lds": ("ptr addrspace(1) %source", ""),
               "load.to.lds.p7": ("ptr addrspace(7) %own", "")}
    for size in [1, 2, 4, 12, 16]:
        for name, (source, offsets) in sources.items():
            t, stride = (f"<{size // 4} x i32>", 16) if size > 4 else ("i32", 4)
            yield t, f"""%source = getelementptr i8, ptr addrspace(1) %data, i32 %at
                %start = getelementptr [16 x i8], ptr addrspace(3) @tile, i32 %four
                call void @llvm.amdgcn.{name}({source}, ptr addrspace(3) %start, i32 {size}, {offsets}i32 16, i32 0)
                %mine = getelementptr [{stride} x i8], ptr addrspace(3) %start, i32 %id
                %moved = getelementptr i8, ptr addrspace(3) %mine, i32 16
                %x = load {t}, ptr addrspace(3) %moved""", "gfx950" if size > 4 else "gfx900"


def module(cases, gpu):
    kernel = KERNEL.replace("FORMAT", str(0x31014000 if gpu in RDNA else 0x27000))
    return HEADER + LDS + "".join(kernel.replace("NAME", f"k{i}").replace("BODY", body).replace("TYPE", t)
                                  for i, (t, body) in enumerate(cases))


class BuffersTest(unittest.TestCase):
    def setUp(self):
        rng = random.Random(1)
        # Normal numbers, whichever float type they are read as.
        self.data = pack([bits_of(rng.randint(-400, 400) / 8 + 1 / 16, 16) for _ in range(BYTES // 2)], 2)

    def run_all(self, compile, cases, gpu):
        launches = [launch(f"k{i}", LANES, LANES, 32 * LANES, self.data, {"value": "04000000"})
                    for i in range(len(cases))]
        return [result["buffers"] for result in simulate(compile(module(cases, gpu), gpu), launches)]

    def check_beside_llc(self, cases, gpus=GPUS):
        cases = list(cases)
        for gpu in gpus:
            chosen = [(t, body) for t, body, oldest in cases if descends_from(gpu, oldest)]
            if not chosen:
                continue
            results = zip(chosen, self.run_all(isel, chosen, gpu), self.run_all(llc, chosen, gpu), strict=True)
            with self.subTest(gpu=gpu):
                self.assertEqual([body for (_, body), got, want in results if got != want], [])

    def test_accesses(self):
        self.check_beside_llc(access_cases())

    def test_atomics(self):
        self.check_beside_llc(atomic_cases())

    def test_buffer_pointers(self):
        self.check_beside_llc(pointer_cases())

    def test_loads_to_lds(self):
        self.check_beside_llc(lds_cases(), GPUS[:GPUS.index("gfx1100")])

    def test_the_range_check(self):
        """Each word counts alone, the uniform offset not at all, and an index counts records."""
        words = unpack(self.data, 4)
        cases = [("<4 x float>", call("<4 x float>", "load", FORMS["raw"], "raw")),
                 ("i32", call("i32", "load", FORMS["struct.ptr"], "struct.ptr")),
                 ("i32", "%x = add i32 0, 0\n" + call("<4 x float>", "store", f"<4 x float> zeroinitializer, {RAW}",
                                                      result="")),
                 ("i32", "%below = sub i32 %at, 32\n%back = add i32 %below, 40\n"
                  + call("i32", "load", "ptr addrspace(8) %r, i32 %back, i32 0, i32 0"))]
        for gpu in ["gfx900", "gfx942"]:
            raw, indexed, stored, wrapped = self.run_all(isel, cases, gpu)
            self.assertEqual([unpack(raw[0], 4)[8 * lane + i] for lane in range(LANES) for i in range(4)],
                             [words[i + 1] * (4 * i < LIMIT) for i in range(4 * LANES)])
            self.assertEqual(unpack(indexed[0], 4)[::8], [words[8 * lane + 2] * (lane < 40) for lane in range(LANES)])
            self.assertEqual(stored[1], bytes(LIMIT) + self.data[LIMIT:])
            self.assertEqual(unpack(wrapped[0], 4)[::8],
                             [words[4 * lane + 2] * (16 * lane + 8 < LIMIT) for lane in range(LANES)])


if __name__ == "__main__":
    unittest.main()
