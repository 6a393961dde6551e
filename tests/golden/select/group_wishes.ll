; GPU: gfx942

; One load, one product, one load and one product.
define <4 x float> @in_turns(ptr addrspace(3) %p, ptr addrspace(3) %q, <4 x float> %sum) {
  %a = load float, ptr addrspace(3) %p
  %b = load float, ptr addrspace(3) %q
  %first = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %a, <4 x float> %sum, i32 0, i32 0, i32 0)
  %second = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %b, float %b, <4 x float> %first, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  ret <4 x float> %second
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b32 v0, v0
;   s_waitcnt lgkmcnt(0)
;   v_mfma_f32_16x16x4_f32 v[2:5], v0, v0, v[2:5]
;   ds_read_b32 v0, v1
;   s_waitcnt lgkmcnt(0)
;   v_mfma_f32_16x16x4_f32 v[2:5], v0, v0, v[2:5]
;   s_nop 7
;   s_nop 1
;   v_mov_b32_e32 v0, v2
;   v_mov_b32_e32 v2, v4
;   v_mov_b32_e32 v1, v3
;   v_mov_b32_e32 v3, v5
;   s_setpc_b64 s[30:31]

; Wishes reach back only to the last boundary.
define <4 x float> @behind_a_boundary(ptr addrspace(3) %p, ptr addrspace(3) %q, <4 x float> %sum) {
  %a = load float, ptr addrspace(3) %p
  %b = load float, ptr addrspace(3) %q
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %first = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %a, <4 x float> %sum, i32 0, i32 0, i32 0)
  %second = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %b, float %b, <4 x float> %first, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 1, i32 0)
  ret <4 x float> %second
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b32 v6, v0
;   ds_read_b32 v7, v1
;   s_waitcnt lgkmcnt(1)
;   v_mfma_f32_16x16x4_f32 v[2:5], v6, v6, v[2:5]
;   s_waitcnt lgkmcnt(0)
;   v_mfma_f32_16x16x4_f32 v[2:5], v7, v7, v[2:5]
;   s_nop 7
;   s_nop 1
;   v_mov_b32_e32 v0, v2
;   v_mov_b32_e32 v2, v4
;   v_mov_b32_e32 v1, v3
;   v_mov_b32_e32 v3, v5
;   s_setpc_b64 s[30:31]
