; The rules uniform-terms-first and add-boolean.
; GPU: gfx900

; The uniform terms meet first.
define i32 @uniform_first(i32 inreg %a, i32 %v, i32 inreg %b) {
  %t = add i32 %a, %v
  %r = add i32 %t, %b
  ret i32 %r
}

; Near miss: the inner sum is needed anyway.
define i32 @inner_sum_escapes(i32 inreg %a, i32 %v, i32 inreg %b) {
  %t = add i32 %a, %v
  %s = add i32 %t, %b
  %r = and i32 %s, %t
  ret i32 %r
}

; A comparison is a carry.
define i32 @carry(i32 %x, i32 %a, i32 %b) {
  %c = icmp ult i32 %a, %b
  %one = zext i1 %c to i32
  %r = add i32 %x, %one
  ret i32 %r
}

; Near miss: two is no carry.
define i32 @no_carry(i32 %x, i32 %a, i32 %b) {
  %c = icmp ult i32 %a, %b
  %two = select i1 %c, i32 2, i32 0
  %r = add i32 %x, %two
  ret i32 %r
}
