; On gfx90a, the amount of a 64-bit shift would end up in the last register of the allocation, from which that GPU
; misreads it.
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8320 x i8] poison, align 16

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work, ptr addrspace(1) noalias %counters, ptr addrspace(4) %in, i64 %v0, i8 %v1, i16 %v2, i8 %v3, i32 %v4) "amdgpu-num-vgpr"="24" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %2 = add i32 %1, %0
  %3 = getelementptr [64 x i8], ptr addrspace(3) @lds, i32 %0
  %4 = sext i32 %0 to i64
  %5 = getelementptr [16 x i8], ptr addrspace(4) %in, i64 %4
  call void @llvm.memcpy.p3.p4.i32(ptr addrspace(3) align 16 %3, ptr addrspace(4) align 16 %5, i32 64, i1 false)
  %6 = and i32 %0, 31
  %7 = sext i32 %6 to i64
  %8 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %7
  %9 = load i32, ptr addrspace(4) %8, align 8
  %10 = trunc i32 %9 to i1
  %11 = sext i32 %0 to i64
  %12 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %11
  %13 = load i32, ptr addrspace(4) %12, align 8
  %14 = add i32 %0, 22
  %15 = and i32 %14, 31
  %16 = sext i32 %15 to i64
  %17 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %16
  %18 = load i32, ptr addrspace(4) %17, align 8
  %19 = add i32 %0, 22
  %20 = and i32 %19, 31
  %21 = sext i32 %20 to i64
  %22 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %21
  %23 = load i32, ptr addrspace(4) %22, align 8
  %24 = sext i32 %23 to i64
  %25 = shl i64 1, %24
  %26 = add i64 -9, %25
  %27 = trunc i64 %26 to i32
  %28 = getelementptr [4 x i8], ptr addrspace(3) %3, i32 %27
  %29 = getelementptr i8, ptr addrspace(3) %28, i32 76
  %30 = load i32, ptr addrspace(3) %29, align 4
  %31 = trunc i32 %30 to i1
  %32 = atomicrmw min ptr addrspace(1) %counters, i32 %13 syncscope("agent") monotonic, align 4
  %33 = zext i1 %10 to i8
  %34 = sext i1 %31 to i8
  %35 = sext i32 %2 to i64
  %36 = getelementptr [72 x i8], ptr addrspace(1) %out, i64 %35
  store i8 %33, ptr addrspace(1) %36, align 4
  %37 = getelementptr i8, ptr addrspace(1) %36, i64 16
  store i32 0, ptr addrspace(1) %37, align 8
  %38 = getelementptr i8, ptr addrspace(1) %36, i64 20
  store i32 %18, ptr addrspace(1) %38, align 4
  store i8 %34, ptr addrspace(1) %36, align 8
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memcpy.p3.p4.i32(ptr addrspace(3), ptr addrspace(4), i32, i1)
