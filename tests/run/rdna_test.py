"""What only RDNA has: two sizes of wave, its moves between lanes, its matrix products and its messages."""

import itertools
import random
import re
import struct
import unittest

from machine import HEADER, RDNA, WAVE64, bits_of, isel, launch, llc, llc_object, pack, simulate, tool, unpack

WAVE_SIZES = [32, 64]
SLOT = 32  # The bytes that each lane has for each operand.


def kernel(name, result, call, **operands):
    """Each lane loads its operands, and stores what the call gives."""
    lines = [f"define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{",
             "%id = call i32 @llvm.amdgcn.workitem.id.x()"]
    for i, (operand, type) in enumerate(operands.items()):
        lines += [f"%at{i} = getelementptr [4 x [{SLOT} x i8]], ptr addrspace(1) %in, i32 %id, i32 {i}",
                  f"%{operand} = load {type}, ptr addrspace(1) %at{i}, align 16"]
    lines += [f"%r = call {result} @llvm.amdgcn.{call}",
              f"%to = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id",
              f"store {result} %r, ptr addrspace(1) %to, align 16", "ret void\n}\n"]
    return name, "\n".join(lines)


def vector(count, element):
    return f"<{count} x {element}>" if count > 1 else element


def lane_kernels(gpu):
    for name in ("permlane16", "permlanex16"):
        yield kernel(name, "i64", f"{name}(i64 %a, i64 %b, i32 {0x01234567}, i32 {0x7e89dcba}, i1 0, i1 1)",
                     a="i64", b="i64")
    yield kernel("dpp8", "i32", f"mov.dpp8(i32 %a, i32 {0x2b4c91})", a="i32")
    yield kernel("row_xmask", "i32", "update.dpp(i32 %a, i32 %b, i32 357, i32 13, i32 15, i1 0)", a="i32", b="i32")
    yield kernel("sdot4", "i32", "sdot4(i32 %a, i32 %b, i32 %c, i1 0)", a="i32", b="i32", c="i32")
    if gpu != "gfx1030":
        yield kernel("permlane64", "i32", "permlane64(i32 %a)", a="i32")
        yield kernel("sudot8", "i32", "sudot8(i1 0, i32 %a, i1 1, i32 %b, i32 %c, i1 1)", a="i32", b="i32", c="i32")


def product_kernels(gpu, lanes):
    sums, factors = 256 // lanes, 16 if gpu == "gfx1100" else 256 // lanes
    halves, floats, words = vector(factors, "half"), vector(sums, "float"), vector(sums, "i32")
    yield kernel("f32", floats, f"wmma.f32.16x16x16.f16({halves} %a, {halves} %b, {floats} %c)",
                 a=halves, b=halves, c=floats)
    packed = vector(factors // 4, "i32")
    yield kernel("i32", words, f"wmma.i32.16x16x16.iu8(i1 1, {packed} %a, i1 0, {packed} %b, {words} %c, i1 0)",
                 a=packed, b=packed, c=words)
    narrow, name, high = (vector(2 * sums, "half"), "f16.tied", 1) if gpu == "gfx1100" else (halves, "f16", 0)
    yield kernel("f16", narrow, f"wmma.f16.16x16x16.{name}({halves} %a, {halves} %b, {narrow} %c, i1 {high})",
                 a=halves, b=halves, c=narrow)
    if narrow == halves:
        yield kernel("one_for_all", halves, f"wmma.f16.16x16x16.{name}({halves} %a, {halves} %a, {halves} %a, i1 0)",
                     a=halves)


def sparse_product(lanes, depth, bits, draw):
    """A kernel, its input, and each lane's sums. Lane l has a part of row or column l % 16, as AMD lays them out."""
    parts = lanes // 16
    kept = [[k + j for k in range(0, depth, 4) for j in sorted(draw.sample(range(4), 2))] for _ in range(16)]
    left = [[draw.randrange(-8, 8) for _ in range(depth // 2)] for _ in range(16)]
    right = [[draw.randrange(16) for _ in range(depth)] for _ in range(16)]

    def share(matrix, lane, width):
        values = matrix[lane % 16][lane // 16 * len(matrix[0]) // parts:][:len(matrix[0]) // parts]
        return sum(value % 2**width << width * i for i, value in enumerate(values))

    def sums(lane):
        rows = [lane // 16 % 2 * 8 + lane // 32 * 4 + i for i in range(16 // parts)]
        return [(7 + sum(x * right[lane % 16][k] for x, k in zip(left[row], kept[row]))) % 2**32 for row in rows]

    sevens = sum(7 << 32 * i for i in range(8))
    data = b"".join(pack([share(left, lane, bits), share(right, lane, bits), sevens, share(kept, lane, 2)], SLOT)
                    for lane in range(lanes))
    a, b, c = (vector(words // parts, "i32") for words in (depth * bits // 64, depth * bits // 32, 16))
    call = f"swmmac.i32.16x16x{depth}.iu{bits}(i1 1, {a} %a, i1 0, {b} %b, {c} %c, i32 %d, i1 0)"
    return kernel("k", c, call, a=a, b=b, c=c, d="i32")[1], data, [sums(lane) for lane in range(lanes)]


def transposing_load(lanes, bits):
    t = vector(8 * bits // lanes, "i32") if bits == 8 else vector(256 // lanes, "half")
    return kernel("k", t, f"global.load.tr.b{8 * bits}(ptr addrspace(1) %at0)", a="i32")[1]


# The simulator has no named barriers, so these are only compared with llc's instructions.
BARRIERS = """@b = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) @b, i32 %n)
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @b)
  call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) @b, i32 %n)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  %named = call i32 @llvm.amdgcn.s.get.named.barrier.state(ptr addrspace(3) @b)
  %numbered = call i32 @llvm.amdgcn.s.get.barrier.state(i32 %n)
  call void @llvm.amdgcn.s.barrier.leave(i16 1)
  %first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  %either = select i1 %first, i32 %named, i32 %numbered
  store i32 %either, ptr addrspace(1) %out
  ret void
}"""
CLOCKS = """define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %first = call i64 @llvm.readsteadycounter()
  store volatile i64 %first, ptr addrspace(1) %out
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.sleep.var(i32 1)
  call void @llvm.amdgcn.s.wait.storecnt(i16 0)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %second = call i64 @llvm.amdgcn.s.sendmsg.rtn(i32 131)
  %next = getelementptr i64, ptr addrspace(1) %out, i32 1
  store i64 %second, ptr addrspace(1) %next
  ret void
}"""


def listed(pattern, code):
    return re.findall(pattern, tool("llvm-objdump-22", "-d", "-", stdin=bytes(code)).decode())


class RdnaTest(unittest.TestCase):
    def compare(self, kernels, gpu, lanes, data):
        names, texts = zip(*kernels)
        text, feature = HEADER + "".join(texts), f"-mattr=+wavefrontsize{lanes}"
        launches = [launch(name, 64, 64, 64 * SLOT, data) for name in names]
        expected = simulate(llc(text, gpu, feature), launches)
        for name, got, want in zip(names, simulate(isel(text, gpu, feature), launches), expected):
            with self.subTest(gpu=gpu, lanes=lanes, kernel=name):
                self.assertTrue(any(want["buffers"][0]))
                self.assertEqual(got["buffers"][0], want["buffers"][0])

    def test_moves_between_lanes_and_dot_products(self):
        for gpu in RDNA:
            for lanes in WAVE_SIZES:
                self.compare(lane_kernels(gpu), gpu, lanes, random.Random(1).randbytes(64 * 4 * SLOT))

    def test_matrix_products(self):
        draw = random.Random(2)
        row = b"".join(struct.pack("<e", draw.randrange(-8, 8) / 4) for _ in range(16 * 4 * SLOT // 2))
        for gpu in RDNA[1:]:
            for lanes in WAVE_SIZES:
                self.compare(product_kernels(gpu, lanes), gpu, lanes, row * 4)  # gfx1100 wants equal rows of lanes.

    def test_sparse_products(self):
        for lanes, depth, bits in [(32, 32, 8), (64, 32, 8), (32, 32, 4), (32, 64, 4), (64, 64, 4)]:
            text, data, sums = sparse_product(lanes, depth, bits, random.Random(3))
            for compiler in (isel, llc):
                with self.subTest(lanes=lanes, depth=depth, bits=bits, compiler=compiler.__name__):
                    code = compiler(HEADER + text, "gfx1201", f"-mattr=+wavefrontsize{lanes}")
                    [result] = simulate(code, [launch("k", lanes, lanes, lanes * SLOT, data)])
                    words = unpack(result["buffers"][0], 4)
                    self.assertEqual([words[8 * lane:][:len(sums[0])] for lane in range(lanes)], sums)

    def test_transposing_loads(self):
        """Each eight of the first 32 lanes load a square. With 64 lanes, the others get its last four rows."""
        data = random.Random(4).randbytes(64 * 4 * SLOT)
        for lanes, size, compiler in itertools.product(WAVE_SIZES, [1, 2], [isel, llc]):
            code = compiler(HEADER + transposing_load(lanes, 8 * size), "gfx1201", f"-mattr=+wavefrontsize{lanes}")
            [result] = simulate(code, [launch("k", lanes, lanes, lanes * SLOT, data)])
            for lane in range(lanes):
                rows = [lane % 32 // 8 * 8 + lane // 32 * 4 + i for i in range(256 // lanes)]
                column = b"".join(data[row * 4 * SLOT + lane % 8 * size:][:size] for row in rows)
                self.assertEqual(result["buffers"][0][lane * SLOT:][:len(column)], column)

    def test_dpp8_patterns_that_look_like_the_marks_of_a_pair(self):
        name, text = kernel("k", "i32", f"mov.dpp8(i32 %a, i32 {1 << 22})", a="i32")
        text = text.replace("store i32 %r", f"""%s = call i32 @llvm.amdgcn.mov.dpp8(i32 %a, i32 {1 << 23})
            %both = mul i32 %r, %s
            store i32 %both""")
        for gpu in RDNA:
            self.compare([(name, text)], gpu, 32, random.Random(5).randbytes(64 * 4 * SLOT))

    def test_a_half_in_a_register_beyond_the_short_encoding(self):
        name, text = kernel("k", "i1", "class.f16(half %a, i32 %mask)", a="half")
        text = text.replace("%r =", '%mask = call i32 asm "v_mov_b32 $0, 0x108", "={v200}"()\n%r =')
        text = text.replace("store i1 %r", "%chosen = select i1 %r, i32 7, i32 %id\nstore i32 %chosen")
        text = text.replace("%in) {", '%in) "amdgpu-flat-work-group-size"="1,64" {')
        for gpu in RDNA[1:]:
            self.compare([(name, text)], gpu, 32, random.Random(6).randbytes(64 * 4 * SLOT))

    def test_inline_assembly_keeps_its_order(self):
        lines = ["v_mul_f32_e32 v10, v1, v2", "v_sqrt_f32_e32 v13, v10", "v_add_f32_e32 v15, v6, v7"]
        text = f"""define void @f() {{
            call void asm sideeffect "{"|".join(lines)}", "{{v1}},{{v2}},{{v6}},{{v7}}"(i32 1, i32 2, i32 3, i32 4)
            ret void
        }}""".replace("|", "\\0A")
        self.assertRegex(isel(HEADER + text, "gfx1100", filetype="asm").decode(), "(?s)" + ".*".join(lines))

    def test_the_program_counter_is_extended_where_it_has_48_bits(self):
        text = HEADER + "define i64 @f() {\n%pc = call i64 @llvm.amdgcn.s.getpc()\nret i64 %pc\n}"
        self.assertIn(b"s_sext_i32_i16", isel(text, "gfx1201", filetype="asm"))
        self.assertNotIn(b"s_sext_i32_i16", isel(text, "gfx1100", filetype="asm"))

    def test_the_steady_clock_runs(self):
        for compiler in (isel, llc):
            [result] = simulate(compiler(HEADER + CLOCKS, "gfx1201"), [launch("k", 32, 32, 16)])
            first, second = unpack(result["buffers"][0], 8)
            self.assertTrue(0 < first < second)

    def test_uniform_floats_stay_in_the_scalar_unit(self):
        cases = [("add", "fadd T %a, %b", -1.25), ("mul", "fmul T %a, %b", -4.125),
                 ("min", "call nnan T @llvm.minnum(T %a, T %b)", -2.75),
                 ("max", "call nnan T @llvm.maxnum(T %a, T %b)", 1.5),
                 ("fmac", "call T @llvm.fma(T %a, T %b, T %a)", -2.625)]
        for (t, width), compiler in itertools.product([("half", 16), ("float", 32)], [isel, llc]):
            text = HEADER + "".join(f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, T %a, T %b) {{
                %r = {operation}
                store T %r, ptr addrspace(1) %out
                ret void
            }}\n""" for name, operation, _ in cases).replace("T ", t + " ")
            arguments = [{"value": pack([bits_of(x, width)], width // 8).hex()} for x in (1.5, -2.75)]
            launches = [launch(name, 1, 1, width // 8, *arguments) for name, _, _ in cases]
            for (name, _, wanted), result in zip(cases, simulate(compiler(text, "gfx1201"), launches), strict=True):
                self.assertEqual(unpack(result["buffers"][0], width // 8), [bits_of(wanted, width)])
                self.assertIn(f"s_{name}_f{width}", result["opcodes"])

    def test_barriers_and_traps_have_the_instructions_of_llc(self):
        trap = "define amdgpu_kernel void @k() { call void @llvm.trap()\n unreachable }"
        for text, gpu in [(BARRIERS, "gfx1201"), (trap, "gfx1100")]:
            ours, theirs = (listed(r"s_(?:\w*barrier\w*|trap|sethalt|sendmsg\w*)|MSG_\w+", compiler(HEADER + text, gpu))
                            for compiler in (isel, llc_object))
            self.assertGreater(len(theirs), 5)
            self.assertEqual(ours, theirs)

    def test_registers_are_released_where_llc_releases_them(self):
        store = "store i32 1, ptr addrspace(1) %out"
        private = "%p = alloca i32, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %p\n"
        for gpu, last, body, is_released in [("gfx1100", 120, store, True), ("gfx1201", 120, store, True),
                                             ("gfx1030", 120, store, False), ("gfx1100", 95, store, False),
                                             ("gfx1100", 120, "", False), ("gfx1100", 120, private + store, None)]:
            text = HEADER + f"""define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
                %v = call i32 asm sideeffect "v_mov_b32 $0, 0", "={{v{last}}}"()
                {body}
                ret void
            }}"""
            with self.subTest(gpu=gpu, last=last, body=body):
                simulate(isel(text, gpu), [launch("k", 32, 32, 4)])
                self.assertEqual(bool(listed("DEALLOC", isel(text, gpu))), bool(is_released))
                if is_released is not None:  # llc goes by whether a store to scratch is still outstanding.
                    self.assertEqual(bool(listed("DEALLOC", llc_object(text, gpu))), is_released)

    def test_each_function_chooses_its_wave_and_the_option_overrules_it(self):
        text = HEADER + "".join(f"""define amdgpu_kernel void @k{i}(ptr addrspace(1) %out) "target-features"="{wish}" {{
              %lanes = call i64 @llvm.amdgcn.ballot(i1 true)
              store i64 %lanes, ptr addrspace(1) %out
              ret void
            }}\n""" for i, wish in enumerate(["+wavefrontsize32", "+cumode,+wavefrontsize64"]))
        for flags, sizes in [((), [32, 64]), ((WAVE64,), [64, 64])]:
            results = simulate(isel(text, "gfx1100", *flags), [launch(f"k{i}", 64, 64, 8) for i in range(2)])
            self.assertEqual([int.from_bytes(result["buffers"][0], "little").bit_count() for result in results], sizes)

    def test_a_call_cannot_change_the_wave(self):
        text = HEADER + """define void @wide() noinline "target-features"="+wavefrontsize64" { ret void }
            define amdgpu_kernel void @narrow() "target-features"="+wavefrontsize32" {
              call void @wide()
              ret void
            }"""
        with self.assertRaisesRegex(AssertionError, "'narrow' has waves of 32 lanes, and calls 'wide'"):
            isel(text, "gfx1100")


if __name__ == "__main__":
    unittest.main()
