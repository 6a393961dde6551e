; Two lanes at a time.
; GPU: gfx900 gfx942

; The lanes lie side by side.
define <2 x i16> @sums(<2 x i16> %a, <2 x i16> %b) {
  %r = add <2 x i16> %a, %b
  ret <2 x i16> %r
}
; EXPECT gfx900 gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_pk_add_u16 v0, v0, v1
;   s_setpc_b64 s[30:31]

; So do these, where the GPU packs floats.
define void @products(ptr addrspace(3) %p) {
  %a = load <2 x float>, ptr addrspace(3) %p
  %r = fmul <2 x float> %a, %a
  store <2 x float> %r, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b64 v[1:2], v0
;   s_waitcnt lgkmcnt(0)
;   v_mul_f32_e32 v3, v1, v1
;   v_mul_f32_e32 v4, v2, v2
;   ds_write_b64 v0, v[3:4]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b64 v[2:3], v0
;   s_waitcnt lgkmcnt(0)
;   v_pk_mul_f32 v[2:3], v[2:3], v[2:3]
;   ds_write_b64 v0, v[2:3]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: these would have to be gathered.
define void @crossed(ptr addrspace(3) %p) {
  %a = load <4 x float>, ptr addrspace(3) %p
  %b = shufflevector <4 x float> %a, <4 x float> poison, <2 x i32> <i32 0, i32 3>
  %r = fmul <2 x float> %b, %b
  store <2 x float> %r, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b128 v[1:4], v0
;   s_waitcnt lgkmcnt(0)
;   v_mul_f32_e32 v1, v1, v1
;   v_mul_f32_e32 v2, v4, v4
;   ds_write_b64 v0, v[1:2]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b128 v[2:5], v0
;   s_waitcnt lgkmcnt(0)
;   v_mul_f32_e32 v2, v2, v2
;   v_mul_f32_e32 v3, v5, v5
;   ds_write_b64 v0, v[2:3]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Two separate operations on neighbouring words become one.
define void @neighbours(ptr addrspace(3) %p, float %k) {
  %a = load <2 x float>, ptr addrspace(3) %p
  %x = extractelement <2 x float> %a, i32 0
  %y = extractelement <2 x float> %a, i32 1
  %s = fmul float %x, %k
  %t = fmul float %y, %k
  %low = insertelement <2 x float> poison, float %s, i32 0
  %both = insertelement <2 x float> %low, float %t, i32 1
  store <2 x float> %both, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b64 v[2:3], v0
;   s_waitcnt lgkmcnt(0)
;   v_mul_f32_e32 v4, v1, v2
;   v_mul_f32_e32 v5, v1, v3
;   ds_write_b64 v0, v[4:5]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b64 v[2:3], v0
;   v_mov_b32_e32 v4, v1
;   s_waitcnt lgkmcnt(0)
;   v_pk_mul_f32 v[2:3], v[4:5], v[2:3] op_sel_hi:[0,1]
;   ds_write_b64 v0, v[2:3]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Not if the second needs the first.
define void @chained(ptr addrspace(3) %p, float %k) {
  %a = load <2 x float>, ptr addrspace(3) %p
  %x = extractelement <2 x float> %a, i32 0
  %y = extractelement <2 x float> %a, i32 1
  %s = fmul float %x, %k
  %t = fmul float %y, %s
  %low = insertelement <2 x float> poison, float %s, i32 0
  %both = insertelement <2 x float> %low, float %t, i32 1
  store <2 x float> %both, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b64 v[2:3], v0
;   s_waitcnt lgkmcnt(0)
;   v_mul_f32_e32 v1, v1, v2
;   v_mul_f32_e32 v2, v3, v1
;   ds_write_b64 v0, v[1:2]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b64 v[2:3], v0
;   s_waitcnt lgkmcnt(0)
;   v_mul_f32_e32 v4, v1, v2
;   v_mul_f32_e32 v5, v3, v4
;   ds_write_b64 v0, v[4:5]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]
