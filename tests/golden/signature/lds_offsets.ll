; LDS addresses of the form C - x: Selector::match_lds_address.
; GPU: gfx600 gfx900

; 65535 is the largest offset.
define void @largest(i32 %x, i8 %v) {
  %a = sub i32 65535, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i8 %v, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_sub_i32_e32 v0, vcc, 0xffff, v0
;   ds_write_b8 v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_e32 v0, 0, v0
;   ds_write_b8 v0, v1 offset:65535
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: 65536.
define void @too_large(i32 %x, i8 %v) {
  %a = sub i32 65536, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i8 %v, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_sub_i32_e32 v0, vcc, 0x10000, v0
;   ds_write_b8 v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_e32 v0, 0x10000, v0
;   ds_write_b8 v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; A load and an atomic share one negation.
define i32 @shared(i32 %x, i32 %v) {
  %a = sub i32 300, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  %a2 = sub i32 700, %x
  %p2 = inttoptr i32 %a2 to ptr addrspace(3)
  %r = load i32, ptr addrspace(3) %p
  %old = atomicrmw add ptr addrspace(3) %p2, i32 %v syncscope("workgroup") monotonic
  ret i32 %r
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_sub_i32_e32 v2, vcc, 0x12c, v0
;   ds_read_b32 v2, v2
;   v_sub_i32_e32 v0, vcc, 0x2bc, v0
;   ds_add_u32 v0, v1
;   s_waitcnt lgkmcnt(0)
;   v_mov_b32_e32 v0, v2
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_e32 v0, 0, v0
;   ds_read_b32 v2, v0 offset:300
;   ds_add_u32 v0, v1 offset:700
;   s_waitcnt lgkmcnt(0)
;   v_mov_b32_e32 v0, v2
;   s_setpc_b64 s[30:31]

; Two addresses have offsets that count elements.
define void @pair(i32 %x, i64 %v) {
  %a = sub i32 1016, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i64 %v, ptr addrspace(3) %p, align 4
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_sub_i32_e32 v3, vcc, 0x3f8, v0
;   ds_write_b32 v3, v1
;   v_sub_i32_e32 v0, vcc, 0x3fc, v0
;   ds_write_b32 v0, v2
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_e32 v0, 0, v0
;   ds_write2_b32 v0, v1, v2 offset0:254 offset1:255
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: the second offset would be 256.
define void @pair_too_far(i32 %x, i64 %v) {
  %a = sub i32 1020, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i64 %v, ptr addrspace(3) %p, align 4
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_sub_i32_e32 v3, vcc, 0x3fc, v0
;   ds_write_b32 v3, v1
;   v_sub_i32_e32 v0, vcc, 0x400, v0
;   ds_write_b32 v0, v2
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_e32 v0, 0x3fc, v0
;   ds_write2_b32 v0, v1, v2 offset1:1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: the constant is no multiple of the element size.
define void @pair_not_elements(i32 %x, i64 %v) {
  %a = sub i32 1015, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i64 %v, ptr addrspace(3) %p, align 4
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_sub_i32_e32 v3, vcc, 0x3f7, v0
;   ds_write_b32 v3, v1
;   v_sub_i32_e32 v0, vcc, 0x3fb, v0
;   ds_write_b32 v0, v2
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_sub_u32_e32 v0, 0x3f7, v0
;   ds_write2_b32 v0, v1, v2 offset1:1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; gfx600 folds onto a base that is known not to be negative.
define void @known_sign(i32 %y, i32 %v) {
  %low = and i32 %y, 252
  %x = or i32 %low, -256
  %a = sub i32 64, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i32 %v, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_and_b32_e32 v0, 0xfc, v0
;   v_or_b32_e32 v0, 0xffffff00, v0
;   v_sub_i32_e32 v0, vcc, 0, v0
;   ds_write_b32 v0, v1 offset:64
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_and_b32_e32 v0, 0xfc, v0
;   v_or_b32_e32 v0, 0xffffff00, v0
;   v_sub_u32_e32 v0, 0, v0
;   ds_write_b32 v0, v1 offset:64
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; A constant address needs only a zero.
define void @constant(i32 %v) {
  store i32 %v, ptr addrspace(3) inttoptr (i32 2048 to ptr addrspace(3))
  ret void
}
; EXPECT gfx600:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 m0, -1
;   v_mov_b32_e32 v1, 0
;   ds_write_b32 v1, v0 offset:2048
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mov_b32_e32 v1, 0
;   ds_write_b32 v1, v0 offset:2048
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
