"""Matrix products and attention as Triton writes them: optimised, with lines, buffers and shuffles."""

from typing import NamedTuple

from writer import Values, Writer


class MatrixUnit(NamedTuple):
    call: str
    factor_lanes: int
    sum_lanes: int
    controls: str = ""


UNITS = {
    "gfx942": MatrixUnit("mfma.f32.16x16x16f16", 4, 4, ", i32 0, i32 0, i32 0"),
    "gfx1100": MatrixUnit("wmma.f32.16x16x16.f16.v8f32.v16f16", 16, 8),
    "gfx1201": MatrixUnit("wmma.f32.16x16x16.f16.v8f32.v8f16", 8, 8),
}


class Tiles:
    def __init__(self, unit: MatrixUnit, side: int, has_softmax: bool) -> None:
        self.unit, self.side, self.has_softmax = unit, side, has_softmax
        self.w = w = Writer(has_lines=True)
        self.factor, self.sum = f"<{unit.factor_lanes} x half>", f"<{unit.sum_lanes} x float>"
        self.lane = w.let("tail call i32 @llvm.amdgcn.workitem.id.x()")
        self.row = w.let(f"mul i32 {w.let(f'lshr i32 {self.lane}, 3')}, %stride")
        self.buffer = w.let("tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1("
                            "ptr addrspace(1) %data, i16 0, i64 2147483646, i32 159744)")

    def buffer_arguments(self, index: str, number: int) -> str:
        w = self.w
        element = w.let(f"add i32 {w.let(f'or disjoint i32 {index}, {8 * number}')}, {self.row}")
        inside, offset = w.let(f"icmp slt i32 {element}, %count"), w.let(f"shl i32 {element}, 1")
        return f"ptr addrspace(8) {self.buffer}, i32 {w.let(f'select i1 {inside}, i32 {offset}, i32 -2147483648')}"

    def shared(self, number: int) -> str:
        w = self.w
        offset = w.let(f"xor i32 {w.let(f'shl nuw nsw i32 {self.lane}, 4')}, {16 * (number % 4)}")
        base = w.let(f"getelementptr inbounds nuw i8, ptr addrspace(3) @shared, i32 {offset}")
        return "ptr addrspace(3) " + w.let(f"getelementptr inbounds nuw i8, ptr addrspace(3) {base}, i32 {number << 8}")

    def barrier(self) -> None:
        self.w.next_position()
        self.w.do('fence syncscope("workgroup") release')
        self.w.do("tail call void @llvm.amdgcn.s.barrier()")
        self.w.do('fence syncscope("workgroup") acquire')

    def gather(self, kind: str, element: str, values: Values) -> str:
        vector = "poison"
        for lane, value in enumerate(values):
            vector = self.w.let(f"insertelement {kind} {vector}, {element} {value}, i64 {lane}")
        return vector

    def scatter(self, kind: str, vector: str, lanes: int) -> Values:
        return [self.w.let(f"extractelement {kind} {vector}, i64 {lane}") for lane in range(lanes)]

    def read_factor(self, number: int) -> str:
        w, lanes, whole = self.w, self.unit.factor_lanes, "poison"
        for first in range(0, lanes, 4):
            part = w.let(f"load <4 x half>, {self.shared(4 * number + first // 4)}, align 8")
            widened = ", ".join(f"i32 {lane if lane < 4 else 'poison'}" for lane in range(lanes))
            wide = w.let(f"shufflevector <4 x half> {part}, <4 x half> poison, <{lanes} x i32> <{widened}>")
            merged = ", ".join(f"i32 {lane if lane < first else lanes + lane % 4}" for lane in range(lanes))
            whole = w.let(f"shufflevector {self.factor} {whole}, {self.factor} {wide}, <{lanes} x i32> <{merged}>")
        return whole

    def softmax(self, scores: Values) -> Values:
        w, most = self.w, scores[0]
        w.next_position()
        for score in scores[1:]:
            most = w.let(f"tail call float @llvm.maxnum.f32(float {most}, float {score})")
        moved = w.let(f"tail call i32 @llvm.amdgcn.ds.swizzle(i32 {w.let(f'bitcast float {most} to i32')}, i32 16415)")
        most = w.let(f"fmul float {w.let(f'bitcast i32 {moved} to float')}, 0x3FF7154760000000")
        w.next_position()
        return [w.let(f"tail call float @llvm.exp2.f32(float {w.let(f'fsub float {x}, {most}')})") for x in scores]

    def step(self, counter: str, sums: Values) -> Values:
        w, lanes = self.w, self.unit.sum_lanes
        index = w.let(f"shl i32 {counter}, 8")
        loads = [w.let(f"tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32({self.buffer_arguments(index, i)}, "
                       "i32 0, i32 0)") for i in range(2 * self.side)]
        self.barrier()
        for number, loaded in enumerate(loads):
            halves = self.scatter("<8 x half>", w.let(f"bitcast <4 x i32> {loaded} to <8 x half>"), 8)
            w.do(f"store <8 x half> {self.gather('<8 x half>', 'half', halves)}, {self.shared(number)}, align 16")
        self.barrier()
        tiles = [self.gather(self.sum, "float", sums[first:first + lanes]) for first in range(0, len(sums), lanes)]
        for depth in range(2):
            w.next_position()
            factors = [self.read_factor(2 * self.side * depth + number) for number in range(2 * self.side)]
            tiles = [w.let(f"tail call {self.sum} @llvm.amdgcn.{self.unit.call}("
                           f"{self.factor} {factors[i % self.side]}, {self.factor} {factors[-1 - i // self.side]}, "
                           f"{self.sum} {tile}{self.unit.controls})") for i, tile in enumerate(tiles)]
        rows = [self.scatter(self.sum, tile, lanes) for tile in tiles]
        return [value for row in rows for value in (self.softmax(row) if self.has_softmax else row)]

    def text(self) -> str:
        w = self.w
        sums = w.loop("%count", "float", ["0.000000e+00"] * (self.side ** 2 * self.unit.sum_lanes), self.step)
        w.next_position()
        for first in range(0, len(sums), 2):
            pair = self.gather("<2 x half>", "half", [w.let(f"fptrunc float {x} to half") for x in sums[first:][:2]])
            word, place = w.let(f"bitcast <2 x half> {pair} to i32"), self.buffer_arguments("0", first)
            w.do(f"tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 {word}, {place}, i32 0, i32 0)")
        return ("@shared = external addrspace(3) global [0 x i8], align 16\n" +
                w.kernel("tiles", "ptr addrspace(1) inreg readonly %data, i32 inreg %stride, i32 inreg %count"))


def modules(gpu: str) -> list[str]:
    sides = (1, 2, 3, 4, 6) if gpu in UNITS else ()
    return [Tiles(UNITS[gpu], side, has_softmax).text() for side in sides for has_softmax in (False, True)]
