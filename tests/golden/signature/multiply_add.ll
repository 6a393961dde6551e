; The 64-bit multiply-add: the rules mad-u64-u32, mad-i64-i32 and mad-with-cross-products.
; GPU: gfx600 gfx900

; Both factors fit 32 unsigned bits.
define i64 @unsigned(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v4, v0, v1
;   v_mul_hi_u32 v0, v0, v1
;   v_add_i32_e32 v1, vcc, v2, v4
;   v_addc_u32_e32 v0, vcc, v3, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[0:1], s[4:5], v0, v1, v[2:3]
;   s_setpc_b64 s[30:31]

; The product may be the second operand.
define i64 @commuted(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %c, %m
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v4, v0, v1
;   v_mul_hi_u32 v0, v0, v1
;   v_add_i32_e32 v1, vcc, v2, v4
;   v_addc_u32_e32 v0, vcc, v3, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[0:1], s[4:5], v0, v1, v[2:3]
;   s_setpc_b64 s[30:31]

; Only sign bits show that the factors fit.
define i64 @signed(i64 %a, i64 %b, i64 %c) {
  %x = ashr i64 %a, 32
  %y = ashr i64 %b, 35
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_ashrrev_i32_e32 v0, 3, v3
;   v_mul_lo_u32 v2, v1, v0
;   v_mul_hi_i32 v0, v1, v0
;   v_add_i32_e32 v1, vcc, v4, v2
;   v_addc_u32_e32 v0, vcc, v5, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_ashrrev_i32_e32 v0, 3, v3
;   v_mad_i64_i32 v[0:1], s[4:5], v1, v0, v[4:5]
;   s_setpc_b64 s[30:31]

; Near miss: a signed factor with a full unsigned one needs a cross product.
define i64 @mixed(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_ashrrev_i32_e32 v4, 31, v0
;   v_mul_lo_u32 v5, v0, v1
;   v_mul_hi_u32 v0, v0, v1
;   v_mul_lo_u32 v1, v1, v4
;   v_add_i32_e32 v0, vcc, v0, v1
;   v_add_i32_e32 v1, vcc, v2, v5
;   v_addc_u32_e32 v0, vcc, v3, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_ashrrev_i32_e32 v4, 31, v0
;   v_mad_u64_u32 v[2:3], s[4:5], v0, v1, v[2:3]
;   v_mul_lo_u32 v0, v1, v4
;   v_add_u32_e32 v1, v3, v0
;   v_mov_b32_e32 v0, v2
;   s_setpc_b64 s[30:31]

; Near miss: so does a factor of 33 bits.
define i64 @bits_33(i64 %a, i64 %b, i64 %c) {
  %x = lshr i64 %a, 31
  %y = lshr i64 %b, 32
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshr_b64 v[6:7], v[0:1], 31
;   v_alignbit_b32 v0, v1, v0, 31
;   v_mul_lo_u32 v1, v3, v0
;   v_mul_hi_u32 v0, v3, v0
;   v_mul_lo_u32 v2, v3, v7
;   v_add_i32_e32 v0, vcc, v0, v2
;   v_add_i32_e32 v1, vcc, v4, v1
;   v_addc_u32_e32 v0, vcc, v5, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshrrev_b64 v[6:7], 31, v[0:1]
;   v_alignbit_b32 v0, v1, v0, 31
;   v_mad_u64_u32 v[0:1], s[4:5], v3, v0, v[4:5]
;   v_mul_lo_u32 v2, v3, v7
;   v_add_u32_e32 v1, v1, v2
;   s_setpc_b64 s[30:31]

; Any width from 33 to 64 bits qualifies.
define i48 @bits_48(i32 %a, i32 %b, i48 %c) {
  %x = zext i32 %a to i48
  %y = zext i32 %b to i48
  %m = mul i48 %x, %y
  %r = add i48 %m, %c
  ret i48 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v4, v0, v1
;   v_mul_hi_u32 v0, v0, v1
;   v_add_i32_e32 v1, vcc, v2, v4
;   v_addc_u32_e32 v0, vcc, v3, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[0:1], s[4:5], v0, v1, v[2:3]
;   s_setpc_b64 s[30:31]

; Near miss: 32 bits do not.
define i32 @bits_32(i32 %x, i32 %y, i32 %c) {
  %m = mul i32 %x, %y
  %r = add i32 %m, %c
  ret i32 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v0, v0, v1
;   v_add_i32_e32 v0, vcc, v2, v0
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v0, v0, v1
;   v_add_u32_e32 v0, v2, v0
;   s_setpc_b64 s[30:31]

; Two sums each repeat the product.
define i64 @two_sums(i32 %a, i32 %b, i64 %c, i64 %d) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %p = add i64 %m, %c
  %q = add i64 %m, %d
  %r = xor i64 %p, %q
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v6, v0, v1
;   v_mul_hi_u32 v0, v0, v1
;   v_add_i32_e32 v1, vcc, v2, v6
;   v_addc_u32_e32 v2, vcc, v3, v0, vcc
;   v_add_i32_e32 v3, vcc, v4, v6
;   v_addc_u32_e32 v0, vcc, v5, v0, vcc
;   v_xor_b32_e32 v1, v1, v3
;   v_xor_b32_e32 v0, v2, v0
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[2:3], s[4:5], v0, v1, v[2:3]
;   v_mad_u64_u32 v[0:1], s[4:5], v0, v1, v[4:5]
;   v_xor_b32_e32 v0, v2, v0
;   v_xor_b32_e32 v1, v3, v1
;   s_setpc_b64 s[30:31]

; Near miss: a product that is needed by itself is made once.
define i64 @product_escapes(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %p = add i64 %m, %c
  %r = xor i64 %p, %m
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v4, v0, v1
;   v_mul_hi_u32 v0, v0, v1
;   v_add_i32_e32 v1, vcc, v2, v4
;   v_addc_u32_e32 v2, vcc, v3, v0, vcc
;   v_xor_b32_e32 v1, v4, v1
;   v_xor_b32_e32 v0, v0, v2
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[0:1], s[4:5], v0, v1, 0
;   v_add_co_u32_e32 v2, vcc, v2, v0
;   v_addc_co_u32_e32 v3, vcc, v3, v1, vcc
;   v_xor_b32_e32 v0, v0, v2
;   v_xor_b32_e32 v1, v1, v3
;   s_setpc_b64 s[30:31]

; Each lane of a vector qualifies.
define <2 x i64> @lanes(<2 x i32> %a, <2 x i32> %b, <2 x i64> %c) {
  %x = zext <2 x i32> %a to <2 x i64>
  %y = zext <2 x i32> %b to <2 x i64>
  %m = mul <2 x i64> %x, %y
  %r = add <2 x i64> %m, %c
  ret <2 x i64> %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v8, v0, v2
;   v_mul_hi_u32 v0, v0, v2
;   v_add_i32_e32 v2, vcc, v4, v8
;   v_addc_u32_e32 v0, vcc, v5, v0, vcc
;   v_mul_lo_u32 v4, v1, v3
;   v_mul_hi_u32 v1, v1, v3
;   v_add_i32_e32 v3, vcc, v6, v4
;   v_addc_u32_e32 v1, vcc, v7, v1, vcc
;   v_xor_b32_e32 v0, v0, v2
;   v_xor_b32_e32 v2, v0, v2
;   v_xor_b32_e32 v0, v0, v2
;   v_xor_b32_e32 v2, v2, v3
;   v_xor_b32_e32 v3, v2, v3
;   v_xor_b32_e32 v2, v2, v3
;   v_xor_b32_e32 v3, v3, v1
;   v_xor_b32_e32 v1, v3, v1
;   v_xor_b32_e32 v3, v3, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[4:5], s[4:5], v0, v2, v[4:5]
;   v_mad_u64_u32 v[2:3], s[4:5], v1, v3, v[6:7]
;   v_mov_b32_e32 v0, v4
;   v_mov_b32_e32 v1, v5
;   s_setpc_b64 s[30:31]

; The halves of an i128 are made of the same instruction.
define i128 @bits_128(i32 %a, i32 %b, i128 %c) {
  %x = zext i32 %a to i128
  %y = zext i32 %b to i128
  %m = mul i128 %x, %y
  %r = add i128 %m, %c
  ret i128 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v6, v0, v1
;   v_mul_hi_u32 v7, v0, v1
;   v_add_i32_e32 v0, vcc, v2, v6
;   v_addc_u32_e32 v1, vcc, v3, v7, vcc
;   v_cmp_lt_u64_e32 vcc, v[0:1], v[6:7]
;   v_cndmask_b32_e64 v2, 0, 1, vcc
;   v_add_i32_e32 v2, vcc, v4, v2
;   v_addc_u32_e32 v3, vcc, 0, v5, vcc
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_u64_u32 v[0:1], s[4:5], v0, v1, 0
;   v_add_co_u32_e32 v6, vcc, v2, v0
;   v_addc_co_u32_e32 v7, vcc, v3, v1, vcc
;   v_cmp_lt_u64_e32 vcc, v[6:7], v[0:1]
;   v_cndmask_b32_e64 v0, 0, 1, vcc
;   v_add_co_u32_e32 v2, vcc, v4, v0
;   v_addc_co_u32_e32 v3, vcc, 0, v5, vcc
;   v_mov_b32_e32 v0, v6
;   v_mov_b32_e32 v1, v7
;   s_setpc_b64 s[30:31]

; Uniform operands stay scalar where the GPU has a scalar high multiply.
define i64 @uniform(i32 inreg %a, i32 inreg %b, i64 inreg %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mul_i32 s4, s16, s17
;   v_mov_b32_e32 v0, s17
;   v_mul_hi_u32 v0, s16, v0
;   v_mov_b32_e32 v1, s4
;   v_add_i32_e32 v1, vcc, s18, v1
;   v_mov_b32_e32 v2, s19
;   v_addc_u32_e32 v0, vcc, v2, v0, vcc
;   v_xor_b32_e32 v0, v0, v1
;   v_xor_b32_e32 v1, v0, v1
;   v_xor_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mul_i32 s4, s16, s17
;   s_mul_hi_u32 s5, s16, s17
;   s_add_u32 s4, s18, s4
;   s_addc_u32 s5, s19, s5
;   v_mov_b32_e32 v0, s4
;   v_mov_b32_e32 v1, s5
;   s_setpc_b64 s[30:31]
