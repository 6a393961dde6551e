; Sums that stop at the ends of their range.
; GPU: gfx803 gfx900

define i32 @word(i32 %a, i32 %b) {
  %s = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  ret i32 %s
}
; EXPECT gfx803:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_add_u32_e32 v2, vcc, v0, v1
;   v_cmp_lt_i32_e32 vcc, v2, v0
;   v_cmp_lt_i32_e64 s[4:5], v1, 0
;   s_xor_b64 vcc, vcc, s[4:5]
;   v_ashrrev_i32_e32 v0, 31, v0
;   v_xor_b32_e32 v0, 0x7fffffff, v0
;   v_cndmask_b32_e32 v0, v2, v0, vcc
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_add_i32 v0, v0, v1 clamp
;   s_setpc_b64 s[30:31]

define <2 x i16> @halves(<2 x i16> %a, <2 x i16> %b) {
  %h = lshr <2 x i16> %b, splat (i16 1)
  %s = call <2 x i16> @llvm.usub.sat.v2i16(<2 x i16> %a, <2 x i16> %h)
  ret <2 x i16> %s
}
; EXPECT gfx803:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_bfe_u32 v2, v1, 1, 15
;   v_lshrrev_b32_e32 v1, 17, v1
;   v_max_u32_sdwa v3, v2, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_0
;   v_sub_u32_e32 v2, vcc, v3, v2
;   v_max_u32_sdwa v0, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD
;   v_sub_u32_e32 v0, vcc, v0, v1
;   s_mov_b32 s4, 0x5040100
;   v_perm_b32 v0, v0, v2, s4
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 s4, 0x10001
;   v_pk_lshrrev_b16 v1, s4, v1
;   v_pk_sub_u16 v0, v0, v1 clamp
;   s_setpc_b64 s[30:31]

; Near miss: no instruction saturates at a byte, so the exact sum is clamped.
define i8 @byte(i8 %a, i8 %b) {
  %s = call i8 @llvm.ssub.sat.i8(i8 %a, i8 %b)
  ret i8 %s
}
; EXPECT gfx803:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_bfe_i32 v0, v0, 0, 8
;   v_bfe_i32 v1, v1, 0, 8
;   v_sub_u32_e32 v0, vcc, v0, v1
;   v_max_i32_e32 v0, 0xffffff80, v0
;   v_min_i32_e32 v0, 0x7f, v0
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_sdwa v0, sext(v0), sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_0
;   v_max_i32_e32 v0, 0xffffff80, v0
;   v_min_i32_e32 v0, 0x7f, v0
;   s_setpc_b64 s[30:31]
