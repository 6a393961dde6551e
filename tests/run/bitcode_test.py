"""Bitcode must compile to the same bytes as its text, and damaged bitcode must get an error."""

import random
import struct
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from machine import HEADER, TOOLS, tool

KERNELS = sorted(Path(__file__).parent.glob("kernels/*.ll"))

# What the kernels have little of: symbols, constants, attributes, metadata, and every kind of flag.
RARE = HEADER + """
%pair = type <{ i8, i64 }>
@table = protected addrspace(1) global [3 x %pair] [%pair <{ i8 1, i64 -9223372036854775808 }>, %pair zeroinitializer,
                                                    %pair <{ i8 undef, i64 7 }>], section ".mine", align 32
@numbers = weak_odr addrspace(4) constant { [2 x half], <2 x double>, i128, [3 x i8], [2 x i8], <3 x i1> } {
  [2 x half] [half 1.0, half -2.0], <2 x double> <double 0.5, double 3.0>, i128 -18446744073709551617,
  [3 x i8] c"ab\\00", [2 x i8] c"cd", <3 x i1> <i1 true, i1 false, i1 true> }
@links = addrspace(1) externally_initialized global { ptr addrspace(1), ptr, i64 } {
  ptr addrspace(1) getelementptr inbounds nuw (i8, ptr addrspace(1) @table, i64 9), ptr @sum,
  i64 add (i64 ptrtoint (ptr addrspace(1) getelementptr inrange(-1, 8) (i8, ptr addrspace(1) @table, i64 1) to i64),
           i64 2) }
@plain = addrspace(1) global [2 x ptr] [ptr dso_local_equivalent @sum, ptr no_cfi @sum]
@missing = extern_weak addrspace(1) global i32
@placed = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 16, i32 17}
@llvm.used = appending global [1 x ptr] [ptr @sum], section "llvm.metadata"
@second = hidden alias i8, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @first, i64 1)
@first = alias i8, ptr addrspace(1) @table

define internal fastcc signext i8 @narrow(ptr addrspace(5) byval(%pair) align 4 %p, i32 inreg %n) noinline {
  %v = load i8, ptr addrspace(5) %p
  store i8 %v, ptr addrspace(3) null, align 4294967296
  ret i8 %v
}

declare void @at_zero(ptr addrspace(3) align 2147483648)
declare hidden i32 @pure(i32) willreturn memory(none)

define i32 @sum(i32 %n, ...) {
  %list = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  %unused = call i32 @pure(i32 %n)
  %v = va_arg ptr addrspace(5) %list, i32
  ret i32 %v
}

define protected amdgpu_kernel void @k(ptr addrspace(1) noalias align 16 %out, ptr addrspace(4) byref(i64) %by.ref,
    i32 range(i32 -4, 9) %n, float %f, ptr %callee) #0 !reqd_work_group_size !{i32 64, i32 1, i32 1}
    !vec_type_hint !{<4 x i32> poison, i32 1} {
entry:
  %slot = alloca %pair, i32 2, align 16, addrspace(5)
  %token = call token @llvm.experimental.convergence.entry()
  call void @llvm.amdgcn.wave.barrier() [ "convergencectrl"(token %token) ]
  store i32 extractelement (<3 x i32> shufflevector (<2 x i32> insertelement (<2 x i32> bitcast (
      i64 ptrtoint (ptr addrspace(1) @table to i64) to <2 x i32>), i32 5, i32 0), <2 x i32> poison,
      <3 x i32> <i32 1, i32 0, i32 1>), i32 ptrtoint (ptr addrspace(3) @placed to i32)), ptr addrspace(1) %out
  %grown = alloca i32, i32 %n, addrspace(5)
  store volatile i32 %n, ptr addrspace(5) %grown
  %id = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %out, i64 16) ]
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 16 %slot, ptr addrspace(1) align 8 %out, i64 16, i1 false)
  switch i32 %id, label %later [ i32 -1, label %end
                                 i32 5, label %loop ]
end:
  %last = phi nnan float [ 1.0, %entry ], [ %root, %loop ]
  %where = phi ptr addrspace(1) [ getelementptr (i8, ptr addrspace(1) @missing, i64 4), %entry ], [ @second, %loop ]
  store atomic float %last, ptr addrspace(1) %where syncscope("workgroup-one-as") release, align 4
  ret void
loop:
  %i = phi i32 [ 0, %entry ], [ %made.later, %later ], [ %next, %loop ]
  %next = add nuw nsw i32 %i, 1
  %quotient = fdiv arcp contract float %f, 3.0, !fpmath !{float 2.5}
  %negative = fneg nsz float %quotient
  %root = call afn float @llvm.sqrt.f32(float %negative)
  %old = atomicrmw volatile fadd ptr addrspace(1) %out, float %root syncscope("agent") monotonic,
         !amdgpu.no.fine.grained.memory !{}
  %swap = cmpxchg weak ptr addrspace(3) @placed, i32 %i, i32 %n acq_rel acquire
  %again = extractvalue { i32, i1 } %swap, 1
  br i1 %again, label %loop, label %end, !llvm.loop !0
later:
  %byte = call fastcc signext i8 @narrow(ptr addrspace(5) byval(%pair) align 4 %slot, i32 inreg %n)
  %wide = zext nneg i8 %byte to i32
  %total = call i32 (i32, ...) @sum(i32 1, i32 %wide, double 2.0)
  %other = call i32 (i32, ...) %callee(i32 %total, i64 3)
  %mask = call i64 @llvm.read_register.i64(metadata !{!"exec"})
  %low = trunc nuw i64 %mask to i32
  %lanes = insertelement <2 x i32> splat (i32 7), i32 %other, i64 1
  %turned = shufflevector <2 x i32> %lanes, <2 x i32> zeroinitializer, <3 x i32> <i32 1, i32 poison, i32 2>
  %lane = extractelement <3 x i32> %turned, i32 %low
  %made.later = call i32 asm sideeffect "v_not_b32 $0, $1", "=v,v"(i32 %lane)
  fence syncscope("singlethread") seq_cst
  br label %loop
}

attributes #0 = { nounwind memory(readwrite) "amdgpu-flat-work-group-size"="1,256"
                  "denormal-fp-math-f32"="preserve-sign" }
!llvm.module.flags = !{!2}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = !{i32 1, !"amdhsa_code_object_version", i32 400}
"""

# LLVM 14 has typed pointers, more kinds of constant expression, and debug information in calls.
OLD = """target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
%node = type { %node addrspace(1)*, i32 }
@ring = addrspace(1) global %node { %node addrspace(1)* @ring, i32 3 }
define amdgpu_kernel void @k(i32 addrspace(1)* nocapture %out, i32 %n) !dbg !3 {
  %slot = alloca [4 x i32], addrspace(5)
  call void @llvm.dbg.value(metadata i32 %n, metadata !4, metadata !DIExpression()), !dbg !5
  %at = getelementptr inbounds [4 x i32], [4 x i32] addrspace(5)* %slot, i32 0, i32 %n, !dbg !5
  %v = load i32, i32 addrspace(1)* getelementptr inbounds (%node, %node addrspace(1)* @ring, i64 0, i32 1),
       !range !{i32 0, i32 9}
  store volatile i32 %v, i32 addrspace(5)* %at
  %w = mul i32 %v, select (i1 icmp ult (i64 ptrtoint (%node addrspace(1)* @ring to i64), i64 77), i32 2, i32 5)
  store i32 %w, i32 addrspace(1)* %out
  ret void
}
declare void @llvm.dbg.value(metadata, metadata, metadata)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "n", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
"""


def assemble(text, version=22):
    return tool(f"llvm-as-{version}", "-disable-verify", stdin=text.encode())


def compile_bytes(data):
    """The exit status, the object file and the messages."""
    done = subprocess.run([TOOLS / "isel", "-mcpu=gfx942", "-filetype=obj", "-", "-o", "-"], input=data,
                          capture_output=True)
    return done.returncode, done.stdout, done.stderr.decode(errors="replace")


class BitcodeTest(unittest.TestCase):
    def check_same_as_text(self, bitcode, version=22):
        """LLVM upgrades and folds as it reads, so the text to compare with is the one that it gives back."""
        status, code, messages = compile_bytes(bitcode)
        self.assertEqual(status, 0, messages)
        self.assertEqual(code, compile_bytes(tool(f"llvm-dis-{version}", stdin=bitcode))[1])

    def test_kernels(self):
        self.assertGreater(len(KERNELS), 30)
        for path in KERNELS:
            with self.subTest(path.name):
                self.check_same_as_text(assemble(path.read_text()))

    def test_rare_records(self):
        self.check_same_as_text(assemble(RARE))

    def test_llvm_14(self):
        self.check_same_as_text(assemble(OLD, 14), 14)

    def test_debug_records(self):
        old = assemble(OLD.replace("%w = mul", "%w = mul i32 %v, 3 ;"), 14)
        text = tool("llvm-dis-22", stdin=old).decode()
        self.assertIn("#dbg_value", text)
        self.check_same_as_text(assemble(text))

    def test_wrapped(self):
        plain = assemble(RARE)
        wrapped = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(plain), 0) + plain
        self.assertEqual(compile_bytes(wrapped), compile_bytes(plain))

    def test_an_error_names_its_function(self):
        for body, message in [("%v = fadd fp128 0xL0, 0xL0", "this type is not supported"),
                              ("%v = call i64 @llvm.x86.rdtsc()", "the intrinsic .* is not supported"),
                              ('call void asm "v_frobnicate", ""()', "in this inline assembly, .* is unknown")]:
            text = HEADER + f"define void @good() {{ ret void }}\ndefine void @bad() {{ {body}\n ret void }}"
            self.assertRegex(compile_bytes(assemble(text))[2], f"error: {message}\n  note: at byte \\d+, in '@bad'")

    def test_damage(self):
        whole = assemble(RARE)
        for size in range(4, len(whole) // 2, 199):
            self.assertRegex(compile_bytes(whole[:size])[2], "bitcode is damaged: it is cut off\n  note: at byte")

        def with_flipped_bit(bit):
            data = bytearray(whole)
            data[bit // 8] ^= 1 << bit % 8
            status, _, messages = compile_bytes(data)
            return status == 0 or (status == 1 and "error: " in messages and "internal error" not in messages)

        bits = random.Random(1).sample(range(32, 8 * len(whole)), 400)
        with ThreadPoolExecutor(2) as pool:
            self.assertEqual([bit for bit, is_fine in zip(bits, pool.map(with_flipped_bit, bits)) if not is_fine], [])


if __name__ == "__main__":
    unittest.main()
