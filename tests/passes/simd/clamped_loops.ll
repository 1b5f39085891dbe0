; STAGE: clamped-loops
; CHECK-LABEL: define {{.*}}@window(
; CHECK-COUNT-7: load i32
; CHECK-NOT: load i32
define void @window(i32 %x, ptr %in, ptr %out) {
entry:
  %id = and i32 %x, 1023
  %left = sub i32 %id, 3
  %right = add i32 %id, 3
  %first = call i32 @llvm.smax.i32(i32 %left, i32 0)
  %last = call i32 @llvm.smin.i32(i32 %right, i32 1023)
  br label %loop
loop:
  %j = phi i32 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %in, i32 %j
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nsw i32 %j, 1
  %goes_on = icmp slt i32 %j, %last
  br i1 %goes_on, label %loop, label %end
end:
  %to = getelementptr i32, ptr %out, i32 %x
  store i32 %more, ptr %to
  ret void
}

; Most work-items may want few of the 16 trips.
; CHECK-LABEL: define {{.*}}@from_data(
; CHECK-NOT: own_trip
define void @from_data(i32 %x, ptr %in) {
entry:
  %own = getelementptr i8, ptr %in, i32 %x
  %byte = load i8, ptr %own
  %wanted = sext i8 %byte to i32
  %first = call i32 @llvm.smax.i32(i32 %wanted, i32 0)
  br label %loop
loop:
  %j = phi i32 [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %in, i32 %j
  store i32 %x, ptr %at
  %next = add nsw i32 %j, 1
  %goes_on = icmp slt i32 %j, 15
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}
