"""The Python package, with nothing but the standard library. It runs in the root of the project."""

import array
import concurrent.futures
import pickle
import subprocess
import tempfile
import unittest
from pathlib import Path

import gcnisel
from gcnisel import Local, Value

ROW_SUMS = Path("examples/row_sums.ll").read_text()
ADD = """
define amdgpu_kernel void @add(ptr addrspace(1) %sum, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %z = add i32 %x, %y
  store i32 %z, ptr addrspace(1) %sum
  ret void
}
"""


class CompileTest(unittest.TestCase):
    def test_assembly_and_resources(self):
        result = gcnisel.compile(ROW_SUMS, "gfx942", filetype="asm")
        kernel = result.kernels["row_sums"]
        self.assertEqual((kernel.lds_bytes, kernel.scratch_bytes, kernel.occupancy_limit), (256, 0, "hardware"))
        self.assertRegex(result.text, rf"\.sgpr_count: +{kernel.sgprs}\n")
        self.assertRegex(result.text, rf"\.vgpr_count: +{kernel.vgprs}\n")

    def test_bitcode_gives_the_code_of_its_text(self):
        bitcode = subprocess.check_output(["llvm-as-22"], input=ADD.encode())
        self.assertEqual(gcnisel.compile(bitcode, "gfx942"), gcnisel.compile(ADD, "gfx942"))

    def test_libraries_stay_loaded(self):
        library = "define i32 @twice(i32 %x) {\n%r = add i32 %x, %x\nret i32 %r\n}\n"
        user = "declare i32 @twice(i32)\ndefine i32 @f(i32 %x) {\n%r = call i32 @twice(i32 %x)\nret i32 %r\n}\n"
        with tempfile.NamedTemporaryFile() as file:
            subprocess.run(["llvm-as-22", "-o", file.name], input=library.encode(), check=True)
            first = gcnisel.compile(user, filetype="asm", libraries=[file.name])
        self.assertNotIn("twice", first.text)
        self.assertEqual(gcnisel.compile(user, filetype="asm", libraries=[file.name]), first)
        self.assertIn("twice", gcnisel.compile(user, filetype="asm").text)
        self.assertRaisesRegex(gcnisel.CompileError, "package_test", gcnisel.compile, user, libraries=[__file__])

    def test_an_error_carries_its_place(self):
        with self.assertRaises(gcnisel.CompileError) as raised:
            gcnisel.compile(ADD.replace("add i32", "odd i32"), name="odd.ll")
        error = pickle.loads(pickle.dumps(raised.exception))
        last = error.diagnostics[-1]
        self.assertEqual((last.is_error, last.file, last.line, last.column), (True, "odd.ll", 5, 8))
        self.assertIn("odd.ll:5:8: error:", str(error))

    def test_a_warning_comes_with_the_code(self):
        source = ADD.replace(") {", ') "target-cpu"="gfx900" {')
        self.assertEqual([each.is_error for each in gcnisel.compile(source, "gfx942").warnings], [False])
        self.assertEqual(gcnisel.compile(source).warnings, ())

    def test_bad_options(self):
        self.assertRaisesRegex(gcnisel.CompileError, "gfx1", gcnisel.compile, ADD, "gfx1")
        self.assertRaisesRegex(gcnisel.CompileError, "frob", gcnisel.compile, ADD, options=["-frob"])
        self.assertRaisesRegex(ValueError, "NUL", gcnisel.compile, ADD, "gfx900\0x")
        self.assertRaises(TypeError, gcnisel.compile, ADD, options="-O0")

    def test_threads_give_the_same_code(self):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            outputs = set(pool.map(lambda _: gcnisel.compile(ROW_SUMS).output, range(16)))
        self.assertEqual(outputs, {gcnisel.compile(ROW_SUMS).output})


class SimulateTest(unittest.TestCase):
    def add(self, *arguments, **keywords):
        return gcnisel.simulate(gcnisel.compile(ADD).output, "add", 1, 1, arguments, **keywords)

    def test_row_sums(self):
        sums, matrix = array.array("f", [0, 0]), array.array("f", range(140))
        code = gcnisel.compile(ROW_SUMS, "gfx942").output
        run = gcnisel.simulate(code, "row_sums", 128, [64], [sums, matrix.tobytes(), Value("I", 70)])
        self.assertEqual(list(sums), [sum(range(70)), sum(range(70, 140))])
        self.assertGreater(run.cycles, run.instructions)

    def test_local_and_null(self):
        code = gcnisel.compile("""
            define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %lds, ptr addrspace(1) %null) {
              store volatile ptr addrspace(1) %null, ptr addrspace(3) %lds
              %back = load volatile i64, ptr addrspace(3) %lds
              store i64 %back, ptr addrspace(1) %out
              ret void
            }""").output
        out = bytearray(b"\xff" * 8)
        gcnisel.simulate(code, "k", 1, 1, [out, Local(8), None])
        self.assertEqual(out, bytes(8))

    def test_a_fault_changes_nothing(self):
        out = bytearray(b"abcd")
        with self.assertRaisesRegex(gcnisel.SimulationError, "argument 0"):
            self.add(memoryview(out)[:2], bytes(4), bytes(4))
        self.assertRaises(gcnisel.SimulationError, self.add, out, bytes(4), bytes(4), max_instructions=1)
        self.assertEqual(out, b"abcd")

    def test_overlapping_buffers_share_their_memory(self):
        a = array.array("i", [21])
        self.add(a, a, a)
        self.assertEqual(a[0], 42)
        words = memoryview(array.array("i", [1, 20, 300, 4000]))
        self.add(words[2:], words[1:3], words[:2])
        self.assertEqual(words.tolist(), [1, 20, 21, 4000])

    def test_bad_arguments(self):
        self.assertRaisesRegex(TypeError, "argument 1", self.add, bytearray(4), 7, bytes(4))
        self.assertRaisesRegex(ValueError, "contiguous", self.add, memoryview(bytearray(8))[::2])
        self.assertRaisesRegex(ValueError, "dynamic_lds", self.add, dynamic_lds=1 << 32)
        self.assertRaisesRegex(ValueError, "grid", gcnisel.simulate, b"", "add", -1, 1, [])
        self.assertRaisesRegex(gcnisel.SimulationError, "takes 3 arguments", self.add)


if __name__ == "__main__":
    unittest.main()
