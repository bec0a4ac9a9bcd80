; Control flow, calls, memory, vectors and aggregates. Each function whose name starts with `case_`
; is compared with `lli`, on operands that differ from thread to thread.

%pair = type { i8, [3 x i16], i64 }

@primes = addrspace(1) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
@record = constant { i8, ptr addrspace(1), double } { i8 9,
  ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @primes, i64 2), double 1.5 }
@steps = constant [2 x ptr] [ptr @halve, ptr @triple]

define i64 @halve(i64 %x) {
  %r = lshr i64 %x, 1
  ret i64 %r
}

define i64 @triple(i64 %x) {
  %y = mul i64 %x, 3
  %r = add i64 %y, 1
  ret i64 %r
}

; Each thread leaves the loop at its own time, and the two phis swap.
define i64 @case_loop(i64 %a, i64 %b, i64 %c, ptr %own) {
entry:
  %count = and i64 %c, 15
  br label %top
top:
  %i = phi i64 [0, %entry], [%next, %top]
  %x = phi i64 [%a, %entry], [%y, %top]
  %y = phi i64 [%b, %entry], [%x, %top]
  %next = add i64 %i, 1
  %more = icmp ult i64 %i, %count
  br i1 %more, label %top, label %done
done:
  %r = add i64 %x, %next
  ret i64 %r
}

define i64 @case_irreducible(i64 %a, i64 %b, i64 %c, ptr %own) {
entry:
  %count = and i64 %c, 7
  %odd = trunc i64 %a to i1
  br i1 %odd, label %left, label %right
left:
  %x = phi i64 [%a, %entry], [%y1, %right]
  %m = phi i64 [%count, %entry], [%n1, %right]
  %x1 = mul i64 %x, 5
  %stop = icmp sle i64 %m, 0
  br i1 %stop, label %done, label %right
right:
  %y = phi i64 [%b, %entry], [%x1, %left]
  %n = phi i64 [%count, %entry], [%m, %left]
  %y1 = add i64 %y, %n
  %n1 = sub i64 %n, 1
  br label %left
done:
  ret i64 %x1
}

define i64 @case_switch(i64 %a, i64 %b, i64 %c, ptr %own) {
entry:
  %key = trunc i64 %a to i3
  switch i3 %key, label %join [i3 0, label %first
                               i3 -1, label %first
                               i3 2, label %second
                               i3 3, label %join]
first:
  br label %second
second:
  %x = phi i64 [%b, %first], [%c, %entry]
  br label %join
join:
  %r = phi i64 [%x, %second], [7, %entry], [7, %entry]
  ret i64 %r
}

define i64 @case_indirect_branch(i64 %a, i64 %b, i64 %c, ptr %own) {
  %odd = trunc i64 %a to i1
  %target = select i1 %odd, ptr blockaddress(@case_indirect_branch, %first),
                            ptr blockaddress(@case_indirect_branch, %second)
  indirectbr ptr %target, [label %first, label %second]
first:
  ret i64 %b
second:
  ret i64 %c
}

define i64 @case_assembly_branch(i64 %a, i64 %b, i64 %c, ptr %own) {
  callbr void asm sideeffect "", "!i"() to label %on [label %away]
on:
  ret i64 %a
away:
  ret i64 %b
}

define i64 @case_unreached(i64 %a, i64 %b, i64 %c, ptr %own) {
  %x = or i64 %a, 1
  %never = icmp eq i64 %x, 0
  br i1 %never, label %nowhere, label %on
nowhere:
  unreachable
on:
  ret i64 %x
}

declare i32 @__gxx_personality_v0(...)

define i64 @case_invoke(i64 %a, i64 %b, i64 %c, ptr %own) personality ptr @__gxx_personality_v0 {
  %r = invoke i64 @triple(i64 %a) to label %on unwind label %thrown
on:
  ret i64 %r
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define i64 @case_function_pointer(i64 %a, i64 %b, i64 %c, ptr %own) {
  %odd = and i64 %a, 1
  %place = getelementptr ptr, ptr @steps, i64 %odd
  %step = load ptr, ptr %place
  %r = call i64 %step(i64 %b)
  ret i64 %r
}

define i64 @fibonacci(i64 %n, i64 %seed) {
  %small = icmp ult i64 %n, 2
  br i1 %small, label %base, label %split
base:
  ret i64 %seed
split:
  %n1 = sub i64 %n, 1
  %n2 = sub i64 %n, 2
  %x = call i64 @fibonacci(i64 %n1, i64 %seed)
  %y = call i64 @fibonacci(i64 %n2, i64 %x)
  %r = add i64 %x, %y
  ret i64 %r
}

define i64 @case_recursion(i64 %a, i64 %b, i64 %c, ptr %own) {
  %n = and i64 %a, 7
  %r = call i64 @fibonacci(i64 %n, i64 %b)
  ret i64 %r
}

define i64 @case_globals(i64 %a, i64 %b, i64 %c, ptr %own) {
  %index = and i64 %a, 3
  %place = getelementptr [4 x i32], ptr addrspace(1) @primes, i64 0, i64 %index
  %generic = addrspacecast ptr addrspace(1) %place to ptr
  %prime = load i32, ptr %generic
  %inner = load ptr addrspace(1), ptr getelementptr (i8, ptr @record, i64 8)
  %five = load i32, ptr addrspace(1) %inner
  %product = mul i32 %prime, %five
  %r = zext i32 %product to i64
  ret i64 %r
}

define i64 @case_addresses(i64 %a, i64 %b, i64 %c, ptr %own) {
  store i64 %a, ptr %own
  %back = trunc i64 %b to i2
  %middle = getelementptr i8, ptr %own, i64 3
  %place = getelementptr i8, ptr %middle, i2 %back
  %number = ptrtoint ptr %place to i64
  %next = add i64 %number, 1
  %pointer = inttoptr i64 %next to ptr
  %short = load i16, ptr %pointer, align 1
  %before = icmp ult ptr %pointer, %middle
  %x = sext i16 %short to i64
  %r = select i1 %before, i64 %x, i64 %c
  ret i64 %r
}

define i64 @case_vectors(i64 %a, i64 %b, i64 %c, ptr %own) {
  %x = bitcast i64 %a to <4 x i16>
  %y = bitcast i64 %b to <4 x i16>
  %index = and i64 %c, 3
  %mixed = shufflevector <4 x i16> %x, <4 x i16> %y, <4 x i32> <i32 7, i32 0, i32 5, i32 0>
  %element = extractelement <4 x i16> %y, i64 %index
  %other = xor i64 %index, 1
  %changed = insertelement <4 x i16> %mixed, i16 %element, i64 %other
  %less = icmp slt <4 x i16> %changed, %x
  %product = mul <4 x i16> %x, <i16 1, i16 2, i16 3, i16 4>
  %chosen = select <4 x i1> %less, <4 x i16> %changed, <4 x i16> %product
  %flags = bitcast <4 x i1> %less to i4
  %wide = zext i4 %flags to i64
  %bits = bitcast <4 x i16> %chosen to i64
  %r = add i64 %bits, %wide
  ret i64 %r
}

define i64 @case_float_vectors(i64 %a, i64 %b, i64 %c, ptr %own) {
  %x = bitcast i64 %a to <2 x i32>
  %floats = sitofp <2 x i32> %x to <2 x float>
  %scaled = fmul <2 x float> %floats, <float 0.5, float 3.0>
  store <2 x float> %scaled, ptr %own
  %bytes = load <8 x i8>, ptr %own
  %sum = call i8 @llvm.vector.reduce.add.v8i8(<8 x i8> %bytes)
  %bits = load i64, ptr %own
  %wide = zext i8 %sum to i64
  %r = xor i64 %bits, %wide
  ret i64 %r
}

define %pair @make(i64 %a, i16 %b) {
  %x = insertvalue %pair { i8 1, [3 x i16] [i16 2, i16 3, i16 4], i64 poison }, i64 %a, 2
  %y = insertvalue %pair %x, i16 %b, 1, 1
  ret %pair %y
}

define i64 @case_aggregates(i64 %a, i64 %b, i64 %c, ptr %own) {
  %short = trunc i64 %b to i16
  %x = call %pair @make(i64 %a, i16 %short)
  store %pair %x, ptr %own
  %index = urem i64 %c, 3
  %place = getelementptr %pair, ptr %own, i64 0, i32 1, i64 %index
  %element = load i16, ptr %place
  %again = load %pair, ptr %own
  store i128 0, ptr %own
  %last = extractvalue %pair %again, 2
  %wide = zext i16 %element to i64
  %r = add i64 %last, %wide
  ret i64 %r
}

; What follows has `alloca`, whose address space is not the host's on amdgcn.

define i64 @case_private_array(i64 %a, i64 %b, i64 %c, ptr %own) {
  %array = alloca [5 x i64]
  %count = and i64 %c, 15
  %fill = trunc i64 %b to i8
  call void @llvm.memset.p0.i64(ptr %array, i8 %fill, i64 40, i1 0)
  store i64 %a, ptr %array
  %further = getelementptr i8, ptr %array, i64 3
  call void @llvm.memmove.p0.p0.i64(ptr %further, ptr %array, i64 %count, i1 0)
  %start = getelementptr i8, ptr %array, i64 5
  call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr %start, i64 8, i1 0)
  %r = load i64, ptr %own
  ret i64 %r
}

define i64 @case_sized_alloca(i64 %a, i64 %b, i64 %c, ptr %own) {
  %last = and i64 %c, 7
  %count = add i64 %last, 1
  %first = alloca i64, i64 %count
  %second = alloca i64, i64 %count
  %place = getelementptr i64, ptr %first, i64 %last
  store i64 %a, ptr %place
  store i64 %b, ptr %second
  %x = load i64, ptr %place
  %y = load i64, ptr %second
  %r = sub i64 %x, %y
  ret i64 %r
}

define i64 @spoil(ptr byval(i64) %copy) {
  %x = load i64, ptr %copy
  store i64 0, ptr %copy
  ret i64 %x
}

define i64 @case_by_value(i64 %a, i64 %b, i64 %c, ptr %own) {
  %local = alloca i64
  store i64 %a, ptr %local
  %x = call i64 @spoil(ptr byval(i64) %local)
  %y = load i64, ptr %local
  %r = add i64 %x, %y
  ret i64 %r
}

define i64 @weigh(i32 %scale, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %x = va_arg ptr %list, i32
  %y = va_arg ptr %list, i64
  %z = va_arg ptr %list, double
  call void @llvm.va_end.p0(ptr %list)
  %product = mul i32 %x, %scale
  %wide = zext i32 %product to i64
  %bits = bitcast double %z to i64
  %sum = add i64 %wide, %y
  %r = xor i64 %sum, %bits
  ret i64 %r
}

define i64 @case_variadic(i64 %a, i64 %b, i64 %c, ptr %own) {
  %word = trunc i64 %a to i32
  %number = sitofp i64 %c to double
  %r = call i64 (i32, ...) @weigh(i32 3, i32 %word, i64 %b, double %number)
  ret i64 %r
}
