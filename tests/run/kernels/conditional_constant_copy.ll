; The reads of a stack copy may only be sent to the constant memory that it came from where the copy has been made.
; Elsewhere the slot is just undefined, but the source may be a null pointer.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @lookup(ptr addrspace(1) %out, ptr addrspace(4) %table, i32 %i) {
entry:
  %slot = alloca [4 x i32], align 4, addrspace(5)
  %has_table = icmp ne ptr addrspace(4) %table, null
  br i1 %has_table, label %copy, label %join
copy:
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) align 4 %slot, ptr addrspace(4) align 4 %table, i64 16, i1 false)
  br label %join
join:
  %place = getelementptr inbounds i32, ptr addrspace(5) %slot, i32 %i
  %entry.value = load i32, ptr addrspace(5) %place
  %result = select i1 %has_table, i32 %entry.value, i32 42
  store i32 %result, ptr addrspace(1) %out
  ret void
}
