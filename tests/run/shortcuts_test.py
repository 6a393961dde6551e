"""The compiler's shortcuts give what the long way gives."""

import itertools
import unittest
from pathlib import Path

from machine import HEADER, TOOLS, interpret, isel, launch, simulate, tool

SHUFFLE = HEADER + """define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %a = load <2 x half>, ptr addrspace(1) %p
  %b = shufflevector <2 x half> %a, <2 x half> poison, <4 x i32> <i32 1, i32 poison, i32 0, i32 1>
  store <4 x half> %b, ptr addrspace(1) %p
  ret void
}"""

WITH_LINES = HEADER + """define amdgpu_kernel void @k(ptr addrspace(1) %p) !dbg !2 {
  %id = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !3
  store i32 %id, ptr addrspace(1) %p, align 2, !dbg !4
  ret void
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = distinct !DISubprogram(name: "k", file: !1, line: 1, unit: !0)
!3 = !DILocation(line: 2, scope: !2)
!4 = !DILocation(line: 3, scope: !2)
"""


def counted_loop(name, start, step, test, bound):
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %p) {{
    entry:
      br label %loop
    loop:
      %i = phi i8 [ {start}, %entry ], [ %next, %loop ]
      %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
      %index = zext i8 %i to i32
      %at = getelementptr i8, ptr addrspace(1) %p, i32 %index
      %byte = load i8, ptr addrspace(1) %at
      %term = zext i8 %byte to i32
      %more = add i32 %sum, %term
      %next = add i8 %i, {step}
      %again = icmp {test}, {bound}
      br i1 %again, label %loop, label %done
    done:
      store i32 %more, ptr addrspace(1) %p
      ret void
    }}\n"""


def shuffle_of_loads(name, bits, length, mask):
    """One side of a branch stores the shuffle whole. Both read elements that no instruction before them has."""
    vector, result = f"<{length} x i{bits}>", f"<{len(mask)} x i{bits}>"
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %from = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %id
      %next = getelementptr i8, ptr addrspace(1) %from, i32 32
      %to = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %id
      %last = getelementptr i8, ptr addrspace(1) %to, i32 60
      %a = load {vector}, ptr addrspace(1) %from, align 16
      %b = load {vector}, ptr addrspace(1) %next, align 16
      %both = shufflevector {vector} %a, {vector} %b, <{len(mask)} x i32> <{", ".join(f"i32 {i}" for i in mask)}>
      %odd = trunc i32 %id to i1
      br i1 %odd, label %whole, label %apart
    whole:
      store {result} %both, ptr addrspace(1) %to, align 16
      %x = extractelement {result} %both, i32 1
      br label %done
    apart:
      %y = extractelement {result} %both, i32 {len(mask) - 1}
      br label %done
    done:
      %z = phi i{bits} [ %x, %whole ], [ %y, %apart ]
      store i{bits} %z, ptr addrspace(1) %last
      ret void
    }}\n"""


# The sum is selected only when the select needs it, between that one's comparison and its own instruction. It changes
# scc too.
LATE_SUM = HEADER + """define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %index, i32 %n) {
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %index
  %is_small = icmp ult i32 %n, 10
  %chosen = select i1 %is_small, ptr addrspace(1) %at, ptr addrspace(1) %p
  store i32 7, ptr addrspace(1) %chosen
  ret void
}"""


class ShortcutsTest(unittest.TestCase):
    def check(self, text, runs, labels):
        for label, ours, meant in zip(labels, simulate(isel(text, "gfx900"), runs), interpret(text, runs), strict=True):
            self.assertEqual(ours["buffers"], meant["buffers"], label)

    def test_a_shuffle_moves_whole_words_or_single_elements(self):
        masks = [(4, 5, 6, 7), (8, 9, 10, 11, 0, 1, 2, 3), (1, 2, 3, 4), (0, 1, 3, 2), (6, 7, 8, 9), (0, 1, 2), (2, 3)]
        shapes = list(itertools.product((8, 16, 32), (6, 7, 8), masks))
        text = HEADER + "".join(shuffle_of_loads(f"k{number}", *shape) for number, shape in enumerate(shapes))
        self.check(text, [launch(f"k{number}", 4, 4, bytes(range(256)), 256) for number in range(len(shapes))], shapes)

    def test_a_vector_is_taken_apart_only_for_an_element(self):
        def graph(mask):
            text = SHUFFLE.replace("i32 1, i32 poison, i32 0, i32 1", mask)
            return tool(TOOLS / "isel", "-mcpu=gfx900", "-stop-after=build-dag", "-", "-o", "-", stdin=text.encode())

        self.assertNotIn(b"lshr", graph("i32 0, i32 1, i32 0, i32 1"))
        self.assertIn(b"lshr", graph("i32 0, i32 1, i32 1, i32 0"))

    def test_a_deferred_sum_leaves_the_flag_of_its_user_alone(self):
        counts = ["03000000", "30000000"]
        runs = [launch("k", 1, 1, 16, {"value": "0200000000000000"}, {"value": n}) for n in counts]
        self.check(LATE_SUM, runs, counts)

    def test_watching_the_passes_leaves_the_code_as_it_is(self):
        for source in sorted(Path(__file__).parent.glob("kernels/jit_*.ll")):
            plain, watched = (tool(TOOLS / "isel", "-mcpu=gfx942", *flags, source, "-o", "-")
                              for flags in ([], ["-verify-each"]))
            self.assertEqual(plain, watched, source.name)

    def test_types_and_masks_may_be_spelled_freely(self):
        for usual, odd in [("<2 x half>", "< 2 x half >"), ("x half>", "x  half>"), ("<i32 1,", "<i32 +1 ,"),
                           ("i32 poison", "i32 undef"), ("i32 1>", "i32 4294967297>")]:
            with self.subTest(odd):
                self.assertEqual(isel(SHUFFLE.replace(usual, odd), "gfx900"), isel(SHUFFLE, "gfx900"))

    def test_blanks_between_tokens_may_be_any(self):
        usual = isel(WITH_LINES, "gfx600", filetype="asm")
        self.assertIn(b".loc\t1 3 ", usual)
        self.assertIn(b"buffer_store_short", usual)
        for spelling in "%id = ", "tail call ", ", align ", ", !dbg ":
            for blank in "  ", "\t", " ; note\n":
                with self.subTest(spelling + blank):
                    text = WITH_LINES.replace(spelling, spelling.replace(" ", blank))
                    self.assertEqual(isel(text, "gfx600", filetype="asm"), usual)

    def test_near_misses_of_types_and_masks_are_refused(self):
        for usual, wrong, message in [(", i32 1>", ">", "has 4 members"), ("i32 1>", "i32 1, i32 1>", "has 4 members"),
                                      ("i32 0,", "i32 4,", "error"), ("i32 poison", "i32 poisons", "expected a value"),
                                      ("load <2", "load <0", "1 to 1024"), ("x half> %a", "x halfs> %a", "a type")]:
            with self.subTest(wrong), self.assertRaisesRegex(AssertionError, message):
                isel(SHUFFLE.replace(usual, wrong), "gfx900")

    def test_trips_are_counted_up_to_the_bound_and_round_the_wrap(self):
        tests = ["ult i8 %next", "sle i8 %next", "ne i8 %next", "ult i8 %i", "ne i8 %i"]
        shapes = list(itertools.product((0, 5, 200), (1, 3, 7), tests, (9, 100)))
        text = HEADER + "".join(counted_loop(f"k{number}", *shape) for number, shape in enumerate(shapes))
        runs = [launch(f"k{number}", 1, 1, bytes(range(255, -1, -1))) for number in range(len(shapes))]
        self.check(text, runs, shapes)


if __name__ == "__main__":
    unittest.main()
