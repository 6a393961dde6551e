; A fused multiply-add has a constant f32 factor and an addend that was a half. The mixed-precision instruction would
; read the constant as a half.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %work, ptr addrspace(1) %counters, ptr addrspace(4) %in, i32 %v0, i32 %v1, i32 %v2, i8 %v3, i32 %v4) "amdgpu-flat-work-group-size"="1,16" {
b0:
  %0 = fsub <2 x float> <float 0x36A0000000000000, float 0x36A0000000000000>, <float 0x4000004000000000, float 0.00>
  %1 = uitofp <2 x i64> <i64 1, i64 1> to <2 x float>
  %2 = fpext <2 x half> zeroinitializer to <2 x float>
  %3 = call <2 x float> @llvm.fma.v2f32(<2 x float> %0, <2 x float> %1, <2 x float> %2)
  %4 = bitcast <2 x float> %3 to <2 x i32>
  %5 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %4)
  store i32 %5, ptr addrspace(1) %out, align 8
  ret void
}

declare <2 x float> @llvm.fma.v2f32(<2 x float>, <2 x float>, <2 x float>)
declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)
