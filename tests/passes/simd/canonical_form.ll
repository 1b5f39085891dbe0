; STAGE: canonical
; CHECK-LABEL: define {{.*}}@cases(
; CHECK-NOT: switch
; CHECK-NOT: unreachable
; CHECK: ret void
; CHECK-NOT: ret void
define void @cases(i32 %x, ptr %p) {
entry:
  switch i32 %x, label %other [ i32 1, label %one
                                i32 5, label %five ]
one:
  store i32 1, ptr %p
  ret void
five:
  store i32 5, ptr %p
  ret void
other:
  store i32 0, ptr %p
  unreachable
}

; CHECK-LABEL: define {{.*}}@few_cases_make_a_chain(
; CHECK: icmp eq i32 %x, 34
; CHECK: icmp eq i32 %x, 92
; CHECK-NOT: icmp slt
; CHECK: icmp eq i32 %x, 10
; CHECK: phi i32 {{.*}}[ 1, %entry ]
define i32 @few_cases_make_a_chain(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 34, label %done
                                i32 10, label %line
                                i32 92, label %done ]
line:
  br label %done
other:
  br label %done
done:
  %length = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %line ], [ 1, %other ]
  ret i32 %length
}

; CHECK-LABEL: define {{.*}}@one_block_loop(
; CHECK: br i1 %again, label %[[LATCH:[^,]*]], label %done
; CHECK: [[LATCH]]:
; CHECK-NEXT: br label %loop
; CHECK: done:
; CHECK-NEXT: phi i32 [ %next, %loop ]
define void @one_block_loop(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store i32 %next, ptr %p
  ret void
}

; Each edge from the cycle to one of its entries keeps its own value.
; CHECK-LABEL: define {{.*}}@two_ways_back(
; CHECK-DAG: [ 33, %choose.a_crit_edge ]
; CHECK-DAG: [ 44, %choose.b_crit_edge ]
define i32 @two_ways_back(i1 %first, i1 %again, i1 %more) {
entry:
  br i1 %first, label %a, label %b
a:
  %in.a = phi i32 [ 11, %entry ], [ 33, %choose ]
  br label %test
b:
  %in.b = phi i32 [ 22, %entry ], [ 44, %choose ]
  br label %test
test:
  %last = phi i32 [ %in.a, %a ], [ %in.b, %b ]
  br i1 %more, label %choose, label %done
choose:
  br i1 %again, label %a, label %b
done:
  ret i32 %last
}
