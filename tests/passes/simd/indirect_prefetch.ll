; STAGE: indirect-prefetch
; The list is read ahead only within its page, and a record's two fields share one fetch.
; CHECK-LABEL: define {{.*}} @pulls(
; CHECK: [[WITHIN:%.*]] = and i32 {{.*}}, 4095
; CHECK: [[ROOM:%.*]] = icmp ule i32 [[WITHIN]], 3964
; CHECK: select i1 [[ROOM]], i64 128, i64 0
; CHECK: call void @llvm.prefetch
; CHECK-NOT: call void @llvm.prefetch
define void @pulls(i64 %n, ptr addrspace(1) %list, ptr addrspace(1) %records, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %entry_at = getelementptr i32, ptr addrspace(1) %list, i64 %i
  %index = load i32, ptr addrspace(1) %entry_at
  %wide = sext i32 %index to i64
  %first_at = getelementptr [2 x float], ptr addrspace(1) %records, i64 %wide
  %first = load float, ptr addrspace(1) %first_at
  %second_at = getelementptr i8, ptr addrspace(1) %first_at, i64 4
  %second = load float, ptr addrspace(1) %second_at
  %sum = fadd float %first, %second
  store float %sum, ptr addrspace(1) %out
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; An entry that is not yet in use could be a zero.
; CHECK-LABEL: define {{.*}} @divides(
; CHECK-NOT: call void @llvm.prefetch
define void @divides(i64 %n, ptr addrspace(1) %list, ptr addrspace(1) %values, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %entry_at = getelementptr i64, ptr addrspace(1) %list, i64 %i
  %divisor = load i64, ptr addrspace(1) %entry_at
  %index = udiv i64 1000, %divisor
  %value_at = getelementptr float, ptr addrspace(1) %values, i64 %index
  %value = load float, ptr addrspace(1) %value_at
  store float %value, ptr addrspace(1) %out
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
