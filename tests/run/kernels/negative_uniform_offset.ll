; The uniform term of an address is a negative offset, and the pointer is in the other. A buffer descriptor's base
; has only 48 bits, so it can't hold that term.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work, ptr addrspace(1) noalias %counters, ptr addrspace(4) %in, i32 %v0, i32 %v1, i8 %v2, i32 %v3, <4 x i32> %v4) {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = sext i32 %0 to i64
  %2 = getelementptr [64 x i8], ptr addrspace(1) %work, i64 %1
  %3 = load i32, ptr addrspace(4) %in, align 8
  %4 = trunc i32 %3 to i1
  %5 = zext i1 %4 to i8
  %6 = add i8 %5, 96
  br label %b2
b1:
  store <4 x i32> %16, ptr addrspace(1) %out, align 4
  ret void
b2:
  %7 = phi i8 [ 96, %b0 ], [ %17, %b2 ]
  %8 = zext i8 %7 to i32
  %9 = and i32 %8, 31
  %10 = add i32 -9, %9
  %11 = sext i32 %10 to i64
  %12 = getelementptr i8, ptr addrspace(1) %2, i64 %11
  %13 = getelementptr i8, ptr addrspace(1) %12, i64 18
  %14 = load i32, ptr addrspace(1) %13, align 1
  %15 = zext i32 %14 to i128
  %16 = bitcast i128 %15 to <4 x i32>
  %17 = add i8 %7, 1
  %18 = icmp ne i8 %17, %6
  br i1 %18, label %b2, label %b1
}

declare i32 @llvm.amdgcn.workitem.id.x()
