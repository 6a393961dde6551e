"""Reductions as tinygrad writes them: not optimised, with sums on the stack and generic pointers."""

import itertools

from writer import Values, Writer


def reduction(name: str, element: str, side: int, trips: int, is_padded: bool) -> str:
    w = Writer(prefix="v")
    sums = w.let(f"alloca [{side * side} x float]")
    group = w.let("tail call i32 @llvm.amdgcn.workgroup.id.x()")
    lane = w.let("tail call i32 @llvm.amdgcn.workitem.id.x()")
    row = w.let(f"mul nsw i32 {w.let(f'sdiv i32 {group}, 7')}, 784")
    column = w.let(f"add nsw i32 {w.let(f'srem i32 {group}, 7')}, {w.let(f'shl i32 {lane}, 4')}")
    slots = [w.let(f"getelementptr inbounds float, ptr {sums}, i32 {i}") for i in range(side * side)]
    for slot in slots:
        w.do(f"store float 0.000000e+00, ptr {slot}, align 4")

    def address(data: str, kind: str, index: str, offset: int) -> str:
        return w.let(f"getelementptr inbounds {kind}, ptr {data}, i32 {w.let(f'add nsw i32 {index}, {offset}')}")

    def load(data: str, index: str, offset: int, is_masked: bool) -> str:
        place = address(data, element, index, offset)

        def read() -> Values:
            return [w.let(f"load {element}, ptr {place}, align {4 if element == 'float' else 2}")]

        inside = w.let(f"icmp slt i32 {index}, {9000 - offset}") if is_masked else ""
        [value] = w.when(inside, element, ["0.0"], read) if is_masked else read()
        return value if element == "float" else w.let(f"fpext {element} {value} to float")

    def accumulate(counter: str, _: Values) -> Values:
        left, right = (w.let(f"add nsw i32 {base}, {w.let(f'shl i32 {counter}, 2')}") for base in (row, column))
        a = [[load("%data1", left, 96 * i + k, is_padded and k == 0) for k in range(3)] for i in range(side)]
        b = [[load("%data2", right, 288 * j + k, False) for k in range(3)] for j in range(side)]
        for slot, (xs, ys) in zip(slots, itertools.product(a, b)):
            total = w.let(f"load float, ptr {slot}, align 4")
            for x, y in zip(xs, ys):
                product = w.let(f"fmul nsz arcp contract afn float {x}, {y}")
                total = w.let(f"fadd nsz arcp contract afn float {total}, {product}")
            w.do(f"store float {total}, ptr {slot}, align 4")
        return []

    w.loop(str(trips), "", [], accumulate)
    for number, slot in enumerate(slots):
        total = w.let(f"load float, ptr {slot}, align 4")
        is_positive = w.let(f"fcmp nsz arcp contract afn olt float 0.000000e+00, {total}")
        result = w.let(f"select i1 {is_positive}, float {total}, float 0.000000e+00")
        w.do(f"store float {result}, ptr {address('%data0', 'float', column, number)}, align 4")
    return w.kernel(name, ", ".join(f"ptr noalias align 32 %data{i}" for i in range(3)))


def module() -> str:
    shapes = itertools.product(("float", "half", "bfloat"), (1, 2, 4), (3, 16, 64), (False, True))
    return "".join(reduction(f"r_{number}", *shape) for number, shape in enumerate(shapes))
