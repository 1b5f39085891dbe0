; STAGE: shield-loops
; CHECK: label %wrapping, label %plain, !llvm.loop
; CHECK: label %plain, label %dividing{{$}}
; CHECK: label %dividing, label %done, !llvm.loop
; CHECK: llvm.loop.isvectorized
define void @loops(ptr %p, i32 %first, i32 %n) {
entry:
  br label %wrapping
wrapping:
  %i = phi i32 [ 0, %entry ], [ %next_i, %wrapping ]
  %narrow = and i32 %i, 3
  %sum = add i32 %i, %first
  %wide = zext i32 %sum to i64
  %next_i = add i32 %i, 1
  %again_i = icmp ne i32 %next_i, %n
  br i1 %again_i, label %wrapping, label %plain
plain:
  %j = phi i32 [ 0, %wrapping ], [ %next_j, %plain ]
  %index = zext i32 %j to i64
  %always = urem i32 %j, %n
  %next_j = add i32 %j, 1
  %again_j = icmp ne i32 %next_j, %n
  br i1 %again_j, label %plain, label %dividing
dividing:
  %k = phi i32 [ 0, %plain ], [ %next_k, %latch ]
  %is_first = icmp eq i32 %k, %first
  br i1 %is_first, label %divide, label %latch
divide:
  %rest = urem i32 %first, %n
  store i32 %rest, ptr %p
  br label %latch
latch:
  %next_k = add i32 %k, 1
  %again_k = icmp ne i32 %next_k, %n
  br i1 %again_k, label %dividing, label %done
done:
  ret void
}
