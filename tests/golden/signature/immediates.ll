; The pass fold-immediates.
; GPU: gfx900

; A constant that a vector register needs never passes through a scalar one.
define void @into_copy(ptr addrspace(3) %p) {
  store i64 320254236771105, ptr addrspace(3) %p
  ret void
}

; A frame offset is such a constant in a kernel.
define amdgpu_kernel void @frame_offset() {
  %a = alloca [20 x i32], addrspace(5)
  %b = alloca i32, addrspace(5)
  store volatile ptr addrspace(5) %b, ptr addrspace(5) %a
  ret void
}

; Near miss: a scalar that is no constant is copied.
define void @no_constant(ptr addrspace(3) %p, i32 inreg %v) {
  store i32 %v, ptr addrspace(3) %p
  ret void
}

; A constant addend.
define float @madak(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %m = fmul float %a, %b
  %r = fadd float %m, 11.0
  ret float %r
}

; A constant factor.
define float @madmk(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %m = fmul float %a, 11.0
  %r = fadd float %m, %b
  ret float %r
}

; Near miss: those forms have no source modifiers.
define float @modifier(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %abs = call float @llvm.fabs.f32(float %a)
  %m = fmul float %abs, %b
  %r = fadd float %m, 11.0
  ret float %r
}

; Near miss: they flush denormals.
define float @denormals(float %a, float %b) {
  %m = fmul float %a, %b
  %r = fadd float %m, 11.0
  ret float %r
}
