; Branches and exec masks.
; GPU: gfx900

; A divergent if. The constant of the other side is set before it.
define i32 @divergent_if(i32 %x, ptr addrspace(3) %p) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %then, label %end
then:
  %v = load i32, ptr addrspace(3) %p
  br label %end
end:
  %r = phi i32 [ 7, %0 ], [ %v, %then ]
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   v_cmp_eq_u32_e32 vcc, 0, v0
;   v_mov_b32_e32 v0, 7
;   s_and_saveexec_b64 s[4:5], vcc
;   s_cbranch_execz .LBB_2
;   ds_read_b32 v0, v1
;   .LBB_2:
;   s_mov_b64 exec, s[4:5]
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; Near miss: a uniform one leaves exec alone.
define i32 @uniform_if(i32 inreg %x, ptr addrspace(3) %p) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %then, label %end
then:
  %v = load i32, ptr addrspace(3) %p
  br label %end
end:
  %r = phi i32 [ 7, %0 ], [ %v, %then ]
  ret i32 %r
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_cmp_eq_u32 s16, 0
;   s_cbranch_scc0 .LBB_2
;   ds_read_b32 v0, v0
;   s_branch .LBB_3
;   .LBB_2:
;   v_mov_b32_e32 v0, 7
;   .LBB_3:
;   s_waitcnt lgkmcnt(0)
;   s_setpc_b64 s[30:31]

; The counter is uniform in the loop, and divergent after it.
define i32 @divergent_loop(i32 %n) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i32 %next
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b64 s[4:5], exec
;   s_mov_b32 s6, 0
;   .LBB_1:
;   s_add_i32 s6, s6, 3
;   v_cmp_lt_u32_e32 vcc, s6, v0
;   v_mov_b32_e32 v1, s6
;   s_and_b64 exec, exec, vcc
;   s_cbranch_execnz .LBB_1
;   s_mov_b64 exec, s[4:5]
;   v_mov_b32_e32 v0, v1
;   s_setpc_b64 s[30:31]

; Near miss: all lanes leave together.
define i32 @uniform_loop(i32 inreg %n) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i32 %next
}
; EXPECT gfx900:
;   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;   s_mov_b32 s4, 0
;   .LBB_1:
;   s_add_i32 s4, s4, 3
;   s_cmp_lt_u32 s4, s16
;   s_cbranch_scc1 .LBB_1
;   v_mov_b32_e32 v0, s4
;   s_setpc_b64 s[30:31]
