; Vectors of booleans in irreducible loops make over a thousand phis, too many to spill as lane masks.
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [192 x i8] poison, align 16

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work, ptr addrspace(1) noalias %counters, ptr addrspace(1) %in, i64 %v0, i32 %v1, i32 %v2, i32 %v3, i32 %v4, i32 %v5) "amdgpu-num-sgpr"="36" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %2 = trunc <8 x i32> <i32 -2072303365, i32 8388607, i32 -8388608, i32 3, i32 68, i32 16711935, i32 32768, i32 29> to <8 x i1>
  %3 = sext i32 %1 to i64
  %4 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 %3
  %5 = load i32, ptr addrspace(1) %4, align 8
  %6 = sext i32 %0 to i64
  %7 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 %6
  %8 = load i32, ptr addrspace(1) %7, align 8
  %9 = trunc i32 %8 to i8
  %10 = bitcast i8 %9 to <8 x i1>
  %11 = load i32, ptr addrspace(1) %in, align 8
  %12 = trunc i32 %11 to i1
  %13 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 1
  %14 = load i32, ptr addrspace(1) %13, align 8
  %15 = insertelement <8 x i32> <i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>, i32 %14, i32 5
  %16 = trunc <8 x i32> %15 to <8 x i1>
  %17 = sext i32 21 to i64
  %18 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 %17
  %19 = load i32, ptr addrspace(1) %18, align 8
  %20 = trunc i32 %19 to i1
  %21 = getelementptr [8 x i8], ptr addrspace(1) %in, i64 1
  %22 = load i32, ptr addrspace(1) %21, align 8
  %23 = load i32, ptr addrspace(1) %in, align 8
  %24 = insertelement <8 x i32> <i32 1679817786, i32 8192, i32 1, i32 -1177015836, i32 -1, i32 1, i32 131071, i32 3>, i32 %23, i32 7
  %25 = trunc <8 x i32> %24 to <8 x i1>
  %26 = icmp eq i32 %22, 0
  %27 = insertelement <8 x i32> <i32 1785806616, i32 1785806616, i32 1785806616, i32 1785806616, i32 1785806616, i32 1785806616, i32 1785806616, i32 1785806616>, i32 %v4, i32 1
  %28 = icmp sgt <8 x i32> %27, <i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1, i32 -1>
  br i1 %20, label %b1, label %b2
b1:
  %29 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %129, %b3 ]
  %30 = phi i1 [ true, %b0 ], [ %130, %b3 ]
  %31 = phi <8 x i1> [ %10, %b0 ], [ %131, %b3 ]
  %32 = phi i1 [ %12, %b0 ], [ %132, %b3 ]
  %33 = phi <8 x i1> [ %16, %b0 ], [ %133, %b3 ]
  %34 = phi i1 [ %20, %b0 ], [ %134, %b3 ]
  %35 = phi i1 [ false, %b0 ], [ %135, %b3 ]
  %36 = phi i1 [ false, %b0 ], [ %136, %b3 ]
  %37 = phi i1 [ false, %b0 ], [ %137, %b3 ]
  %38 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %138, %b3 ]
  %39 = phi i1 [ false, %b0 ], [ %26, %b3 ]
  %40 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %140, %b3 ]
  %41 = phi i1 [ false, %b0 ], [ %141, %b3 ]
  %42 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %142, %b3 ]
  %43 = phi i32 [ 1, %b0 ], [ 0, %b3 ]
  %44 = phi <8 x i1> [ %28, %b0 ], [ %143, %b3 ]
  %45 = phi i32 [ 1, %b0 ], [ 0, %b3 ]
  %46 = phi i1 [ false, %b0 ], [ %144, %b3 ]
  %47 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %145, %b3 ]
  %48 = phi i64 [ 0, %b0 ], [ %146, %b3 ]
  %49 = add i64 %48, 1
  %50 = icmp ne i64 %49, 1
  br i1 %50, label %b4, label %b5
b2:
  %51 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %90, %b6 ], [ %51, %b7 ]
  %52 = phi i1 [ true, %b0 ], [ %91, %b6 ], [ %52, %b7 ]
  %53 = phi <8 x i1> [ %10, %b0 ], [ %92, %b6 ], [ %53, %b7 ]
  %54 = phi <8 x i1> [ %16, %b0 ], [ %94, %b6 ], [ %54, %b7 ]
  %55 = phi i1 [ %20, %b0 ], [ %95, %b6 ], [ %55, %b7 ]
  %56 = phi i1 [ false, %b0 ], [ %96, %b6 ], [ %56, %b7 ]
  %57 = phi i1 [ false, %b0 ], [ %36, %b6 ], [ %57, %b7 ]
  %58 = phi i1 [ false, %b0 ], [ %97, %b6 ], [ %58, %b7 ]
  %59 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %75, %b6 ], [ %59, %b7 ]
  %60 = phi i1 [ false, %b0 ], [ %98, %b6 ], [ %60, %b7 ]
  %61 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %40, %b6 ], [ %61, %b7 ]
  %62 = phi i1 [ false, %b0 ], [ %99, %b6 ], [ %62, %b7 ]
  %63 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %100, %b6 ], [ %63, %b7 ]
  %64 = phi <8 x i1> [ %28, %b0 ], [ %101, %b6 ], [ %64, %b7 ]
  %65 = phi i32 [ 1, %b0 ], [ %102, %b6 ], [ %65, %b7 ]
  %66 = phi i1 [ false, %b0 ], [ %46, %b6 ], [ %66, %b7 ]
  %67 = phi <8 x i1> [ zeroinitializer, %b0 ], [ %103, %b6 ], [ %67, %b7 ]
  %68 = phi i64 [ 0, %b0 ], [ %49, %b6 ], [ %68, %b7 ]
  %69 = icmp ne i64 %68, 1
  br i1 %69, label %b8, label %b5
b3:
  br label %b1
b4:
  %70 = bitcast i3 0 to <3 x i1>
  %71 = extractelement <3 x i1> %70, i32 0
  %72 = sext <8 x i1> %31 to <8 x i8>
  %73 = zext i32 %5 to i64
  %74 = bitcast i64 %73 to <8 x i8>
  %75 = icmp sgt <8 x i8> %72, %74
  %76 = and i1 %35, %36
  %77 = or i1 %76, %32
  br i1 %77, label %b9, label %b10
b5:
  %78 = phi <8 x i1> [ %29, %b1 ], [ %51, %b2 ], [ %129, %b11 ]
  %79 = phi i1 [ %30, %b1 ], [ %52, %b2 ], [ %130, %b11 ]
  %80 = phi <8 x i1> [ %31, %b1 ], [ %53, %b2 ], [ %131, %b11 ]
  %81 = phi <8 x i1> [ %33, %b1 ], [ %54, %b2 ], [ %133, %b11 ]
  %82 = phi i1 [ %34, %b1 ], [ %55, %b2 ], [ %134, %b11 ]
  %83 = phi <8 x i1> [ %38, %b1 ], [ %59, %b2 ], [ %138, %b11 ]
  %84 = phi i1 [ %39, %b1 ], [ %60, %b2 ], [ %139, %b11 ]
  %85 = phi <8 x i1> [ %40, %b1 ], [ %61, %b2 ], [ %140, %b11 ]
  %86 = phi i1 [ %41, %b1 ], [ %62, %b2 ], [ %141, %b11 ]
  %87 = phi <8 x i1> [ %42, %b1 ], [ %63, %b2 ], [ %142, %b11 ]
  %88 = phi <8 x i1> [ %44, %b1 ], [ %64, %b2 ], [ %143, %b11 ]
  %89 = phi <8 x i1> [ %47, %b1 ], [ %67, %b2 ], [ %145, %b11 ]
  br label %b12
b6:
  %90 = phi <8 x i1> [ %104, %b9 ], [ %116, %b10 ], [ %116, %b16 ]
  %91 = phi i1 [ %105, %b9 ], [ false, %b10 ], [ false, %b16 ]
  %92 = phi <8 x i1> [ %106, %b9 ], [ zeroinitializer, %b10 ], [ zeroinitializer, %b16 ]
  %93 = phi i1 [ %107, %b9 ], [ %117, %b10 ], [ %117, %b16 ]
  %94 = phi <8 x i1> [ %108, %b9 ], [ %118, %b10 ], [ %118, %b16 ]
  %95 = phi i1 [ %109, %b9 ], [ %119, %b10 ], [ %119, %b16 ]
  %96 = phi i1 [ %110, %b9 ], [ %120, %b10 ], [ %120, %b16 ]
  %97 = phi i1 [ false, %b9 ], [ %121, %b10 ], [ %121, %b16 ]
  %98 = phi i1 [ false, %b9 ], [ %122, %b10 ], [ %122, %b16 ]
  %99 = phi i1 [ false, %b9 ], [ %123, %b10 ], [ %123, %b16 ]
  %100 = phi <8 x i1> [ %111, %b9 ], [ %124, %b10 ], [ %124, %b16 ]
  %101 = phi <8 x i1> [ %112, %b9 ], [ %125, %b10 ], [ %125, %b16 ]
  %102 = phi i32 [ %45, %b9 ], [ 0, %b10 ], [ 0, %b16 ]
  %103 = phi <8 x i1> [ zeroinitializer, %b9 ], [ %126, %b10 ], [ %126, %b16 ]
  br i1 %71, label %b2, label %b11
b7:
  br label %b2
b8:
  switch i32 %65, label %b25 [
    i32 0, label %b7
    i32 2, label %b26
    i32 4, label %b7
    i32 6, label %b26
  ]
b9:
  %104 = phi <8 x i1> [ %29, %b4 ], [ %116, %b13 ]
  %105 = phi i1 [ %30, %b4 ], [ false, %b13 ]
  %106 = phi <8 x i1> [ %31, %b4 ], [ zeroinitializer, %b13 ]
  %107 = phi i1 [ %32, %b4 ], [ %117, %b13 ]
  %108 = phi <8 x i1> [ %33, %b4 ], [ %118, %b13 ]
  %109 = phi i1 [ %34, %b4 ], [ %119, %b13 ]
  %110 = phi i1 [ %35, %b4 ], [ %120, %b13 ]
  %111 = phi <8 x i1> [ %42, %b4 ], [ %124, %b13 ]
  %112 = phi <8 x i1> [ %44, %b4 ], [ %125, %b13 ]
  %113 = phi i16 [ 69, %b4 ], [ %127, %b13 ]
  %114 = add i16 %113, 1
  %115 = icmp slt i16 %114, 0
  br i1 %115, label %b15, label %b6
b10:
  %116 = phi <8 x i1> [ %29, %b4 ], [ %157, %b14 ], [ %104, %b15 ]
  %117 = phi i1 [ %32, %b4 ], [ %158, %b14 ], [ %107, %b15 ]
  %118 = phi <8 x i1> [ %33, %b4 ], [ %159, %b14 ], [ %108, %b15 ]
  %119 = phi i1 [ %34, %b4 ], [ %160, %b14 ], [ %109, %b15 ]
  %120 = phi i1 [ %35, %b4 ], [ %120, %b14 ], [ %110, %b15 ]
  %121 = phi i1 [ %37, %b4 ], [ %161, %b14 ], [ false, %b15 ]
  %122 = phi i1 [ %39, %b4 ], [ %162, %b14 ], [ false, %b15 ]
  %123 = phi i1 [ %41, %b4 ], [ %123, %b14 ], [ false, %b15 ]
  %124 = phi <8 x i1> [ %42, %b4 ], [ %163, %b14 ], [ %111, %b15 ]
  %125 = phi <8 x i1> [ %44, %b4 ], [ %164, %b14 ], [ %112, %b15 ]
  %126 = phi <8 x i1> [ %47, %b4 ], [ %165, %b14 ], [ zeroinitializer, %b15 ]
  %127 = phi i16 [ 69, %b4 ], [ %127, %b14 ], [ %114, %b15 ]
  %128 = icmp slt i16 %127, 0
  br i1 %128, label %b13, label %b6
b11:
  %129 = phi <8 x i1> [ %90, %b6 ], [ %51, %b26 ]
  %130 = phi i1 [ %91, %b6 ], [ %52, %b26 ]
  %131 = phi <8 x i1> [ %92, %b6 ], [ %53, %b26 ]
  %132 = phi i1 [ %93, %b6 ], [ false, %b26 ]
  %133 = phi <8 x i1> [ %94, %b6 ], [ %54, %b26 ]
  %134 = phi i1 [ %95, %b6 ], [ %55, %b26 ]
  %135 = phi i1 [ %96, %b6 ], [ %56, %b26 ]
  %136 = phi i1 [ %36, %b6 ], [ %57, %b26 ]
  %137 = phi i1 [ %97, %b6 ], [ %58, %b26 ]
  %138 = phi <8 x i1> [ %75, %b6 ], [ %59, %b26 ]
  %139 = phi i1 [ %98, %b6 ], [ %60, %b26 ]
  %140 = phi <8 x i1> [ %40, %b6 ], [ %61, %b26 ]
  %141 = phi i1 [ %99, %b6 ], [ %62, %b26 ]
  %142 = phi <8 x i1> [ %100, %b6 ], [ %63, %b26 ]
  %143 = phi <8 x i1> [ %101, %b6 ], [ %64, %b26 ]
  %144 = phi i1 [ %46, %b6 ], [ %66, %b26 ]
  %145 = phi <8 x i1> [ %103, %b6 ], [ %67, %b26 ]
  %146 = phi i64 [ %49, %b6 ], [ %68, %b26 ]
  %147 = icmp ne i64 %146, 1
  br i1 %147, label %b3, label %b5
b12:
  %148 = phi <8 x i1> [ %78, %b5 ], [ %85, %b12 ]
  %149 = phi <8 x i1> [ %80, %b5 ], [ %150, %b12 ]
  %150 = select i1 %79, <8 x i1> %148, <8 x i1> %25
  %151 = extractelement <8 x i1> %2, i32 1
  %152 = zext i1 %151 to i64
  switch i64 %152, label %b12 [
    i64 1, label %b27
  ]
b13:
  %153 = extractelement <8 x i1> %125, i32 3
  %154 = zext i1 %153 to i32
  %155 = mul i32 %154, %43
  %156 = icmp uge i32 %155, 0
  br i1 %156, label %b16, label %b9
b14:
  %157 = phi <8 x i1> [ %167, %b17 ], [ %167, %b18 ], [ %187, %b20 ]
  %158 = phi i1 [ %168, %b17 ], [ %168, %b18 ], [ %188, %b20 ]
  %159 = phi <8 x i1> [ %169, %b17 ], [ %169, %b18 ], [ %189, %b20 ]
  %160 = phi i1 [ %170, %b17 ], [ %170, %b18 ], [ %190, %b20 ]
  %161 = phi i1 [ %171, %b17 ], [ %171, %b18 ], [ %191, %b20 ]
  %162 = phi i1 [ %172, %b17 ], [ %172, %b18 ], [ false, %b20 ]
  %163 = phi <8 x i1> [ %173, %b17 ], [ %173, %b18 ], [ %192, %b20 ]
  %164 = phi <8 x i1> [ %174, %b17 ], [ %174, %b18 ], [ %193, %b20 ]
  %165 = phi <8 x i1> [ %175, %b17 ], [ %175, %b18 ], [ %194, %b20 ]
  br label %b10
b15:
  br label %b10
b16:
  %166 = icmp slt i16 %127, 0
  br i1 %166, label %b21, label %b6
b17:
  %167 = phi <8 x i1> [ %116, %b21 ], [ %167, %b22 ], [ %187, %b24 ]
  %168 = phi i1 [ %117, %b21 ], [ %168, %b22 ], [ %188, %b24 ]
  %169 = phi <8 x i1> [ %118, %b21 ], [ %169, %b22 ], [ %189, %b24 ]
  %170 = phi i1 [ %119, %b21 ], [ %170, %b22 ], [ %190, %b24 ]
  %171 = phi i1 [ %121, %b21 ], [ %171, %b22 ], [ %191, %b24 ]
  %172 = phi i1 [ %122, %b21 ], [ %172, %b22 ], [ false, %b24 ]
  %173 = phi <8 x i1> [ %124, %b21 ], [ %173, %b22 ], [ %192, %b24 ]
  %174 = phi <8 x i1> [ %125, %b21 ], [ %174, %b22 ], [ %193, %b24 ]
  %175 = phi <8 x i1> [ %126, %b21 ], [ %175, %b22 ], [ zeroinitializer, %b24 ]
  %176 = phi i32 [ 55, %b21 ], [ %176, %b22 ], [ %195, %b24 ]
  %177 = icmp sgt i32 %176, 0
  br i1 %177, label %b22, label %b14
b18:
  %178 = icmp sgt i32 %176, 0
  br i1 %178, label %b23, label %b14
b19:
  %179 = phi <8 x i1> [ %167, %b23 ], [ %187, %b24 ]
  %180 = phi i1 [ %168, %b23 ], [ %188, %b24 ]
  %181 = phi <8 x i1> [ %169, %b23 ], [ %189, %b24 ]
  %182 = phi i1 [ %170, %b23 ], [ %190, %b24 ]
  %183 = phi i1 [ %171, %b23 ], [ %191, %b24 ]
  %184 = phi <8 x i1> [ %173, %b23 ], [ %192, %b24 ]
  %185 = phi <8 x i1> [ %174, %b23 ], [ %193, %b24 ]
  %186 = phi <8 x i1> [ %175, %b23 ], [ zeroinitializer, %b24 ]
  br label %b20
b20:
  %187 = phi <8 x i1> [ %179, %b19 ], [ %116, %b21 ]
  %188 = phi i1 [ %180, %b19 ], [ %117, %b21 ]
  %189 = phi <8 x i1> [ %181, %b19 ], [ %118, %b21 ]
  %190 = phi i1 [ %182, %b19 ], [ %119, %b21 ]
  %191 = phi i1 [ %183, %b19 ], [ %121, %b21 ]
  %192 = phi <8 x i1> [ %184, %b19 ], [ %124, %b21 ]
  %193 = phi <8 x i1> [ %185, %b19 ], [ %125, %b21 ]
  %194 = phi <8 x i1> [ %186, %b19 ], [ %126, %b21 ]
  %195 = phi i32 [ 0, %b19 ], [ 55, %b21 ]
  %196 = icmp sgt i32 %195, 0
  br i1 %196, label %b24, label %b14
b21:
  br i1 %46, label %b17, label %b20
b22:
  br i1 %171, label %b18, label %b17
b23:
  br label %b19
b24:
  br i1 %77, label %b17, label %b19
b25:
  br label %b7
b26:
  br label %b11
b27:
  %197 = add i1 %82, %84
  %198 = sext <8 x i1> %149 to <8 x i8>
  %199 = zext i1 %197 to i8
  %200 = sext <8 x i1> %81 to <8 x i8>
  %201 = zext i1 %86 to i8
  %202 = sext <8 x i1> %83 to <8 x i8>
  %203 = zext <8 x i1> %87 to <8 x i8>
  %204 = zext <8 x i1> %88 to <8 x i8>
  %205 = zext <8 x i1> %89 to <8 x i8>
  store <8 x i8> %198, ptr addrspace(1) %out, align 1
  store i8 %199, ptr addrspace(1) %out, align 1
  store <8 x i8> %200, ptr addrspace(1) %out, align 1
  store i8 %201, ptr addrspace(1) %out, align 8
  store <8 x i8> %202, ptr addrspace(1) %out, align 2
  store <8 x i8> %203, ptr addrspace(1) %out, align 1
  store <8 x i8> %204, ptr addrspace(1) %out, align 4
  store <8 x i8> %205, ptr addrspace(1) %out, align 1
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
