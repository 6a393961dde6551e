"""printf as clang lowers it for HIP and OpenCL: what the simulator prints, and what the runtime is told."""

import tempfile
import unittest
from pathlib import Path

from machine import TOOLS, launch, link, llc_object, pack, simulate, tool

CLANG = ["clang-22", "-O2", "-nogpulib", "-mcode-object-version=5", "-S", "-emit-llvm", "-o", "-"]
HIP = ["-x", "hip", "--cuda-device-only", "-nogpuinc", "--offload-arch=gfx942"]
OPENCL = ["-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942"]

# These stand in for ROCm's device library, and read the same hidden arguments.
LIBRARY = """
define ptr addrspace(1) @service(i64 %offset) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %slot = getelementptr i8, ptr addrspace(4) %hidden, i64 %offset
  %buffer = load ptr addrspace(1), ptr addrspace(4) %slot
  ret ptr addrspace(1) %buffer
}
define ptr addrspace(1) @__printf_alloc(i32 %bytes) {
  %buffer = call ptr addrspace(1) @service(i64 72)
  %used = atomicrmw add ptr addrspace(1) %buffer, i32 %bytes monotonic
  %record = getelementptr { i64, [0 x i8] }, ptr addrspace(1) %buffer, i64 0, i32 1, i32 %used
  ret ptr addrspace(1) %record
}
define i64 @__ockl_printf_begin(i64 %version) noinline {
  %buffer = call ptr addrspace(1) @service(i64 80)
  %ticket = atomicrmw add ptr addrspace(1) %buffer, i64 1 monotonic
  ret i64 %ticket
}
define i64 @__ockl_printf_append_string_n(i64 %message, ptr %text, i64 %size, i32 %is_last) { ret i64 %message }
"""

HIP_HEAD = """extern "C" __attribute__((device)) int printf(const char*, ...);
extern "C" __attribute__((global)) void k(const int* p, const char* format) """


def ir_of(language, source):
    return tool(*CLANG, *language, "-", stdin=source.encode())


def compile_with_library(ir):
    with tempfile.NamedTemporaryFile(suffix=".ll") as library:
        Path(library.name).write_text(LIBRARY)
        return tool(TOOLS / "isel", "-filetype=hsaco", f"-link-library={library.name}", "-", "-o", "-", stdin=ir)


class PrintfTest(unittest.TestCase):
    def test_buffered_hip(self):
        ir = ir_of([*HIP, "-mprintf-kind=buffered"], HIP_HEAD + r"""{
            printf("%d: %-9s|%*.2f %lld%% %c %#x\n", p[0], "12345678", 7, p[1] / 4.0f, 1LL * p[0] << 40, p[2], p[2]);
            printf(format, p[0], p[1]);
            if (p[3]) __builtin_trap();
        }""")
        expected = f"-3: 12345678 |   1.25 {-3 << 40}% A 0x41\n-3 5"
        theirs = link(*(llc_object(text, "gfx942") for text in (ir.decode(), LIBRARY)))
        for code in (compile_with_library(ir), theirs):
            [result] = simulate(code, [launch("k", 1, 1, pack([-3, 5, 65, 0], 4), b"%i %u\0")])
            self.assertEqual(result["printed"], expected)
        with self.assertRaisesRegex(AssertionError, r"(?s)s_trap.*had printed:\n-3: 1234"):
            simulate(compile_with_library(ir), [launch("k", 1, 1, pack([-3, 5, 65, 1], 4), b"%i %u\0")])

    def test_opencl(self):
        code = compile_with_library(ir_of(OPENCL, r"""kernel void k(global int* p) {
            int i = __builtin_amdgcn_workitem_id_x();
            printf("%d:%s %.1f %ld %v3hhx %.1v2hlf\n", i, "texts", p[i] / 2.0f, -5L * p[i], (uchar3)(10, 11, p[i]),
                   (float2)(p[i], 0.5f));
        }"""))
        [result] = simulate(code, [launch("k", 2, 2, pack([3, 255], 4))])
        self.assertEqual(sorted(result["printed"].splitlines()),
                         ["0:texts 1.5 -15 a,b,3 3.0,0.5", "1:texts 127.5 -1275 a,b,ff 255.0,0.5"])

    def test_a_hostcall_in_a_callee_asks_the_runtime_for_its_buffer(self):
        code = compile_with_library(ir_of(HIP, HIP_HEAD + '{ if (*p) printf("hello"); }'))
        self.assertIn(b"hidden_hostcall_buffer", code)
        self.assertNotIn(b"hidden_printf_buffer", code)
        self.assertNotIn("printed", simulate(code, [launch("k", 1, 1, 4, 4)])[0])


if __name__ == "__main__":
    unittest.main()
