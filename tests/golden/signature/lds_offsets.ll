; LDS addresses of the form C - x: Selector::match_lds_address.
; GPU: gfx600 gfx900

; 65535 is the largest offset.
define void @largest(i32 %x, i8 %v) {
  %a = sub i32 65535, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i8 %v, ptr addrspace(3) %p
  ret void
}

; Near miss: 65536.
define void @too_large(i32 %x, i8 %v) {
  %a = sub i32 65536, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i8 %v, ptr addrspace(3) %p
  ret void
}

; A load and an atomic share one negation.
define i32 @shared(i32 %x, i32 %v) {
  %a = sub i32 300, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  %a2 = sub i32 700, %x
  %p2 = inttoptr i32 %a2 to ptr addrspace(3)
  %r = load i32, ptr addrspace(3) %p
  %old = atomicrmw add ptr addrspace(3) %p2, i32 %v syncscope("workgroup") monotonic
  ret i32 %r
}

; Two addresses have offsets that count elements.
define void @pair(i32 %x, i64 %v) {
  %a = sub i32 1016, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i64 %v, ptr addrspace(3) %p, align 4
  ret void
}

; Near miss: the second offset would be 256.
define void @pair_too_far(i32 %x, i64 %v) {
  %a = sub i32 1020, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i64 %v, ptr addrspace(3) %p, align 4
  ret void
}

; Near miss: the constant is no multiple of the element size.
define void @pair_not_elements(i32 %x, i64 %v) {
  %a = sub i32 1015, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i64 %v, ptr addrspace(3) %p, align 4
  ret void
}

; gfx600 folds onto a base that is known not to be negative.
define void @known_sign(i32 %y, i32 %v) {
  %low = and i32 %y, 252
  %x = or i32 %low, -256
  %a = sub i32 64, %x
  %p = inttoptr i32 %a to ptr addrspace(3)
  store i32 %v, ptr addrspace(3) %p
  ret void
}

; A constant address needs only a zero.
define void @constant(i32 %v) {
  store i32 %v, ptr addrspace(3) inttoptr (i32 2048 to ptr addrspace(3))
  ret void
}
