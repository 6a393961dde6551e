; A loop's lane mask starts undefined and lives in a spill slot. No other value may use that slot anywhere in the
; loop, though the first store to it comes at the loop's end.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work, ptr addrspace(1) noalias %counters, ptr addrspace(4) %in, i32 %v0, i16 %v1, i32 %v2, i8 %v3, i16 %v4) "amdgpu-num-vgpr"="24" "amdgpu-num-sgpr"="36" {
b0:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %2 = mul i32 %1, 20
  %3 = add i32 %2, %0
  %4 = sext i32 %2 to i64
  %5 = getelementptr [64 x i8], ptr addrspace(1) %work, i64 %4
  %6 = sext i32 %0 to i64
  %7 = getelementptr inbounds [64 x i8], ptr addrspace(1) %5, i64 %6
  %8 = alloca [64 x i8], align 16, addrspace(5)
  %9 = alloca [64 x i8], align 16, addrspace(5)
  %10 = and i32 %0, 15
  %11 = sext i32 %10 to i64
  %12 = getelementptr inbounds nuw [16 x i8], ptr addrspace(4) %in, i64 %11
  call void @llvm.memcpy.p1.p4.i32(ptr addrspace(1) align 16 %7, ptr addrspace(4) align 16 %12, i32 64, i1 false)
  %13 = and i32 %0, 15
  %14 = sext i32 %13 to i64
  %15 = getelementptr inbounds nuw [16 x i8], ptr addrspace(4) %in, i64 %14
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) align 16 %8, ptr addrspace(4) align 16 %15, i32 64, i1 false)
  %16 = and i32 %0, 15
  %17 = sext i32 %16 to i64
  %18 = getelementptr inbounds nuw [16 x i8], ptr addrspace(4) %in, i64 %17
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) align 16 %9, ptr addrspace(4) align 16 %18, i32 64, i1 false)
  %19 = add i32 %1, 21
  %20 = and i32 %19, 31
  %21 = sext i32 %20 to i64
  %22 = getelementptr inbounds nuw [8 x i8], ptr addrspace(4) %in, i64 %21
  %23 = load <3 x float>, ptr addrspace(4) %22, align 8
  %24 = fcmp uno <3 x float> %23, %23
  %25 = select <3 x i1> %24, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %23
  %26 = fcmp uno <3 x float> %25, %25
  %27 = select <3 x i1> %26, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %25
  %28 = bitcast <3 x float> %27 to i96
  %29 = trunc i96 %28 to i1
  %30 = add i32 %1, 14
  %31 = and i32 %30, 31
  %32 = sext i32 %31 to i64
  %33 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %32
  %34 = load i32, ptr addrspace(4) %33, align 8
  %35 = trunc i32 %34 to i1
  %36 = add i32 %1, 12
  %37 = and i32 %36, 31
  %38 = sext i32 %37 to i64
  %39 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %38
  %40 = load <3 x float>, ptr addrspace(4) %39, align 8
  %41 = fcmp uno <3 x float> %40, %40
  %42 = select <3 x i1> %41, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %40
  %43 = add i32 %1, 10
  %44 = and i32 %43, 31
  %45 = sext i32 %44 to i64
  %46 = getelementptr inbounds [8 x i8], ptr addrspace(4) %in, i64 %45
  %47 = load i32, ptr addrspace(4) %46, align 8
  %48 = trunc i32 %47 to i1
  %49 = add i32 %1, 22
  %50 = and i32 %49, 31
  %51 = sext i32 %50 to i64
  %52 = getelementptr inbounds [8 x i8], ptr addrspace(4) %in, i64 %51
  %53 = load <2 x bfloat>, ptr addrspace(4) %52, align 8
  %54 = fcmp uno <2 x bfloat> %53, %53
  %55 = select <2 x i1> %54, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %53
  %56 = extractelement <2 x bfloat> %55, i32 0
  %57 = call bfloat @llvm.fabs.bf16(bfloat %56)
  %58 = fcmp olt bfloat %57, 0xR4000
  %59 = fptoui bfloat %57 to i1
  %60 = select i1 %58, i1 %59, i1 false
  %61 = add i32 %1, 5
  %62 = and i32 %61, 31
  %63 = sext i32 %62 to i64
  %64 = getelementptr inbounds nuw [8 x i8], ptr addrspace(4) %in, i64 %63
  %65 = load <3 x float>, ptr addrspace(4) %64, align 8
  %66 = fcmp uno <3 x float> %65, %65
  %67 = select <3 x i1> %66, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %65
  %68 = fcmp uno <3 x float> %67, %67
  %69 = select <3 x i1> %68, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %67
  %70 = bitcast <3 x float> %69 to i96
  %71 = trunc i96 %70 to i32
  %72 = add i32 %1, 12
  %73 = and i32 %72, 31
  %74 = sext i32 %73 to i64
  %75 = getelementptr [8 x i8], ptr addrspace(4) %in, i64 %74
  %76 = load <2 x bfloat>, ptr addrspace(4) %75, align 8
  %77 = fcmp uno <2 x bfloat> %76, %76
  %78 = select <2 x i1> %77, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %76
  %79 = bitcast i32 %1 to <2 x bfloat>
  %80 = fcmp uno <2 x bfloat> %79, %79
  %81 = select <2 x i1> %80, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %79
  %82 = shufflevector <2 x bfloat> %78, <2 x bfloat> %81, <3 x i32> <i32 0, i32 2, i32 0>
  %83 = fpext <3 x bfloat> %82 to <3 x float>
  %84 = add i32 %1, 1
  %85 = and i32 %84, 31
  %86 = sext i32 %85 to i64
  %87 = getelementptr inbounds [8 x i8], ptr addrspace(4) %in, i64 %86
  %88 = load <2 x bfloat>, ptr addrspace(4) %87, align 8
  %89 = fcmp uno <2 x bfloat> %88, %88
  %90 = select <2 x i1> %89, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %88
  %91 = extractelement <2 x bfloat> %90, i32 0
  %92 = call bfloat @llvm.fabs.bf16(bfloat %91)
  %93 = fcmp olt bfloat %92, 0xR4F00
  %94 = fptosi bfloat %91 to i32
  %95 = select i1 %93, i32 %94, i32 511
  %96 = fcmp uno <3 x float> %42, %42
  %97 = select <3 x i1> %96, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %42
  %98 = bitcast <3 x float> %97 to i96
  %99 = trunc i96 %98 to i64
  %100 = and i64 %99, 1
  %101 = trunc i64 %100 to i32
  %102 = getelementptr [16 x i8], ptr addrspace(5) %9, i32 %101
  %103 = sext i32 %95 to i64
  store i64 %103, ptr addrspace(5) %102, align 16
  %104 = getelementptr inbounds i8, ptr addrspace(5) %102, i32 8
  %105 = extractelement <3 x float> %42, i32 2
  %106 = call float @llvm.fabs.f32(float %105)
  %107 = fcmp olt float %106, 0x43E0000000000000
  %108 = fptosi float %105 to i64
  %109 = select i1 %107, i64 %108, i64 1
  %110 = icmp ult i64 %103, 64
  %111 = lshr i64 %109, %103
  %112 = select i1 %110, i64 %111, i64 0
  store i64 %112, ptr addrspace(5) %104, align 8
  %113 = load i64, ptr addrspace(5) %102, align 16
  %114 = trunc i64 %113 to i1
  %115 = xor i1 %60, %114
  br label %b1
b1:
  %116 = phi i1 [ %29, %b0 ], [ %116, %b2 ]
  %117 = phi i1 [ %35, %b0 ], [ %182, %b2 ]
  %118 = phi i1 [ %48, %b0 ], [ %165, %b2 ]
  %119 = phi i32 [ %71, %b0 ], [ %129, %b2 ]
  %120 = phi <3 x float> [ %83, %b0 ], [ %171, %b2 ]
  %121 = phi i32 [ %95, %b0 ], [ %121, %b2 ]
  %122 = phi i64 [ 0, %b0 ], [ %123, %b2 ]
  %123 = add i64 %122, 1
  %124 = icmp ult i64 %123, 4
  br i1 %124, label %b2, label %b3
b2:
  %125 = xor i32 %119, %119
  %126 = lshr i32 %125, 0
  %127 = ashr i32 %126, 8
  %128 = urem i32 %127, -2
  %129 = add i32 %119, %128
  %130 = addrspacecast ptr addrspace(5) %8 to ptr
  %131 = addrspacecast ptr addrspace(1) %7 to ptr
  %132 = select i1 %116, ptr %130, ptr %131
  %133 = trunc i32 %126 to i8
  %134 = zext i8 %133 to i32
  %135 = and i32 %134, 0
  %136 = getelementptr inbounds [16 x i8], ptr addrspace(5) %9, i32 %135
  %137 = getelementptr i8, ptr addrspace(5) %136, i32 -16
  %138 = getelementptr i8, ptr addrspace(5) %137, i32 16
  call void @llvm.memmove.p5.p0.i32(ptr addrspace(5) align 16 %138, ptr align 16 %132, i32 36, i1 false)
  %139 = zext i32 %v0 to i64
  %140 = ashr i64 %139, 16
  %141 = and i64 %140, 1
  %142 = trunc i64 %141 to i32
  %143 = getelementptr [16 x i8], ptr addrspace(5) %8, i32 %142
  %144 = shufflevector <3 x float> %42, <3 x float> <float 0x3FDFFFFFE0000000, float 0x3FE01FFFE0000000, float 1.00>, <2 x i32> <i32 2, i32 1>
  %145 = fptrunc <2 x float> %144 to <2 x bfloat>
  %146 = call <2 x bfloat> @llvm.minimumnum.v2bf16(<2 x bfloat> %145, <2 x bfloat> <bfloat 0xRBF8F, bfloat 0xR5580>)
  %147 = fcmp uno <2 x bfloat> %146, %146
  %148 = select <2 x i1> %147, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %146
  store <2 x bfloat> %148, ptr addrspace(5) %143, align 16
  %149 = getelementptr i8, ptr addrspace(5) %143, i32 4
  %150 = trunc i64 %113 to i32
  %151 = bitcast i32 %150 to <2 x bfloat>
  %152 = fcmp uno <2 x bfloat> %151, %151
  %153 = select <2 x i1> %152, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %151
  %154 = fadd <2 x bfloat> %146, %153
  %155 = fcmp uno <2 x bfloat> %154, %154
  %156 = select <2 x i1> %155, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %154
  store <2 x bfloat> %156, ptr addrspace(5) %149, align 4
  %157 = getelementptr inbounds nuw i8, ptr addrspace(5) %143, i32 8
  %158 = load <2 x bfloat>, ptr addrspace(5) %157, align 8
  %159 = fcmp uno <2 x bfloat> %158, %158
  %160 = select <2 x i1> %159, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %158
  %161 = extractelement <2 x bfloat> %160, i32 0
  %162 = call bfloat @llvm.fabs.bf16(bfloat %161)
  %163 = fcmp olt bfloat %162, 0xR4000
  %164 = fptoui bfloat %162 to i1
  %165 = select i1 %163, i1 %164, i1 true
  %166 = getelementptr inbounds i8, ptr addrspace(5) %143, i32 4
  %167 = load <2 x bfloat>, ptr addrspace(5) %166, align 4
  %168 = fcmp uno <2 x bfloat> %167, %167
  %169 = select <2 x i1> %168, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %167
  %170 = shufflevector <2 x bfloat> %169, <2 x bfloat> %146, <3 x i32> <i32 3, i32 3, i32 1>
  %171 = fpext <3 x bfloat> %170 to <3 x float>
  %172 = getelementptr i8, ptr addrspace(1) %counters, i64 16
  %173 = atomicrmw sub ptr addrspace(1) %172, i64 %112 syncscope("agent") monotonic, align 8
  %174 = xor i32 %129, -16711681
  %175 = and i32 %174, 4
  %176 = icmp eq i32 %175, 0
  %177 = add i1 %117, %176
  %178 = icmp sle i32 %121, 20
  %179 = and i64 %103, 4
  %180 = icmp eq i64 %179, 0
  %181 = xor i1 %178, %180
  %182 = sub i1 %177, %181
  br label %b1
b3:
  %183 = shufflevector <3 x float> %120, <3 x float> <float -0.00, float 0x4021F00000000000, float 0xBFE00003E0000000>, <2 x i32> <i32 0, i32 3>
  %184 = fptrunc <2 x float> %183 to <2 x bfloat>
  %185 = insertelement <2 x i32> <i32 27, i32 -32770>, i32 %121, i32 1
  %186 = sitofp <2 x i32> %185 to <2 x bfloat>
  %187 = insertelement <2 x i32> <i32 65537, i32 -654341343>, i32 %1, i32 0
  %188 = uitofp <2 x i32> %187 to <2 x bfloat>
  %189 = call <2 x bfloat> @llvm.fma.v2bf16(<2 x bfloat> %184, <2 x bfloat> %186, <2 x bfloat> %188)
  %190 = shufflevector <2 x bfloat> %189, <2 x bfloat> %189, <3 x i32> <i32 1, i32 1, i32 3>
  %191 = fpext <3 x bfloat> %190 to <3 x float>
  %192 = call <3 x float> @llvm.minnum.v3f32(<3 x float> %191, <3 x float> <float 1.00, float 1.00, float 1.00>)
  %193 = fadd <3 x float> %120, %192
  %194 = getelementptr i8, ptr addrspace(5) %9, i32 24
  %195 = extractelement <2 x bfloat> %189, i32 1
  %196 = call bfloat @llvm.fabs.bf16(bfloat %195)
  %197 = fcmp olt bfloat %196, 0xR4380
  %198 = fptoui bfloat %196 to i8
  %199 = select i1 %197, i8 %198, i8 127
  %200 = extractelement <2 x bfloat> %189, i32 0
  %201 = call i32 @llvm.fptoui.sat.i32.bf16(bfloat %200)
  %202 = and i32 %201, 23
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %194, i8 %199, i32 %202, i1 false)
  %203 = getelementptr inbounds i8, ptr addrspace(1) %7, i64 4
  %204 = trunc i64 %123 to i8
  %205 = atomicrmw usub_cond ptr addrspace(1) %203, i8 %204 syncscope("agent") seq_cst, align 1
  %206 = sext i8 %205 to i32
  %207 = xor i32 %119, %206
  %208 = select i1 %118, i8 %v3, i8 %204
  %209 = and i8 %208, 3
  %210 = add i8 %209, 2
  br i1 %118, label %b4, label %b4
b4:
  %211 = phi i1 [ %116, %b3 ], [ %116, %b3 ], [ %256, %b5 ], [ %256, %b5 ]
  %212 = phi i1 [ %117, %b3 ], [ %117, %b3 ], [ %227, %b5 ], [ %227, %b5 ]
  %213 = phi i1 [ %118, %b3 ], [ %118, %b3 ], [ %258, %b5 ], [ %258, %b5 ]
  %214 = phi i1 [ %115, %b3 ], [ %115, %b3 ], [ %259, %b5 ], [ %259, %b5 ]
  %215 = phi i32 [ %207, %b3 ], [ %207, %b3 ], [ %260, %b5 ], [ %260, %b5 ]
  %216 = phi <3 x float> [ %193, %b3 ], [ %193, %b3 ], [ %261, %b5 ], [ %261, %b5 ]
  %217 = phi i8 [ 0, %b3 ], [ 0, %b3 ], [ %263, %b5 ], [ %263, %b5 ]
  %218 = add i8 %217, 1
  %219 = icmp ule i8 %218, %210
  br i1 %219, label %b6, label %b7
b5:
  %220 = sext i8 %204 to i32
  %221 = zext i8 %263 to i32
  %222 = call i32 @llvm.smax.i32(i32 %220, i32 %221)
  %223 = sext i16 %v4 to i32
  %224 = call i32 @llvm.smin.i32(i32 %222, i32 %223)
  %225 = icmp sle i32 %224, 131072
  %226 = xor i1 %225, true
  %227 = add i1 %257, %226
  %228 = trunc i32 %224 to i1
  %229 = trunc i16 %v4 to i1
  %230 = and i1 %228, %229
  br i1 %230, label %b4, label %b4
b6:
  br i1 %211, label %b8, label %b9
b7:
  %231 = phi i1 [ %211, %b4 ], [ %247, %b8 ], [ %256, %b9 ]
  %232 = phi i1 [ %212, %b4 ], [ %248, %b8 ], [ %257, %b9 ]
  %233 = phi i1 [ %213, %b4 ], [ %249, %b8 ], [ %258, %b9 ]
  %234 = phi i1 [ %214, %b4 ], [ %250, %b8 ], [ %259, %b9 ]
  %235 = phi i32 [ %215, %b4 ], [ %251, %b8 ], [ %260, %b9 ]
  %236 = phi <3 x float> [ %216, %b4 ], [ %252, %b8 ], [ %261, %b9 ]
  %237 = getelementptr i8, ptr addrspace(4) %in, i64 -300
  %238 = getelementptr i8, ptr addrspace(4) %237, i64 337
  %239 = load <2 x bfloat>, ptr addrspace(4) %238, align 1
  %240 = fcmp uno <2 x bfloat> %239, %239
  %241 = select <2 x i1> %240, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %239
  %242 = fcmp uno <2 x bfloat> %241, %241
  %243 = select <2 x i1> %242, <2 x bfloat> <bfloat 0xR7FC0, bfloat 0xR7FC0>, <2 x bfloat> %241
  %244 = bitcast <2 x bfloat> %243 to i32
  %245 = trunc i32 %244 to i1
  %246 = xor i1 %234, %245
  br label %b11
b8:
  %247 = phi i1 [ %211, %b6 ], [ %247, %b10 ]
  %248 = phi i1 [ %212, %b6 ], [ %248, %b10 ]
  %249 = phi i1 [ %213, %b6 ], [ %249, %b10 ]
  %250 = phi i1 [ %214, %b6 ], [ %250, %b10 ]
  %251 = phi i32 [ %215, %b6 ], [ %251, %b10 ]
  %252 = phi <3 x float> [ %216, %b6 ], [ %252, %b10 ]
  %253 = phi i8 [ %218, %b6 ], [ %254, %b10 ]
  %254 = add i8 %253, 1
  %255 = icmp slt i8 %254, %210
  br i1 %255, label %b10, label %b7
b9:
  %256 = phi i1 [ %211, %b6 ], [ %247, %b10 ]
  %257 = phi i1 [ %212, %b6 ], [ %248, %b10 ]
  %258 = phi i1 [ %213, %b6 ], [ %249, %b10 ]
  %259 = phi i1 [ %214, %b6 ], [ %250, %b10 ]
  %260 = phi i32 [ %215, %b6 ], [ %251, %b10 ]
  %261 = phi <3 x float> [ %216, %b6 ], [ %252, %b10 ]
  %262 = phi i8 [ %218, %b6 ], [ %254, %b10 ]
  %263 = add nuw nsw i8 %262, 1
  %264 = icmp slt i8 %263, %210
  br i1 %264, label %b5, label %b7
b10:
  %265 = and i32 %1, 1
  %266 = icmp ne i32 %265, 0
  br i1 %266, label %b9, label %b8
b11:
  %267 = getelementptr inbounds i8, ptr addrspace(5) %8, i32 16
  %268 = load <4 x i32>, ptr addrspace(5) %267, align 16
  %269 = extractelement <4 x i32> %268, i32 1
  %270 = sext i32 %269 to i64
  %271 = and i64 %270, 1
  %272 = trunc i64 %271 to i32
  %273 = getelementptr [16 x i8], ptr addrspace(5) %9, i32 %272
  %274 = getelementptr inbounds nuw i8, ptr addrspace(5) %273, i32 32
  %275 = load <4 x i32>, ptr addrspace(5) %274, align 16
  %276 = zext i1 %231 to i8
  %277 = zext i1 %232 to i8
  %278 = sext i1 %233 to i8
  %279 = zext i1 %246 to i8
  %280 = sext i32 %3 to i64
  %281 = getelementptr inbounds nuw [72 x i8], ptr addrspace(1) %out, i64 %280
  store volatile i8 %276, ptr addrspace(1) %281, align 8
  %282 = getelementptr inbounds i8, ptr addrspace(1) %281, i64 1
  store i8 %277, ptr addrspace(1) %282, align 1
  %283 = getelementptr inbounds i8, ptr addrspace(1) %281, i64 4
  %284 = fcmp uno <3 x float> %42, %42
  %285 = select <3 x i1> %284, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %42
  store <3 x float> %285, ptr addrspace(1) %283, align 4
  %286 = getelementptr i8, ptr addrspace(1) %281, i64 16
  store i8 %278, ptr addrspace(1) %286, align 8
  %287 = getelementptr i8, ptr addrspace(1) %281, i64 17
  store i8 %279, ptr addrspace(1) %287, align 1
  %288 = getelementptr inbounds nuw i8, ptr addrspace(1) %281, i64 20
  store i32 %235, ptr addrspace(1) %288, align 4
  %289 = getelementptr inbounds i8, ptr addrspace(1) %281, i64 24
  %290 = fcmp uno <3 x float> %236, %236
  %291 = select <3 x i1> %290, <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>, <3 x float> %236
  store <3 x float> %291, ptr addrspace(1) %289, align 8
  %292 = getelementptr inbounds nuw i8, ptr addrspace(1) %281, i64 36
  store i32 %121, ptr addrspace(1) %292, align 4
  %293 = getelementptr i8, ptr addrspace(1) %281, i64 40
  store <4 x i32> %268, ptr addrspace(1) %293, align 8
  %294 = getelementptr inbounds nuw i8, ptr addrspace(1) %281, i64 56
  store <4 x i32> %275, ptr addrspace(1) %294, align 8
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare bfloat @llvm.fabs.bf16(bfloat)
declare float @llvm.fabs.f32(float)
declare <2 x bfloat> @llvm.fma.v2bf16(<2 x bfloat>, <2 x bfloat>, <2 x bfloat>)
declare i32 @llvm.fptoui.sat.i32.bf16(bfloat)
declare void @llvm.memcpy.p1.p4.i32(ptr addrspace(1), ptr addrspace(4), i32, i1)
declare void @llvm.memcpy.p5.p4.i32(ptr addrspace(5), ptr addrspace(4), i32, i1)
declare void @llvm.memmove.p5.p0.i32(ptr addrspace(5), ptr, i32, i1)
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
declare <2 x bfloat> @llvm.minimumnum.v2bf16(<2 x bfloat>, <2 x bfloat>)
declare <3 x float> @llvm.minnum.v3f32(<3 x float>, <3 x float>)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
