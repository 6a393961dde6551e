// Sums each row of a matrix, one work-group of 64 for each row. row_sums.ll is what clang makes of this:
//
//   clang -x cl -O2 -target amdgcn-amd-amdhsa -nogpulib -S -emit-llvm row_sums.cl

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void row_sums(global float *sums, global const float *matrix, uint columns)
{
    local float partial[64];
    uint lane = __builtin_amdgcn_workitem_id_x(), row = __builtin_amdgcn_workgroup_id_x();

    float sum = 0;
    for (uint column = lane; column < columns; column += 64)
        sum += matrix[(ulong)row * columns + column];

    for (uint half_width = 32; half_width != 0; half_width /= 2) {
        partial[lane] = sum;
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
        __builtin_amdgcn_s_barrier();
        sum += partial[lane ^ half_width];
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
        __builtin_amdgcn_s_barrier();
    }
    if (lane == 0)
        sums[row] = sum;
}
