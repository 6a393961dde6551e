; On RDNA, the product discards its carry into the null register, and is scheduled between the scalar comparison and its
; select. That must not make the comparison look dead.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_low = icmp ult i32 %id, 20
  br i1 %is_low, label %work, label %end
work:
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
  %is_late = icmp ugt i32 %group, 5
  %chosen = select i1 %is_late, i32 1000, i32 %first
  %wide_id = zext i32 %id to i64
  %product = mul i64 %wide_id, 1234567891
  %wide_chosen = zext i32 %chosen to i64
  %result = xor i64 %product, %wide_chosen
  %place = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %result, ptr addrspace(1) %place
  br label %end
end:
  ret void
}
