; Two cases of a switch bring a phi the same constants, each spelled anew. The table is a splat of long integers.
target triple = "amdgcn-amd-amdhsa"

@table = internal addrspace(1) global <2 x i256> splat (i256 30064771075)

define amdgpu_kernel void @pick(ptr addrspace(1) %out, i32 %n) {
entry:
  switch i32 %n, label %other [ i32 1, label %join
                                i32 5, label %join ]
other:
  store volatile <2 x i256> splat (i256 9), ptr addrspace(1) @table
  br label %join
join:
  %place = phi ptr addrspace(1) [ getelementptr (i8, ptr addrspace(1) @table, i64 36), %entry ],
                                [ getelementptr (i8, ptr addrspace(1) @table, i64 36), %entry ],
                                [ getelementptr (i8, ptr addrspace(1) @table, i64 32), %other ]
  %pair = phi <2 x i32> [ <i32 1, i32 2>, %entry ], [ <i32 1, i32 2>, %entry ], [ <i32 3, i32 4>, %other ]
  %unused = phi <2 x ptr addrspace(1)> [ <ptr addrspace(1) @table, ptr addrspace(1) null>, %entry ],
                                       [ <ptr addrspace(1) @table, ptr addrspace(1) null>, %entry ],
                                       [ zeroinitializer, %other ]
  %word = load volatile i32, ptr addrspace(1) %place
  %result = insertelement <2 x i32> %pair, i32 %word, i32 0
  store <2 x i32> %result, ptr addrspace(1) %out
  ret void
}
