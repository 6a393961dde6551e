; The moves of both sides are placed before the branch. A scalar one may follow the change of exec, but the vector
; one is for the lanes that this turns off.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %work, ptr addrspace(1) %counters, ptr addrspace(4) %in, i32 %v0, i32 %v1, i16 %v2, i64 %v3, i64 %v4) "amdgpu-flat-work-group-size"="1,66" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = sext i32 %0 to i64
  %2 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %1
  %3 = load i64, ptr addrspace(4) %2, align 8
  %4 = icmp slt i64 %3, 3
  br i1 %4, label %b1, label %b2
b1:
  %5 = call i32 @llvm.fshr.i32(i32 0, i32 0, i32 16777215)
  %6 = trunc i32 %5 to i16
  %7 = zext i16 %6 to i32
  %8 = add i32 %7, 1
  br label %b3
b2:
  %9 = phi float [ 0.25, %b0 ], [ 0.00, %b5 ]
  %10 = sext i32 %0 to i64
  %11 = getelementptr [80 x i8], ptr addrspace(1) %out, i64 %10
  store float %9, ptr addrspace(1) %11, align 8
  ret void
b3:
  %12 = phi i32 [ 0, %b1 ], [ %13, %b4 ]
  %13 = add i32 %12, 1
  %14 = icmp ult i32 %13, %8
  br i1 %14, label %b4, label %b5
b4:
  br label %b3
b5:
  br label %b2
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.fshr.i32(i32, i32, i32)
