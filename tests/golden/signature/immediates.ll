; The pass fold-immediates.
; GPU: gfx900

; A constant that a vector register needs never passes through a scalar one.
define void @into_copy(ptr addrspace(3) %p) {
  store i64 320254236771105, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mov_b32_e32 v1, 0x54321
;   v_mov_b32_e32 v2, 0x12345
;   ds_write_b64 v0, v[1:2]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; A frame offset is such a constant in a kernel.
define amdgpu_kernel void @frame_offset() {
  %a = alloca [20 x i32], addrspace(5)
  %b = alloca i32, addrspace(5)
  store volatile ptr addrspace(5) %b, ptr addrspace(5) %a
  ret void
}
; EXPECT gfx900:
;   s_add_u32 s0, s0, s5
;   s_addc_u32 s1, s1, 0
;   v_mov_b32_e32 v0, 0x50
;   buffer_store_dword v0, off, s[0:3], 0
;   s_waitcnt vmcnt(0)
;   s_endpgm

; Near miss: a scalar that is no constant is copied.
define void @no_constant(ptr addrspace(3) %p, i32 inreg %v) {
  store i32 %v, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mov_b32_e32 v1, s16
;   ds_write_b32 v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; A constant addend.
define float @madak(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %m = fmul float %a, %b
  %r = fadd float %m, 11.0
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_madak_f32 v0, v0, v1, 0x41300000
;   s_setpc_b64 s[30:31]

; A constant factor.
define float @madmk(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %m = fmul float %a, 11.0
  %r = fadd float %m, %b
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_madmk_f32 v0, v0, 0x41300000, v1
;   s_setpc_b64 s[30:31]

; Near miss: those forms have no source modifiers.
define float @modifier(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %abs = call float @llvm.fabs.f32(float %a)
  %m = fmul float %abs, %b
  %r = fadd float %m, 11.0
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 s4, 0x41300000
;   v_mad_f32 v0, v1, |v0|, s4
;   s_setpc_b64 s[30:31]

; Near miss: they flush denormals.
define float @denormals(float %a, float %b) {
  %m = fmul float %a, %b
  %r = fadd float %m, 11.0
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_f32_e32 v0, v0, v1
;   v_add_f32_e32 v0, 0x41300000, v0
;   s_setpc_b64 s[30:31]
