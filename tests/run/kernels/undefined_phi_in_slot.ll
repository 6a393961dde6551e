; A loop's lane mask starts undefined and lives in a spill slot. No other value may use that slot anywhere in the
; loop, though the first store to it comes at the loop's end.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work, ptr addrspace(1) noalias %counters, ptr addrspace(4) %in, i32 %v0, i16 %v1, i32 %v2, i8 %v3, i16 %v4) "amdgpu-num-sgpr"="36" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %2 = alloca [64 x i8], align 16, addrspace(5)
  %3 = sext i32 %0 to i64
  %4 = getelementptr [16 x i8], ptr addrspace(4) %in, i64 %3
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) align 16 %2, ptr addrspace(4) align 16 %4, i32 64, i1 false)
  br label %b1
b1:
  %5 = phi i1 [ false, %b0 ], [ %14, %b2 ]
  %6 = phi i64 [ 0, %b0 ], [ %7, %b2 ]
  %7 = add i64 %6, 1
  %8 = icmp ult i64 %7, 4
  br i1 %8, label %b2, label %b3
b2:
  %9 = getelementptr i8, ptr addrspace(5) %2, i32 8
  %10 = load <2 x bfloat>, ptr addrspace(5) %9, align 8
  %11 = extractelement <2 x bfloat> %10, i32 0
  %12 = call bfloat @llvm.fabs.bf16(bfloat %11)
  %13 = fcmp olt bfloat %12, 0xR4000
  %14 = select i1 %13, i1 false, i1 true
  br label %b1
b3:
  %15 = select i1 %5, i8 %v3, i8 0
  br label %b4
b4:
  %16 = phi i1 [ false, %b3 ], [ %30, %b5 ]
  %17 = phi i1 [ true, %b3 ], [ %31, %b5 ]
  %18 = phi i1 [ %5, %b3 ], [ false, %b5 ]
  %19 = phi i1 [ true, %b3 ], [ %19, %b5 ]
  %20 = phi i8 [ 0, %b3 ], [ %21, %b5 ]
  %21 = add i8 %20, 1
  br i1 %16, label %b7, label %b8
b5:
  br label %b4
b6:
  %22 = zext i1 %17 to i8
  %23 = sext i1 %18 to i8
  %24 = zext i1 %19 to i8
  %25 = sext i32 %0 to i64
  %26 = getelementptr [72 x i8], ptr addrspace(1) %out, i64 %25
  %27 = getelementptr i8, ptr addrspace(1) %26, i64 1
  store i8 %22, ptr addrspace(1) %27, align 1
  store i8 %23, ptr addrspace(1) %26, align 8
  store i8 %24, ptr addrspace(1) %26, align 1
  ret void
b7:
  %28 = phi i1 [ %16, %b4 ], [ %28, %b9 ]
  %29 = icmp slt i8 0, %15
  br i1 %29, label %b9, label %b6
b8:
  %30 = phi i1 [ %16, %b4 ], [ %28, %b9 ]
  %31 = phi i1 [ %17, %b4 ], [ false, %b9 ]
  %32 = icmp slt i8 %21, %15
  br i1 %32, label %b5, label %b6
b9:
  %33 = icmp ne i32 %1, 0
  br i1 %33, label %b8, label %b7
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare bfloat @llvm.fabs.bf16(bfloat)
declare void @llvm.memcpy.p5.p4.i32(ptr addrspace(5), ptr addrspace(4), i32, i1)
