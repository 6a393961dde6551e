; Only -O0 keeps the alloca.
define amdgpu_kernel void @slot(ptr addrspace(1) %out, i32 %x) {
  %slot = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %slot
  %y = load i32, ptr addrspace(5) %slot
  store i32 %y, ptr addrspace(1) %out
  ret void
}
