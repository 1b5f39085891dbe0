; STAGE: split-words,instcombine<no-verify-fixpoint>
; CHECK-LABEL: @halves(
; CHECK: loop:
; CHECK-NEXT: [[WORD:%.*]] = phi i64
; CHECK-NEXT: %i = phi i32
; CHECK-NEXT: %next = mul i64 [[WORD]], 77
define i64 @halves(i32 %a, i32 %b, i32 %n) {
entry:
  br label %loop
loop:
  %low = phi i32 [ %a, %entry ], [ %next_low, %loop ]
  %high = phi i32 [ %b, %entry ], [ %next_high, %loop ]
  %i = phi i32 [ 0, %entry ], [ %after, %loop ]
  %wide_low = zext i32 %low to i64
  %wide_high = zext i32 %high to i64
  %placed = shl i64 %wide_high, 32
  %word = or i64 %placed, %wide_low
  %next = mul i64 %word, 77
  %next_low = trunc i64 %next to i32
  %shifted = lshr i64 %next, 32
  %next_high = trunc i64 %shifted to i32
  %after = add i32 %i, 1
  %again = icmp ult i32 %after, %n
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}

; The first trip's `high` has bits that no piece has room for.
; CHECK-LABEL: @starts_too_wide(
; CHECK: %low = phi i64
; CHECK: %high = phi i64
define i64 @starts_too_wide(i64 %b, i32 %n) {
entry:
  br label %loop
loop:
  %low = phi i64 [ 0, %entry ], [ %next_low, %loop ]
  %high = phi i64 [ %b, %entry ], [ %next_high, %loop ]
  %i = phi i32 [ 0, %entry ], [ %after, %loop ]
  %word = add i64 %high, %low
  %next = mul i64 %word, 77
  %next_low = and i64 %next, 4294967295
  %next_high = lshr i64 %next, 32
  %after = add i32 %i, 1
  %again = icmp ult i32 %after, %n
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}
