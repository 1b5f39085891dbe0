; STAGE: groups classes=1
; Each pointer has a memory class of its own here, as distinct buffers do.

; CHECK-LABEL: @relaxed:
; CHECK-NEXT: chunks store a b.
define void @relaxed(i32 %x, i64 %pitch, ptr %p, ptr %flag) {
  %id = zext i32 %x to i64
  %row = mul i64 %id, %pitch
  %a = getelementptr float, ptr %p, i64 %row
  %b = getelementptr float, ptr %a, i64 1
  store float 1.0, ptr %a
  store atomic i32 1, ptr %flag monotonic, align 4
  store float 2.0, ptr %b
  ret void
}

; CHECK-LABEL: @release:
; CHECK-NEXT: scattered store a.
; CHECK-NEXT: scattered store b.
define void @release(i32 %x, i64 %pitch, ptr %p, ptr %flag) {
  %id = zext i32 %x to i64
  %row = mul i64 %id, %pitch
  %a = getelementptr float, ptr %p, i64 %row
  %b = getelementptr float, ptr %a, i64 1
  store float 1.0, ptr %a
  store atomic i32 1, ptr %flag release, align 4
  store float 2.0, ptr %b
  ret void
}

; CHECK-LABEL: @acquire:
; CHECK-NEXT: scattered load a.
; CHECK-NEXT: scattered load b.
define void @acquire(i32 %x, i64 %pitch, ptr %p, ptr %flag) {
  %id = zext i32 %x to i64
  %row = mul i64 %id, %pitch
  %a = getelementptr float, ptr %p, i64 %row
  %b = getelementptr float, ptr %a, i64 1
  %before = load float, ptr %a
  %seen = atomicrmw add ptr %flag, i32 1 acquire
  %after = load float, ptr %b
  ret void
}

; CHECK-LABEL: @fence:
; CHECK-NEXT: scattered store a.
; CHECK-NEXT: scattered store b.
define void @fence(i32 %x, i64 %pitch, ptr %p, ptr %flag) {
  %id = zext i32 %x to i64
  %row = mul i64 %id, %pitch
  %a = getelementptr float, ptr %p, i64 %row
  %b = getelementptr float, ptr %a, i64 1
  store float 1.0, ptr %a
  fence release
  store float 2.0, ptr %b
  ret void
}

; CHECK-LABEL: @unlock:
; CHECK-NEXT: scattered store a.
; CHECK-NEXT: scattered store b.
define void @unlock(i32 %x, i64 %pitch, ptr %p, ptr %flag) {
  %id = zext i32 %x to i64
  %row = mul i64 %id, %pitch
  %a = getelementptr float, ptr %p, i64 %row
  %b = getelementptr float, ptr %a, i64 1
  store float 1.0, ptr %a
  %held = atomicrmw xchg ptr %flag, i32 0 acq_rel
  store float 2.0, ptr %b
  ret void
}
