; The 64-bit multiply-add: the rules mad-u64-u32, mad-i64-i32 and mad-with-cross-products.
; GPU: gfx600 gfx900

; Both factors fit 32 unsigned bits.
define i64 @unsigned(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}

; The product may be the second operand.
define i64 @commuted(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %c, %m
  ret i64 %r
}

; Only sign bits show that the factors fit.
define i64 @signed(i64 %a, i64 %b, i64 %c) {
  %x = ashr i64 %a, 32
  %y = ashr i64 %b, 35
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}

; Near miss: a signed factor with a full unsigned one needs a cross product.
define i64 @mixed(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}

; Near miss: so does a factor of 33 bits.
define i64 @bits_33(i64 %a, i64 %b, i64 %c) {
  %x = lshr i64 %a, 31
  %y = lshr i64 %b, 32
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}

; Any width from 33 to 64 bits qualifies.
define i48 @bits_48(i32 %a, i32 %b, i48 %c) {
  %x = zext i32 %a to i48
  %y = zext i32 %b to i48
  %m = mul i48 %x, %y
  %r = add i48 %m, %c
  ret i48 %r
}

; Near miss: 32 bits do not.
define i32 @bits_32(i32 %x, i32 %y, i32 %c) {
  %m = mul i32 %x, %y
  %r = add i32 %m, %c
  ret i32 %r
}

; Two sums each repeat the product.
define i64 @two_sums(i32 %a, i32 %b, i64 %c, i64 %d) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %p = add i64 %m, %c
  %q = add i64 %m, %d
  %r = xor i64 %p, %q
  ret i64 %r
}

; Near miss: a product that is needed by itself is made once.
define i64 @product_escapes(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %p = add i64 %m, %c
  %r = xor i64 %p, %m
  ret i64 %r
}

; Each lane of a vector qualifies.
define <2 x i64> @lanes(<2 x i32> %a, <2 x i32> %b, <2 x i64> %c) {
  %x = zext <2 x i32> %a to <2 x i64>
  %y = zext <2 x i32> %b to <2 x i64>
  %m = mul <2 x i64> %x, %y
  %r = add <2 x i64> %m, %c
  ret <2 x i64> %r
}

; The halves of an i128 are made of the same instruction.
define i128 @bits_128(i32 %a, i32 %b, i128 %c) {
  %x = zext i32 %a to i128
  %y = zext i32 %b to i128
  %m = mul i128 %x, %y
  %r = add i128 %m, %c
  ret i128 %r
}

; Uniform operands stay scalar where the GPU has a scalar high multiply.
define i64 @uniform(i32 inreg %a, i32 inreg %b, i64 inreg %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
