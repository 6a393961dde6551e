; The rules uniform-terms-first and add-boolean.
; GPU: gfx900

; The uniform terms meet first.
define i32 @uniform_first(i32 inreg %a, i32 %v, i32 inreg %b) {
  %t = add i32 %a, %v
  %r = add i32 %t, %b
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_add_i32 s16, s16, s17
;   v_add_u32_e32 v0, s16, v0
;   s_setpc_b64 s[30:31]

; Near miss: the inner sum is needed anyway.
define i32 @inner_sum_escapes(i32 inreg %a, i32 %v, i32 inreg %b) {
  %t = add i32 %a, %v
  %s = add i32 %t, %b
  %r = and i32 %s, %t
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_add_u32_e32 v0, s16, v0
;   v_add_u32_e32 v1, s17, v0
;   v_and_b32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]

; A comparison is a carry.
define i32 @carry(i32 %x, i32 %a, i32 %b) {
  %c = icmp ult i32 %a, %b
  %one = zext i1 %c to i32
  %r = add i32 %x, %one
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cmp_lt_u32_e32 vcc, v1, v2
;   v_addc_co_u32_e32 v0, vcc, 0, v0, vcc
;   s_setpc_b64 s[30:31]

; Near miss: two is no carry.
define i32 @no_carry(i32 %x, i32 %a, i32 %b) {
  %c = icmp ult i32 %a, %b
  %two = select i1 %c, i32 2, i32 0
  %r = add i32 %x, %two
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cmp_lt_u32_e32 vcc, v1, v2
;   v_cndmask_b32_e64 v1, 0, 2, vcc
;   v_add_u32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
