; STAGE: extended-counters
; CHECK-LABEL: @counts(
; CHECK: %other = phi i64
; CHECK-NOT: phi i64
; CHECK: sext i32 %i to i64
define void @counts(i32 %first, i64 %end, ptr %p) {
entry:
  %signed = sext i32 %first to i64
  %unsigned = zext i32 %first to i64
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %other = phi i64 [ %unsigned, %entry ], [ %next.wide, %loop ]
  %wide = phi i64 [ %signed, %entry ], [ %next.wide, %loop ]
  %at = getelementptr i64, ptr %p, i64 %wide
  store i64 %other, ptr %at
  %next = add i32 %i, 1
  %next.wide = sext i32 %next to i64
  %more = icmp ult i64 %next.wide, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
