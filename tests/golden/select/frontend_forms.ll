; Forms that frontends write.

@tile = internal addrspace(3) global i32 poison

; An empty member takes no place among a value's scalars.
define i32 @empty_member(ptr addrspace(3) %p) {
  %v = load {{i32, {}}, [0 x i8], i32, i32}, ptr addrspace(3) %p
  %r = extractvalue {{i32, {}}, [0 x i8], i32, i32} %v, 2
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_b32 v0, v0 offset:4
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; A hidden function that uses LDS is only inlined.
define hidden void @mark() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @calls_mark() {
  call void @mark()
  ret void
}
; EXPECT gfx900:
;   v_mov_b32_e32 v0, 1
;   v_mov_b32_e32 v1, 0
;   ds_write_b32 v1, v0
;   s_endpgm

; Older clangs have intrinsics for float atomics.
define float @old_atomic(ptr addrspace(3) %p, float %x) {
  %r = call float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3) %p, float %x, i32 0, i32 0, i1 false)
  ret float %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_add_rtn_f32 v0, v0, v1
;   s_waitcnt lgkmcnt(0)
;   buffer_wbinvl1_vol
;   s_waitcnt vmcnt(0)
;   s_setpc_b64 s[30:31]
