#!/usr/bin/env python3
"""A small JIT: writes IR for a polynomial, compiles it with libgcnisel.so, and runs it in the simulator.

usage: jit.py [LIBRARY [GPU]]
"""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

Triple = c_uint32 * 3


class Diagnostic(ctypes.Structure):
    _fields_ = [("is_error", c_int), ("line", c_uint32), ("column", c_uint32),
                ("file", c_char_p), ("message", c_char_p), ("text", c_char_p)]


class Kernel(ctypes.Structure):
    _fields_ = [("name", c_char_p)] + [(name, c_uint32) for name in (
        "vgprs", "agprs", "sgprs", "lds_bytes", "scratch_bytes", "spilled_vgprs", "spilled_sgprs", "instructions",
        "occupancy")] + [("occupancy_limit", c_char_p)]


# The result and the parameters of each function of gcnisel/gcnisel.h that is used here.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "compiler_create": (c_void_p,),
    "compiler_destroy": (None, c_void_p),
    "compile": (c_void_p, c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_char_p), c_size_t),
    "result_ok": (c_int, c_void_p),
    "result_output": (c_void_p, c_void_p, POINTER(c_size_t)),
    "result_diagnostic": (POINTER(Diagnostic), c_void_p, c_size_t),
    "result_kernel": (POINTER(Kernel), c_void_p, c_size_t),
    "result_destroy": (None, c_void_p),
    "launch_create": (c_void_p, c_char_p, Triple, Triple),
    "launch_add_buffer": (None, c_void_p, c_void_p, c_size_t),
    "launch_add_value": (None, c_void_p, c_void_p, c_size_t),
    "launch_run": (c_char_p, c_void_p, c_char_p, c_size_t),
    "launch_cycles": (c_uint64, c_void_p),
    "launch_destroy": (None, c_void_p),
}


class Jit:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        for name, (result, *parameters) in SIGNATURES.items():
            function = getattr(self.library, "gcnisel_" + name)
            function.restype, function.argtypes = result, parameters
        self.compiler = self.library.gcnisel_compiler_create()

    def close(self) -> None:
        self.library.gcnisel_compiler_destroy(self.compiler)

    def compile(self, text: str, gpu: str) -> bytes:
        """Returns a code object, or raises ValueError with the compiler's diagnostics."""
        library, source = self.library, text.encode()
        options = (c_char_p * 2)(b"-mcpu=" + gpu.encode(), b"-filetype=hsaco")
        result = library.gcnisel_compile(self.compiler, b"jit.ll", source, len(source), options, len(options))
        try:
            messages: list[str] = []
            while diagnostic := library.gcnisel_result_diagnostic(result, len(messages)):
                messages.append(diagnostic.contents.text.decode())
            if not library.gcnisel_result_ok(result):
                raise ValueError("\n".join(messages))
            kernel = library.gcnisel_result_kernel(result, 0).contents
            print(f"{kernel.name.decode()}: {kernel.instructions} instructions, {kernel.vgprs} VGPRs", *messages)
            size = c_size_t()
            return ctypes.string_at(library.gcnisel_result_output(result, size), size.value)
        finally:
            library.gcnisel_result_destroy(result)

    def run(self, code: bytes, kernel: str, grid: int, group: int, *arguments: Any) -> int:
        """Passes ctypes arrays as buffers and all else by value. Returns the modelled cycles."""
        library = self.library
        launch = library.gcnisel_launch_create(kernel.encode(), Triple(grid, 1, 1), Triple(group, 1, 1))
        try:
            for argument in arguments:
                is_buffer = isinstance(argument, ctypes.Array)
                add = library.gcnisel_launch_add_buffer if is_buffer else library.gcnisel_launch_add_value
                add(launch, ctypes.byref(argument), ctypes.sizeof(argument))
            if error := library.gcnisel_launch_run(launch, code, len(code)):
                raise RuntimeError(error.decode())
            return int(library.gcnisel_launch_cycles(launch))
        finally:
            library.gcnisel_launch_destroy(launch)


def polynomial_kernel(coefficients: list[int]) -> str:
    """Replaces each 64-bit element by the polynomial's value there. The coefficients are compiled in, highest first."""
    steps = "".join(f"  %product{i} = mul i64 %sum{i}, %x\n  %sum{i + 1} = add i64 %product{i}, {coefficient}\n"
                    for i, coefficient in enumerate(coefficients))
    return f"""
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @polynomial(ptr addrspace(1) %data, i32 %length) "amdgpu-flat-work-group-size"="64,64" {{
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %index = add i32 %first, %item
  %inside = icmp ult i32 %index, %length
  br i1 %inside, label %body, label %end
body:
  %place = getelementptr i64, ptr addrspace(1) %data, i32 %index
  %x = load i64, ptr addrspace(1) %place
  %sum0 = add i64 0, 0
{steps}  store i64 %sum{len(coefficients)}, ptr addrspace(1) %place
  br label %end
end:
  ret void
}}
"""


def main(path: str = "libgcnisel.so.0", gpu: str = "gfx900") -> int:
    jit = Jit(path)
    print("gcn-isel", jit.library.gcnisel_version().decode())
    points = [x * x * 1_000_003 for x in range(100)]
    wrong = 0
    for coefficients in [3, 0, 7], [1, 4, 6, 4, 1]:
        data = (c_uint64 * len(points))(*points)
        code = jit.compile(polynomial_kernel(coefficients), gpu)
        cycles = jit.run(code, "polynomial", 128, 64, data, c_uint32(len(points)))
        expected = [sum(c * x**power for power, c in enumerate(reversed(coefficients))) % 2**64 for x in points]
        wrong += list(data) != expected
        print(f"{coefficients}: {'right' if list(data) == expected else 'WRONG'}, in {cycles} modelled cycles")

    try:
        jit.compile("define void @broken() {\n  ret i32 1\n}\n", gpu)
    except ValueError as error:
        print("An error is a value, and the process goes on:", error, sep="\n")
    jit.close()
    return wrong


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
