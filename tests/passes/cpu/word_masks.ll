; STAGE: cpu-word-masks arm=1
; CHECK: phi <4 x i32> [ splat (i32 -1), %entry ], [ [[BOTH:%.*]], %loop ]
; CHECK: [[BOTH]] = and <4 x i32>
; CHECK-NOT: i1>
; CHECK: and <4 x i32> [[BOTH]]
; CHECK-NOT: i1>
; CHECK: [[ANY:%.*]] = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> [[BOTH]])
; CHECK: icmp ne i32 [[ANY]], 0
; CHECK: done:
; CHECK-NEXT: [[EACH:%.*]] = call i32 @llvm.vector.reduce.umin.v4i32(<4 x i32> [[BOTH]])
; CHECK-NEXT: icmp ne i32 [[EACH]], 0
; CHECK-NEXT: [[NARROW:%.*]] = icmp slt <4 x i32> [[BOTH]], zeroinitializer
; CHECK-NEXT: masked.store{{.*}} [[NARROW]])
define i1 @loop(<4 x float> %limit, ptr %out) {
entry:
  br label %loop
loop:
  %on = phi <4 x i1> [ splat (i1 true), %entry ], [ %both, %loop ]
  %x = phi <4 x float> [ zeroinitializer, %entry ], [ %next, %loop ]
  %below = fcmp olt <4 x float> %x, %limit
  %both = and <4 x i1> %on, %below
  %more = fadd <4 x float> %x, splat (float 1.0)
  %next = select <4 x i1> %both, <4 x float> %more, <4 x float> %x
  %bits = bitcast <4 x i1> %both to i4
  %any = icmp ne i4 %bits, 0
  br i1 %any, label %loop, label %done
done:
  %last = bitcast <4 x i1> %both to i4
  %all = icmp eq i4 %last, -1
  call void @llvm.masked.store(<4 x float> %next, ptr align 1 %out, <4 x i1> %both)
  ret i1 %all
}
