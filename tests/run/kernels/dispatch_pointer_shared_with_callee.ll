; The kernel reads the dispatch packet, and then hands the pointer to a callee. Its register must last until the call.
target triple = "amdgcn-amd-amdhsa"

define internal i32 @plus_grid_size(i32 %x) noinline {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %place = getelementptr i8, ptr addrspace(4) %packet, i64 12
  %size = load i32, ptr addrspace(4) %place, align 4
  %sum = add i32 %size, %x
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %place = getelementptr i8, ptr addrspace(4) %packet, i64 12
  %size = load i32, ptr addrspace(4) %place, align 4
  %product = mul i32 %size, %n
  %square = mul i32 %product, %product
  %mixed = xor i32 %square, %n
  %result = call i32 @plus_grid_size(i32 %mixed)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
