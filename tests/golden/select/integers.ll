; Integer rules that known bits decide.
; GPU: gfx900

; Both factors fit 24 bits.
define i32 @u24(i32 %a, i32 %b) {
  %x = and i32 %a, 4095
  %y = lshr i32 %b, 8
  %m = mul i32 %x, %y
  ret i32 %m
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_and_b32_e32 v0, 0xfff, v0
;   v_lshrrev_b32_e32 v1, 8, v1
;   v_mul_u32_u24_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]

; Near miss: 25 bits.
define i32 @u25(i32 %a, i32 %b) {
  %x = and i32 %a, 4095
  %y = lshr i32 %b, 7
  %m = mul i32 %x, %y
  ret i32 %m
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_and_b32_e32 v0, 0xfff, v0
;   v_lshrrev_b32_e32 v1, 7, v1
;   v_mul_lo_u32 v0, v0, v1
;   s_setpc_b64 s[30:31]

; No user needs the bits that the mask clears.
define void @undemanded(ptr addrspace(3) %p, i32 %a) {
  %x = and i32 %a, 511
  %t = trunc i32 %x to i8
  store i8 %t, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_write_b8 v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: one does.
define i32 @demanded(ptr addrspace(3) %p, i32 %a) {
  %x = and i32 %a, 511
  %t = trunc i32 %x to i8
  store i8 %t, ptr addrspace(3) %p
  ret i32 %x
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_and_b32_e32 v1, 0x1ff, v1
;   ds_write_b8 v0, v1
;   v_mov_b32_e32 v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Division by a constant.
define i32 @by_seven(i32 %a) {
  %r = udiv i32 %a, 7
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 s4, 0x24924925
;   v_mul_hi_u32 v1, v0, s4
;   v_sub_u32_e32 v0, v0, v1
;   v_lshrrev_b32_e32 v0, 1, v0
;   v_add_u32_e32 v0, v1, v0
;   v_lshrrev_b32_e32 v0, 2, v0
;   s_setpc_b64 s[30:31]

; An index that fits 32 bits is scaled and added at once.
define i32 @address(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mad_i64_i32 v[0:1], s[4:5], v2, 4, v[0:1]
;   global_load_dword v0, v[0:1], off
;   s_waitcnt vmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: one that does not.
define i32 @wide_address(ptr addrspace(1) %p, i64 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshlrev_b64 v[2:3], 2, v[2:3]
;   v_add_co_u32_e32 v4, vcc, v0, v2
;   v_addc_co_u32_e32 v5, vcc, v1, v3, vcc
;   global_load_dword v0, v[4:5], off
;   s_waitcnt vmcnt(0)
;   s_setpc_b64 s[30:31]

; Two shifts and an addition are faster than a multiply.
define i32 @factor_of_two_bits(i32 %x) {
  %r = mul i32 %x, 24
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_lshl_add_u32 v0, v0, 1, v0
;   v_lshlrev_b32_e32 v0, 3, v0
;   s_setpc_b64 s[30:31]

define i32 @factor_of_three_bits(i32 %x) {
  %r = mul i32 %x, 25
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_lo_u32 v0, v0, 25
;   s_setpc_b64 s[30:31]
