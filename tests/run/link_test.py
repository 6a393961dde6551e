"""Linking several files, and taking functions from libraries."""

import math
import struct
import tempfile
import unittest
from pathlib import Path

from machine import HEADER, TOOLS, launch, simulate, tool, unpack

LIBCLC = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"

FIRST = """
@count = external addrspace(1) global i32
@tuning = weak addrspace(1) global i32 1
@shared = common addrspace(1) global i8 0
@own = internal addrspace(4) constant [2 x i32] [i32 10, i32 11]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @start, ptr null }]
declare { i32, i64 } @pair(i32)
declare i32 @nickname()
define internal void @start() {
  store volatile i32 200, ptr addrspace(1) @count
  ret void
}
define linkonce_odr i32 @same(i32 %x) { ret i32 %x }
define weak i32 @choice() { ret i32 1 }
define internal i32 @helper() noinline {
  %v = load volatile i32, ptr addrspace(4) @own
  %w = call i32 asm "v_not_b32 $0, $1", "=v,v"(i32 %v)
  ret i32 %w
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %a = load volatile i32, ptr addrspace(1) @count
  %b = load volatile i32, ptr addrspace(1) @tuning
  %c = call i32 @choice()
  %d = call i32 @helper()
  %p = call { i32, i64 } @pair(i32 6)
  %e = extractvalue { i32, i64 } %p, 0
  %f = call i32 @nickname()
  %v0 = insertelement <6 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <6 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <6 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <6 x i32> %v2, i32 %d, i32 3
  %v4 = insertelement <6 x i32> %v3, i32 %e, i32 4
  %v5 = insertelement <6 x i32> %v4, i32 %f, i32 5
  store <6 x i32> %v5, ptr addrspace(1) %out, align 4
  ret void
}
"""

SECOND = """
@unrelated = addrspace(1) global { i8, [3 x i16] } zeroinitializer
@count = addrspace(1) global i32 3
@tuning = addrspace(1) global i32 4
@shared = common addrspace(1) global [24 x i8] zeroinitializer
@own = internal addrspace(4) constant [2 x i32] [i32 20, i32 21]
@table = internal addrspace(1) global ptr @helper
@nickname = alias i32 (), ptr @choice
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @start, ptr null }]
define internal void @start() {
  store volatile i32 101, ptr addrspace(1) @count
  ret void
}
define linkonce_odr i32 @same(i32 %x) { ret i32 %x }
define i32 @choice() { ret i32 5 }
define internal i32 @helper() noinline {
  %v = load volatile i32, ptr addrspace(4) @own
  %w = call i32 asm "v_lshlrev_b32 $0, 1, $1", "=v,v"(i32 %v)
  ret i32 %w
}
define { i32, i64 } @pair(i32 %x) {
  %f = load volatile ptr, ptr addrspace(1) @table
  %y = call i32 %f()
  %z = call i32 @same(i32 %x)
  %sum = add i32 %y, %z
  %r = insertvalue { i32, i64 } zeroinitializer, i32 %sum, 0
  ret { i32, i64 } %r
}
"""

# Only gfx11 has the intrinsic, and nothing has what the last two functions need.
LIBRARY = """
@version = external addrspace(4) constant i32
@quads = addrspace(1) global fp128 0xL00000000000000000000000000000000
declare i32 @hook(i32)
define internal i32 @on_gfx11(i32 %x) noinline {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
  ret i32 %r
}
define linkonce_odr i32 @portable(i32 %x) {
  %v = load i32, ptr addrspace(4) @version
  %is_new = icmp sge i32 %v, 11000
  br i1 %is_new, label %new, label %old
new:
  %a = call i32 @on_gfx11(i32 %x)
  ret i32 %a
old:
  %b = call i32 @hook(i32 %x)
  ret i32 %b
}
@other_name = linkonce_odr alias i32 (i32), ptr @portable
define i32 @overridden() { ret i32 1 }
define i32 @never_wanted() { ret i32 2 }
define i64 @foreign() {
  %t = call i64 @llvm.x86.rdtsc()
  ret i64 %t
}
define void @guarded() sspstrong { ret void }
"""
CONTROL = "@version = linkonce_odr addrspace(4) constant i32 9000\n"
USER = """
declare i32 @other_name(i32)
declare i64 @foreign()
declare void @guarded()
define internal i32 @overridden() { ret i32 100 }
define hidden i32 @hook(i32 %x) {
  %base = call i32 @overridden()
  %r = add i32 %x, %base
  ret i32 %r
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %r = call i32 @other_name(i32 7)
  store i32 %r, ptr addrspace(1) %out
  ; MORE
  ret void
}
"""

MATHS = """
declare double @_Z3sind(double)
declare double @_Z3powdd(double, double)
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr double, ptr addrspace(1) %data, i32 %id
  %x = load double, ptr addrspace(1) %at
  %sine = call double @_Z3sind(double %x)
  %power = call double @_Z3powdd(double %x, double %sine)
  store double %power, ptr addrspace(1) %at
  ret void
}
"""


class LinkTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, name, text):
        data = (HEADER + text).encode()
        (self.folder / name).write_bytes(tool("llvm-as-22", stdin=data) if name.endswith(".bc") else data)
        return self.folder / name

    def compile(self, *arguments, filetype="hsaco"):
        return tool(TOOLS / "isel", "-mcpu=gfx900", "-verify-each", f"-filetype={filetype}", *arguments, "-o", "-")

    def words(self, code, count):
        return unpack(simulate(code, [launch("k", 1, 1, 4 * count)])[0]["buffers"][0], 4)

    def test_files_link_as_with_llvm_link(self):
        files = [self.file("first.ll", FIRST), self.file("second.bc", SECOND)]
        tool("llvm-link-22", *files, "-o", self.folder / "linked.bc")

        def exported(code):
            lines = tool("llvm-nm-22", "-gP", "-", stdin=code).decode().splitlines()
            return [(name, kind, kind in "BDV" and size) for name, kind, _, size in map(str.split, lines)]

        for order in (files, files[::-1]):
            code = self.compile(*order)
            self.assertEqual(self.words(code, 6), [3, 4, 5, 2**32 - 11, 46, 5])
            self.assertEqual(exported(code), exported(self.compile(self.folder / "linked.bc")))
            assembly = self.compile(*order, filetype="asm").decode()
            self.assertRegex(assembly, r"(?s)amdgcn.device.init:.*0x65\b.*0xc8\b")
            tool("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", stdin=assembly.encode())

    def test_files_that_contradict_each_other(self):
        caller = "declare i32 @f(i32)\ndefine i32 @g() {\n%r = call i32 @f(i32 1)\nret i32 %r\n}"
        reader = "@v = external global i8\ndefine void @g() {\nstore i8 0, ptr @v\nret void\n}"
        version = '!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"amdhsa_code_object_version", i32 {}}}'
        for first, second, message in [
            (caller, "define void @g() { ret void }", r"(?s)b.ll:2:13: error: '@g' is defined twice.* in \S*a.ll"),
            (caller, "@f = global i8 0", "b.ll:2:1: error: '@f' is both a function and a variable"),
            (caller, "define i32 @f(i64 %x) { ret i32 0 }", "a.ll:4:1: error: argument 1 of 'f' is 'i64', not 'i32'"),
            (reader, "@v = addrspace(3) global i8 poison", "'@g' expects '@v' in another address space"),
            (version.format(500), version.format(600), "b.ll: error: this is for code object version 6"),
        ]:
            with self.assertRaisesRegex(AssertionError, message):
                self.compile(self.file("a.ll", first), self.file("b.ll", second))

    def test_a_library_gives_only_what_is_needed(self):
        libraries = [f"-link-library={self.file(name, text)}" for name, text in [("c.ll", CONTROL), ("l.bc", LIBRARY)]]
        for level in ("-O0", "-O2"):
            self.assertEqual(self.words(self.compile(self.file("user.ll", USER), level, *libraries), 1), [107])
        symbols = tool("llvm-nm-22", "-j", "-", stdin=self.compile(self.folder / "user.ll", *libraries, filetype="obj"))
        self.assertEqual(symbols.split(), [b"hook", b"k", b"k.kd"])
        for call, message in [("%t = call i64 @foreign()", "(?s)l.bc: error: the intrinsic .*in '@foreign'"),
                              ("call void @guarded()", "l.bc: error: 'sspstrong' is not supported")]:
            with self.assertRaisesRegex(AssertionError, message):
                self.compile(self.file("user.ll", USER.replace("; MORE", call)), *libraries)

    def test_a_kernel_calls_a_maths_library(self):
        xs = [0.25 + 1.7**i for i in range(64)]
        code = self.compile(self.file("maths.ll", MATHS), f"-link-library={LIBCLC}")
        [result] = simulate(code, [launch("k", 64, 64, struct.pack("<64d", *xs))])
        for x, got in zip(xs, struct.unpack("<64d", result["buffers"][0])):
            self.assertAlmostEqual(got / x**math.sin(x), 1, delta=1e-13)


if __name__ == "__main__":
    unittest.main()
