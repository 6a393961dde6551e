"""Inline assembly: its values in the strict simulator, which also checks the waits and wait states that we add."""

import random
import unittest

from machine import GPUS, HEADER, WAVE64, descends_from, isel, launch, pack, simulate, unpack

LANES = 64
MASK = 2**32 - 1
KEY = 0x9E3779B9
A, B = ([random.Random(seed * 100 + lane).getrandbits(32) for lane in range(LANES)] for seed in (1, 2))


def asm(result, text, constraints, *arguments, volatile=False):
    """An '@' in the text is a line break."""
    text = text.replace("@", r"\0A")
    return f'call {result} asm {"sideeffect " * volatile}"{text}", "{constraints}"({", ".join(arguments)})'


def both(call, type="{ i32, i32 }"):
    return f"""%pair = {call}
        %x = extractvalue {type} %pair, 0
        %y = extractvalue {type} %pair, 1
        %r = sub i32 %x, %y"""


def crowded(call, count=40):
    """So many values live across the statement that a small budget must spill."""
    loads = "".join(f"%v{i} = load volatile i32, ptr addrspace(1) %at\n" for i in range(count))
    sums = "".join(f"%s{i + 1} = add i32 %s{i}, %v{i}\n" for i in range(count))
    return f"{loads}%s0 = {call}\n{sums}%r = add i32 %s{count}, 0"


# Each makes %r of the lane's %a and %b, their address %at, and the uniform %key. Then come its value and its first GPU.
CASES = {
    "operands": (f'%r = {asm("i32", "v_bfi_b32 $0, $1, $2, $3", "=v,v,v,s", "i32 %a", "i32 %b", "i32 %key")}',
                 lambda a, b: a & b | ~a & KEY),
    "constants": ("%r = " + asm("i32", "v_bfe_u32 $0, $1, $2, ${3:n} + (1 << 2)", "=v,v,n,i",
                                "i32 %a", "i32 3", "i8 -5"), lambda a, b: a >> 3 & 511),
    "moved_into_banks": ("%r = " + asm("i32", "s_not_b32 vcc_lo, $1 @ v_xor_b32 $0, vcc_lo, $2", "=v,s,v,~{vcc}",
                                       "i32 1000", "i32 %key"), lambda a, b: ~1000 ^ KEY),
    "divergent_for_a_scalar": ("%r = " + asm("i32", "v_xor_b32 $0, $1, $2", "=v,r,v", "i32 %a", "i32 %b"),
                               lambda a, b: a ^ b),
    "first_lane_for_a_scalar": ("%r = " + asm("i32", "s_not_b32 $0, $1", "=s,s", "i32 %a"), lambda a, b: ~A[0]),
    "short_constants": ("%r = " + asm("i32", "v_mov_b32 $0, $1 @ v_xor_b32 $0, $2, $0 @ v_xor_b32 $0, $3, $0",
                                      "=v,C,C,A", "i16 -100", "i16 -2", "<2 x half> splat (half 1.0)"),
                        lambda a, b: 0xFF9C ^ -2 ^ 0x3C00),
    "constant_double": (f"""%y = {asm("double", "v_add_f64 $0, $1, $1", "=v,A", "double 4.0")}
                            %r = fptoui double %y to i32""", lambda a, b: 8),
    "tied_and_still_needed": (f"""%n = {asm("i32", "v_not_b32 $0, $0", "=v,0", "i32 %a")}
                                  %r = sub i32 %n, %a""", lambda a, b: ~a - a),
    "tied_twice": (both(asm("{ i32, i32 }", "v_not_b32 $0, $0 @ v_and_b32 $1, 15, $1", "=v,=v,0,1",
                            "i32 %a", "i32 %a")), lambda a, b: ~a - (a & 15)),
    "early_clobber": (both(asm("{ i32, i32 }", "v_min_u32 $0, $2, $3 ; a comment @  v_max_u32 $1, $2, $3",
                               "=&v,=v,v,v", "i32 %a", "i32 %b")), lambda a, b: min(a, b) - max(a, b)),
    "changed_input": (f"""%n = {asm("i32", "v_not_b32 $1, $1 /* wrongly */ @ v_mov_b32 $0, $1", "=v,v", "i32 %a")}
                          %r = sub i32 %n, %a""", lambda a, b: ~a - a),
    "named_temporaries": (f"""%t = {asm("i32", "v_not_b32 v1, $1 @ s_movk_i32 s0, 0x1234 @ v_xor_b32 $0, s0, v1",
                                        "=v,v,~{v1},~{s0}", "i32 %b")}
                              %r = add i32 %t, %a""", lambda a, b: (~b ^ 0x1234) + a),
    "named_operands": ("%r = " + asm("i32", "v_xor_b32 v2, s9, v0 @ v_xor_b32 v2, m0, v2", "={v2},{v0},{s9},{m0}",
                                     "i32 %b", "i32 %key", "i32 77"), lambda a, b: b ^ KEY ^ 77),
    "part_of_a_named_pair": ("%r = " + asm("i32", "v_lshrrev_b64 v[4:5], 8, v[4:5]", "={v4},{v4},{v5}",
                                           "i32 %a", "i32 %b"), lambda a, b: (b << 32 | a) >> 8, "gfx803"),
    "mask_across_vcc": (f"""%less = icmp ult i32 %a, %b
        %n = {asm("i32", "v_cmp_gt_u32 vcc, $1, $2 @ v_cndmask_b32 $0, 0, $1, vcc", "=v,v,v,~{vcc}", "i32 %a",
                  "i32 %b", volatile=True)}
        %r = select i1 %less, i32 7, i32 %n""", lambda a, b: 7 if a < b else a),
    "scalar_loop": (both(asm("{ i32, i32 }", "again${:uid}: s_mul_i32 $0, $0, 3 @ s_sub_u32 $1, $1, 1 @ "
                             "s_cmp_lg_u32 $1, 0 @ s_cbranch_scc1 again${:uid}", "=s,=s,0,1,~{scc}",
                             "i32 %key", "i32 5")), lambda a, b: KEY * 3**5),
    "numbered_labels": ("%r = " + asm("i32", "s_cmp_eq_u32 $2, 0 @ s_cbranch_scc0 1f @ v_mov_b32 $0, 0 @ s_branch 2f @ "
                                      "1: v_not_b32 $0, $0 @ 2:", "=v,0,s", "i32 %a", "i32 %key"), lambda a, b: ~a),
    "floats": (f"""%small = and i32 %a, 255
        %x = uitofp i32 %small to double
        %y = {asm("double", "v_fma_f64 $0, -$1, -2.0, |$1|", "=v,v", "double %x")}
        %r = fptoui double %y to i32""", lambda a, b: 3 * (a & 255)),
    "load_without_a_wait": (f"""%v = {asm("<2 x i32>", "flat_load_dwordx2 $0, $1", "=v,v", "ptr addrspace(1) %at")}
        %r = extractelement <2 x i32> %v, i32 1""", lambda a, b: b, "gfx700"),
    "store_that_a_uniform_load_sees": (f"""{asm("void", "flat_store_dword $0, $1 @ s_waitcnt vmcnt(0) & lgkmcnt(0)",
                                                "v,v,~{memory}", "ptr addrspace(1) %in", "i32 %key")}
        %r = load i32, ptr addrspace(1) %in""", lambda a, b: KEY, "gfx700"),
    "dpp_without_a_nop": ("%r = " + asm("i32", "v_not_b32 $0, $1 @ v_mov_b32 $0, $0 quad_perm:[0,1,2,3]",
                                        "=&v,v", "i32 %a"), lambda a, b: ~a, "gfx803"),
    "halves": (f"""%h = trunc i32 %a to i16
        %g = {asm("i16", "v_add_u16_sdwa $0, $1, $2 src1_sel:BYTE_3", "=v,v,v", "i16 %h", "i32 %b")}
        %r = zext i16 %g to i32""", lambda a, b: (a + (b >> 24)) & 0xFFFF, GPUS[2:GPUS.index("gfx1030")]),
    "accumulators": (f"""%kept = {asm("i32", "v_accvgpr_write $0, $1", "=a,v", "i32 %a")}
        %n = {asm("i32", "v_accvgpr_read_b32 $0, $1", "=v,a", "i32 %b")}
        %r = sub i32 %kept, %n""", lambda a, b: a - b, "gfx908"),
    "empty_barriers": (f"""%v = load <2 x i32>, ptr addrspace(1) %at
        %same = {asm("<2 x i32>", "", "=v,0", "<2 x i32> %v", volatile=True)}
        {asm("void", "; nothing", "v,s,v,~{memory}", "i32 %a", "i32 %key", "i64 poison", volatile=True)}
        %r = extractelement <2 x i32> %same, i32 1""", lambda a, b: b),
    "in_a_divergent_loop": (f"""%count = and i32 %b, 3
        br label %loop
      loop:
        %i = phi i32 [ 0, %0 ], [ %next, %loop ]
        %x = phi i32 [ %a, %0 ], [ %r, %loop ]
        %r = {asm("i32", "s_branch 1f @ 1: v_alignbit_b32 $0, $0, $0, 8", "=v,0", "i32 %x")}
        %next = add i32 %i, 1
        %more = icmp ult i32 %i, %count
        br i1 %more, label %loop, label %done
      done:""", lambda a, b: (a << 32 | a) >> 8 * ((b & 3) + 1)),
    "under_pressure": (crowded(asm("i32", "v_not_b32 v3, $1 @ v_not_b32 v9, $2 @ v_xor_b32 $0, v3, v9",
                                   "=&v,v,v,~{v3},~{v9}", "i32 %v0", "i32 %b", volatile=True)),
                       lambda a, b: (a ^ b) + 40 * a),
}

ERRORS = [
    ("v_frobnicate $0", "=v", "'v_frobnicate' is unknown\n.*\n.*\n  note: in the line 'v_frobnicate \\$0'"),
    ("v_mov_b64 $0, 0", "=v", "gfx900 has no v_mov_b64"),
    ("v_add_f32 $0, 1.0", "=v", "the instruction takes 3 operands, not 2"),
    ("s_mov_b32 $0, 1", "=v", "operand 1 cannot be this kind of register"),
    ("s_mov_b64 $0, 1", "=s", "operand 1 must have 64 bits, not 32"),
    ("s_movk_i32 $0, 65536", "=s", "operand 2 is a number that it cannot hold"),
    ("v_mov_b32 $0, 1 offset:4", "=v", "the instruction takes no such control"),
    ("v_mov_b32 $0, $1", "=v", "names no operand"),
    ("v_mov_b32 $0, v8", "=v", "it reads v8, which is no input and which it doesn't write"),
    ("s_branch elsewhere", "=v", "'elsewhere' is no label of this statement"),
    (".long 0", "=v", "directives are not supported"),
    ("", "=m", "the constraint '=m' is not supported"),
    ("", "=a", "gfx900 has no accumulation registers"),
    ("", "={v[0:1]}", "operand 0 has 32 bits, and its register 64"),
    ("", "=v,v", "the constraints are for 1 outputs and 1 inputs"),
]


def kernel(name, body):
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %key) {{
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %at = getelementptr [2 x i32], ptr addrspace(1) %in, i32 %lane
        %second = getelementptr i32, ptr addrspace(1) %at, i32 1
        %a = load i32, ptr addrspace(1) %at
        %b = load i32, ptr addrspace(1) %second
        {body}
        %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
        store i32 %r, ptr addrspace(1) %to
        ret void
    }}\n"""


class AssemblyTest(unittest.TestCase):
    def check(self, gpu, *flags):
        cases = {name: case for name, case in CASES.items() if descends_from(gpu, (*case, GPUS[0])[2])}
        code = isel(HEADER + "".join(kernel(name, case[0]) for name, case in cases.items()), gpu, *flags)
        inputs = pack([word for pair in zip(A, B) for word in pair], 4)
        launches = [launch(name, LANES, LANES, 4 * LANES, inputs, {"value": pack([KEY], 4).hex()}) for name in cases]
        # These opcodes are the test's choice and not the compiler's, so they don't count towards its coverage.
        for (name, case), result in zip(cases.items(), simulate(bytes(code), launches)):
            with self.subTest(name, gpu=gpu, flags=flags):
                self.assertEqual(unpack(result["buffers"][0], 4), [case[1](a, b) & MASK for a, b in zip(A, B)])

    def test_values(self):
        for gpu in GPUS:
            self.check(gpu, WAVE64)

    def test_unoptimised_and_with_few_registers(self):
        for gpu in ("gfx803", "gfx942"):
            self.check(gpu, "-O0")
            self.check(gpu, "-max-vgprs=16", "-max-sgprs=24")

    def test_named_registers_are_the_ones_used_and_clobbers_count(self):
        body = "%r = " + asm("i32", "v_xor_b32 v21, s30, v20", "={v21},{v20},{s30},~{v49}", "i32 %b", "i32 %key")
        text = isel(HEADER + kernel("k", body), "gfx900", filetype="asm").decode()
        self.assertIn("v_xor_b32_e32 v21, s30, v20", text)
        self.assertIn(".amdhsa_next_free_vgpr 50", text)

    def test_m0_keeps_a_value_between_statements_or_is_refused(self):
        body = (asm("void", "s_mov_b32 m0, $0", "s", "i32 %key", volatile=True)
                + "\n%r = " + asm("i32", "v_mov_b32 $0, m0", "=v", volatile=True))
        self.assertIn("v_mov_b32_e32 v", isel(HEADER + kernel("k", body), "gfx900", filetype="asm").decode())
        with self.assertRaisesRegex(AssertionError, "it reads m0, which is no input"):
            isel(HEADER + kernel("k", body), "gfx803")

    def test_errors_have_a_place(self):
        for text, constraints, message in ERRORS:
            with self.subTest(text or constraints), self.assertRaisesRegex(
                    AssertionError, "<stdin>:8:9: error: in this inline assembly, .*" + message):
                isel(HEADER + kernel("k", "%r = " + asm("i32", text, constraints)), "gfx900")


if __name__ == "__main__":
    unittest.main()
