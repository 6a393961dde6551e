; Every ordered pair of these instructions is tried on each GPU that has both. They share a few registers, so that each
; meets the others as a writer, a reader and an overwriter.

; Scalars
s_mov_b32 s4, 0
s_mov_b32 m0, s4
s_mov_b64 exec, vcc
s_movrels_b32 s5, s4
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
s_getreg_b32 s4, hwreg(HW_REG_MODE)
s_sendmsg sendmsg(MSG_INTERRUPT)
s_ttracedata
s_load_dword s8, s[4:5], 0
s_buffer_load_dword s8, s[4:7], 0

; Vector instructions that write or read scalars
v_cmp_eq_u32 vcc, 0, v0
v_cmp_eq_u32 exec, v0, v0
v_cmp_eq_u32 s[4:5], v0, v1
v_mov_b32 v1, s4
v_cndmask_b32 v1, v0, v1, vcc
v_div_fmas_f32 v0, v1, v2, v3
v_readfirstlane_b32 s4, v0
v_readlane_b32 s5, v0, s4
v_writelane_b32 v0, 0, s4

; Vector instructions
v_mov_b32 v0, 0
v_mov_b32 v4, v0
v_swap_b32 v0, v8
v_mov_b32_dpp v1, v0 row_shr:1
v_mov_b32_dpp v0, v8 row_shr:1
v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD
v_mad_u16 v0, v1, v1, v1 op_sel:[0,0,0,1]
v_rcp_f32 v0, v0
v_fma_f64 v[0:1], v[8:9], v[8:9], v[8:9]
v_pk_add_f16 v0, v1, v1
v_pk_add_u16 v0, v1, v1
v_pk_add_f32 v[0:1], v[8:9], v[8:9]
v_fma_mix_f32 v0, v1, v1, v1 op_sel_hi:[1,0,0]
v_fma_mixhi_f16 v0, v1, v1, v1
v_dot4_i32_i8 v0, v8, v8, v0
v_dot4_i32_i8 v1, v0, v8, v1
v_dot2_f32_f16 v0, v8, v8, v0
v_cvt_pk_fp8_f32 v0, v8, v8
v_cvt_pk_fp8_f32 v0, v8, v8 op_sel:[0,0,1]
v_cvt_sr_fp8_f32 v0, v8, v8 op_sel:[0,0,1,0]
v_cvt_scalef32_pk_fp4_f32 v0, v8, v8, v8
v_cvt_scalef32_sr_pk_fp4_f16 v0, v8, v8, v8
v_cvt_scalef32_pk_f16_fp8 v0, v1, v8 op_sel:[1,0,0]
v_permlane32_swap_b32 v0, v8

; Memory
buffer_store_dwordx4 v[0:3], off, s[4:7], 0
buffer_store_dwordx4 v[0:3], off, s[8:11], s4
buffer_load_dword v0, off, s[8:11], 0
flat_store_dwordx3 v[8:9], v[0:2]
flat_store_dwordx2 v[8:9], v[0:1]
flat_atomic_cmpswap_x2 v[8:9], v[0:3]
global_load_dword v4, v0, s[4:5]
global_store_dwordx4 v[8:9], a[0:3], off
ds_read_b32 v0, v8
ds_read_b32 a0, v8
ds_write_b32 v8, v0

; Accumulators
v_accvgpr_read_b32 v0, a0
v_accvgpr_write_b32 a0, v0
v_accvgpr_write_b32 a16, 0
v_accvgpr_mov_b32 a0, a16

; Matrix products
v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[0:15]
v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]
v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
v_mfma_f32_16x16x16f16 v[4:7], v[8:9], v[8:9], v[0:3]
v_mfma_f32_16x16x16f16 a[16:19], a[0:1], v[8:9], a[2:5]
v_mfma_f32_32x32x4f16 a[32:63], v[8:9], v[8:9], a[0:31]
v_mfma_f32_4x4x4f16 a[0:3], v[8:9], v[8:9], a[0:3]
v_mfma_f32_4x4x1f32 v[0:3], v8, v8, v[0:3]
v_mfma_f32_16x16x4f32 v[4:7], v8, v8, v[0:3]
v_mfma_f32_16x16x8_xf32 v[0:3], v[8:9], v[8:9], v[0:3]
v_mfma_f64_4x4x4f64 v[0:1], v[8:9], v[8:9], v[0:1]
v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[8:9], a[0:1]
v_mfma_f64_16x16x4f64 v[0:7], v[8:9], v[8:9], v[0:7]
v_smfmac_f32_16x16x32_f16 a[0:3], v[8:9], v[8:11], v0
v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[8:11], v[0:3] blgp:4
v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[8:11], v[8:13], a[0:15] cbsz:4 blgp:2
