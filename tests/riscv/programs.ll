@counter = global i32 40
@bytes = internal constant [4 x i8] c"\01\80\FF\7F"
@halves = constant [3 x i16] [i16 -2, i16 300, i16 -32768]
@"far off" = global [2000 x i32] zeroinitializer
@pointers = global { i32, ptr, ptr } { i32 1, ptr @counter, ptr getelementptr (i8, ptr @halves, i32 2) }

define i32 @count() {
  %old = load volatile i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret i32 %new
}

define signext i8 @signed_byte(i32 %i) {
  %p = getelementptr i8, ptr @bytes, i32 %i
  %v = load i8, ptr %p
  ret i8 %v
}

define zeroext i16 @unsigned_half(i32 %i) {
  %p = getelementptr i16, ptr @halves, i32 %i
  %v = load i16, ptr %p
  ret i16 %v
}

define i32 @through_pointers() {
  %first = load ptr, ptr getelementptr (i8, ptr @pointers, i32 8)
  %second = load ptr, ptr getelementptr (i8, ptr @pointers, i32 16)
  %a = load i32, ptr %first
  %b = load i16, ptr %second
  %wide = sext i16 %b to i32
  %sum = add i32 %a, %wide
  ret i32 %sum
}

; Writes eight bytes at an odd address, and reads them back from one further on.
define i64 @unaligned(ptr %buffer, i64 %v) {
  %p = getelementptr i8, ptr %buffer, i32 4001
  store i64 %v, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i32 1
  %r = load i64, ptr %q, align 2
  ret i64 %r
}

; Sums the words before %end, backwards.
define i32 @sum_back(ptr %begin, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %end, %entry ], [ %q, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr i32, ptr %p, i32 -1
  %v = load i32, ptr %q
  %next = add i32 %sum, %v
  %more = icmp ne ptr %q, %begin
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define i32 @classify(i32 %x) {
  switch i32 %x, label %other [ i32 0, label %small
                                i32 1, label %small
                                i32 7, label %seven
                                i32 -5000, label %far ]
small:
  ret i32 10
seven:
  ret i32 70000
far:
  ret i32 -1
other:
  ret i32 %x
}

; The primes below %n, by a sieve in a frame that no immediate can span.
define i32 @count_primes(i32 %n) {
entry:
  %crossed = alloca [5000 x i8]
  call void @llvm.memset.p0.i32(ptr %crossed, i8 0, i32 5000, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 2, %entry ], [ %i.next, %advance ]
  %found = phi i32 [ 0, %entry ], [ %found.next, %advance ]
  %goes_on = icmp slt i32 %i, %n
  br i1 %goes_on, label %look, label %done
look:
  %is_crossed = call i1 @is_set(ptr %crossed, i32 %i)
  br i1 %is_crossed, label %advance, label %inner
inner:
  %j = phi i32 [ %i, %look ], [ %j.next, %inner ]
  %p = getelementptr i8, ptr %crossed, i32 %j
  store i8 1, ptr %p
  %j.next = add i32 %j, %i
  %fits = icmp slt i32 %j.next, %n
  br i1 %fits, label %inner, label %advance
advance:
  %step = phi i32 [ 0, %look ], [ 1, %inner ]
  %found.next = add i32 %found, %step
  %i.next = add i32 %i, 1
  br label %outer
done:
  ret i32 %found
}

define internal i1 @is_set(ptr %flags, i32 %i) {
  %p = getelementptr i8, ptr %flags, i32 %i
  %flag = load i8, ptr %p
  %set = icmp ne i8 %flag, 0
  ret i1 %set
}

define i64 @fibonacci(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i64 [ 0, %entry ], [ %b, %loop ]
  %b = phi i64 [ 1, %entry ], [ %sum, %loop ]
  %sum = add i64 %a, %b
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %a
}

; Whatever the undefined flag's register holds, the result is 1 where %x is 0.
define zeroext i1 @either(i32 %junk, i32 %x) {
entry:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %join, label %look
look:
  %v = load volatile i32, ptr @counter
  %is_large = icmp ugt i32 %v, %junk
  br label %join
join:
  %flag = phi i1 [ undef, %entry ], [ %is_large, %look ]
  %result = select i1 %is_zero, i1 true, i1 %flag
  ret i1 %result
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
