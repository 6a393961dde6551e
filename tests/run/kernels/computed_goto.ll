; An interpreter whose lanes run different programs, two bits for each step: 0 stops, 1 adds 3, and 2 doubles.
target triple = "amdgcn-amd-amdhsa"

@steps = internal addrspace(4) constant [3 x ptr] [ptr blockaddress(@run, %stop), ptr blockaddress(@run, %1),
                                                   ptr blockaddress(@run, %"1")]

define internal i32 @run(i32 %0) {
entry:
  br label %next
next:
  %program = phi i32 [ %0, %entry ], [ %rest, %1 ], [ %rest, %"1" ]
  %value = phi i32 [ 1, %entry ], [ %sum, %1 ], [ %twice, %"1" ]
  %step = and i32 %program, 3
  %rest = lshr i32 %program, 2
  %entry.at = getelementptr ptr, ptr addrspace(4) @steps, i32 %step
  %target = load ptr, ptr addrspace(4) %entry.at
  indirectbr ptr %target, [label %"1", label %stop, label %1, label %stop]
1:
  %sum = add i32 %value, 3
  br label %next
"1":
  %twice = shl i32 %value, 1
  indirectbr ptr blockaddress(@run, %next), [label %stop, label %next]
stop:
  %result = phi i32 [ %value, %next ], [ %value, %next ], [ 0, %"1" ]
  ret i32 %result
}

define amdgpu_kernel void @computed_goto(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %program = load i32, ptr addrspace(1) %at
  %result = call i32 @run(i32 %program)
  store i32 %result, ptr addrspace(1) %at
  ret void
}
