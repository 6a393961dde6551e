; The array that gets more alignment comes first, so that all 65,536 bytes can be used.

@word = internal addrspace(3) global i32 poison, align 4
@array = internal addrspace(3) global [16380 x i32] poison, align 4
@rest = internal addrspace(3) global [3 x i32] poison, align 4

define amdgpu_kernel void @full() {
  store volatile i32 1, ptr addrspace(3) @word
  store volatile i32 2, ptr addrspace(3) @array
  store volatile i32 3, ptr addrspace(3) @rest
  ret void
}
; EXPECT gfx900:
;   v_mov_b32_e32 v0, 1
;   v_mov_b32_e32 v1, 0
;   ds_write_b32 v1, v0 offset:65520
;   v_mov_b32_e32 v0, 2
;   ds_write_b32 v1, v0
;   v_mov_b32_e32 v0, 3
;   ds_write_b32 v1, v0 offset:65524
;   s_endpgm
