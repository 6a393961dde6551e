; A 64-bit product of 32-bit factors, plus a sum: one instruction from gfx700 on.
define i64 @wide_product(i32 %a, i32 inreg %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %sum = add i64 %product, %c
  ret i64 %sum
}
