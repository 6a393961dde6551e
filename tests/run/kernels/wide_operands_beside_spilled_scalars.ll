; Spilled scalars take half of the vector registers that the kernel asks for, and one instruction needs more than the
; rest.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %work, ptr addrspace(1) %counters, ptr addrspace(4) %in, i32 %v0, i8 %v1, i64 %v2, i8 %v3, i32 %v4) "amdgpu-num-vgpr"="12" "amdgpu-num-sgpr"="36" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %2 = add i32 %1, %0
  %3 = sext i32 %0 to i64
  %4 = getelementptr [64 x i8], ptr addrspace(1) %work, i64 %3
  %5 = addrspacecast ptr addrspace(1) %4 to ptr
  %6 = call i8 @llvm.cttz.i8(i8 1, i1 false)
  %7 = icmp eq i8 %6, 0
  br i1 %7, label %b1, label %b2
b1:
  %8 = add i32 %0, 1
  br label %b3
b2:
  %9 = load i32, ptr addrspace(4) %in, align 16
  %10 = fadd <8 x float> zeroinitializer, zeroinitializer
  %11 = trunc i64 %v2 to i32
  %12 = trunc i32 %11 to i31
  %13 = zext i31 %12 to i32
  %14 = trunc i32 %1 to i1
  br label %b5
b3:
  %15 = phi i32 [ 53, %b1 ], [ %16, %b6 ]
  %16 = add i32 %15, -2
  %17 = icmp ne i32 %16, %8
  br i1 %17, label %b6, label %b7
b4:
  br label %b2
b5:
  %18 = phi i1 [ false, %b2 ], [ %18, %b11 ], [ true, %b19 ], [ %57, %b26 ], [ %76, %b33 ]
  %19 = phi i1 [ false, %b2 ], [ %19, %b11 ], [ %49, %b19 ], [ %52, %b26 ], [ %77, %b33 ]
  %20 = phi i1 [ false, %b2 ], [ %20, %b11 ], [ %20, %b19 ], [ %43, %b26 ], [ %78, %b33 ]
  %21 = phi i1 [ false, %b2 ], [ %21, %b11 ], [ %49, %b19 ], [ %44, %b26 ], [ %79, %b33 ]
  %22 = phi i1 [ false, %b2 ], [ %22, %b11 ], [ %22, %b19 ], [ %45, %b26 ], [ %80, %b33 ]
  %23 = phi i32 [ 0, %b2 ], [ %23, %b11 ], [ %23, %b19 ], [ %46, %b26 ], [ %46, %b33 ]
  %24 = icmp ne i32 %23, %13
  br i1 %24, label %b12, label %b13
b6:
  br label %b3
b7:
  %25 = icmp uge i32 %16, 1
  br i1 %25, label %b8, label %b4
b8:
  br label %b9
b9:
  %26 = phi i1 [ true, %b8 ], [ %39, %b10 ], [ %19, %b13 ], [ %52, %b24 ]
  %27 = phi i1 [ true, %b8 ], [ %43, %b10 ], [ %20, %b13 ], [ %43, %b24 ]
  %28 = phi <8 x float> [ <float 0x36A0000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float 0x36A0000000000000, float 0x36A0000000000000>, %b8 ], [ %10, %b10 ], [ %10, %b13 ], [ %10, %b24 ]
  %29 = phi i1 [ true, %b8 ], [ %44, %b10 ], [ %21, %b13 ], [ %44, %b24 ]
  %30 = zext i1 %26 to i8
  %31 = sext i1 %27 to i8
  %32 = sext i1 %29 to i8
  %33 = sext i32 %2 to i64
  %34 = getelementptr [88 x i8], ptr addrspace(1) %out, i64 %33
  store i8 %30, ptr addrspace(1) %34, align 8
  store i8 %31, ptr addrspace(1) %34, align 8
  %35 = fcmp uno <8 x float> %28, %28
  %36 = select <8 x i1> %35, <8 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <8 x float> %28
  store <8 x float> %36, ptr addrspace(1) %34, align 4
  store i8 %32, ptr addrspace(1) %34, align 4
  ret void
b10:
  %37 = select i1 %18, <8 x float> zeroinitializer, <8 x float> %10
  %38 = extractelement <8 x float> %37, i32 1
  %39 = fcmp olt float %38, 1.00
  %40 = select i1 %43, i1 %14, i1 %45
  br i1 %40, label %b9, label %b20
b11:
  br label %b5
b12:
  %41 = icmp ne i32 0, %9
  br i1 %41, label %b11, label %b17
b13:
  br label %b9
b14:
  %42 = phi i32 [ 1, %b18 ], [ 0, %b33 ]
  %43 = phi i1 [ %20, %b18 ], [ %78, %b33 ]
  %44 = phi i1 [ false, %b18 ], [ %79, %b33 ]
  %45 = phi i1 [ %22, %b18 ], [ %80, %b33 ]
  %46 = add i32 %23, 1
  %47 = icmp ne i32 %46, %13
  br i1 %47, label %b10, label %b13
b15:
  %48 = fcmp ueq double 0.00, 0x0000000000000001
  br i1 %48, label %b28, label %b27
b16:
  br i1 %52, label %b13, label %b25
b17:
  %49 = sub i1 %19, true
  %50 = call i1 @llvm.is.fpclass.f16(half 0xH0001, i32 187)
  br i1 %50, label %b18, label %b19
b18:
  br label %b14
b19:
  br label %b5
b20:
  %51 = load i32, ptr %5, align 8
  %52 = trunc i32 %51 to i1
  %53 = sext i8 %v3 to i32
  br label %b21
b21:
  %54 = phi i32 [ 0, %b20 ], [ %59, %b25 ]
  %55 = trunc i32 %46 to i16
  %56 = trunc i64 %v2 to i1
  br i1 %56, label %b23, label %b24
b22:
  br label %b26
b23:
  br label %b24
b24:
  %57 = phi i1 [ %18, %b21 ], [ true, %b23 ]
  %58 = icmp ne i16 %55, 0
  br i1 %58, label %b9, label %b16
b25:
  %59 = add i32 %54, 1
  %60 = icmp ult i32 %59, %53
  br i1 %60, label %b21, label %b22
b26:
  br i1 %43, label %b15, label %b5
b27:
  br label %b26
b28:
  switch i32 %42, label %b29 [
    i32 1, label %b30
    i32 2, label %b29
    i32 4, label %b30
  ]
b29:
  %61 = phi i1 [ %57, %b28 ], [ %57, %b28 ], [ true, %b31 ]
  %62 = phi i1 [ %44, %b28 ], [ %44, %b28 ], [ %70, %b31 ]
  %63 = phi i1 [ %45, %b28 ], [ %45, %b28 ], [ %74, %b31 ]
  %64 = phi i8 [ 59, %b28 ], [ 59, %b28 ], [ %72, %b31 ]
  %65 = add i8 %64, 3
  %66 = icmp ule i8 %65, 0
  br i1 %66, label %b32, label %b33
b30:
  %67 = phi i1 [ %57, %b28 ], [ %57, %b28 ], [ true, %b31 ], [ %61, %b32 ], [ true, %b37 ]
  %68 = phi i1 [ %52, %b28 ], [ %52, %b28 ], [ %68, %b31 ], [ %52, %b32 ], [ false, %b37 ]
  %69 = phi i1 [ %43, %b28 ], [ %43, %b28 ], [ %69, %b31 ], [ %43, %b32 ], [ %84, %b37 ]
  %70 = phi i1 [ %44, %b28 ], [ %44, %b28 ], [ %70, %b31 ], [ false, %b32 ], [ %70, %b37 ]
  %71 = phi i1 [ %45, %b28 ], [ %45, %b28 ], [ %74, %b31 ], [ true, %b32 ], [ %71, %b37 ]
  %72 = phi i8 [ 59, %b28 ], [ 59, %b28 ], [ %72, %b31 ], [ %65, %b32 ], [ %72, %b37 ]
  %73 = icmp ule i8 %72, 0
  br i1 %73, label %b34, label %b33
b31:
  %74 = fcmp olt float 0.00, 0.00
  %75 = icmp ult i32 %46, 1
  br i1 %75, label %b29, label %b30
b32:
  br label %b30
b33:
  %76 = phi i1 [ %61, %b29 ], [ %67, %b30 ], [ true, %b35 ], [ true, %b36 ]
  %77 = phi i1 [ %52, %b29 ], [ %68, %b30 ], [ %68, %b35 ], [ %68, %b36 ]
  %78 = phi i1 [ %43, %b29 ], [ %69, %b30 ], [ %69, %b35 ], [ %69, %b36 ]
  %79 = phi i1 [ %62, %b29 ], [ %70, %b30 ], [ %70, %b35 ], [ %70, %b36 ]
  %80 = phi i1 [ %63, %b29 ], [ %71, %b30 ], [ %71, %b35 ], [ %71, %b36 ]
  br i1 %79, label %b5, label %b14
b34:
  %81 = trunc i32 %59 to i1
  br i1 %81, label %b35, label %b36
b35:
  %82 = icmp ule i8 %72, 0
  br i1 %82, label %b37, label %b33
b36:
  %83 = icmp ule i8 %72, 0
  br i1 %83, label %b31, label %b33
b37:
  %84 = call i1 @llvm.fptoui.sat.i1.f32(float 0.00)
  br label %b30
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i8 @llvm.cttz.i8(i8, i1)
declare i1 @llvm.fptoui.sat.i1.f32(float)
declare i1 @llvm.is.fpclass.f16(half, i32)
