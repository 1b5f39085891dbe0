; STAGE: scope-exits
; CHECK-LABEL: @two_scopes(
; CHECK: early:
; CHECK: lifetime.end.p0(ptr %inner)
; CHECK-NEXT: lifetime.end.p0(ptr %outer)
; CHECK-NEXT: br label %done
; CHECK: late:
; CHECK: lifetime.end.p0(ptr %inner)
; CHECK-NEXT: br label %rest
define void @two_scopes(i1 %leaves, ptr %to) {
entry:
  %note = alloca i32
  %inner = alloca i32
  %outer = alloca i32
  br i1 %leaves, label %early, label %late
early:
  store i32 1, ptr %note
  br label %end_inner
late:
  store i32 0, ptr %note
  br label %end_inner
end_inner:
  call void @llvm.lifetime.end.p0(ptr %inner)
  %way = load i32, ptr %note
  switch i32 %way, label %end_outer [ i32 0, label %rest ]
rest:
  store i32 7, ptr %to
  store i32 0, ptr %note
  br label %end_outer
end_outer:
  call void @llvm.lifetime.end.p0(ptr %outer)
  %next_way = load i32, ptr %note
  switch i32 %next_way, label %done [ i32 0, label %after ]
after:
  store i32 8, ptr %to
  br label %done
done:
  ret void
}

; A jump to a case of the program's own would give its loop a second entry.
; CHECK-LABEL: @state_machine(
; CHECK: store i32 1, ptr %state
; CHECK-NEXT: br label %loop
define void @state_machine() {
entry:
  %state = alloca i32
  store i32 1, ptr %state
  br label %loop
loop:
  %now = load i32, ptr %state
  switch i32 %now, label %done [ i32 1, label %first ]
first:
  store i32 2, ptr %state
  br label %loop
done:
  ret void
}
