; STAGE: best-elements classes=1
; CHECK-LABEL: define {{.*}}@greatest(
; CHECK: load float
; CHECK: loop:
; CHECK: phi float
; CHECK: load float
; CHECK-NOT: load float
define void @greatest(i32 %x, ptr %p, ptr %out) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 1, %entry ], [ %next, %loop ]
  %place = phi i64 [ 0, %entry ], [ %better, %loop ]
  %own = getelementptr float, ptr %p, i64 %k
  %top = getelementptr float, ptr %p, i64 %place
  %a = load float, ptr %own
  %b = load float, ptr %top
  %wins = fcmp ogt float %a, %b
  %better = select i1 %wins, i64 %k, i64 %place
  store i64 %better, ptr %out
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@changed_meanwhile(
; CHECK-NOT: phi float
define void @changed_meanwhile(i32 %x, ptr %p) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 1, %entry ], [ %next, %loop ]
  %place = phi i64 [ 0, %entry ], [ %better, %loop ]
  %own = getelementptr float, ptr %p, i64 %k
  %top = getelementptr float, ptr %p, i64 %place
  %a = load float, ptr %own
  %b = load float, ptr %top
  %wins = fcmp ogt float %a, %b
  %better = select i1 %wins, i64 %k, i64 %place
  store float 0.0, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}
