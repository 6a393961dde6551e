"""Compares our code objects with what lld makes of our relocatable ones, and with what a runtime's loader needs."""

import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import elf

KERNEL = "define amdgpu_kernel void @k() { ret void }\n"
MODULES = {
    "everything": Path("tests/emit/linked.ll").read_text(),
    "from clang": Path("examples/row_sums.ll").read_text().replace("define protected void", "define internal void"),
    "one kernel": KERNEL,
    "many kernels": "".join(KERNEL.replace("@k", f"@kernel_{i}") for i in range(100)),
    "only bss": KERNEL + "@z = addrspace(1) global [100000 x i8] zeroinitializer, align 256",
    "only data": KERNEL + "@d = addrspace(1) global i8 1",
    "only inner pointers": KERNEL + "@p = addrspace(1) global ptr addrspace(1) @p",
    "only imports": KERNEL + "@e = external addrspace(1) global i8\n@p = addrspace(1) global ptr addrspace(1) @e",
    "aligned beyond a page": KERNEL + """@c = addrspace(4) constant i8 1, align 8192
        @d = addrspace(1) global i8 1, align 16384
        @z = addrspace(1) global i8 0, align 65536""",
}
CASES = [(name, "gfx900") for name in MODULES] + [("everything", gpu) for gpu in ("gfx600", "gfx90a:xnack-", "gfx942")]


def compile_module(name, gpu, file_type):
    return subprocess.check_output(["tools/isel", f"-mcpu={gpu}", f"-filetype={file_type}", "-", "-o", "-"],
                                   input=MODULES[name].encode())


def link(name, gpu, *flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.o").write_bytes(compile_module(name, gpu, "obj"))
        subprocess.run(["ld.lld-22", "-shared", *flags, "in.o", "-o", "out"], cwd=folder, check=True)
        return elf.Elf(Path(folder, "out").read_bytes())


def without_section_table(header):
    return header._replace(shoff=0, shnum=0, shstrndx=0)


class CodeObjectTest(unittest.TestCase):
    maxDiff = None

    def for_each_case(self, check):
        for name, gpu in CASES:
            with self.subTest(name, gpu=gpu):
                check(elf.Elf(compile_module(name, gpu, "hsaco")), name, gpu)

    def test_equals_lld_without_the_gnu_extensions(self):
        def check(ours, name, gpu):
            theirs = link(name, gpu, "--hash-style=sysv", "-z", "norelro")
            self.assertEqual(without_section_table(ours.header), without_section_table(theirs.header))
            self.assertEqual(ours.segments, theirs.segments)
            self.assertEqual(ours.allocated(), theirs.allocated())
            self.assertEqual(ours.sections.keys(), theirs.sections.keys() - {".comment"})
            self.assertEqual(ours.dynamic(), theirs.dynamic())
            self.assertEqual(ours.symbols(".dynsym"), theirs.symbols(".dynsym"))
            self.assertEqual(ours.symbols(".symtab"), [s for s in theirs.symbols(".symtab") if s.name != "_DYNAMIC"])
            self.assertEqual(ours.sections[".symtab"].info, theirs.sections[".symtab"].info - 1)
            self.assertEqual(ours.relocations(), theirs.relocations())
            for section in ours.allocated():
                if section.type != elf.SHT_NOBITS:
                    self.assertEqual(ours.contents(section.name), theirs.contents(section.name), section.name)

        self.for_each_case(check)

    def test_differs_from_plain_lld_only_by_the_gnu_extensions(self):
        def sections(file):
            return {s._replace(address=0, offset=0, size=s.size * (s.name != ".dynamic")) for s in file.allocated()
                    if s.name not in (".gnu.hash", ".relro_padding")}

        def look_up(file, name):
            symbol = file.look_up(name)
            return symbol and symbol._replace(value=symbol.value - file.sections[symbol.section].address)

        def relocations(file):
            return {(file.place(r.address), r.type, r.symbol, r.addend if r.symbol else file.place(r.addend))
                    for r in file.relocations()}

        def check(ours, name, gpu):
            theirs = link(name, gpu)
            self.assertEqual(without_section_table(ours.header)._replace(phnum=0),
                             without_section_table(theirs.header)._replace(phnum=0))
            self.assertEqual({(s.type, s.flags) for s in ours.segments},
                             {(s.type, s.flags) for s in theirs.segments if s.type != elf.PT_GNU_RELRO})
            self.assertEqual(sections(ours), sections(theirs))
            self.assertEqual([tag for tag, _ in ours.dynamic()],
                             [tag for tag, _ in theirs.dynamic() if tag != elf.DT_GNU_HASH])
            for symbol in theirs.symbols(".symtab"):
                self.assertEqual(look_up(ours, symbol.name), look_up(theirs, symbol.name))
            self.assertEqual(relocations(ours), relocations(theirs))
            self.assertEqual(ours.contents(".note"), theirs.contents(".note"))

        self.for_each_case(check)

    def test_gives_the_loader_what_it_needs(self):
        def check(ours, name, _):
            # A runtime that is given only a pointer takes the section table for the end of the file.
            self.assertEqual(ours.header.shoff + 64 * ours.header.shnum, len(ours.data))
            # It copies the segments into one block, which it measures from 0 to the end of the last.
            self.assertEqual(ours.loads()[0].address, 0)
            for first, second in zip(ours.loads(), ours.loads()[1:]):
                self.assertLessEqual(first.address + first.size, second.address)
            image = ours.image()
            for section in ours.allocated():
                self.assertEqual(section.address % section.alignment, 0)
                expected = bytes(section.size) if section.type == elf.SHT_NOBITS else ours.contents(section.name)
                self.assertEqual(image[section.address:section.address + section.size], expected, section.name)

            # It takes its symbols from either table, and would apply a table with a target section as static.
            self.assertEqual([s for s in ours.symbols(".symtab") if s.binding != elf.STB_LOCAL],
                             ours.symbols(".dynsym")[1:])
            for relocation in ours.relocations():
                self.assertEqual(ours.sections[".rela.dyn"].info, 0)
                self.assertIn(relocation.type, (elf.R_ABS64, elf.R_RELATIVE64))
                self.assertIn(ours.place(relocation.address)[0], (".data", ".got"))

            self.assertEqual(struct.unpack_from("<I4xI7s", ours.contents(".note")), (7, 32, b"AMDGPU\0"))
            for kernel in re.findall(r"^define (?!hidden)[\w ]*amdgpu_kernel void @(\w+)", MODULES[name], re.MULTILINE):
                descriptor, code = ours.look_up(kernel + ".kd"), ours.look_up(kernel)
                self.assertIn(descriptor.name.encode(), ours.contents(".note"))
                self.assertEqual((descriptor.size, descriptor.value % 64, code.value % 256), (64, 0, 0))
                (distance,) = struct.unpack_from("<q", image, descriptor.value + 16)
                self.assertEqual(descriptor.value + distance, code.value)

        self.for_each_case(check)


if __name__ == "__main__":
    unittest.main()
