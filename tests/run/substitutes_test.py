"""Runs the generic intrinsics that become other instructions as they are read, from our code and from llc's."""

import unittest

import intrinsics_test
from machine import HEADER, isel, launch, pack, simulate, unpack

V, MASK = "<4 x i32>", "<4 x i1> %m"
# The vectors %first and %v, the mask %m, a number of lanes %n, and the floats %w.
SETUP = f"""%v = load {V}, ptr addrspace(1) %row
%m = trunc {V} %v to <4 x i1>
%n = urem i32 %c, 5
%w = sitofp {V} %v to <4 x float>
%halves = bitcast {V} %v to <8 x i16>
"""
STRICT = 'metadata !"round.dynamic", metadata !"fpexcept.strict"'


def case(t, name, arguments):
    return t, f"{SETUP}%r = call {t} @llvm.{name}({arguments})", "gfx600"


def predicated(t, name, arguments):
    """The lanes that are off are made zero."""
    return t, f"""{SETUP}%some = call {t} @llvm.vp.{name}({arguments}, {MASK}, i32 %n)
        %r = call {t} @llvm.vp.merge({MASK}, {t} %some, {t} zeroinitializer, i32 %n)""", "gfx600"


def cases():
    both = f"{V} %first, {V} %v"
    yield case("<2 x i32>", "vector.extract.v2i32.v4i32", f"{V} %v, i64 2")
    yield case("<8 x i16>", "vector.insert.v8i16.v2i16", "<8 x i16> %halves, <2 x i16> <i16 1, i16 2>, i64 4")
    for start in [1, -1]:
        yield case(V, "vector.splice.v4i32", f"{both}, i32 {start}")
    for direction in ["left", "right"]:
        yield case(V, f"vector.splice.{direction}.v4i32", f"{both}, i32 3")
    yield case("<2 x i32>", "vector.partial.reduce.add.v2i32.v4i32", f"<2 x i32> <i32 1, i32 2>, {V} %v")
    yield case("i32", "clmul.i32", "i32 %a, i32 %b")
    yield case("i32", "experimental.get.vector.length.i32", "i32 %n, i32 3, i1 false")
    yield case("i1", "allow.runtime.check", 'metadata !"bounds"')
    yield V, f"""{SETUP}%few = and {V} %v, splat (i32 3)
        %is = call <4 x i1> @llvm.experimental.vector.match.v4i32.v2i32({V} %few, <2 x i32> <i32 1, i32 2>, {MASK})
        %r = sext <4 x i1> %is to {V}""", "gfx600"
    yield V, f"""{SETUP}%r = and {V} %v, splat (i32 2)
        %buckets = getelementptr i32, ptr addrspace(1) %g, {V} %r
        call void @llvm.experimental.vector.histogram.add.v4p1.i32(<4 x ptr addrspace(1)> %buckets, i32 %b, {MASK})
        """, "gfx600"
    for order in ["war", "raw"]:
        yield V, f"""{SETUP}%step = srem i32 %a, 6
            %from = addrspacecast ptr addrspace(1) %g to ptr
            %onto = getelementptr i32, ptr %from, i32 %step
            %on = call <4 x i1> @llvm.loop.dependence.{order}.mask.v4i1(ptr %from, ptr %onto, i64 4)
            %r = sext <4 x i1> %on to {V}""", "gfx700"
    yield "ptr", """%table = addrspacecast ptr addrspace(1) %g to ptr
        %r = call ptr @llvm.load.relative.i32(ptr %table, i32 4)""", "gfx700"
    yield case(V, "vector.reverse.v4i32", f"{V} %v")
    yield case("{<4 x i16>, <4 x i16>}", "vector.deinterleave2.v8i16", "<8 x i16> %halves")
    yield case("<4 x i16>", "vector.interleave2.v4i16", "<2 x i16> <i16 1, i16 2>, <2 x i16> <i16 3, i16 4>")
    yield case(V, "stepvector.v4i32", "")
    yield case(V, "experimental.vector.compress.v4i32", f"{V} %v, {MASK}, {V} %first")
    yield case("i32", "experimental.cttz.elts.i32.v4i1", f"{MASK}, i1 false")
    yield V, f"""%on = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %id, i32 %u)
        %r = sext <4 x i1> %on to {V}""", "gfx600"
    for name in "smul umul sdiv udiv".split():
        yield case("i32", f"{name}.fix.sat.i32", "i32 %a, i32 %b, i32 29")
        yield "i32", f"""%small = ashr i32 %a, {20 if name[0] == "s" else 0}
            %fits = and i32 %small, {-1 if name[0] == "s" else 4095}
            %r = call i32 @llvm.{name}.fix.i32(i32 %fits, i32 77777, i32 9)""", "gfx600"
    for name in "add udiv srem smax".split():
        yield predicated(V, f"{name}.v4i32", both)
    yield predicated("<4 x float>", "fmul.v4f32", "<4 x float> %w, <4 x float> %w")
    yield predicated(V, "load.v4i32.p1", "ptr addrspace(1) align 16 %g")
    yield V, f"""{SETUP}%r = add {V} %v, %v
        call void @llvm.vp.store.v4i32.p1({V} %r, ptr addrspace(1) align 16 %g, {MASK}, i32 %n)""", "gfx600"
    yield V, f"""{SETUP}%less = call <4 x i1> @llvm.vp.icmp.v4i32({both}, metadata !"slt", <4 x i1> splat (i1 1), i32 4)
        %r = sext <4 x i1> %less to {V}""", "gfx600"
    for name in "add xor smin".split():
        yield case("i32", f"vp.reduce.{name}.v4i32", f"i32 %b, {V} %v, {MASK}, i32 %n")
    yield case("float", "experimental.constrained.fma.f32", f"float %x, float %y, float %z, {STRICT}")
    yield case("double", "experimental.constrained.fsub.f64", f"double %d, double %e, {STRICT}")
    yield case("{float, float}", "sincos.f32", "float %x")
    yield case("float", "arithmetic.fence.f32", "float %x")


def constant_cases():
    """The address of the only LDS variable in use is 0, but LLVM's reader cannot know that and fold it."""
    pair = "<2 x i16> bitcast (i32 add (i32 ptrtoint (ptr addrspace(3) @lds to i32), i32 196613) to <2 x i16>)"
    for t, expression in [("i16", f"extractelement ({pair}, i32 1)"),
                          ("<2 x i16>", f"insertelement ({pair}, i16 9, i32 0)"),
                          ("<2 x i16>", f"shufflevector ({pair}, <2 x i16> <i16 7, i16 8>, <2 x i32> <i32 3, i32 1>)")]:
        yield t, f"%r = freeze {t} {expression}", "gfx600"


class SubstitutesTest(unittest.TestCase):
    def test_beside_llc(self):
        intrinsics_test.IntrinsicsTest.check(self, cases(), ["gfx900"])

    def test_constrained_sums_follow_the_rounding_mode(self):
        """llc-22 merges the two in @bounds, so the values are worked out here. Each sum is 1 + 2^-25."""
        add = f"call float @llvm.experimental.constrained.fadd.f32(float %x, float 0x3E60000000000000, {STRICT})"
        text = HEADER + f"""
            define internal <2 x float> @bounds(float %x) alwaysinline strictfp {{
              call void @llvm.set.rounding(i32 2)
              %up = {add}
              call void @llvm.set.rounding(i32 3)
              %down = {add}
              call void @llvm.set.rounding(i32 1)
              %one = insertelement <2 x float> poison, float %up, i32 0
              %both = insertelement <2 x float> %one, float %down, i32 1
              ret <2 x float> %both
            }}
            define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
              %x = load float, ptr addrspace(1) %p
              %near = fadd float %x, 0x3E60000000000000
              %both = call <2 x float> @bounds(float %near)
              store <2 x float> %both, ptr addrspace(1) %p
              ret void
            }}"""
        for gpu in ["gfx900", "gfx1201"]:
            [result] = simulate(isel(text, gpu), [launch("k", 1, 1, pack([0x3F800000, 0], 4))])
            self.assertEqual(unpack(result["buffers"][0], 4), [0x3F800001, 0x3F800000])

    def test_vector_operations_in_constants(self):
        intrinsics_test.IntrinsicsTest.check(self, constant_cases(), ["gfx900"])


if __name__ == "__main__":
    unittest.main()
