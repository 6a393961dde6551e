; ModuleID = 'row_sums.cl'
source_filename = "row_sums.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@row_sums.partial = internal unnamed_addr addrspace(3) global [64 x float] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @row_sums(ptr addrspace(1) noundef writeonly align 4 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, i32 noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = icmp ult i32 %4, %2
  br i1 %6, label %7, label %12

7:                                                ; preds = %3
  %8 = zext i32 %5 to i64
  %9 = zext i32 %2 to i64
  %10 = mul nuw i64 %9, %8
  %11 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %10
  br label %39

12:                                               ; preds = %39, %3
  %13 = phi float [ 0.000000e+00, %3 ], [ %45, %39 ]
  %14 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %4
  store float %13, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %15 = xor i32 %4, 32
  %16 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %15
  %17 = load float, ptr addrspace(3) %16, align 4, !tbaa !13
  %18 = fadd float %13, %17
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %18, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %19 = xor i32 %4, 16
  %20 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %19
  %21 = load float, ptr addrspace(3) %20, align 4, !tbaa !13
  %22 = fadd float %18, %21
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %22, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %23 = xor i32 %4, 8
  %24 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %23
  %25 = load float, ptr addrspace(3) %24, align 4, !tbaa !13
  %26 = fadd float %22, %25
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %26, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %27 = xor i32 %4, 4
  %28 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %27
  %29 = load float, ptr addrspace(3) %28, align 4, !tbaa !13
  %30 = fadd float %26, %29
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %30, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %31 = xor i32 %4, 2
  %32 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %31
  %33 = load float, ptr addrspace(3) %32, align 4, !tbaa !13
  %34 = fadd float %30, %33
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %34, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %35 = xor i32 %4, 1
  %36 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %35
  %37 = load float, ptr addrspace(3) %36, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %38 = icmp eq i32 %4, 0
  br i1 %38, label %48, label %52

39:                                               ; preds = %7, %39
  %40 = phi i32 [ %4, %7 ], [ %46, %39 ]
  %41 = phi float [ 0.000000e+00, %7 ], [ %45, %39 ]
  %42 = zext i32 %40 to i64
  %43 = getelementptr inbounds nuw float, ptr addrspace(1) %11, i64 %42
  %44 = load float, ptr addrspace(1) %43, align 4, !tbaa !13, !amdgpu.noclobber !15
  %45 = fadd float %41, %44
  %46 = add i32 %40, 64
  %47 = icmp ult i32 %46, %2
  br i1 %47, label %39, label %12

48:                                               ; preds = %12
  %49 = fadd float %34, %37
  %50 = zext i32 %5 to i64
  %51 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %50
  store float %49, ptr addrspace(1) %51, align 4, !tbaa !13
  br label %52

52:                                               ; preds = %12, %48
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_row_sums(ptr addrspace(1) noundef writeonly align 4 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, i32 noundef %2) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 !reqd_work_group_size !12 {
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = icmp ult i32 %4, %2
  br i1 %6, label %7, label %12

7:                                                ; preds = %3
  %8 = zext i32 %5 to i64
  %9 = zext i32 %2 to i64
  %10 = mul nuw i64 %9, %8
  %11 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %10
  br label %39

12:                                               ; preds = %39, %3
  %13 = phi float [ 0.000000e+00, %3 ], [ %45, %39 ]
  %14 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %4
  store float %13, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %15 = xor i32 %4, 32
  %16 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %15
  %17 = load float, ptr addrspace(3) %16, align 4, !tbaa !13
  %18 = fadd float %13, %17
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %18, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %19 = xor i32 %4, 16
  %20 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %19
  %21 = load float, ptr addrspace(3) %20, align 4, !tbaa !13
  %22 = fadd float %18, %21
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %22, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %23 = xor i32 %4, 8
  %24 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %23
  %25 = load float, ptr addrspace(3) %24, align 4, !tbaa !13
  %26 = fadd float %22, %25
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %26, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %27 = xor i32 %4, 4
  %28 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %27
  %29 = load float, ptr addrspace(3) %28, align 4, !tbaa !13
  %30 = fadd float %26, %29
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %30, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %31 = xor i32 %4, 2
  %32 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %31
  %33 = load float, ptr addrspace(3) %32, align 4, !tbaa !13
  %34 = fadd float %30, %33
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  store float %34, ptr addrspace(3) %14, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %35 = xor i32 %4, 1
  %36 = getelementptr inbounds nuw float, ptr addrspace(3) @row_sums.partial, i32 %35
  %37 = load float, ptr addrspace(3) %36, align 4, !tbaa !13
  fence syncscope("workgroup") acq_rel
  tail call void @llvm.amdgcn.s.barrier()
  %38 = icmp eq i32 %4, 0
  br i1 %38, label %48, label %52

39:                                               ; preds = %7, %39
  %40 = phi i32 [ %4, %7 ], [ %46, %39 ]
  %41 = phi float [ 0.000000e+00, %7 ], [ %45, %39 ]
  %42 = zext i32 %40 to i64
  %43 = getelementptr inbounds nuw float, ptr addrspace(1) %11, i64 %42
  %44 = load float, ptr addrspace(1) %43, align 4, !tbaa !13
  %45 = fadd float %41, %44
  %46 = add i32 %40, 64
  %47 = icmp ult i32 %46, %2
  br i1 %47, label %39, label %12

48:                                               ; preds = %12
  %49 = fadd float %34, %37
  %50 = zext i32 %5 to i64
  %51 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %50
  store float %49, ptr addrspace(1) %51, align 4, !tbaa !13
  br label %52

52:                                               ; preds = %48, %12
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1, i32 0}
!9 = !{!"none", !"none", !"none"}
!10 = !{!"float*", !"float*", !"uint"}
!11 = !{!"", !"const", !""}
!12 = !{i32 64, i32 1, i32 1}
!13 = !{!14, !14, i64 0}
!14 = !{!"float", !6, i64 0}
!15 = !{}
