; What the generations of RDNA add.
; GPU: gfx1030 gfx1100 gfx1201

; Uniform floats stay in the scalar unit from RDNA 3.5 on, and RDNA 4 has their reciprocals too.
define float @uniform(float inreg %a, float inreg %b, float %c) {
  %p = fmul float %a, %b
  %r = call float @llvm.amdgcn.rcp.f32(float %p)
  %s = fadd float %r, %c
  ret float %s
}
; EXPECT gfx1030:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_mul_f32_e64 v1, s16, s17
;   v_rcp_f32_e32 v1, v1
;   v_add_f32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_mul_f32_e64 v1, s0, s1
;   s_delay_alu 0x2a1
;   v_rcp_f32_e32 v1, v1
;   s_waitcnt_depctr 0xfff
;   v_add_f32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]
; EXPECT gfx1201:
;   s_wait_loadcnt 0x0
;   s_wait_storecnt 0x0
;   s_wait_dscnt 0x0
;   s_wait_kmcnt 0x0
;   s_wait_expcnt 0x0
;   s_mul_f32 s0, s0, s1
;   s_wait_alu 0xfffe
;   v_s_rcp_f32 s0, s0
;   s_wait_alu 0xf1ff
;   s_delay_alu 0x5
;   v_add_f32_e32 v0, s0, v0
;   s_setpc_b64 s[30:31]

; Near miss: doubles.
define double @uniform_double(double inreg %a) {
  %p = fmul double %a, %a
  ret double %p
}
; EXPECT gfx1030:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_mul_f64 v[0:1], s[16:17], s[16:17]
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_mul_f64 v[0:1], s[0:1], s[0:1]
;   s_setpc_b64 s[30:31]
; EXPECT gfx1201:
;   s_wait_loadcnt 0x0
;   s_wait_storecnt 0x0
;   s_wait_dscnt 0x0
;   s_wait_kmcnt 0x0
;   s_wait_expcnt 0x0
;   v_mul_f64_e64 v[0:1], s[0:1], s[0:1]
;   s_setpc_b64 s[30:31]

; A high half is read in place: by SDWA, or on RDNA 3 by its name.
define float @high_half(<2 x half> %a) {
  %h = extractelement <2 x half> %a, i32 1
  %f = fpext half %h to float
  ret float %f
}
; EXPECT gfx1030:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_cvt_f32_f16_sdwa v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_cvt_f32_f16_e32 v0, v0.h
;   s_setpc_b64 s[30:31]
; EXPECT gfx1201:
;   s_wait_loadcnt 0x0
;   s_wait_storecnt 0x0
;   s_wait_dscnt 0x0
;   s_wait_kmcnt 0x0
;   s_wait_expcnt 0x0
;   v_lshrrev_b32_e32 v0, 16, v0
;   s_delay_alu 0x1
;   v_cvt_f32_f16_e32 v0, v0
;   s_setpc_b64 s[30:31]

define i32 @clamp(i32 %a, i32 %low, i32 %high) {
  %above = call i32 @llvm.smax.i32(i32 %a, i32 %low)
  %within = call i32 @llvm.smin.i32(i32 %above, i32 %high)
  ret i32 %within
}
; EXPECT gfx1030:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_max_i32_e32 v0, v0, v1
;   v_min_i32_e32 v0, v2, v0
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_maxmin_i32 v0, v0, v1, v2
;   s_setpc_b64 s[30:31]
; EXPECT gfx1201:
;   s_wait_loadcnt 0x0
;   s_wait_storecnt 0x0
;   s_wait_dscnt 0x0
;   s_wait_kmcnt 0x0
;   s_wait_expcnt 0x0
;   v_maxmin_i32 v0, v0, v1, v2
;   s_setpc_b64 s[30:31]

define i64 @sum(ptr addrspace(4) inreg %p) {
  %both = load <2 x i64>, ptr addrspace(4) %p
  %a = extractelement <2 x i64> %both, i32 0
  %b = extractelement <2 x i64> %both, i32 1
  %s = add i64 %a, %b
  ret i64 %s
}
; EXPECT gfx1030:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   s_load_dwordx4 s[4:7], s[16:17], 0x0
;   s_waitcnt lgkmcnt(0)
;   s_add_u32 s4, s4, s6
;   s_addc_u32 s5, s5, s7
;   v_mov_b32_e32 v0, s4
;   v_mov_b32_e32 v1, s5
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   s_load_b128 s[0:3], s[0:1], 0x0
;   s_waitcnt lgkmcnt(0)
;   s_add_u32 s0, s0, s2
;   s_addc_u32 s1, s1, s3
;   v_dual_mov_b32 v0, s0 :: v_dual_mov_b32 v1, s1
;   s_setpc_b64 s[30:31]
; EXPECT gfx1201:
;   s_wait_loadcnt 0x0
;   s_wait_storecnt 0x0
;   s_wait_dscnt 0x0
;   s_wait_kmcnt 0x0
;   s_wait_expcnt 0x0
;   s_load_b128 s[0:3], s[0:1], 0x0
;   s_wait_kmcnt 0x0
;   s_add_nc_u64 s[0:1], s[0:1], s[2:3]
;   s_wait_alu 0xfffe
;   v_dual_mov_b32 v0, s0 :: v_dual_mov_b32 v1, s1
;   s_setpc_b64 s[30:31]
