define amdgpu_kernel void @scale(ptr addrspace(1) %data, i32 %count, i32 %factor) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %count
  br i1 %inside, label %work, label %done

work:
  %at = getelementptr i64, ptr addrspace(1) %data, i32 %id
  %old = load i64, ptr addrspace(1) %at
  %a = zext i32 %id to i64
  %b = zext i32 %factor to i64
  %product = mul i64 %a, %b
  %new = add i64 %product, %old
  store i64 %new, ptr addrspace(1) %at
  br label %done

done:
  ret void
}
