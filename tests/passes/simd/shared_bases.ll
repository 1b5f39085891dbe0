; STAGE: shared-bases
; CHECK-LABEL: @two_rows(
; CHECK: [[BELOW:%.*]] = getelementptr i8, ptr addrspace(1) %first, i64 19200
; CHECK: store float %value, ptr addrspace(1) [[BELOW]]
define void @two_rows(ptr addrspace(1) %p, i32 %i) {
  %wide = sext i32 %i to i64
  %first = getelementptr float, ptr addrspace(1) %p, i64 %wide
  %value = load float, ptr addrspace(1) %first
  %j = add i32 %i, 4800
  %other = sext i32 %j to i64
  %second = getelementptr float, ptr addrspace(1) %p, i64 %other
  store float %value, ptr addrspace(1) %second
  ret void
}

; An index that is not used may have wrapped.
; CHECK-LABEL: @one_may_not_happen(
; CHECK: store float 1.000000e+00, ptr addrspace(1) %second
define void @one_may_not_happen(ptr addrspace(1) %p, i32 %i, i1 %flag) {
entry:
  br i1 %flag, label %guarded, label %always
guarded:
  %wide = sext i32 %i to i64
  %first = getelementptr float, ptr addrspace(1) %p, i64 %wide
  store float 0.0, ptr addrspace(1) %first
  br label %always
always:
  %j = add i32 %i, 4800
  %other = sext i32 %j to i64
  %second = getelementptr float, ptr addrspace(1) %p, i64 %other
  store float 1.0, ptr addrspace(1) %second
  ret void
}
