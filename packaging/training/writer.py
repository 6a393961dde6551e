"""Writes one kernel's IR, a line at a time."""

from collections.abc import Callable

Values = list[str]


class Writer:
    def __init__(self, prefix: str = "", has_lines: bool = False) -> None:
        """Values are numbered, after the prefix."""
        self.lines = ["entry:"]
        self.block = "%entry"
        self.positions = 0
        self._prefix, self._has_lines, self._count = prefix, has_lines, 0

    def name(self) -> str:
        self._count += 1
        return f"%{self._prefix}{self._count}"

    def next_position(self) -> None:
        self.positions += 1

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}, !dbg !{10 + self.positions}" if self._has_lines else f"  {text}")

    def let(self, text: str) -> str:
        name = self.name()
        self.do(f"{name} = {text}")
        return name

    def begin(self, block: str) -> None:
        self.lines.append(f"\n{block[1:]}:{'':40}; preds = {self.block}")
        self.block = block

    def loop(self, trips: str, kind: str, initial: Values, body: Callable[[str, Values], Values]) -> Values:
        """The body gets the counter and the carried values, and returns their next ones."""
        before, header, done, counter = self.block, self.name(), self.name(), self.name()
        self.do(f"br label {header}")
        self.begin(header)
        place, carried = len(self.lines), [self.name() for _ in initial]
        results = body(counter, carried)
        step = self.let(f"add nuw nsw i32 {counter}, 1")
        self.lines[place:place] = [f"  {counter} = phi i32 [ 0, {before} ], [ {step}, {self.block} ]"] + [
            f"  {phi} = phi {kind} [ {first}, {before} ], [ {later}, {self.block} ]"
            for phi, first, later in zip(carried, initial, results)]
        self.do(f"br i1 {self.let(f'icmp slt i32 {step}, {trips}')}, label {header}, label {done}")
        self.begin(done)
        return results

    def when(self, condition: str, kind: str, otherwise: Values, body: Callable[[], Values]) -> Values:
        before, then, done = self.block, self.name(), self.name()
        self.do(f"br i1 {condition}, label {then}, label {done}")
        self.begin(then)
        results, last = body(), self.block
        self.do(f"br label {done}")
        self.begin(done)
        return [self.let(f"phi {kind} [ {new}, {last} ], [ {old}, {before} ]") for new, old in zip(results, otherwise)]

    def kernel(self, name: str, parameters: str) -> str:
        """One with lines must be alone in its module."""
        self.do("ret void")
        head = f"define amdgpu_kernel void @{name}({parameters}) nounwind \"amdgpu-flat-work-group-size\"=\"1,256\""
        return "\n".join([head + " {", *self.lines, "}", *self._debug_information(name), ""])

    def _debug_information(self, name: str) -> list[str]:
        if not self._has_lines:
            return []
        return ["!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)",
                f'!1 = !DIFile(filename: "{name}.py", directory: "kernels")',
                f'!2 = distinct !DISubprogram(name: "{name}", scope: !1, file: !1, line: 1, unit: !0)',
                *(f"!{10 + line} = !DILocation(line: {line + 2}, column: 9, scope: !2)"
                  for line in range(self.positions + 1))]
