; Two halves that are loaded apart and then packed.
; GPU: gfx942 gfx1100

; The second load fills the other half. With sramecc, which gfx942 may have, it would clear that.
define <2 x half> @packed(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = load half, ptr addrspace(3) %p
  %b = load half, ptr addrspace(3) %q
  %low = insertelement <2 x half> poison, half %a, i32 0
  %both = insertelement <2 x half> %low, half %b, i32 1
  ret <2 x half> %both
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_u16 v2, v0
;   ds_read_u16 v3, v1
;   s_waitcnt lgkmcnt(0)
;   v_lshl_or_b32 v0, v3, 16, v2
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   ds_load_u16 v0, v0
;   ds_load_u16_d16_hi v0, v1
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; The first half is needed alone too.
define <2 x half> @also_stored(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = load half, ptr addrspace(3) %p
  %b = load half, ptr addrspace(3) %q
  store half %a, ptr addrspace(3) %q
  %low = insertelement <2 x half> poison, half %a, i32 0
  %both = insertelement <2 x half> %low, half %b, i32 1
  ret <2 x half> %both
}
; EXPECT gfx942:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   ds_read_u16 v2, v0
;   ds_read_u16 v3, v1
;   s_waitcnt lgkmcnt(1)
;   ds_write_b16 v1, v2
;   s_waitcnt lgkmcnt(0)
;   v_lshl_or_b32 v0, v3, 16, v2
;   s_setpc_b64 s[30:31]
; EXPECT gfx1100:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_waitcnt_vscnt null, 0x0
;   ds_load_u16 v2, v0
;   ds_load_u16 v3, v1
;   s_waitcnt lgkmcnt(1)
;   ds_store_b16 v1, v2
;   s_waitcnt lgkmcnt(0)
;   v_lshl_or_b32 v0, v3, 16, v2
;   s_setpc_b64 s[30:31]
