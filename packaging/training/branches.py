"""Kernels as clang leaves OpenCL and HIP: optimised, with hashes, polynomials, tables and nested control flow."""

import random

from writer import Values, Writer

SHARED = """
@table = internal addrspace(3) global [256 x i32] undef, align 16
define internal i32 @mix(i32 noundef %a, i32 noundef %b) {
  %sum = add i32 %a, %b
  %turned = tail call i32 @llvm.fshl.i32(i32 %sum, i32 %sum, i32 13)
  ret i32 %turned
}
!0 = !{!"int"}
"""


class Branches:
    def __init__(self, seed: int) -> None:
        self.random, self.w = random.Random(seed), Writer()
        lane = self.w.let("tail call range(i32 0, 256) i32 @llvm.amdgcn.workitem.id.x()")
        self.values = [lane, "%count", self.w.let("tail call i32 @llvm.amdgcn.workgroup.id.x()"), lane]

    def value(self) -> str:
        return self.random.choice(self.values[-12:])

    def address(self) -> str:
        w, number = self.w, self.random.randrange(16)
        if number < 4:
            index = w.let(f"and i32 {self.value()}, 255")
            return "ptr addrspace(3) " + w.let(f"getelementptr inbounds nuw i32, ptr addrspace(3) @table, i32 {index}")
        index = w.let(f"{'sext' if number % 2 else 'zext'} i32 {self.value()} to i64")
        base = w.let(f"getelementptr inbounds i32, ptr addrspace(1) %data, i64 {index}")
        return "ptr addrspace(1) " + w.let(f"getelementptr inbounds nuw i8, ptr addrspace(1) {base}, i64 {4 * number}")

    def condition(self) -> str:
        return self.w.let(f"icmp {self.random.choice(['eq', 'ult', 'sgt'])} i32 {self.value()}, {self.value()}")

    def polynomial(self) -> str:
        w, kind = self.w, self.random.choice(["float", "float", "double"])
        x = total = w.let(f"sitofp i32 {self.value()} to {kind}")
        for power in range(2, 7):
            total = w.let(f"tail call {kind} @llvm.fmuladd.f{32 if kind == 'float' else 64}("
                          f"{kind} {total}, {kind} {x}, {kind} {0.5 ** power:e})")
        total = w.let(f"{self.random.choice(['fmul', 'fadd', 'fsub'] * 3 + ['fdiv'])} {kind} {total}, {x}")
        chosen = w.let(f"select i1 {w.let(f'fcmp olt {kind} {total}, {x}')}, {kind} {total}, {kind} {x}")
        return w.let(f"fptosi {kind} {chosen} to i32")

    def wide(self) -> str:
        w = self.w
        a, b = (w.let(f"zext i32 {self.value()} to i64") for _ in range(2))
        total = w.let(f"{self.random.choice(['add', 'xor'])} i64 {w.let(f'mul nuw i64 {a}, {b}')}, {a}")
        return w.let(f"trunc i64 {w.let(f'lshr i64 {total}, {self.random.choice([7, 32])}')} to i32")

    def vectors(self) -> str:
        w, element = self.w, self.random.choice(["i8", "i16", "i32"])
        kind = f"<4 x {element}>"
        a, b = (w.let(f"load {kind}, {self.address()}, align 16, !tbaa !0") for _ in range(2))
        total = w.let(f"{self.random.choice(['add', 'mul', 'and'])} {kind} {a}, {b}")
        w.do(f"store {kind} {total}, {self.address()}, align 16, !tbaa !0")
        lane = w.let(f"extractelement {kind} {total}, i64 1")
        return lane if element == "i32" else w.let(f"sext {element} {lane} to i32")

    def compute(self) -> str:
        w, a, b, choose = self.w, self.value(), self.value(), self.random.choice
        return self.random.choices([
            lambda: w.let(f"{choose(['add', 'add nsw', 'xor', 'xor', 'and', 'or', 'sub', 'mul'])} i32 {a}, {b}"),
            lambda: w.let(f"{choose(['add nsw', 'shl', 'lshr', 'xor'])} i32 {a}, {self.random.randrange(1, 9)}"),
            lambda: w.let(f"tail call noundef i32 @llvm.fshl.i32(i32 {a}, i32 {a}, i32 7)"),
            lambda: w.let(f"select i1 {self.condition()}, i32 {a}, i32 {b}"),
            lambda: w.let(f"load i32, {self.address()}, align 4, !tbaa !0"),
            lambda: w.let(f"call i32 @mix(i32 noundef {a}, i32 noundef {b})"),
            self.polynomial, self.wide, self.vectors], weights=[40, 16, 6, 6, 8, 1, 3, 3, 2])[0]()

    def region(self, depth: int, carried: Values) -> Values:
        """Returns new values for the carried ones, and forgets all others that it makes."""
        outer, self.values = self.values, self.values + carried
        for _ in range(self.random.randrange(1, 5)):
            for _ in range(self.random.choice([2, 4, 8, 40])):
                self.values.append(self.compute())
            changed = self.values[-3:]
            if depth > 0 and self.random.random() < 0.7:
                self.values += self.w.when(self.condition(), "i32", changed, lambda: self.region(depth - 1, changed))
            elif depth > 0:
                self.values += self.w.loop("%count", "i32", changed, lambda i, phis: self.region(0, [i, *phis])[1:])
            self.w.do(f"store i32 {self.values[-1]}, {self.address()}, align 4, !tbaa !0")
        results, self.values = self.values[-len(carried):], outer
        return results

    def text(self, name: str, depth: int) -> str:
        self.region(depth, ["%count"])
        return self.w.kernel(name, "ptr addrspace(1) noundef align 16 %data, i32 noundef %count")


def module() -> str:
    kernels = [Branches(seed).text(f"k{seed}", depth=seed % 4) for seed in range(40)]
    return SHARED + "".join(kernels)
