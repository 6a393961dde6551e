; Where a loop keeps the sum of its matrix products.
; GPU: gfx908 gfx942

; The sum stays in its registers from one trip to the next.
define amdgpu_kernel void @in_place(ptr addrspace(3) %p, float %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %new, %loop ]
  %new = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %a, <4 x float> %sum, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  store <4 x float> %new, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx908:
;   s_load_dwordx2 s[6:7], s[4:5], 0x0
;   s_load_dword s8, s[4:5], 0x8
;   s_mov_b32 s4, 0
;   v_accvgpr_write_b32 a0, 0
;   v_accvgpr_write_b32 a1, 0
;   v_accvgpr_write_b32 a2, 0
;   v_accvgpr_write_b32 a3, 0
;   s_waitcnt lgkmcnt(0)
;   .LBB_1:
;   v_mov_b32_e32 v0, s7
;   s_nop 1
;   v_mfma_f32_16x16x4f32 a[0:3], v0, v0, a[0:3]
;   s_add_i32 s4, s4, 1
;   s_cmp_lt_u32 s4, s8
;   s_cbranch_scc1 .LBB_1
;   s_nop 6
;   v_accvgpr_read_b32 v0, a0
;   v_accvgpr_read_b32 v1, a1
;   v_accvgpr_read_b32 v2, a2
;   v_accvgpr_read_b32 v3, a3
;   v_accvgpr_write_b32 a0, v0
;   v_accvgpr_write_b32 a1, v1
;   v_accvgpr_write_b32 a2, v2
;   v_accvgpr_write_b32 a3, v3
;   v_accvgpr_read_b32 v0, a0
;   v_accvgpr_read_b32 v1, a1
;   v_accvgpr_read_b32 v2, a2
;   v_accvgpr_read_b32 v3, a3
;   v_mov_b32_e32 v4, s6
;   s_nop 0
;   ds_write_b128 v4, v[0:3]
;   s_endpgm
; EXPECT gfx942:
;   s_load_dwordx2 s[2:3], s[0:1], 0x0
;   s_load_dword s4, s[0:1], 0x8
;   s_mov_b32 s0, 0
;   v_mov_b64_e32 v[0:1], 0
;   v_mov_b64_e32 v[2:3], 0
;   s_waitcnt lgkmcnt(0)
;   .LBB_1:
;   v_mov_b32_e32 v4, s3
;   s_nop 1
;   v_mfma_f32_16x16x4_f32 v[0:3], v4, v4, v[0:3]
;   s_add_i32 s0, s0, 1
;   s_cmp_lt_u32 s0, s4
;   s_cbranch_scc1 .LBB_1
;   v_mov_b32_e32 v4, s2
;   s_nop 5
;   ds_write_b128 v4, v[0:3]
;   s_endpgm

; A sum that starts at zero each time needs no registers to start from, except on gfx908.
define amdgpu_kernel void @from_zero(ptr addrspace(3) %p, float %a) {
  %new = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %a, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  store <4 x float> %new, ptr addrspace(3) %p
  ret void
}
; EXPECT gfx908:
;   s_load_dwordx2 s[4:5], s[4:5], 0x0
;   v_accvgpr_write_b32 a0, 0
;   v_accvgpr_write_b32 a1, 0
;   v_accvgpr_write_b32 a2, 0
;   v_accvgpr_write_b32 a3, 0
;   s_waitcnt lgkmcnt(0)
;   v_mov_b32_e32 v0, s5
;   v_mov_b32_e32 v1, s4
;   s_nop 0
;   v_mfma_f32_16x16x4f32 a[0:3], v0, v0, a[0:3]
;   s_nop 7
;   s_nop 1
;   v_accvgpr_read_b32 v2, a0
;   v_accvgpr_read_b32 v3, a1
;   v_accvgpr_read_b32 v4, a2
;   v_accvgpr_read_b32 v5, a3
;   s_nop 1
;   ds_write_b128 v1, v[2:5]
;   s_endpgm
; EXPECT gfx942:
;   s_load_dwordx2 s[0:1], s[0:1], 0x0
;   s_waitcnt lgkmcnt(0)
;   v_mov_b32_e32 v0, s1
;   v_mov_b32_e32 v1, s0
;   s_nop 0
;   v_mfma_f32_16x16x4_f32 v[2:5], v0, v0, 0
;   s_nop 7
;   s_nop 1
;   ds_write_b128 v1, v[2:5]
;   s_endpgm
