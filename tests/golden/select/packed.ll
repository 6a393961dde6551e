; Two lanes at a time.
; GPU: gfx900 gfx942

; The lanes lie side by side.
define <2 x i16> @sums(<2 x i16> %a, <2 x i16> %b) {
  %r = add <2 x i16> %a, %b
  ret <2 x i16> %r
}

; So do these, where the GPU packs floats.
define void @products(ptr addrspace(3) %p) {
  %a = load <2 x float>, ptr addrspace(3) %p
  %r = fmul <2 x float> %a, %a
  store <2 x float> %r, ptr addrspace(3) %p
  ret void
}

; Near miss: these would have to be gathered.
define void @crossed(ptr addrspace(3) %p) {
  %a = load <4 x float>, ptr addrspace(3) %p
  %b = shufflevector <4 x float> %a, <4 x float> poison, <2 x i32> <i32 0, i32 3>
  %r = fmul <2 x float> %b, %b
  store <2 x float> %r, ptr addrspace(3) %p
  ret void
}
