; A 64-bit flat atomic needs a test for private memory, also if all of that comes from an alloca of variable size.
; Oldest GPU: gfx700
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @add(ptr addrspace(1) %out, i32 %n) {
  %slot = alloca i64, i32 %n, align 8, addrspace(5)
  store i64 5, ptr addrspace(5) %slot
  %second = getelementptr i64, ptr addrspace(1) %out, i32 1
  store i64 20, ptr addrspace(1) %second
  %private = addrspacecast ptr addrspace(5) %slot to ptr
  %global = addrspacecast ptr addrspace(1) %second to ptr
  %is_private = icmp eq i32 %n, 2
  %either = select i1 %is_private, ptr %private, ptr %global
  %old = atomicrmw add ptr %either, i64 3 monotonic
  %in_slot = load i64, ptr addrspace(5) %slot
  store i64 %in_slot, ptr addrspace(1) %out
  ret void
}
