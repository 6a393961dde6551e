; Integer rules that known bits decide.
; GPU: gfx900

; Both factors fit 24 bits.
define i32 @u24(i32 %a, i32 %b) {
  %x = and i32 %a, 4095
  %y = lshr i32 %b, 8
  %m = mul i32 %x, %y
  ret i32 %m
}

; Near miss: 25 bits.
define i32 @u25(i32 %a, i32 %b) {
  %x = and i32 %a, 4095
  %y = lshr i32 %b, 7
  %m = mul i32 %x, %y
  ret i32 %m
}

; No user needs the bits that the mask clears.
define void @undemanded(ptr addrspace(3) %p, i32 %a) {
  %x = and i32 %a, 511
  %t = trunc i32 %x to i8
  store i8 %t, ptr addrspace(3) %p
  ret void
}

; Near miss: one does.
define i32 @demanded(ptr addrspace(3) %p, i32 %a) {
  %x = and i32 %a, 511
  %t = trunc i32 %x to i8
  store i8 %t, ptr addrspace(3) %p
  ret i32 %x
}

; Division by a constant.
define i32 @by_seven(i32 %a) {
  %r = udiv i32 %a, 7
  ret i32 %r
}

; An index that fits 32 bits is scaled and added at once.
define i32 @address(ptr addrspace(1) %p, i32 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}

; Near miss: one that does not.
define i32 @wide_address(ptr addrspace(1) %p, i64 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
