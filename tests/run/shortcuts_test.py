"""The compiler's shortcuts give what the long way gives."""

import itertools
import unittest

from machine import HEADER, interpret, isel, launch, simulate

SHUFFLE = HEADER + """define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %a = load <2 x half>, ptr addrspace(1) %p
  %b = shufflevector <2 x half> %a, <2 x half> poison, <4 x i32> <i32 1, i32 poison, i32 0, i32 1>
  store <4 x half> %b, ptr addrspace(1) %p
  ret void
}"""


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


class ShortcutsTest(unittest.TestCase):
    def test_types_and_masks_may_be_spelled_freely(self):
        for usual, odd in [("<2 x half>", "< 2 x half >"), ("x half>", "x  half>"), ("<i32 1,", "<i32 +1 ,"),
                           ("i32 poison", "i32 undef"), ("i32 1>", "i32 4294967297>")]:
            with self.subTest(odd):
                self.assertEqual(isel(SHUFFLE.replace(usual, odd), "gfx900"), isel(SHUFFLE, "gfx900"))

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
        for shape, ours, meant in zip(shapes, simulate(isel(text, "gfx900"), runs), interpret(text, runs)):
            self.assertEqual(ours["buffers"], meant["buffers"], shape)


if __name__ == "__main__":
    unittest.main()
