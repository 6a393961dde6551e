; Everything that a frontend can tell the runtime. abi_test.py compares our note and descriptors for it with llc's.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison, align 16
@dynamic = external addrspace(3) global [0 x i32], align 16

define amdgpu_kernel void @nothing() {
  ret void
}

define amdgpu_kernel void @arguments(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out, i8 %byte,
    <3 x i32> %triple, ptr addrspace(4) byref({ i32, i64 }) align 32 %record, ptr addrspace(3) align 8 %shared, ptr %generic,
    i1 %flag, half %small, { i8, double } %pair, ptr addrspace(4) byref(ptr addrspace(1)) %indirect) {
  store i8 %byte, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @opencl(ptr addrspace(1) %0, ptr addrspace(4) %1, ptr addrspace(4) %2, ptr addrspace(1) %3,
    ptr addrspace(1) %4, i32 %5) "amdgpu-flat-work-group-size"="128,128" "uniform-work-group-size"="true"
    !kernel_arg_name !{!"data", !"picture", !"how", !"stream", !"later", !"n"}
    !kernel_arg_type !{!"struct node*", !"image2d_t", !"sampler_t", !"int", !"queue_t", !"my_size"}
    !kernel_arg_base_type !{!"struct node*", !"image2d_t", !"sampler_t", !"int", !"queue_t", !"uint"}
    !kernel_arg_type_qual !{!"restrict const volatile", !"", !"", !"pipe", !"", !""}
    !kernel_arg_access_qual !{!"none", !"read_write", !"none", !"write_only", !"none", !"none"}
    !reqd_work_group_size !{i32 64, i32 2, i32 1} !work_group_size_hint !{i32 8, i32 4, i32 2}
    !vec_type_hint !{<4 x i16> poison, i32 0} {
  store i32 %5, ptr addrspace(1) %0
  ret void
}

define amdgpu_kernel void @set_up() "device-init" "denormal-fp-math-f32"="preserve-sign,preserve-sign"
    "amdgpu-max-num-workgroups"="4,4294967295,6" !vec_type_hint !{double poison, i32 0} {
  ret void
}

define amdgpu_kernel void @tear_down() "device-fini" "denormal-fp-math"="preserve-sign,positive-zero" {
  ret void
}

define amdgpu_kernel void @inputs(ptr addrspace(1) %out) {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %id = call i64 @llvm.amdgcn.dispatch.id()
  store volatile i32 %y, ptr addrspace(1) %out
  store volatile i32 %z, ptr addrspace(1) %out
  store volatile ptr addrspace(4) %packet, ptr addrspace(1) %out
  store volatile i64 %id, ptr addrspace(1) %out
  ret void
}

; Offset 40 holds the global offset in one version and the completion action in another.
define amdgpu_kernel void @hidden(ptr addrspace(1) %out, i8 %odd) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 40
  %value = load i64, ptr addrspace(4) %at
  store i64 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @more_hidden(ptr addrspace(1) %out) "amdgpu-implicitarg-num-bytes"="510" {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 96
  %value = load i64, ptr addrspace(4) %at
  store i64 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @shared(i32 %i) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %hidden
  %a = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  %b = getelementptr i32, ptr addrspace(3) @dynamic, i32 %i
  store volatile i32 %count, ptr addrspace(3) %a
  store volatile i32 %count, ptr addrspace(3) %b
  ret void
}

define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %out, i16 inreg %a, i8 inreg %b, <3 x i32> inreg %v,
    i64 inreg %c, i32 inreg %d, i32 inreg %e, i32 inreg %too_many) {
  store i32 %too_many, ptr addrspace(1) %out
  ret void
}

!opencl.ocl.version = !{!0}
!llvm.printf.fmts = !{!1, !2}
!0 = !{i32 2, i32 0}
!1 = !{!"1:1:4:count is %d; \22quoted\22 # \5C\0A"}
!2 = !{!"2:0:true"}
