"""The intrinsics that reach the wave's own state, and the rarer arithmetic, against values worked out here."""

import random
import re
import unittest

from machine import HEADER, WAVE64, bits_of, descends_from, isel, launch, llc, llc_object, pack, simulate, tool, unpack

LANES = 64
A, B = ([random.Random(seed * 100 + lane).getrandbits(64) & ~(255 << 8 * (lane % 8)) for lane in range(LANES)]
        for seed in (1, 2))
ODD = sum(1 << lane for lane in range(LANES) if A[lane] & 1)


def kernel(name, body):
    """The body makes the 64 bits %r of the lane's %a and %b, their low words %x and %y, and its float %f."""
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
      entry:
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %at = getelementptr [2 x i64], ptr addrspace(1) %in, i32 %lane
        %both = load [2 x i64], ptr addrspace(1) %at
        %a = extractvalue [2 x i64] %both, 0
        %b = extractvalue [2 x i64] %both, 1
        %x = trunc i64 %a to i32
        %y = trunc i64 %b to i32
        %odd = trunc i64 %a to i1
        %steps = uitofp i32 %lane to float
        %f = call float @llvm.fma.f32(float %steps, float 0.0625, float -2.0)
        {body}
        %to = getelementptr i64, ptr addrspace(1) %out, i32 %lane
        store i64 %r, ptr addrspace(1) %to
        ret void
    }}\n"""


def word(type, call):
    return f"%v = call {type} @llvm.amdgcn.{call}\n%w = bitcast {type} %v to i32\n%r = zext i32 %w to i64"


def on_odd_lanes(body):
    """The others get 0."""
    return f"""br i1 %odd, label %some, label %all
      some:
        {body}
        br label %all
      all:
        %r = phi i64 [ %s, %some ], [ 0, %entry ]"""


def distances(samples, reference, is_masked):
    pairs = [[(samples >> 8 * (i + j) & 255, reference >> 8 * j & 255) for j in range(4)] for i in range(4)]
    return [sum(abs(s - r) for s, r in four if r or not is_masked) for four in pairs]


def packed_distances(a, b, is_masked):
    return sum(((d + (b >> 16 * i)) & 0xFFFF) << 16 * i for i, d in enumerate(distances(a, b, is_masked)))


def halves(low, high):
    return low & 0xFFFF | (high & 0xFFFF) << 16


def clamp(value, least, most):
    return max(least, min(value, most))


def f_of(lane):
    return lane / 16 - 2


def counted(name):
    return """store i32 100, ptr addrspace(3) @counter
        fence syncscope("workgroup") seq_cst
        """ + on_odd_lanes(f"""%first = call i32 @llvm.amdgcn.ds.{name}.p3(ptr addrspace(3) @counter, i1 false)
        %second = call i32 @llvm.amdgcn.ds.{name}.p3(ptr addrspace(3) @counter, i1 true)
        %third = load i32, ptr addrspace(3) @counter
        %two = add i32 %first, %second
        %sum = add i32 %two, %third
        %s = zext i32 %sum to i64""")


# Each has its body, its value from the lane, %a and %b, and its first GPU.
CASES = {
    "qsad": ("%r = call i64 @llvm.amdgcn.qsad.pk.u16.u8(i64 %a, i32 %y, i64 %b)",
             lambda lane, a, b: packed_distances(a, b, False), "gfx700"),
    "mqsad": ("%r = call i64 @llvm.amdgcn.mqsad.pk.u16.u8(i64 %a, i32 %y, i64 %b)",
              lambda lane, a, b: packed_distances(a, b, True), "gfx600"),
    "mqsad_wide": ("""%v = call <4 x i32> @llvm.amdgcn.mqsad.u32.u8(i64 %a, i32 %y, <4 x i32> splat (i32 65535))
        %w = trunc <4 x i32> %v to <4 x i16>
        %r = bitcast <4 x i16> %w to i64""",
                   lambda lane, a, b: sum((d - 1) % 2**16 << 16 * i for i, d in enumerate(distances(a, b, True))),
                   "gfx700"),
    "signed_halves": (word("<2 x i16>", "cvt.pk.i16(i32 %lane, i32 -40000)"),
                      lambda lane, a, b: halves(lane, -32768), "gfx600"),
    "unsigned_halves": (word("<2 x i16>", "cvt.pk.u16(i32 %x, i32 %lane)"),
                        lambda lane, a, b: halves(min(a % 2**32, 65535), lane), "gfx600"),
    "signed_fractions": (word("<2 x i16>", "cvt.pknorm.i16(float %f, float 0x7FF8000000000000)"),
                         lambda lane, a, b: halves(round(clamp(f_of(lane), -1, 1) * 32767), 0), "gfx600"),
    "unsigned_fractions": (word("<2 x i16>", "cvt.pknorm.u16(float 3.0, float %f)"),
                           lambda lane, a, b: halves(65535, round(clamp(f_of(lane), 0, 1) * 65535)), "gfx600"),
    "byte": (word("i32", "cvt.pk.u8.f32(float %steps, i32 1, i32 %x)"),
             lambda lane, a, b: a & 0xFFFF00FF | lane << 8, "gfx600"),
    "sixteenths": (word("float", "cvt.off.f32.i4(i32 %x)"),
                   lambda lane, a, b: bits_of(((a & 15 ^ 8) - 8) / 16, 32), "gfx600"),
    "append": (counted("append"), lambda lane, a, b: (a & 1) * (300 + 3 * ODD.bit_count()), "gfx600"),
    "consume": (counted("consume"), lambda lane, a, b: (a & 1) * (300 - 3 * ODD.bit_count()), "gfx600"),
    "exec": (on_odd_lanes('%s = call i64 @llvm.read_register.i64(metadata !{!"exec"})'),
             lambda lane, a, b: (a & 1) * ODD, "gfx600"),
    # 2049 is the mode's two bits for the rounding of floats, and 1 is upwards.
    "rounding": ("""call void @llvm.amdgcn.s.setreg(i32 2049, i32 1)
        %mode = call i32 @llvm.amdgcn.s.getreg(i32 2049)
        %big = load volatile i32, ptr addrspace(1) %at
        %some = and i32 %big, 1
        %inexact = or i32 %some, 16777216
        %up = uitofp i32 %inexact to float
        %whole = fptoui float %up to i32
        %sum = add i32 %whole, %mode
        %r = zext i32 %sum to i64""", lambda lane, a, b: 2**24 + 2 * (a & 1) + 1, "gfx600"),
    # LLVM's numbers for rounding, each read back with the hardware's own number above it.
    **{f"rounding_{number}": (f"""call void @llvm.set.rounding(i32 {number})
        %number = call i32 @llvm.get.rounding()
        %mode = call i32 @llvm.amdgcn.s.getreg(i32 6145)
        %high = shl i32 %mode, 8
        %sum = or i32 %high, %number
        %r = zext i32 %sum to i64""", lambda lane, a, b, wanted=mode << 8 | number: wanted, "gfx600")
       for number, mode in [(0, 15), (1, 0), (2, 5), (3, 10), (8, 4), (13, 13), (19, 11)]},
    "end_that_no_lane_reaches": ("""%never = icmp ugt i32 %lane, 77
        %hidden = icmp eq i64 %a, %b
        %either = or i1 %never, %hidden
        br i1 %either, label %end, label %go
      end:
        call void @llvm.amdgcn.endpgm()
        unreachable
      go:
        %r = add i64 %a, 0""", lambda lane, a, b: a, "gfx600"),
    "end_for_the_whole_wave": ("""br i1 %odd, label %end, label %go
      end:
        call void @llvm.amdgcn.endpgm()
        br label %go
      go:
        %r = add i64 %a, 0""", lambda lane, a, b: 0, "gfx600"),
    "messages_and_hints": ("""call void @llvm.amdgcn.s.sendmsg(i32 1, i32 5)
        call void @llvm.amdgcn.s.ttracedata(i32 7)
        call void @llvm.amdgcn.s.incperflevel(i32 1)
        call void @llvm.amdgcn.s.decperflevel(i32 1)
        call void @llvm.amdgcn.s.setprio(i16 2)
        call void @llvm.amdgcn.sched.barrier(i32 0)
        call void @llvm.amdgcn.s.dcache.inv()
        store volatile i32 %x, ptr addrspace(3) @counter
        %r = add i64 %b, 0""", lambda lane, a, b: b, "gfx600"),
}

# The simulator has no meaning for these, so their instructions are compared with llc's.
NOT_SIMULATED = """call void @llvm.amdgcn.ds.gws.init(i32 %x, i32 %y)
    call void @llvm.amdgcn.ds.gws.barrier(i32 %y, i32 %x)
    call void @llvm.amdgcn.ds.gws.sema.br(i32 %x, i32 %x)
    call void @llvm.amdgcn.ds.gws.sema.v(i32 %y)
    call void @llvm.amdgcn.ds.gws.sema.p(i32 %x)
    call void @llvm.amdgcn.ds.gws.sema.release.all(i32 %y)
    call void @llvm.amdgcn.s.sendmsghalt(i32 1, i32 0)
    call void @llvm.amdgcn.s.sethalt(i32 1)
    call void @llvm.amdgcn.s.dcache.wb()
    call void @llvm.amdgcn.s.dcache.wb.vol()
    call void @llvm.amdgcn.s.dcache.inv.vol()
    %environment = call i64 @llvm.get.fpenv.i64()
    call void @llvm.set.fpenv.i64(i64 0)
    %now = call i64 @llvm.readsteadycounter()
    %here = call i64 @llvm.amdgcn.s.getpc()
    %two = add i64 %now, %here
    %r = add i64 %two, %environment"""


class ControlTest(unittest.TestCase):
    def test_values(self):
        inputs = pack([value for pair in zip(A, B) for value in pair], 8)
        for gpu in ("gfx600", "gfx803", "gfx900", "gfx942", "gfx1100", "gfx1201"):
            cases = {name: case for name, case in CASES.items() if descends_from(gpu, case[2])}
            text = HEADER + "@counter = internal addrspace(3) global i32 poison\n"
            text += "".join(kernel(name, case[0]) for name, case in cases.items())
            launches = [launch(name, LANES, LANES, 8 * LANES, inputs) for name in cases]
            for compiler in (isel, llc):
                results = simulate(compiler(text, gpu, WAVE64), launches)
                for (name, case), result in zip(cases.items(), results, strict=True):
                    with self.subTest(name, gpu=gpu, compiler=compiler.__name__):
                        wanted = [case[1](lane, A[lane], B[lane]) for lane in range(LANES)]
                        self.assertEqual(unpack(result["buffers"][0], 8), wanted)

    def test_clamped_logarithm(self):
        text = HEADER + kernel("k", "%g = fmul float %steps, %steps\n" + word("float", "log.clamp.f32(float %g)"))
        for compiler in (isel, llc):
            [result] = simulate(compiler(text, "gfx700"), [launch("k", LANES, LANES, 8 * LANES, 16 * LANES)])
            self.assertEqual(unpack(result["buffers"][0], 8)[:3], [0xFF7FFFFF, 0, bits_of(2, 32)])

    def test_what_is_not_simulated_has_llcs_instructions(self):
        def rare_instructions(code):
            listing = tool("llvm-objdump-22", "-d", "-", stdin=bytes(code)).decode()
            return sorted(re.findall(r"ds_gws\w+|s_\w+halt|s_dcache\w+|s_memreal|s_getpc|hwreg\(.*?\)", listing))

        text = HEADER + kernel("k", NOT_SIMULATED)
        for gpu in ("gfx803", "gfx942"):
            self.assertEqual(rare_instructions(isel(text, gpu)), rare_instructions(llc_object(text, gpu)), gpu)

    def test_arithmetic_stays_on_its_side_of_a_scheduling_barrier(self):
        def products_before_the_sleep(mask):
            body = "".join(f"%p{i} = mul i32 %x, {10001 + 2 * i}\n" for i in range(40))
            body += f"call void @llvm.amdgcn.s.sleep(i32 1)\ncall void @llvm.amdgcn.sched.barrier(i32 {mask})\n"
            body += "".join(f"store volatile i32 %p{i}, ptr addrspace(1) %at\n" for i in range(40))
            text = isel(HEADER + kernel("k", body + "%r = add i64 0, 0"), "gfx900", filetype="asm").decode()
            return text.split("s_sleep")[0].count("v_mul_lo")

        self.assertEqual(products_before_the_sleep(0), 40)
        self.assertLess(products_before_the_sleep(2), 40)


if __name__ == "__main__":
    unittest.main()
