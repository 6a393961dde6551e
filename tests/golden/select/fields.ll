; Bytes and halves that are read in place: the pass fold-fields.
; GPU: gfx700 gfx803 gfx900

define i32 @product(i32 %a, i32 %b) {
  %x = ashr i32 %a, 16
  %y = and i32 %b, 255
  %m = mul i32 %x, %y
  ret i32 %m
}
; EXPECT gfx700:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_ashrrev_i32_e32 v0, 16, v0
;   v_and_b32_e32 v1, 0xff, v1
;   v_mul_i32_i24_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx803 gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_i32_i24_sdwa v0, sext(v0), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:BYTE_0
;   s_setpc_b64 s[30:31]

; Near miss: the field begins within a byte.
define i32 @unaligned(i32 %a, i32 %b) {
  %x = lshr i32 %a, 17
  %s = sub i32 %x, %b
  ret i32 %s
}
; EXPECT gfx700:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshrrev_b32_e32 v0, 17, v0
;   v_sub_i32_e32 v0, vcc, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx803:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshrrev_b32_e32 v0, 17, v0
;   v_sub_u32_e32 v0, vcc, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshrrev_b32_e32 v0, 17, v0
;   v_sub_u32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]

; Near miss: the store needs the field as it is.
define i32 @kept(i32 %a, i32 %b, ptr addrspace(3) %p) {
  %x = lshr i32 %a, 24
  store i32 %x, ptr addrspace(3) %p
  %s = sub i32 %x, %b
  ret i32 %s
}
; EXPECT gfx700:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_lshrrev_b32_e32 v0, 24, v0
;   ds_write_b32 v2, v0
;   v_sub_i32_e32 v0, vcc, v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx803:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_lshrrev_b32_e32 v0, 24, v0
;   ds_write_b32 v2, v0
;   v_sub_u32_e32 v0, vcc, v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshrrev_b32_e32 v0, 24, v0
;   ds_write_b32 v2, v0
;   v_sub_u32_e32 v0, v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
