; The passes fold-literals and shrink-encodings.
; GPU: gfx803 gfx900

; One literal goes into every use, and its move goes.
define i32 @every_use(i32 %a, i32 %b, i32 inreg %c) {
  %x = and i32 %a, 74565
  %y = xor i32 %b, 74565
  %z = or i32 %c, 74565
  %s = sub i32 %x, %y
  %r = sub i32 %s, %z
  ret i32 %r
}
; EXPECT gfx803:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_and_b32_e32 v0, 0x12345, v0
;   v_xor_b32_e32 v1, 0x12345, v1
;   s_or_b32 s4, s16, 0x12345
;   v_sub_u32_e32 v0, vcc, v0, v1
;   v_subrev_u32_e32 v0, vcc, s4, v0
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_and_b32_e32 v0, 0x12345, v0
;   v_xor_b32_e32 v1, 0x12345, v1
;   s_or_b32 s4, s16, 0x12345
;   v_sub_u32_e32 v0, v0, v1
;   v_subrev_u32_e32 v0, s4, v0
;   s_setpc_b64 s[30:31]

; A comparison commutes to take it.
define i1 @commuted(i32 %a) {
  %r = icmp ult i32 %a, 74565
  ret i1 %r
}
; EXPECT gfx803 gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cmp_gt_u32_e32 vcc, 0x12345, v0
;   v_cndmask_b32_e64 v0, 0, 1, vcc
;   s_setpc_b64 s[30:31]

; Near miss: a 64-bit encoding has no room.
define i32 @no_room(i32 %a) {
  %r = mul i32 %a, 124076833
  ret i32 %r
}
; EXPECT gfx803 gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 s4, 0x7654321
;   v_mul_lo_u32 v0, v0, s4
;   s_setpc_b64 s[30:31]

; Near miss: the lane mask takes the constant bus.
define i32 @bus_taken(i32 %a, i32 %b) {
  %c = icmp eq i32 %a, %b
  %r = select i1 %c, i32 74565, i32 %b
  ret i32 %r
}
; EXPECT gfx803 gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cmp_eq_u32_e32 vcc, v0, v1
;   v_mov_b32_e32 v0, 0x12345
;   v_cndmask_b32_e32 v0, v1, v0, vcc
;   s_setpc_b64 s[30:31]

; Short scalar forms.
define i32 @addk_and_mulk(i32 inreg %a, i32 inreg %b) {
  %x = add i32 %a, 1000
  %y = mul i32 %b, 1001
  %r = xor i32 %x, %y
  ret i32 %r
}
; EXPECT gfx803 gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_addk_i32 s16, 0x3e8
;   s_mulk_i32 s17, 0x3e9
;   s_xor_b32 s4, s16, s17
;   v_mov_b32_e32 v0, s4
;   s_setpc_b64 s[30:31]

; The mirror image of an inline constant.
define i32 @reversed() {
  ret i32 -2147483648
}
; EXPECT gfx803 gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_bfrev_b32_e32 v0, 1
;   s_setpc_b64 s[30:31]
