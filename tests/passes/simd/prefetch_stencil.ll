; STAGE: stencil-prefetch
; Of two rows in one page, only the later is fetched.
; CHECK-LABEL: define {{.*}} @stencil(
; CHECK-NOT: prefetch
; CHECK: %above = load
; CHECK: getelementptr i8, ptr addrspace(1) %below_at, i64 2048
; CHECK-COUNT-3: call void @llvm.prefetch
; CHECK-NOT: call void @llvm.prefetch
define void @stencil(i64 %n, ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %above_at = getelementptr float, ptr addrspace(1) %p, i64 %i
  %above = load <16 x float>, ptr addrspace(1) %above_at
  %below_at = getelementptr i8, ptr addrspace(1) %above_at, i64 2048
  %below = load <16 x float>, ptr addrspace(1) %below_at
  %other_at = getelementptr float, ptr addrspace(1) %q, i64 %i
  %other = load <16 x float>, ptr addrspace(1) %other_at
  %both = fadd <16 x float> %above, %below
  %sum = fadd <16 x float> %both, %other
  %to = getelementptr float, ptr addrspace(1) %out, i64 %i
  store <16 x float> %sum, ptr addrspace(1) %to
  %next = add i64 %i, 16
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
