"""Valid IR that frontends seldom write, where two features meet."""

import unittest

from machine import HEADER, bits_of, interpret, isel, launch, llc, pack, simulate, unpack

LANES = 4
LAUNCH = launch("k", LANES, LANES, 4 * LANES, pack(range(64), 4))
GPUS = ["gfx803", "gfx942", "gfx1201"]
# The outer one saves a register for all lanes, since it makes a call itself.
SCRIBBLE = """define void @scribble() noinline {
    call void @fill()
    ret void
}
define void @fill() noinline {
    %z = alloca [64 x i32], addrspace(5)
    call void @llvm.memset.p5.i32(ptr addrspace(5) %z, i8 0, i32 256, i1 true)
    ret void
}
"""


def kernel(body):
    """Lane %t loads %x, which is its number too, from %mine in the buffer %in, and stores %r."""
    return f"""define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
    entry:
        %t = call i32 @llvm.amdgcn.workitem.id.x()
        %mine = getelementptr i32, ptr addrspace(1) %in, i32 %t
        %x = load i32, ptr addrspace(1) %mine
        %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
        {body}
        store i32 %r, ptr addrspace(1) %to
        ret void
    }}
"""


class CornersTest(unittest.TestCase):
    def check(self, body, expected, others="", gpus=GPUS, compile=isel):
        for gpu in gpus:
            for level in "-O0", "-O2":
                with self.subTest(gpu=gpu, level=level):
                    [result] = simulate(compile(HEADER + others + kernel(body), gpu, level), [LAUNCH])
                    self.assertEqual(unpack(result["buffers"][0], 4), expected)

    def test_one_side_of_a_branch_cuts_the_stack_back(self):
        for targets, expected in ("%early, label %late", [1, 1, 5, 5]), ("%late, label %early", [5, 5, 1, 1]):
            self.check(f"""%mark = call ptr addrspace(5) @llvm.stacksave.p5()
                %count = add i32 %x, 8
                %array = alloca i32, i32 %count, addrspace(5)
                store volatile i32 5, ptr addrspace(5) %array
                %is_low = icmp ult i32 %x, 2
                br i1 %is_low, label {targets}
            early:
                call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
                br label %join
            late:
                call void @scribble()
                %kept = load volatile i32, ptr addrspace(5) %array
                call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
                br label %join
            join:
                %r = phi i32 [ 1, %early ], [ %kept, %late ]""", expected, SCRIBBLE)

    def test_some_lanes_call_while_others_hold_an_array(self):
        self.check("""%mark = call ptr addrspace(5) @llvm.stacksave.p5()
                %is_low = icmp ult i32 %x, 2
                br i1 %is_low, label %grow, label %grown
            grow:
                %count = add i32 %x, 8
                %array = alloca i32, i32 %count, addrspace(5)
                store volatile i32 5, ptr addrspace(5) %array
                br label %grown
            grown:
                %held = phi ptr addrspace(5) [ %array, %grow ], [ poison, %entry ]
                %is_high = icmp uge i32 %t, 2
                br i1 %is_high, label %call, label %called
            call:
                call void @scribble()
                br label %called
            called:
                br i1 %is_low, label %read, label %join
            read:
                %kept = load volatile i32, ptr addrspace(5) %held
                br label %join
            join:
                %r = phi i32 [ 1, %called ], [ %kept, %read ]
                call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)""", [5, 5, 1, 1], SCRIBBLE)

    def test_a_loop_uses_its_stack_again(self):
        """All rounds together would need 4 MB for each lane."""
        self.check("""br label %loop
            loop:
                %i = phi i32 [ 0, %entry ], [ %r, %loop ]
                %mark = call ptr addrspace(5) @llvm.stacksave.p5()
                %count = add i32 %x, 1000
                %array = alloca i32, i32 %count, addrspace(5)
                store volatile i32 %i, ptr addrspace(5) %array
                call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
                %r = add i32 %i, 1
                %is_done = icmp eq i32 %r, 1000
                br i1 %is_done, label %done, label %loop
            done:""", [1000] * LANES)

    def test_lanes_leave_a_loop_with_arrays_of_different_rounds(self):
        self.check("""br label %loop
            loop:
                %i = phi i32 [ 0, %entry ], [ %next, %again ]
                %mark = call ptr addrspace(5) @llvm.stacksave.p5()
                %count = lshr i32 64, %i
                %array = alloca i32, i32 %count, addrspace(5)
                %end = getelementptr i32, ptr addrspace(5) %array, i32 %count
                %last = getelementptr i32, ptr addrspace(5) %end, i32 -1
                store volatile i32 %count, ptr addrspace(5) %last
                %is_done = icmp eq i32 %i, %x
                br i1 %is_done, label %done, label %again
            again:
                call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
                %next = add i32 %i, 1
                br label %loop
            done:
                %more = add i32 %x, 64
                %other = alloca i32, i32 %more, addrspace(5)
                call void @llvm.memset.p5.i32(ptr addrspace(5) %other, i8 0, i32 256, i1 true)
                %r = load volatile i32, ptr addrspace(5) %last""", [64, 32, 16, 8])

    def test_a_byval_argument_with_more_alignment_than_a_frame(self):
        callee = """define i32 @low_bits(ptr addrspace(5) byval([16 x i32]) align 64 %p, <40 x i32> %rest) noinline {
            %address = ptrtoint ptr addrspace(5) %p to i32
            %hidden = call i32 asm "", "=v,0"(i32 %address)
            %low = and i32 %hidden, 63
            %end = getelementptr i32, ptr addrspace(5) %p, i32 15
            %member = load i32, ptr addrspace(5) %end, !invariant.load !{}
            %last = extractelement <40 x i32> %rest, i32 39
            %both = add i32 %member, %last
            %sum = add i32 %both, %low
            ret i32 %sum
        }
        """
        self.check("""%object = alloca [16 x i32], align 64, addrspace(5)
            %small = alloca i32, addrspace(5)
            store volatile i32 1, ptr addrspace(5) %small
            %end = getelementptr i32, ptr addrspace(5) %object, i32 15
            store i32 %x, ptr addrspace(5) %end
            %r = call i32 @low_bits(ptr addrspace(5) byval([16 x i32]) align 64 %object, <40 x i32> splat (i32 100))""",
                   [100, 101, 102, 103], callee)

    def test_masked_lanes_lie_without_padding(self):
        self.check("""%is_on = icmp ne i32 %x, 2
            %mask = insertelement <4 x i1> zeroinitializer, i1 %is_on, i32 1
            %lanes = call <4 x i24> @llvm.masked.load(ptr addrspace(1) %mine, <4 x i1> %mask, <4 x i24> splat (i24 7))
            %second = extractelement <4 x i24> %lanes, i32 1
            %r = zext i24 %second to i32""", [0x100, 0x200, 7, 0x400])
        bits = """%lanes = call <32 x i1> @llvm.masked.load(ptr addrspace(1) %mine, <32 x i1> splat (i1 true),
                                                            <32 x i1> poison)
            %r = bitcast <32 x i1> %lanes to i32"""
        self.check(bits, [0, 1, 2, 3])
        self.assertEqual(interpret(HEADER + kernel(bits), [LAUNCH])[0]["buffers"][0], pack(range(LANES), 4))

    def test_a_load_stays_behind_a_call_that_ends_the_wave(self):
        callee = """define void @end_if(i1 %c) noinline {
            br i1 %c, label %end, label %return
        end:
            call void @llvm.amdgcn.endpgm()
            unreachable
        return:
            ret void
        }
        """
        in_place = """br i1 %is_missing, label %end, label %rest
            end:
                call void @llvm.amdgcn.endpgm()
                br label %rest
            rest:"""
        for ending in "call void @end_if(i1 %is_missing)\nbr label %rest\nrest:", in_place:
            self.check(f"""%zero = load i32, ptr addrspace(1) %in
                    %table = inttoptr i32 %zero to ptr addrspace(4)
                    %is_missing = icmp eq i32 %zero, 0
                    store i32 7, ptr addrspace(1) %to
                    br label %loop
                loop:
                    %sum = phi i32 [ 0, %entry ], [ %r, %rest ]
                    {ending}
                    %entry.value = load i32, ptr addrspace(4) %table
                    %r = add i32 %sum, %entry.value
                    %is_small = icmp ult i32 %r, %x
                    br i1 %is_small, label %loop, label %done
                done:""", [7] * LANES, callee)

    def test_a_generic_address_that_wraps_only_as_a_private_one(self):
        self.check("""%array = alloca [256 x i32], addrspace(5)
            %own = getelementptr i32, ptr addrspace(5) %array, i32 %x
            %value = add i32 %x, 100
            store volatile i32 %value, ptr addrspace(5) %own
            %zero = load i32, ptr addrspace(1) %in
            %far = xor i32 %zero, -512
            %index = or i32 %far, %t
            %generic = addrspacecast ptr addrspace(5) %array to ptr
            %below = getelementptr i32, ptr %generic, i32 %index
            %back = getelementptr nuw i8, ptr %below, i64 2048
            %r = load i32, ptr %back""", [100, 101, 102, 103])

    def test_a_slot_whose_only_variable_index_is_in_an_empty_copy(self):
        self.check("""%other = alloca [4 x i32], addrspace(5)
            %slot = alloca [4 x i32], addrspace(5)
            call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) %slot, ptr addrspace(1) %mine, i32 16, i1 false)
            %within = getelementptr i32, ptr addrspace(5) %slot, i32 %t
            call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %other, ptr addrspace(5) %within, i32 0, i1 false)
            %r = load i32, ptr addrspace(5) %slot""", [0, 1, 2, 3])

    def test_intrinsics_that_give_16_bits(self):
        """The table 15 is the complement of the first source."""
        self.check("""%narrow = trunc i32 %x to i16
            %not = call i16 @llvm.amdgcn.bitop3.i16(i16 %narrow, i16 %narrow, i16 %narrow, i32 15)
            %halved = ashr i16 %not, 1
            %r = sext i16 %halved to i32""", [2**32 - 1] * 2 + [2**32 - 2] * 2, gpus=["gfx950"])
        for compile in isel, llc:
            self.check("""%h = uitofp i32 %x to half
                %mad = call half @llvm.amdgcn.fmad.ftz.f16(half %h, half %h, half 1.0)
                %r = fptoui half %mad to i32""", [1, 2, 5, 10], gpus=["gfx803", "gfx900"], compile=compile)

    def test_booleans_of_assembly_in_vcc(self):
        self.check("""%is_high = icmp ugt i32 %x, 1
            %r = call i32 asm "v_cndmask_b32_e64 $0, 7, 9, $1", "=v,{vcc_lo}"(i1 %is_high)""", [7, 7, 9, 9],
                   gpus=["gfx1030"])
        self.check("""%is_high = call i1 asm "v_cmp_lt_u32 $0, 1, $1", "={vcc_lo},v"(i32 %x)
            %r = select i1 %is_high, i32 9, i32 7""", [7, 7, 9, 9], gpus=["gfx1030"])

    def test_a_lane_mask_in_a_scalar_multiply_add(self):
        """Its addend and its result share a register, so neither can be vcc."""
        zero = "%bits = load i32, ptr addrspace(1) %in\n%zero = bitcast i32 %bits to float\n"
        self.check(zero + """%is_low = icmp ult i32 %t, 2
            %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %is_low)
            %addend = bitcast i32 %mask to float
            %sum = call float @llvm.fma.f32(float %zero, float %zero, float %addend)
            %r = bitcast float %sum to i32""", [0b11] * LANES, gpus=["gfx1201"])
        self.check(zero + f"""%other = xor i32 %bits, {bits_of(1.0, 32) | 0b101}
            %addend = bitcast i32 %other to float
            %sum = call float @llvm.fma.f32(float %zero, float %zero, float %addend)
            %mask = bitcast float %sum to i32
            %is_on = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 %mask)
            %r = select i1 %is_on, i32 %t, i32 9""", [0, 9, 2, 9], gpus=["gfx1201"])

    def test_types_that_have_no_instruction_are_refused(self):
        for type in "bfloat", "<2 x half>":
            text = f"""define {type} @f({type} %a, {type} %b, {type} %c) {{
                %m = call {type} @llvm.amdgcn.fmed3({type} %a, {type} %b, {type} %c)
                ret {type} %m
            }}"""
            with self.assertRaisesRegex(AssertionError, "is not supported"):
                isel(HEADER + text, "gfx942")
        text = """define <8 x i4> @f(ptr addrspace(1) %p, <8 x i1> %mask) {
            %lanes = call <8 x i4> @llvm.masked.load(ptr addrspace(1) %p, <8 x i1> %mask, <8 x i4> poison)
            ret <8 x i4> %lanes
        }"""
        with self.assertRaisesRegex(AssertionError, "needs elements of whole bytes"):
            isel(HEADER + text, "gfx942")


if __name__ == "__main__":
    unittest.main()
