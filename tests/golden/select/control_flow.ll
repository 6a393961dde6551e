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
