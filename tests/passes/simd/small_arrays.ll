; STAGE: small-arrays adce sroa
; CHECK-LABEL: define {{.*}}@few(
; CHECK-NOT: alloca
; CHECK-COUNT-7: select
; CHECK-NOT: select
; CHECK: ret void
define void @few(i32 %x, ptr %out) {
  %a = alloca [4 x i32]
  store <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr %a
  %to = getelementptr i32, ptr %a, i32 %x
  store i32 9, ptr %to
  %other = lshr i32 %x, 2
  %from = getelementptr i32, ptr %a, i32 %other
  %v = load i32, ptr %from
  store i32 %v, ptr %out
  ret void
}

; All lanes take the same element, which is one vector.
; CHECK-LABEL: define {{.*}}@together(
; CHECK-NOT: select
; CHECK: ret void
define void @together(i32 %x, i32 %n, ptr %out) {
  %a = alloca [4 x i32]
  store i32 %x, ptr %a
  %from = getelementptr i32, ptr %a, i32 %n
  %v = load i32, ptr %from
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@many(
; CHECK-NOT: select
; CHECK: ret void
define void @many(i32 %x, ptr %out) {
  %a = alloca [17 x i32]
  store i32 1, ptr %a
  %from = getelementptr i32, ptr %a, i32 %x
  %v = load i32, ptr %from
  store i32 %v, ptr %out
  ret void
}
