; The product lies halfway between two bfloats, and the addend that decides the rounding is too small for an f64 sum
; to show.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %work, ptr addrspace(1) %counters, ptr addrspace(1) %in, i8 %v0, i32 %v1, i32 %v2, i32 %v3, i8 %v4, i64 %v5) {
b0:
  %0 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 1
  %1 = load <2 x i32>, ptr addrspace(1) %0, align 8
  %2 = sitofp <2 x i32> %1 to <2 x bfloat>
  %3 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 1
  %4 = load i8, ptr addrspace(1) %3, align 8
  %5 = sext i8 %4 to i32
  %6 = bitcast <2 x bfloat> %2 to i32
  %7 = add i32 %6, %5
  %8 = add i32 %5, %7
  %9 = bitcast i32 %8 to <2 x bfloat>
  %10 = call <2 x bfloat> @llvm.fma.v2bf16(<2 x bfloat> %2, <2 x bfloat> %9, <2 x bfloat> <bfloat 0xRC080, bfloat 0xR4BC0>)
  %11 = bitcast <2 x bfloat> %10 to <2 x i16>
  %12 = zext <2 x i16> %11 to <2 x i32>
  %13 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %12)
  store i32 %13, ptr addrspace(1) %out, align 8
  ret void
}

declare <2 x bfloat> @llvm.fma.v2bf16(<2 x bfloat>, <2 x bfloat>, <2 x bfloat>)
declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)
