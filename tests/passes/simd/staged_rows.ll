; STAGE: staged-rows flat=1 classes=1
; CHECK-LABEL: @in_place:
; CHECK-NEXT: staged.
define void @in_place(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  %start = mul i32 %x, 1000
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %start, %i
  %at = getelementptr float, ptr addrspace(1) %p, i32 %index
  %value = load float, ptr addrspace(1) %at
  %twice = fadd float %value, %value
  store float %twice, ptr addrspace(1) %at
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @beside_another_store:
; CHECK-NEXT: left alone.
define void @beside_another_store(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  %start = mul i32 %x, 1000
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %start, %i
  %at = getelementptr float, ptr addrspace(1) %p, i32 %index
  %value = load float, ptr addrspace(1) %at
  %twice = fadd float %value, %value
  store float %twice, ptr addrspace(1) %p
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @overlapping_rows:
; CHECK-NEXT: left alone.
define void @overlapping_rows(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  %start = mul i32 %x, 2
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %start, %i
  %at = getelementptr float, ptr addrspace(1) %p, i32 %index
  %value = load float, ptr addrspace(1) %at
  %twice = fadd float %value, %value
  store float %twice, ptr addrspace(1) %at
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
