"""Line tables: LLVM's tools must find the IR's locations in them, and they must not change the code."""

import re
import tempfile
import unittest
from pathlib import Path

from machine import HEADER, TOOLS, isel, launch, link, llc, simulate, tool

# Each volatile store has its own offset. The frontend has inlined `inner` into `middle`, and we inline that twice.
SOURCE = HEADER + """
define internal void @middle(ptr addrspace(1) %p) !dbg !11 {
  %a = getelementptr i8, ptr addrspace(1) %p, i64 4, !dbg !21
  store volatile i32 1, ptr addrspace(1) %a, !dbg !21
  %b = getelementptr i8, ptr addrspace(1) %p, i64 8, !dbg !22
  store volatile i32 2, ptr addrspace(1) %b, !dbg !22
  call void @plain(ptr addrspace(1) %p), !dbg !24
  ret void, !dbg !24
}
define internal void @plain(ptr addrspace(1) %p) {
  %a = getelementptr i8, ptr addrspace(1) %p, i64 12
  store volatile i32 3, ptr addrspace(1) %a
  ret void
}
define internal void @called(ptr addrspace(1) %p) noinline section ".text.cold" !dbg !13 {
  %a = getelementptr i8, ptr addrspace(1) %p, i64 200
  store volatile i32 4, ptr addrspace(1) %a, !dbg !28
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) inreg %p) !dbg !10 {
  call void @middle(ptr addrspace(1) %p), !dbg !25
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !26
  %is_first = icmp eq i32 %id, 0, !dbg !26
  br i1 %is_first, label %first, label %done, !dbg !26
first:
  %q = getelementptr i8, ptr addrspace(1) %p, i64 100, !dbg !27
  call void @middle(ptr addrspace(1) %q), !dbg !27
  br label %done
done:
  %r = getelementptr i8, ptr addrspace(1) %p, i64 20
  store volatile i32 5, ptr addrspace(1) %r, !dbg !DILocation(line: 7, scope: !10)
  call void @called(ptr addrspace(1) %p), !dbg !29
  ret void, !dbg !29
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3, !4}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "main.c", directory: "/src")
!2 = !DIFile(filename: "it's \\22a\\22.h", directory: "/include")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 2, !"Dwarf Version", i32 5}
!5 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "k", file: !1, line: 3, type: !5, unit: !0, spFlags: DISPFlagDefinition)
!11 = distinct !DISubprogram(name: "middle", file: !1, line: 30, type: !5, unit: !0,
                             spFlags: DISPFlagDefinition | DISPFlagOptimized)
!12 = distinct !DISubprogram(name: "inner", linkageName: "_Z5innerv", file: !1, line: 900, type: !5, unit: !0,
                             spFlags: DISPFlagDefinition)
!13 = distinct !DISubprogram(name: "called", file: !1, line: 50, type: !5, unit: !0, spFlags: DISPFlagDefinition)
!14 = distinct !DILexicalBlock(scope: !12, file: !1, line: 901, column: 1)
!15 = !DILexicalBlockFile(scope: !14, file: !2, discriminator: 0)
!21 = !DILocation(line: 31, column: 5, scope: !11)
!22 = !DILocation(line: 1000, column: 200, scope: !15, inlinedAt: !23)
!23 = distinct !DILocation(line: 32, column: 6, scope: !11)
!24 = !DILocation(line: 33, column: 7, scope: !11)
!25 = !DILocation(line: 4, column: 2, scope: !10)
!26 = !DILocation(line: 5, column: 3, scope: !10)
!27 = !DILocation(line: 6, column: 4, scope: !10)
!28 = !DILocation(line: 51, column: 8, scope: !13)
!29 = !DILocation(line: 8, column: 1, scope: !10)
"""

OTHER = SOURCE.replace("@k(", "@other(").replace("@called", "@idle").replace("store volatile", ";")

INNER = 'inner() at /include/it\'s "a".h:1000:200'
FRAMES = {20: ["k at /src/main.c:7:0"], 200: ["called at /src/main.c:51:8"]}
for base, call in [(0, "k at /src/main.c:4:2"), (100, "k at /src/main.c:6:4")]:
    FRAMES[base + 4] = ["middle at /src/main.c:31:5", call]
    FRAMES[base + 8] = [INNER, "middle at /src/main.c:32:6", call]
    FRAMES[base + 12] = ["middle at /src/main.c:33:7", call]


def frames_of_stores(code):
    """By each store's offset, the functions and the lines that it lies in, from the innermost on."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(code)
        tool("llvm-dwarfdump-22", "--verify", file.name)
        listing = tool("llvm-objdump-22", "-d", file.name).decode()
        stores = re.findall(r"global_store\S+ .*offset:(\d+)\b.*// (\w+):", listing)
        answers = tool("llvm-symbolizer-22", "--pretty-print", "-e", file.name, *(f"0x{at}" for _, at in stores))
    return {int(offset): answer.split("\n (inlined by) ")
            for (offset, _), answer in zip(stores, answers.decode().split("\n\n"))}


def text_section(code):
    return tool("llvm-readelf-22", "-x.text", "-", stdin=code)


class LinesTest(unittest.TestCase):
    maxDiff = None

    def test_the_symbolizer_finds_each_store(self):
        for gpu in ("gfx942", "gfx1100"):
            assembled = tool("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj",
                             stdin=isel(SOURCE, gpu, filetype="asm"))
            # Another object goes first, so that no offset stays as it is.
            other = isel(OTHER, gpu, filetype="obj")
            for code in (isel(SOURCE, gpu), link(other, isel(SOURCE, gpu, filetype="obj")), link(other, assembled)):
                self.assertEqual(frames_of_stores(code), FRAMES)

    def test_bitcode_and_linked_files_keep_their_lines(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.ll").write_text(OTHER)
            Path(folder, "b.bc").write_bytes(tool("llvm-as-22", stdin=SOURCE.encode()))
            for names in (["b.bc"], ["a.ll", "b.bc"]):
                code = tool(TOOLS / "isel", "-filetype=hsaco", *(Path(folder, name) for name in names), "-o", "-")
                self.assertEqual(frames_of_stores(code), FRAMES)

    def test_they_never_change_the_code(self):
        for text in (SOURCE, Path(__file__).with_name("kernels").joinpath("hip22_O1_debug_templates.ll").read_text()):
            stripped = isel(tool("opt-22", "-S", "-strip-debug", stdin=text.encode()).decode(), "gfx942")
            self.assertIn(b".debug_line", isel(text, "gfx942"))
            self.assertEqual(text_section(isel(text, "gfx942")), text_section(stripped))
            self.assertEqual(isel(text, "gfx942", "-strip-debug"), stripped)

    def test_what_makes_no_sense_is_dropped(self):
        self.assertNotIn(b".debug_line", isel(SOURCE.replace("LineTablesOnly", "NoDebug"), "gfx900"))
        in_itself = SOURCE.replace("Block(scope: !12", "Block(scope: !15").replace("column: 7,", "inlinedAt: !24,")
        frames = frames_of_stores(isel(in_itself, "gfx900"))
        self.assertEqual((frames[8][0], frames[12][0]), ("middle at /src/main.c:32:6", "middle at /src/main.c:33:0"))

    def test_explain_names_the_line(self):
        self.assertRegex(isel(SOURCE, "gfx900", "-explain", filetype="asm").decode(),
                         r"offset:104 .*; line 5, main.c:31:5")

    def test_a_return_has_its_line(self):
        self.assertRegex(isel(SOURCE, "gfx900", "-explain", filetype="asm").decode(), r"s_endpgm .*; line \d+, main.c:")

    def test_the_simulator_names_the_line(self):
        for code in (isel(SOURCE, "gfx900"), llc(SOURCE, "gfx900")):
            with self.assertRaisesRegex(AssertionError, r"wave 0; (/src/)?main.c:31:5\)"):
                simulate(code, [launch("k", 1, 1, 64)])


if __name__ == "__main__":
    unittest.main()
