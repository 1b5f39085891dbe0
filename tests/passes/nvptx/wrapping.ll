; STAGE: nvptx-wrapping-indices nvptx-wrapping-loops
; CHECK: %wraps = getelementptr i32
; CHECK: %cannot = getelementptr inbounds i32
define void @indices(ptr %p, i32 %i) {
  %sum = add i32 %i, 1
  %wraps = getelementptr inbounds i32, ptr %p, i32 %sum
  %exact = add nsw i32 %i, 1
  %cannot = getelementptr inbounds i32, ptr %p, i32 %exact
  ret void
}

; CHECK: br i1 %anywhere_again, {{.*}} !llvm.loop
; CHECK: br i1 %zero_again, label %from_zero, label %unsigned{{$}}
; CHECK: br i1 %unsigned_again, label %unsigned, label %done{{$}}
; CHECK: llvm.loop.unroll.disable
define void @loops(i32 %first, i32 %last) {
entry:
  br label %from_anywhere
from_anywhere:
  %i = phi i32 [ %first, %entry ], [ %next_i, %from_anywhere ]
  %next_i = add i32 %i, 1
  %anywhere_again = icmp ne i32 %next_i, %last
  br i1 %anywhere_again, label %from_anywhere, label %from_zero
from_zero:
  %j = phi i32 [ 0, %from_anywhere ], [ %next_j, %from_zero ]
  %next_j = add i32 %j, 1
  %zero_again = icmp ne i32 %next_j, %last
  br i1 %zero_again, label %from_zero, label %unsigned
unsigned:
  %k = phi i32 [ %first, %from_zero ], [ %next_k, %unsigned ]
  %next_k = add nuw i32 %k, 1
  %unsigned_again = icmp ult i32 %next_k, %last
  br i1 %unsigned_again, label %unsigned, label %done
done:
  ret void
}
