; The passes fold-literals and shrink-encodings.
; GPU: gfx803 gfx900

; One literal goes into every use, and its move goes.
define i32 @every_use(i32 %a, i32 %b, i32 inreg %c) {
  %x = and i32 %a, 74565
  %y = xor i32 %b, 74565
  %z = or i32 %c, 74565
  %s = sub i32 %x, %y
  %r = sub i32 %s, %z
  ret i32 %r
}

; A comparison commutes to take it.
define i1 @commuted(i32 %a) {
  %r = icmp ult i32 %a, 74565
  ret i1 %r
}

; Near miss: a 64-bit encoding has no room.
define i32 @no_room(i32 %a) {
  %r = mul i32 %a, 124076833
  ret i32 %r
}

; Near miss: the lane mask takes the constant bus.
define i32 @bus_taken(i32 %a, i32 %b) {
  %c = icmp eq i32 %a, %b
  %r = select i1 %c, i32 74565, i32 %b
  ret i32 %r
}

; Short scalar forms.
define i32 @addk_and_mulk(i32 inreg %a, i32 inreg %b) {
  %x = add i32 %a, 1000
  %y = mul i32 %b, 1001
  %r = xor i32 %x, %y
  ret i32 %r
}

; The mirror image of an inline constant.
define i32 @reversed() {
  ret i32 -2147483648
}
