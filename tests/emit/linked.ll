; Every kind of symbol, section and relocation that a code object can have.

@table = addrspace(4) constant [7 x i8] c"abcde\00\00", align 1
@private = private addrspace(4) constant [2 x i64] [i64 -1, i64 7], align 512
@internal = internal addrspace(1) global i32 5
@hidden = hidden addrspace(1) global i16 7
@"a \22b\22\C3\A9 with a name so long that its hash overflows" = protected addrspace(1) global i8 1
@zeros = weak addrspace(1) global [5000 x i32] zeroinitializer, align 64
@elsewhere = external addrspace(1) global i32
@another = external addrspace(1) global i32
@unused = external addrspace(1) global i32
@unused_hidden = external hidden addrspace(1) global i32
@lds = addrspace(3) global i32 poison
@pointers = addrspace(4) constant { i8, ptr addrspace(4), ptr addrspace(1), ptr addrspace(1), ptr addrspace(1) } {
    i8 1, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 3), ptr addrspace(1) @hidden,
    ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @elsewhere, i64 8), ptr addrspace(1) @zeros }

define i32 @exported(i32 %x) {
  ret i32 %x
}

define amdgpu_kernel void @defined(i64 %i) {
  %p = getelementptr i64, ptr addrspace(4) @private, i64 %i
  %v = load i32, ptr addrspace(4) %p
  store volatile i32 %v, ptr addrspace(1) @internal
  store volatile i32 %v, ptr addrspace(1) @zeros
  store volatile i16 1, ptr addrspace(1) @hidden
  store volatile i32 %v, ptr addrspace(3) @lds
  ret void
}

define weak amdgpu_kernel void @undefined() {
  store volatile i32 1, ptr addrspace(1) @another
  store volatile i32 2, ptr addrspace(1) @elsewhere
  ret void
}

define hidden amdgpu_kernel void @hidden_kernel() {
  ret void
}
