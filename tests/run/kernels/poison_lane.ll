; The sum overflows, so the first byte is poison. Its ninth bit must not reach the second byte.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @poison_lane(ptr addrspace(1) %out, i32 %a, i8 %rest) {
  %half = lshr i32 %a, 1
  %other = xor i32 %half, 1
  %sum = add nsw i32 %half, %other
  %top = lshr i32 %sum, 23
  %first = trunc i32 %top to i8
  %one = insertelement <4 x i8> poison, i8 %rest, i32 0
  %all = shufflevector <4 x i8> %one, <4 x i8> poison, <4 x i32> zeroinitializer
  %bytes = insertelement <4 x i8> %all, i8 %first, i32 0
  store <4 x i8> %bytes, ptr addrspace(1) %out
  store volatile i8 0, ptr addrspace(1) %out
  ret void
}
