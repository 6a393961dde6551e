; GPU: gfx942
; A constant goes into the instruction where the sum cannot wrap, and then neighbouring words merge.
define float @folded(ptr addrspace(8) inreg %r, i32 %at) {
  %first = add nuw i32 %at, 16
  %second = add nuw i32 %at, 20
  %x = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %first, i32 0, i32 0)
  %y = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %second, i32 0, i32 0)
  %sum = fadd float %x, %y
  ret float %sum
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   buffer_load_dwordx2 v[0:1], v0, s[0:3], 0 offen offset:16
;   s_waitcnt vmcnt(0)
;   v_add_f32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]

; This sum may wrap back into the buffer, which the hardware's would not.
define float @may_wrap(ptr addrspace(8) inreg %r, i32 %at) {
  %first = add i32 %at, 16
  %x = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %first, i32 0, i32 0)
  ret float %x
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_add_u32_e32 v0, 16, v0
;   buffer_load_dword v0, v0, s[0:3], 0 offen
;   s_waitcnt vmcnt(0)
;   s_setpc_b64 s[30:31]

; In a swizzled buffer the two words are no neighbours.
define float @swizzled(ptr addrspace(8) inreg %r) {
  %x = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 16, i32 0, i32 8)
  %y = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 20, i32 0, i32 8)
  %sum = fadd float %x, %y
  ret float %sum
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   buffer_load_dword v0, off, s[0:3], 0 offset:16
;   buffer_load_dword v1, off, s[0:3], 0 offset:20
;   s_waitcnt vmcnt(0)
;   v_add_f32_e32 v0, v0, v1
;   s_setpc_b64 s[30:31]

; A resource in vector registers needs a loop over its distinct values.
define float @divergent(ptr addrspace(8) %r, i32 %at) {
  %x = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %at, i32 0, i32 0)
  ret float %x
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b64 s[0:1], exec
;   .LBB_1:
;   v_readfirstlane_b32 s4, v0
;   v_readfirstlane_b32 s5, v1
;   v_readfirstlane_b32 s6, v2
;   v_readfirstlane_b32 s7, v3
;   v_cmp_eq_u64_e32 vcc, s[4:5], v[0:1]
;   s_nop 0
;   v_cmp_eq_u64_e64 s[2:3], v[2:3], s[6:7]
;   s_and_b64 s[2:3], s[2:3], vcc
;   s_and_saveexec_b64 s[8:9], s[2:3]
;   s_cbranch_execz .LBB_3
;   buffer_load_dword v5, v4, s[4:7], 0 offen
;   .LBB_3:
;   s_mov_b64 exec, s[8:9]
;   s_not_b64 s[2:3], s[2:3]
;   s_and_b64 exec, exec, s[2:3]
;   s_cbranch_execnz .LBB_1
;   s_mov_b64 exec, s[0:1]
;   s_waitcnt vmcnt(0)
;   v_mov_b32_e32 v0, v5
;   s_setpc_b64 s[30:31]
