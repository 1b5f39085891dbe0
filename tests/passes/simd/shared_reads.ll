; STAGE: shared-reads
; CHECK-LABEL: @product:
; CHECK-NEXT: shared
define void @product(i32 %x, i32 %y, ptr addrspace(1) %p, ptr %out) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = add i32 %k, 1
  %start = mul i32 %row, 1024
  %index = add i32 %start, %x
  %at = getelementptr float, ptr addrspace(1) %p, i32 %index
  %value = load float, ptr addrspace(1) %at
  store float %value, ptr %out
  %next = add i32 %k, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @stencil:
; CHECK-NEXT: own
define void @stencil(i32 %x, i32 %y, ptr addrspace(1) %p, ptr %out) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = add i32 %k, %y
  %start = mul i32 %row, 1024
  %index = add i32 %start, %x
  %at = getelementptr float, ptr addrspace(1) %p, i32 %index
  %value = load float, ptr addrspace(1) %at
  store float %value, ptr %out
  %next = add i32 %k, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}
