; The spilled scalars take more vector registers than the kernel's requested limit leaves room for.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work, ptr addrspace(1) noalias %counters, ptr addrspace(1) %in, i16 %v0, i16 %v1, i8 %v2) "amdgpu-num-vgpr"="12" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %2 = sext i32 %0 to i64
  %3 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 %2
  %4 = load i32, ptr addrspace(1) %3, align 8
  %5 = load i32, ptr addrspace(1) %in, align 8
  %6 = zext i32 %5 to i64
  %7 = bitcast i64 %6 to <2 x float>
  %8 = fptoui float 0.00 to i32
  br label %b1
b1:
  %9 = phi i1 [ undef, %b0 ], [ %26, %b8 ]
  %10 = phi i1 [ false, %b0 ], [ %27, %b8 ]
  %11 = phi <4 x i1> [ zeroinitializer, %b0 ], [ %31, %b8 ]
  %12 = phi <4 x i1> [ zeroinitializer, %b0 ], [ %32, %b8 ]
  %13 = phi i32 [ 85, %b0 ], [ %37, %b8 ]
  %14 = and i32 %1, 7
  switch i32 %14, label %b2 [
    i32 1, label %b3
    i32 3, label %b4
    i32 5, label %b5
    i32 6, label %b6
    i32 7, label %b4
    i32 8, label %b2
  ]
b2:
  %15 = select i1 %10, i1 %9, i1 false
  br label %b9
b3:
  br label %b9
b4:
  %16 = trunc i32 %13 to i1
  %17 = fcmp uno <4 x float> zeroinitializer, zeroinitializer
  %18 = select <4 x i1> %17, <4 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <4 x float> zeroinitializer
  %19 = bitcast <4 x float> %18 to <4 x i32>
  %20 = select i1 %16, <4 x i32> %19, <4 x i32> zeroinitializer
  %21 = sext i32 %1 to i128
  %22 = bitcast i128 %21 to <4 x i32>
  %23 = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %22, <4 x i32> <i32 65280, i32 -2147483647, i32 -268435456, i32 16777216>)
  %24 = mul <4 x i32> %23, %20
  %25 = icmp sgt <4 x i32> %24, <i32 9, i32 34, i32 1, i32 -1013748661>
  br label %b9
b5:
  br label %b15
b6:
  br label %b9
b7:
  %26 = phi i1 [ %69, %b22 ], [ false, %b23 ], [ %112, %b29 ], [ %90, %b32 ]
  %27 = phi i1 [ %70, %b22 ], [ false, %b23 ], [ %113, %b29 ], [ %91, %b32 ]
  %28 = phi i1 [ %71, %b22 ], [ %79, %b23 ], [ %79, %b29 ], [ %92, %b32 ]
  %29 = phi i1 [ %73, %b22 ], [ %81, %b23 ], [ false, %b29 ], [ %93, %b32 ]
  %30 = phi i1 [ %74, %b22 ], [ %82, %b23 ], [ %82, %b29 ], [ %94, %b32 ]
  %31 = phi <4 x i1> [ %75, %b22 ], [ %83, %b23 ], [ %83, %b29 ], [ %95, %b32 ]
  %32 = phi <4 x i1> [ %76, %b22 ], [ %84, %b23 ], [ %84, %b29 ], [ %96, %b32 ]
  %33 = sext i8 %v2 to i32
  %34 = call i32 @llvm.umax.i32(i32 %33, i32 -65537)
  %35 = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %34, i32 %13)
  %36 = extractvalue { i32, i1 } %35, 1
  br i1 %65, label %b17, label %b61
b8:
  %37 = add i32 %13, 3
  br label %b1
b9:
  %38 = phi i1 [ %15, %b2 ], [ false, %b3 ], [ false, %b4 ], [ false, %b6 ]
  %39 = phi <4 x i1> [ %11, %b2 ], [ %11, %b3 ], [ %25, %b4 ], [ zeroinitializer, %b6 ]
  switch i32 %0, label %b10 [
    i32 0, label %b11
    i32 1, label %b12
    i32 3, label %b13
    i32 5, label %b14
    i32 6, label %b14
  ]
b10:
  br label %b21
b11:
  %40 = bitcast <4 x i1> %39 to i4
  %41 = zext i4 %40 to i64
  %42 = icmp eq i64 %41, 0
  br i1 %42, label %b19, label %b20
b12:
  %43 = phi i1 [ false, %b9 ], [ %58, %b20 ]
  br label %b21
b13:
  br label %b21
b14:
  %44 = icmp uge i32 1, %8
  br label %b21
b15:
  %45 = phi i1 [ false, %b5 ], [ %92, %b16 ], [ %28, %b17 ], [ true, %b18 ]
  %46 = phi i32 [ 0, %b5 ], [ 1, %b16 ], [ %57, %b17 ], [ %131, %b18 ]
  %47 = phi i1 [ true, %b5 ], [ %93, %b16 ], [ %29, %b17 ], [ %29, %b18 ]
  %48 = phi i1 [ false, %b5 ], [ %94, %b16 ], [ %30, %b17 ], [ %30, %b18 ]
  %49 = zext i1 %45 to i8
  %50 = sext i1 %47 to i8
  %51 = zext i1 %48 to i8
  store i8 %49, ptr addrspace(1) %out, align 8
  store i32 %46, ptr addrspace(1) %out, align 4
  store i8 %50, ptr addrspace(1) %out, align 4
  store i8 %51, ptr addrspace(1) %out, align 1
  ret void
b16:
  %52 = insertelement <2 x i32> <i32 -1073709057, i32 128>, i32 %4, i32 1
  %53 = sitofp <2 x i32> %52 to <2 x float>
  %54 = extractelement <2 x float> %53, i32 1
  %55 = call i64 @llvm.fptoui.sat.i64.f32(float %54)
  %56 = icmp sge i64 %55, 2305843008676823040
  br i1 %56, label %b15, label %b40
b17:
  %57 = zext i1 %36 to i32
  br label %b15
b18:
  br label %b15
b19:
  br label %b20
b20:
  %58 = phi i1 [ false, %b11 ], [ true, %b19 ]
  br label %b12
b21:
  %59 = phi i1 [ false, %b10 ], [ %43, %b12 ], [ false, %b13 ], [ false, %b14 ]
  %60 = phi i1 [ true, %b10 ], [ false, %b12 ], [ true, %b13 ], [ %44, %b14 ]
  %61 = phi <2 x float> [ zeroinitializer, %b10 ], [ %7, %b12 ], [ %7, %b13 ], [ %7, %b14 ]
  %62 = icmp sle i32 %8, 65535
  %63 = bitcast <2 x float> %61 to double
  %64 = fcmp ugt double %63, 0.00
  %65 = xor i1 %62, %64
  %66 = trunc i8 %v2 to i1
  %67 = and i8 %v2, 3
  %68 = add i8 %67, -124
  br i1 %59, label %b22, label %b23
b22:
  %69 = phi i1 [ poison, %b21 ], [ %112, %b24 ]
  %70 = phi i1 [ false, %b21 ], [ %113, %b24 ]
  %71 = phi i1 [ %59, %b21 ], [ %79, %b24 ]
  %72 = phi i32 [ 0, %b21 ], [ %80, %b24 ]
  %73 = phi i1 [ %60, %b21 ], [ false, %b24 ]
  %74 = phi i1 [ %38, %b21 ], [ %82, %b24 ]
  %75 = phi <4 x i1> [ zeroinitializer, %b21 ], [ %83, %b24 ]
  %76 = phi <4 x i1> [ %12, %b21 ], [ %84, %b24 ]
  %77 = add i8 -124, 1
  %78 = icmp ne i8 %77, %68
  br i1 %78, label %b26, label %b7
b23:
  %79 = phi i1 [ %59, %b21 ], [ %92, %b27 ]
  %80 = phi i32 [ 0, %b21 ], [ 1, %b27 ]
  %81 = phi i1 [ %60, %b21 ], [ %93, %b27 ]
  %82 = phi i1 [ %38, %b21 ], [ %94, %b27 ]
  %83 = phi <4 x i1> [ zeroinitializer, %b21 ], [ %95, %b27 ]
  %84 = phi <4 x i1> [ %12, %b21 ], [ %96, %b27 ]
  %85 = icmp ne i8 1, %68
  br i1 %85, label %b28, label %b7
b24:
  br i1 %82, label %b29, label %b22
b25:
  br label %b32
b26:
  %86 = sext i16 %v0 to i32
  %87 = select i1 %64, i32 %1, i32 %86
  switch i32 %72, label %b33 [
    i32 0, label %b34
    i32 1, label %b33
  ]
b27:
  br label %b23
b28:
  br label %b51
b29:
  %88 = icmp ne i8 0, %68
  br i1 %88, label %b59, label %b7
b30:
  %89 = icmp ne i32 0, %122
  br i1 %89, label %b60, label %b25
b31:
  br label %b25
b32:
  %90 = phi i1 [ false, %b25 ], [ %101, %b37 ], [ %90, %b50 ]
  %91 = phi i1 [ false, %b25 ], [ true, %b37 ], [ %91, %b50 ]
  %92 = phi i1 [ true, %b25 ], [ false, %b37 ], [ %92, %b50 ]
  %93 = phi i1 [ false, %b25 ], [ %73, %b37 ], [ %93, %b50 ]
  %94 = phi i1 [ true, %b25 ], [ false, %b37 ], [ false, %b50 ]
  %95 = phi <4 x i1> [ <i1 true, i1 true, i1 true, i1 true>, %b25 ], [ zeroinitializer, %b37 ], [ %111, %b50 ]
  %96 = phi <4 x i1> [ zeroinitializer, %b25 ], [ %76, %b37 ], [ %96, %b50 ]
  %97 = phi i8 [ 0, %b25 ], [ %77, %b37 ], [ %97, %b50 ]
  %98 = icmp ne i8 %97, %68
  br i1 %98, label %b16, label %b7
b33:
  %99 = icmp ne i32 0, %87
  br i1 %99, label %b35, label %b36
b34:
  br label %b36
b35:
  br label %b36
b36:
  %100 = trunc i32 %13 to i16
  %101 = icmp eq i16 %100, 0
  br label %b38
b37:
  br label %b32
b38:
  %102 = icmp slt i32 0, %4
  br i1 %102, label %b39, label %b37
b39:
  br label %b38
b40:
  br i1 %92, label %b41, label %b27
b41:
  br i1 %56, label %b42, label %b43
b42:
  br label %b45
b43:
  br label %b27
b44:
  %103 = icmp sgt i8 0, %v2
  br i1 %103, label %b48, label %b46
b45:
  %104 = icmp sgt i8 0, %v2
  br i1 %104, label %b49, label %b46
b46:
  br label %b43
b47:
  br i1 %92, label %b44, label %b45
b48:
  br label %b45
b49:
  %105 = icmp sgt i32 %4, -268435456
  br i1 %105, label %b50, label %b47
b50:
  %106 = insertelement <4 x i32> <i32 1407455644, i32 -708344591, i32 15, i32 268435454>, i32 %4, i32 1
  %107 = trunc <4 x i32> %106 to <4 x i1>
  %108 = trunc i32 %13 to i4
  %109 = bitcast i4 %108 to <4 x i1>
  %110 = or <4 x i1> %95, %109
  %111 = xor <4 x i1> %107, %110
  br label %b32
b51:
  %112 = phi i1 [ %79, %b28 ], [ %118, %b53 ]
  %113 = phi i1 [ true, %b28 ], [ false, %b53 ]
  %114 = phi i8 [ 0, %b28 ], [ %115, %b53 ]
  %115 = add i8 %114, 1
  %116 = icmp ne i8 %115, 4
  br i1 %116, label %b52, label %b24
b52:
  %117 = trunc i32 %4 to i8
  switch i8 %117, label %b54 [
    i8 1, label %b55
    i8 2, label %b56
    i8 3, label %b57
    i8 5, label %b58
  ]
b53:
  %118 = phi i1 [ %112, %b54 ], [ %112, %b55 ], [ %112, %b56 ], [ %121, %b58 ]
  br label %b51
b54:
  br label %b53
b55:
  br label %b53
b56:
  br label %b53
b57:
  br label %b58
b58:
  %119 = bitcast <4 x i1> %84 to i4
  %120 = sext i4 %119 to i8
  %121 = icmp sge i8 0, %120
  br label %b53
b59:
  %122 = select i1 %66, i32 %80, i32 0
  %123 = icmp eq i32 %4, %13
  br i1 %123, label %b30, label %b31
b60:
  br label %b25
b61:
  %124 = select i1 %29, i64 1, i64 0
  %125 = sext i16 %v1 to i64
  %126 = icmp ule i64 %124, %125
  %127 = trunc i64 %125 to i8
  %128 = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 0, i8 %127)
  %129 = extractvalue { i8, i1 } %128, 0
  switch i8 %129, label %b62 [
    i8 0, label %b63
    i8 1, label %b64
    i8 3, label %b65
    i8 5, label %b66
  ]
b62:
  br label %b67
b63:
  br label %b67
b64:
  br label %b67
b65:
  %130 = trunc i64 %125 to i16
  br label %b68
b66:
  br label %b67
b67:
  %131 = phi i32 [ 0, %b62 ], [ 0, %b63 ], [ 0, %b64 ], [ 0, %b66 ], [ %137, %b69 ]
  %132 = trunc i32 %1 to i1
  %133 = zext i8 %v2 to i32
  %134 = icmp eq i32 %133, 0
  %135 = select i1 %132, i1 %134, i1 true
  %136 = and i1 %135, %126
  br i1 %136, label %b18, label %b8
b68:
  %137 = phi i32 [ 0, %b65 ], [ %139, %b70 ]
  %138 = icmp ule i16 1, %130
  br i1 %138, label %b70, label %b69
b69:
  br label %b67
b70:
  %139 = ashr i32 %1, 16
  br label %b68
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.fptoui.sat.i64.f32(float)
declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)
declare { i32, i1 } @llvm.ssub.with.overflow.i32(i32, i32)
declare i32 @llvm.umax.i32(i32, i32)
declare <4 x i32> @llvm.umin.v4i32(<4 x i32>, <4 x i32>)
