"""What a runtime reads of a code object: beside llc's for the same IR, and at work in the simulator."""

import re
import struct
import unittest
from pathlib import Path

from machine import HEADER, TOOLS, isel, launch, link, llc_object, pack, simulate, tool, unpack

SOURCE = Path(__file__).with_name("abi.ll").read_text()
ALL_GPUS = re.findall(r"^\s*(gfx[\w-]+)", tool(TOOLS / "isel", "-mcpu=help").decode(), re.MULTILINE)

ALLOCATED_KEYS = re.compile(r"\.([sva]gpr_count|[sv]gpr_spill_count):.*")
# By word of the descriptor: in rsrc3 the first accumulator or the code to prefetch, and in rsrc1 the registers.
ALLOCATED_BITS = {11: 0xFFF, 12: 0x3FF}


def with_version(text, version):
    return text + f'!llvm.module.flags = !{{!99}}\n!99 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}00}}\n'


def told_to_runtime(relocatable):
    """The ELF header's identity and flags, the note's lines, and each descriptor's words."""
    note = tool("llvm-readelf-22", "--notes", "-", stdin=relocatable).decode()
    lines = [ALLOCATED_KEYS.sub(r"\1", line) for line in note[note.index("amdhsa.kernels"):].splitlines()]
    dump = tool("llvm-readelf-22", "-x.rodata", "-", stdin=relocatable).decode()
    data = bytes.fromhex("".join(line[11:46] for line in dump.splitlines() if line.startswith("0x")))
    words = [f"kernel {i // 16}, word {i % 16}: {word & ~ALLOCATED_BITS.get(i % 16, 0):#x}"
             for i, word in enumerate(unpack(data, 4))]
    return [relocatable[:9].hex(), relocatable[48:52].hex(), *lines, *words]


def run(text, gpu, *launches):
    return [result["buffers"] for result in simulate(isel(text, gpu), list(launches))]


class WitnessTest(unittest.TestCase):
    maxDiff = None

    def compare(self, text, gpu):
        # We list only the inputs that a kernel needs. LLVM finds those in a pass that frontends run before llc.
        inferred = tool("opt-22", "-S", f"-mcpu={gpu}", "-passes=amdgpu-attributor", stdin=text.encode()).decode()
        with self.subTest(gpu=gpu, flags=text.splitlines()[-1]):
            self.assertEqual(told_to_runtime(isel(text, gpu, filetype="obj")),
                             told_to_runtime(llc_object(inferred, gpu)))

    def test_every_gpu(self):
        self.assertGreater(len(ALL_GPUS), 20)
        for i, gpu in enumerate(ALL_GPUS):
            self.compare(with_version(SOURCE, 6 if "generic" in gpu else 4 + i % 3), gpu)

    def test_every_version_without_printf(self):
        for gpu in ("gfx803", "gfx942"):
            for version in (4, 5, 6):
                self.compare(with_version(SOURCE.replace("!llvm.printf.fmts", "!unknown"), version), gpu)

    def test_float_modes(self):
        for mode in ("amdgpu-ieee", "amdgpu-dx10-clamp"):
            text = HEADER + f"""define amdgpu_kernel void @k(ptr addrspace(1) %p) "{mode}"="false" {{
                  store i8 0, ptr addrspace(1) %p
                  ret void
                }}\n"""
            self.compare(with_version(text, 5), "gfx900")

    def test_assembly_says_the_same(self):
        for gpu, version in (("gfx803", 4), ("gfx90a", 5), ("gfx942", 6), ("gfx1030", 4), ("gfx1201", 6)):
            text = with_version(SOURCE, version)
            assembled = tool("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj",
                             stdin=isel(text, gpu, filetype="asm"))
            ours = isel(text, gpu, filetype="obj")
            self.assertEqual(told_to_runtime(ours), told_to_runtime(assembled))
            self.assertEqual(*(tool("llvm-readelf-22", "-x.text", "-", stdin=code) for code in (ours, assembled)))


class LaunchTest(unittest.TestCase):
    def test_each_version_finds_its_global_offset_and_its_apertures(self):
        for gpu in ("gfx803", "gfx900"):
            for version, offset in ((4, 0), (5, 40), (6, 40)):
                text = with_version(HEADER + f"""@cell = addrspace(3) global i64 poison
                    define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %never) {{
                      %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
                      %at = getelementptr i8, ptr addrspace(4) %hidden, i64 {offset}
                      %value = load i64, ptr addrspace(4) %at
                      %generic = addrspacecast ptr addrspace(1) %out to ptr
                      %p = select i1 %never, ptr %generic, ptr addrspacecast (ptr addrspace(3) @cell to ptr)
                      store volatile i64 %value, ptr %p
                      %back = load volatile i64, ptr addrspace(3) @cell
                      store i64 %back, ptr addrspace(1) %out
                      ret void
                    }}\n""", version)
                [buffers] = run(text, gpu, launch("k", 1, 1, 8, {"value": "00"}) | {"offset": [77, 0, 0]})
                self.assertEqual(buffers[0], pack([77], 8), (gpu, version))

    def test_sections_aliases_and_missing_symbols(self):
        text = HEADER + """
            @tuned = addrspace(1) global [2 x i32] [i32 5, i32 6], section "tuning"
            @zero = addrspace(1) global i32 0, section "tuning"
            @first = addrspace(1) global i32 0, section ".bss.first"
            @second = addrspace(1) global i32 0, section ".bss.second"
            @fixed = addrspace(4) constant i32 7, section "my constants"
            @inner = alias i32, getelementptr (i32, ptr addrspace(1) @tuned, i64 1)
            @optional = extern_weak addrspace(1) global i32
            @unseen = extern_weak hidden addrspace(1) global i32
            define amdgpu_kernel void @k(ptr addrspace(1) %out) section ".text.hot" {
              store volatile i32 8, ptr addrspace(1) @first
              %a = load volatile i32, ptr addrspace(1) @inner
              %b = load volatile i32, ptr addrspace(1) @zero
              %c = load volatile i32, ptr addrspace(1) @second
              %d = load volatile i32, ptr addrspace(4) @fixed
              %bits = or i64 ptrtoint (ptr addrspace(1) @unseen to i64), ptrtoint (ptr addrspace(1) @optional to i64)
              %is_there = icmp ne i64 %bits, 0
              br i1 %is_there, label %read, label %done
            read:
              %found = load i32, ptr addrspace(1) @optional
              br label %done
            done:
              %e = phi i32 [ %found, %read ], [ 9, %0 ]
              %v0 = insertelement <5 x i32> poison, i32 %a, i32 0
              %v1 = insertelement <5 x i32> %v0, i32 %b, i32 1
              %v2 = insertelement <5 x i32> %v1, i32 %c, i32 2
              %v3 = insertelement <5 x i32> %v2, i32 %d, i32 3
              %v4 = insertelement <5 x i32> %v3, i32 %e, i32 4
              store <5 x i32> %v4, ptr addrspace(1) %out, align 4
              ret void
            }"""
        for gpu in ("gfx600", "gfx942"):
            assembled = tool("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj",
                             stdin=isel(text, gpu, filetype="asm"))
            for code in (isel(text, gpu), link(isel(text, gpu, filetype="obj")), link(assembled)):
                [result] = simulate(code, [launch("k", 1, 1, 20)])
                self.assertEqual(unpack(result["buffers"][0], 4), [6, 0, 0, 7, 9])
                symbols = tool("llvm-objdump-22", "-T", "-", stdin=code).decode()
                (tuned, inner) = (re.search(rf"^(\w+) g +DO tuning\s+(\w+) .*\b{name}$", symbols, re.MULTILINE)
                                  for name in ("tuned", "inner"))
                self.assertEqual((int(inner[1], 16) - int(tuned[1], 16), int(inner[2], 16)), (4, 4))

    def test_lds_that_is_placed_stays_and_the_rest_follows(self):
        text = HEADER + """
            @placed = addrspace(3) global [4 x i32] poison, !absolute_symbol !{i32 68, i32 69}
            @free = addrspace(3) global i32 poison
            @dynamic = external addrspace(3) global [0 x i32]
            define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-lds-size"="256" {
              store <3 x ptr addrspace(3)> <ptr addrspace(3) @placed, ptr addrspace(3) @free,
                  ptr addrspace(3) @dynamic>, ptr addrspace(1) %out, align 4
              ret void
            }"""
        [buffers] = run(text, "gfx900", launch("k", 1, 1, 12))
        self.assertEqual(unpack(buffers[0], 4), [68, 256, 260])

    def test_lds_of_callees_lies_above_what_a_kernel_has_reserved(self):
        text = HEADER + """
            @shared = addrspace(3) global i32 poison
            define internal void @again(ptr addrspace(1) %out, i1 %more) {
              br i1 %more, label %deeper, label %done
            deeper:
              call void @again(ptr addrspace(1) %out, i1 false)
              br label %done
            done:
              store ptr addrspace(3) @shared, ptr addrspace(1) %out
              ret void
            }
            define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-lds-size"="256" {
              call void @again(ptr addrspace(1) %out, i1 true)
              ret void
            }"""
        [buffers] = run(text, "gfx900", launch("k", 1, 1, 4))
        self.assertEqual(unpack(buffers[0], 4), [256])

    def test_a_banned_function_may_only_be_called_from_dead_code(self):
        text = HEADER + """
            declare void @bad() "dontcall-error"="use @good"
            define amdgpu_kernel void @k(i1 %c) {
              br i1 %c, label %call, label %done
            call:
              call void @bad()
              br label %done
            done:
              ret void
            }"""
        with self.assertRaisesRegex(AssertionError, "(?s)'bad' must not be called.*note: use @good"):
            isel(text, "gfx900")
        self.assertNotIn(b"bad", isel(text.replace("br i1 %c", "br i1 false"), "gfx900", filetype="asm"))

    def test_only_the_external_variables_in_use_get_symbols(self):
        text = HEADER + """
            @idle = external addrspace(1) global i32
            @busy = external addrspace(1) global i32
            define amdgpu_kernel void @k() {
              store i32 1, ptr addrspace(1) @busy
              ret void
            }"""
        for filetype in ("asm", "obj", "hsaco"):
            code = isel(text, "gfx900", filetype=filetype)
            self.assertEqual((b"busy" in code, b"idle" in code), (True, False))

    def test_distances_between_symbols(self):
        def number(name):
            return f"i64 ptrtoint (ptr addrspace({1 if name == 'counter' else 4}) @{name} to i64)"

        text = HEADER + f"""
            @counter = addrspace(1) global i32 5
            @first = addrspace(4) constant i32 6
            @table = addrspace(4) constant {{ i64, i32, i32 }} {{ i64 sub ({number("counter")}, {number("table")}),
                i32 trunc (i64 sub ({number("counter")}, {number("last")}) to i32),
                i32 trunc (i64 sub ({number("first")}, {number("last")}) to i32) }}
            @last = addrspace(4) constant i32 7
            define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
              %table = load <4 x i32>, ptr addrspace(4) @table, align 8
              store <4 x i32> %table, ptr addrspace(1) %out
              %at = getelementptr i8, ptr addrspace(1) %out, i64 16
              store <4 x i64> <{", ".join(map(number, ("counter", "first", "table", "last")))}>,
                  ptr addrspace(1) %at, align 8
              ret void
            }}"""
        assembled = tool("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj",
                         stdin=isel(text, "gfx900", filetype="asm"))
        for code in (isel(text, "gfx900"), link(isel(text, "gfx900", filetype="obj")), link(assembled)):
            [result] = simulate(code, [launch("k", 1, 1, 48)])
            *distances, counter, first, table, last = struct.unpack("<qii4Q", result["buffers"][0])
            self.assertEqual(distances, [counter - table, counter - last, first - last])

    def test_preloaded_arguments_arrive_with_old_firmware_too(self):
        values = {"i8": b"\x81", "i16": b"\x02\x83", "<2 x i8>": b"\x04\x05", "float": struct.pack("<f", 1.5),
                  "i64": pack([2**63 + 6], 8), "<3 x i16>": pack([7, 8, 9, 0], 2), "<4 x i32>": pack(range(10, 14), 4),
                  "i32": pack([14], 4)}
        parameters = "".join(f", {type} inreg %a{i}" for i, type in enumerate(values))
        stores = "".join(f"%p{i} = getelementptr [16 x i8], ptr addrspace(1) %out, i64 {i}\n"
                         f"store {type} %a{i}, ptr addrspace(1) %p{i}\n" for i, type in enumerate(values))
        # These leave less room for arguments, and move them.
        packet = """%packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
                    %header = load volatile i32, ptr addrspace(4) %packet\n"""
        text = HEADER + "".join(f"define amdgpu_kernel void @k{i}(ptr addrspace(1) inreg %out{parameters}) {{\n"
                                f"{start}{stores}ret void\n}}\n" for i, start in enumerate(("", packet)))
        arguments = [{"value": value.hex()} for value in values.values()]
        launches = [launch(kernel, 1, 1, 16 * len(values), *arguments) | {"preload": preloads}
                    for kernel in ("k0", "k1") for preloads in (True, False)]
        for gpu in ("gfx908", "gfx90a", "gfx942"):
            results = simulate(isel(text, gpu), launches)
            for result in results:
                self.assertEqual(result["buffers"][0], b"".join(value.ljust(16, b"\0") for value in values.values()))
            self.assertEqual(results[0]["instructions"] < results[1]["instructions"], gpu != "gfx908")


if __name__ == "__main__":
    unittest.main()
