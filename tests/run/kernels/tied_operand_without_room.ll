; On gfx600, the cmpxchg overwrites four registers that live on, and the other operands leave no room for a copy.
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [384 x i8] poison, align 16

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %work, ptr addrspace(1) %counters, ptr addrspace(1) %in, i32 %v0, i32 %v1, i32 %v2, i16 %v3, i16 %v4, i16 %v5, i32 %v6) "amdgpu-num-vgpr"="12" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = sext i32 %0 to i64
  %2 = getelementptr [64 x i8], ptr addrspace(1) %work, i64 %1
  %3 = trunc i32 %v2 to i16
  br label %b1
b1:
  %4 = phi i1 [ false, %b0 ], [ %12, %b3 ]
  %5 = icmp ule i16 1, %3
  br i1 %5, label %b3, label %b2
b2:
  %6 = zext i1 %4 to i8
  %7 = sext i32 %0 to i64
  %8 = getelementptr [56 x i8], ptr addrspace(1) %out, i64 %7
  store i8 %6, ptr addrspace(1) %8, align 4
  ret void
b3:
  %9 = call i64 @llvm.fptoui.sat.i64.f16(half 0xH0000)
  %10 = cmpxchg ptr addrspace(1) %2, i64 0, i64 %9 seq_cst monotonic, align 8
  %11 = extractvalue { i64, i1 } %10, 0
  %12 = trunc i64 %11 to i1
  br label %b1
}

