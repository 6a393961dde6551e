; Forms that frontends write.

@tile = internal addrspace(3) global i32 poison

; An empty member takes no place among a value's scalars.
define i32 @empty_member(ptr addrspace(3) %p) {
  %v = load {{i32, {}}, [0 x i8], i32, i32}, ptr addrspace(3) %p
  %r = extractvalue {{i32, {}}, [0 x i8], i32, i32} %v, 2
  ret i32 %r
}

; A hidden function that uses LDS is only inlined.
define hidden void @mark() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @calls_mark() {
  call void @mark()
  ret void
}

; Older clangs have intrinsics for float atomics.
define float @old_atomic(ptr addrspace(3) %p, float %x) {
  %r = call float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3) %p, float %x, i32 0, i32 0, i1 false)
  ret float %r
}
