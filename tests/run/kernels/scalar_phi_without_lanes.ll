; Lanes reach b5 by only one edge, so its phi is uniform. The block on the other edge overwrites that scalar, and so must
; be skipped when it has no lanes.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) %in) {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = sext i32 %0 to i64
  %2 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 %1
  %3 = load i32, ptr addrspace(1) %2, align 8
  %4 = call i24 @llvm.ctpop.i24(i24 0)
  br label %b3
b1:
  %5 = phi i32 [ 0, %b2 ], [ %12, %b5 ]
  %6 = sext i32 %0 to i64
  %7 = getelementptr [24 x i8], ptr addrspace(1) %out, i64 %6
  store i32 %5, ptr addrspace(1) %7, align 4
  ret void
b2:
  %8 = sext i32 %3 to i64
  %9 = icmp slt i64 %8, 0
  br i1 %9, label %b6, label %b1
b3:
  %10 = phi i16 [ 0, %b0 ], [ %13, %b6 ]
  %11 = trunc i24 %4 to i1
  br i1 %11, label %b4, label %b2
b4:
  br label %b5
b5:
  %12 = zext i16 %10 to i32
  br label %b1
b6:
  %13 = add i16 %10, 1
  %14 = icmp ult i16 %13, 3
  br i1 %14, label %b3, label %b5
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i24 @llvm.ctpop.i24(i24)
