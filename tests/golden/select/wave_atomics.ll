; Atomics that all lanes make on one address.
; GPU: gfx942

; One lane adds the number of all.
define amdgpu_kernel void @counter(ptr addrspace(3) %p) {
  %old = atomicrmw add ptr addrspace(3) %p, i32 1 monotonic
  ret void
}
; EXPECT gfx942:
;   s_load_dword s0, s[0:1], 0x0
;   s_and_b64 s[2:3], -1, exec
;   s_bcnt1_i32_b64 s1, s[2:3]
;   v_mbcnt_lo_u32_b32 v0, s2, 0
;   v_mbcnt_hi_u32_b32 v0, s3, v0
;   v_cmp_eq_u32_e32 vcc, 0, v0
;   s_and_saveexec_b64 s[2:3], vcc
;   s_cbranch_execz .LBB_2
;   v_mov_b32_e32 v0, s1
;   s_waitcnt lgkmcnt(0)
;   v_mov_b32_e32 v1, s0
;   ds_add_u32 v1, v0
;   .LBB_2:
;   s_endpgm

; Each lane must make a volatile access itself.
define amdgpu_kernel void @volatile(ptr addrspace(3) %p) {
  %old = atomicrmw volatile add ptr addrspace(3) %p, i32 1 monotonic
  ret void
}
; EXPECT gfx942:
;   s_load_dword s0, s[0:1], 0x0
;   v_mov_b32_e32 v0, 1
;   s_waitcnt lgkmcnt(0)
;   v_mov_b32_e32 v1, s0
;   ds_add_u32 v1, v0
;   s_endpgm
