; Arithmetic that reads another lane's value.
; GPU: gfx900 gfx1100

; The move writes every lane, so the sum can do it.
define float @whole(float %x, float %y) {
  %moved = call float @llvm.amdgcn.update.dpp.f32(float poison, float %x, i32 273, i32 15, i32 15, i1 true)
  %r = fadd float %moved, %y
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_add_f32_dpp v0, v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_add_f32_dpp v0, v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
;   s_setpc_b64 s[30:31]

; This one leaves two rows as they were.
define float @two_rows(float %x, float %y) {
  %moved = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %x, i32 273, i32 10, i32 15, i1 true)
  %r = fadd float %moved, %y
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mov_b32_e32 v2, 0
;   s_nop 1
;   v_mov_b32_dpp v2, v0 row_shr:1 row_mask:0xa bank_mask:0xf bound_ctrl:1
;   v_add_f32_e32 v0, v1, v2
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   v_mov_b32_e32 v2, 0
;   s_delay_alu 0x91
;   v_mov_b32_dpp v2, v0 row_shr:1 row_mask:0xa bank_mask:0xf bound_ctrl:1
;   v_add_f32_e32 v0, v1, v2
;   s_setpc_b64 s[30:31]
