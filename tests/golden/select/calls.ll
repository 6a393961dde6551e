; Calls that stay, and the frames around them.
; GPU: gfx900 gfx942

define internal i32 @kept(i32 %x) noinline {
  %id = call i32 @llvm.amdgcn.workgroup.id.y()
  %r = add i32 %x, %id
  ret i32 %r
}
; EXPECT gfx900 gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_add_u32_e32 v0, s13, v0
;   s_setpc_b64 s[30:31]

define internal i32 @small(i32 %x) {
  %r = mul i32 %x, %x
  ret i32 %r
}

; Only the id that the callee reads is passed, and the pointer waits in registers that it preserves.
define amdgpu_kernel void @from_kernel(ptr addrspace(1) %out, i32 %x) {
  %a = call i32 @small(i32 %x)
  %b = call i32 @kept(i32 %a)
  store i32 %b, ptr addrspace(1) %out
  ret void
}
; EXPECT gfx900:
;   s_add_u32 flat_scratch_lo, s6, s10
;   s_addc_u32 flat_scratch_hi, s7, 0
;   s_add_u32 s0, s0, s10
;   s_addc_u32 s1, s1, 0
;   s_mov_b32 s32, 0
;   s_load_dwordx2 s[34:35], s[4:5], 0x0
;   s_load_dword s6, s[4:5], 0x8
;   s_waitcnt lgkmcnt(0)
;   s_mul_i32 s6, s6, s6
;   v_mov_b32_e32 v0, s6
;   s_mov_b32 s13, s9
;   s_getpc_b64 s[30:31]
;   s_add_u32 s30, s30, kept@rel32@lo+4
;   s_addc_u32 s31, s31, kept@rel32@hi+12
;   s_swappc_b64 s[30:31], s[30:31]
;   v_mov_b32_e32 v1, 0
;   global_store_dword v1, v0, s[34:35]
;   s_endpgm
; EXPECT gfx942:
;   s_mov_b32 s32, 0
;   s_load_dwordx2 s[34:35], s[0:1], 0x0
;   s_load_dword s2, s[0:1], 0x8
;   s_waitcnt lgkmcnt(0)
;   s_mul_i32 s2, s2, s2
;   v_mov_b32_e32 v0, s2
;   s_mov_b32 s13, s3
;   s_getpc_b64 s[30:31]
;   s_add_u32 s30, s30, kept@rel32@lo+4
;   s_addc_u32 s31, s31, kept@rel32@hi+12
;   s_swappc_b64 s[30:31], s[30:31]
;   v_mov_b32_e32 v1, 0
;   global_store_dword v1, v0, s[34:35]
;   s_endpgm

; The return address waits in two lanes of a saved register.
define i32 @from_function(i32 %x) {
  %a = call i32 @kept(i32 %x)
  %r = xor i32 %a, %x
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   buffer_store_dword v41, off, s[0:3], s32
;   s_or_saveexec_b64 vcc, -1
;   buffer_store_dword v40, off, s[0:3], s32 offset:4
;   s_mov_b64 exec, vcc
;   v_writelane_b32 v40, s30, 0
;   v_writelane_b32 v40, s31, 1
;   v_mov_b32_e32 v41, v0
;   s_getpc_b64 s[30:31]
;   s_add_u32 s30, s30, kept@rel32@lo+4
;   s_addc_u32 s31, s31, kept@rel32@hi+12
;   s_addk_i32 s32, 0x400
;   s_waitcnt vmcnt(0)
;   s_swappc_b64 s[30:31], s[30:31]
;   s_sub_i32 s32, s32, 0x400
;   v_xor_b32_e32 v0, v41, v0
;   v_readlane_b32 s30, v40, 0
;   v_readlane_b32 s31, v40, 1
;   buffer_load_dword v41, off, s[0:3], s32
;   s_or_saveexec_b64 vcc, -1
;   buffer_load_dword v40, off, s[0:3], s32 offset:4
;   s_mov_b64 exec, vcc
;   s_waitcnt vmcnt(0)
;   s_setpc_b64 s[30:31]
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   scratch_store_dword off, v41, s32
;   s_or_saveexec_b64 vcc, -1
;   scratch_store_dword off, v40, s32 offset:4
;   s_mov_b64 exec, vcc
;   v_writelane_b32 v40, s30, 0
;   v_writelane_b32 v40, s31, 1
;   v_mov_b32_e32 v41, v0
;   s_getpc_b64 s[30:31]
;   s_add_u32 s30, s30, kept@rel32@lo+4
;   s_addc_u32 s31, s31, kept@rel32@hi+12
;   s_add_i32 s32, s32, 16
;   s_waitcnt vmcnt(0)
;   s_swappc_b64 s[30:31], s[30:31]
;   s_sub_i32 s32, s32, 16
;   v_xor_b32_e32 v0, v41, v0
;   v_readlane_b32 s30, v40, 0
;   v_readlane_b32 s31, v40, 1
;   scratch_load_dword v41, off, s32
;   s_or_saveexec_b64 vcc, -1
;   scratch_load_dword v40, off, s32 offset:4
;   s_mov_b64 exec, vcc
;   s_waitcnt vmcnt(0)
;   s_setpc_b64 s[30:31]
