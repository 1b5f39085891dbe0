; STAGE: uniform-counts
; CHECK-LABEL: define {{.*}}@row(
; CHECK: icmp ne i32 {{.*}}, 364
define void @row(i32 %x, ptr %p) {
entry:
  %id = zext i32 %x to i64
  %start = mul i64 %id, 365
  %stop = add i64 %start, 365
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %stop
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_wrap(
; CHECK-NOT: icmp ne i32
define void @may_wrap(i32 %x, ptr %p) {
entry:
  %id = zext i32 %x to i64
  %start = sub i64 0, %id
  %stop = add i64 %start, 365
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %stop
  br i1 %more, label %loop, label %end
end:
  ret void
}
