; GPU: gfx942

; The second conversion writes the high half itself.
define <2 x half> @written_in_place(float %x, float %y, ptr addrspace(3) %p) {
  %low = fptrunc float %x to half
  %high = fptrunc float %y to half
  %one = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %one, half %high, i32 1
  ret <2 x half> %both
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cvt_f16_f32_e32 v0, v0
;   v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;   s_setpc_b64 s[30:31]

; It reads the low half to keep it, and so waits for a transcendental function.
define <2 x half> @after_a_reciprocal(half %x, float %y) {
  %low = call half @llvm.amdgcn.rcp.f16(half %x)
  %high = fptrunc float %y to half
  %one = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %one, half %high, i32 1
  ret <2 x half> %both
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_rcp_f16_e32 v0, v0
;   s_nop 0
;   v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;   s_setpc_b64 s[30:31]

; The high half has another use.
define <2 x half> @needed_alone(float %x, float %y, ptr addrspace(3) %p) {
  %low = fptrunc float %x to half
  %high = fptrunc float %y to half
  store half %high, ptr addrspace(3) %p
  %one = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %one, half %high, i32 1
  ret <2 x half> %both
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cvt_f16_f32_e32 v0, v0
;   v_cvt_f16_f32_e32 v1, v1
;   ds_write_b16 v2, v1
;   s_mov_b32 s0, 0x5040100
;   v_perm_b32 v0, v1, v0, s0
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; One instruction takes the bytes of two words.
define i32 @interleaved(i32 %x, i32 %y) {
  %a = bitcast i32 %x to <4 x i8>
  %b = bitcast i32 %y to <4 x i8>
  %mixed = shufflevector <4 x i8> %a, <4 x i8> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %word = bitcast <4 x i8> %mixed to i32
  ret i32 %word
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 s0, 0x5010400
;   v_perm_b32 v0, v1, v0, s0
;   s_setpc_b64 s[30:31]

; Bytes that are loaded alone need only be shifted into place.
define i32 @loaded(ptr addrspace(3) %p) {
  %at0 = getelementptr inbounds i8, ptr addrspace(3) %p, i32 0
  %byte0 = load i8, ptr addrspace(3) %at0
  %upto0 = insertelement <4 x i8> poison, i8 %byte0, i32 0
  %at1 = getelementptr inbounds i8, ptr addrspace(3) %p, i32 16
  %byte1 = load i8, ptr addrspace(3) %at1
  %upto1 = insertelement <4 x i8> %upto0, i8 %byte1, i32 1
  %at2 = getelementptr inbounds i8, ptr addrspace(3) %p, i32 32
  %byte2 = load i8, ptr addrspace(3) %at2
  %upto2 = insertelement <4 x i8> %upto1, i8 %byte2, i32 2
  %at3 = getelementptr inbounds i8, ptr addrspace(3) %p, i32 48
  %byte3 = load i8, ptr addrspace(3) %at3
  %upto3 = insertelement <4 x i8> %upto2, i8 %byte3, i32 3
  %word = bitcast <4 x i8> %upto3 to i32
  ret i32 %word
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_u8 v1, v0
;   ds_read_u8 v2, v0 offset:16
;   ds_read_u8 v3, v0 offset:32
;   ds_read_u8 v4, v0 offset:48
;   s_waitcnt lgkmcnt(0)
;   v_lshl_or_b32 v0, v2, 8, v1
;   v_lshl_or_b32 v0, v3, 16, v0
;   v_lshl_or_b32 v0, v4, 24, v0
;   s_setpc_b64 s[30:31]
