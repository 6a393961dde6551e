; Sums of the products of bytes.
; GPU: gfx942

define i32 @same_signs(i32 %x, i32 %y, i32 %z) {
  %a = bitcast i32 %x to <4 x i8>
  %b = bitcast i32 %y to <4 x i8>
  %wide_a = sext <4 x i8> %a to <4 x i32>
  %wide_b = sext <4 x i8> %b to <4 x i32>
  %products = mul <4 x i32> %wide_a, %wide_b
  %p0 = extractelement <4 x i32> %products, i32 0
  %p1 = extractelement <4 x i32> %products, i32 1
  %p2 = extractelement <4 x i32> %products, i32 2
  %p3 = extractelement <4 x i32> %products, i32 3
  %s0 = add i32 %z, %p0
  %s1 = add i32 %s0, %p1
  %s2 = add i32 %s1, %p2
  %r = add i32 %s2, %p3
  ret i32 %r
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_dot4_i32_i8 v0, v0, v1, v2
;   s_nop 1
;   s_setpc_b64 s[30:31]

; No instruction of this GPU mixes the signs.
define i32 @mixed_signs(i32 %x, i32 %y, i32 %z) {
  %a = bitcast i32 %x to <4 x i8>
  %b = bitcast i32 %y to <4 x i8>
  %wide_a = sext <4 x i8> %a to <4 x i32>
  %wide_b = zext <4 x i8> %b to <4 x i32>
  %products = mul <4 x i32> %wide_a, %wide_b
  %p0 = extractelement <4 x i32> %products, i32 0
  %p1 = extractelement <4 x i32> %products, i32 1
  %p2 = extractelement <4 x i32> %products, i32 2
  %p3 = extractelement <4 x i32> %products, i32 3
  %s0 = add i32 %z, %p0
  %s1 = add i32 %s0, %p1
  %s2 = add i32 %s1, %p2
  %r = add i32 %s2, %p3
  ret i32 %r
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_mul_i32_i24_sdwa v3, sext(v0), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_0
;   v_mul_i32_i24_sdwa v4, sext(v0), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:BYTE_1
;   v_mul_i32_i24_sdwa v5, sext(v0), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2 src1_sel:BYTE_2
;   v_mul_i32_i24_sdwa v0, sext(v0), v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3 src1_sel:BYTE_3
;   v_add3_u32 v1, v2, v3, v4
;   v_add3_u32 v0, v5, v1, v0
;   s_setpc_b64 s[30:31]
