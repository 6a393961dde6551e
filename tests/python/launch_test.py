"""isel-launch with real clang and CMake. The kernels are taken out of each fat binary and run."""

import array
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import gcnisel

LAUNCH = [sys.executable, "-B", "-m", "gcnisel.launch"]
GPUS = ["gfx90a", "gfx942:xnack-"]
HIP = ["clang++-22", "-O2", "-nogpuinc", "-nogpulib", *(f"--offload-arch={gpu}" for gpu in GPUS)]

TRIPLE = "__attribute__((device)) int triple(int x) { return 3 * x; }\n"
KERNEL = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
__attribute__((device)) int triple(int);
extern "C" __attribute__((global)) void fill(int* out) {
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  out[lane] = triple(lane);
}
"""
OPENCL = "kernel void fill(global int* out) { int i = __builtin_amdgcn_workitem_id_x(); out[i] = 3 * i; }"
REFUSED = KERNEL + TRIPLE.replace("{", '{ asm volatile(".macro nothing\\n.endm\\n.purgem nothing");')


def unbundle(data):
    """The code objects of the fat binary in a host's object, by GPU."""
    bundle = data[data.index(b"__CLANG_OFFLOAD_BUNDLE__"):]
    at, objects = 32, {}
    for _ in range(struct.unpack_from("<Q", bundle, 24)[0]):
        offset, size, length = struct.unpack_from("<3Q", bundle, at)
        name, at = bundle[at + 24:at + 24 + length].decode(), at + 24 + length
        if size:
            objects[name.partition("--")[2]] = bundle[offset:offset + size]
    return objects


def is_llvms(code):
    """LLVM signs its objects in .comment, and adds symbols for each function's resources."""
    return re.search(rb"clang version|\.num_vgpr", code) is not None


class LaunchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a b'$c")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "PYTHONPATH": str(Path(gcnisel.__file__).absolute().parent.parent)}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        return self.folder / name

    def call(self, *command, status=0):
        run = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def check_code(self, code, by_llvm=False):
        out = array.array("i", bytes(256))
        gcnisel.simulate(code, "fill", 64, 64, [out])
        self.assertEqual(list(out), list(range(0, 192, 3)))
        self.assertEqual(is_llvms(code), by_llvm)

    def check_fat_binary(self, name, by_llvm=False):
        objects = unbundle((self.folder / name).read_bytes())
        self.assertEqual(sorted(objects), GPUS)
        for code in objects.values():
            self.check_code(code, by_llvm)

    def test_hip_with_odd_paths_and_a_cache(self):
        source = self.write('the "k\\ernel".hip', KERNEL + TRIPLE)
        self.call(*LAUNCH, "--strict", "ccache", *HIP, "-c", source, "-MD", "-o", 'o "1".o')
        self.check_fat_binary('o "1".o')
        self.assertTrue((self.folder / 'o "1".d').exists())

    def test_relocatable_device_code(self):
        self.call(*LAUNCH, *HIP, "-fgpu-rdc", "-fPIC", "-c", self.write("a.hip", KERNEL), self.write("b.hip", TRIPLE))
        self.call(*LAUNCH, "--strict", *HIP, "-fgpu-rdc", "--hip-link", "-no-hip-rt", "-shared", "a.o", "b.o")
        self.check_fat_binary("a.out")

    def test_opencl(self):
        clang = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", self.write("k.cl", OPENCL)]
        self.call(*LAUNCH, "--strict", *clang, "-o", "k.co")
        self.check_code((self.folder / "k.co").read_bytes())
        assembly = self.call(*LAUNCH, "--strict", *clang, "-S", "-o", "-").stdout
        self.assertIn(".amdhsa_kernel fill", assembly)
        self.assertFalse(is_llvms(assembly.encode()))

    def test_a_refused_file_falls_back_unless_strict(self):
        command = [*HIP, "-c", self.write("k.hip", REFUSED)]
        self.assertIn("macro", self.call(*LAUNCH, "--strict", *command, status=1).stderr)
        self.assertFalse((self.folder / "k.o").exists())
        self.assertIn("LLVM compiles", self.call(*LAUNCH, *command).stderr)
        self.check_fat_binary("k.o", by_llvm=True)

    def test_errors_and_other_commands_pass_through(self):
        self.assertIn("unknown type", self.call(*LAUNCH, *HIP, "-c", self.write("k.hip", "odd x;"), status=1).stderr)
        self.assertIn("no such file", self.call(*LAUNCH, *HIP, "-c", "absent.hip", status=1).stderr)
        self.assertIn("no-such-command", self.call(*LAUNCH, "no-such-command", status=1).stderr)
        self.assertEqual(self.call(*LAUNCH, "sh", "-c", 'echo "$0"; exit 7', "a b", status=7).stdout, "a b\n")
        self.call(*LAUNCH, "clang-22", "-c", self.write("host.c", "int x;"))
        self.assertTrue((self.folder / "host.o").exists())

    def test_cmake(self):
        scratch = tempfile.TemporaryDirectory(prefix="a b")  # CMake can't quote the other characters.
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("k.hip", KERNEL + TRIPLE)
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(k HIP)\nadd_library(k k.hip)\n")
        # CMake wants ROCm's package, of which a library without the runtime needs only the name.
        self.write("rocm/lib/cmake/hip-lang/hip-lang-config.cmake", "add_library(hip-lang::device INTERFACE IMPORTED)")
        settings = {"COMPILER": "clang++-22", "COMPILER_FORCED": "ON", "COMPILER_ROCM_ROOT": self.folder / "rocm",
                    "FLAGS": "-nogpuinc -nogpulib", "ARCHITECTURES": ";".join(GPUS),
                    "COMPILER_LAUNCHER": ";".join([*LAUNCH, "--strict"])}
        self.call("cmake", "-S.", "-Bbuild", *(f"-DCMAKE_HIP_{name}={value}" for name, value in settings.items()))
        self.call("cmake", "--build", "build")
        self.check_fat_binary("build/libk.a")


if __name__ == "__main__":
    unittest.main()
