; Products of more than 64 bits that just fit and just don't, through each of the partial products.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %at.a = getelementptr i128, ptr addrspace(1) %in, i32 %id
  %at.b = getelementptr i128, ptr addrspace(1) %in, i32 %group
  %a.128 = load i128, ptr addrspace(1) %at.a
  %b.128 = load i128, ptr addrspace(1) %at.b
  %a.65 = trunc i128 %a.128 to i65
  %b.65 = trunc i128 %b.128 to i65
  %u128 = call {i128, i1} @llvm.umul.with.overflow.i128(i128 %a.128, i128 %b.128)
  %u128.flag = extractvalue {i128, i1} %u128, 1
  %flags.0 = insertelement <4 x i1> poison, i1 %u128.flag, i32 0
  %s128 = call {i128, i1} @llvm.smul.with.overflow.i128(i128 %a.128, i128 %b.128)
  %s128.flag = extractvalue {i128, i1} %s128, 1
  %flags.1 = insertelement <4 x i1> %flags.0, i1 %s128.flag, i32 1
  %u65 = call {i65, i1} @llvm.umul.with.overflow.i65(i65 %a.65, i65 %b.65)
  %u65.flag = extractvalue {i65, i1} %u65, 1
  %flags.2 = insertelement <4 x i1> %flags.1, i1 %u65.flag, i32 2
  %s65 = call {i65, i1} @llvm.smul.with.overflow.i65(i65 %a.65, i65 %b.65)
  %s65.flag = extractvalue {i65, i1} %s65, 1
  %flags.3 = insertelement <4 x i1> %flags.2, i1 %s65.flag, i32 3
  %bits = bitcast <4 x i1> %flags.3 to i4
  %byte = zext i4 %bits to i8
  %at = getelementptr [16 x i8], ptr addrspace(1) %out, i32 %group, i32 %id
  store i8 %byte, ptr addrspace(1) %at
  ret void
}
