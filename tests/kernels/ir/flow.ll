; Blocks before their dominators, repeated and dead phi edges, pointers that disagree, and an alias.
target triple = "spir64"

%Flexible = type { i32, [0 x i16] }
@table = internal addrspace(1) global { i32, [3 x i16], i64 } { i32 1, [3 x i16] [i16 2, i16 3, i16 4], i64 5 }
@steps = private constant [3 x i32] [i32 10, i32 20, i32 30]
@other = internal alias ptr addrspace(1) (ptr addrspace(1), i1), ptr @pick

define internal spir_func ptr addrspace(1) @pick(ptr addrspace(1) %given, i1 %own) {
  %chosen = select i1 %own, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 6), ptr addrspace(1) %given
  ret ptr addrspace(1) %chosen
}

define spir_kernel void @test(ptr addrspace(1) %input, ptr addrspace(1) %output) {
entry:
  br label %loop
join:
  %from = phi ptr addrspace(1) [ %input, %loop ], [ %input, %loop ], [ %picked, %ask ], [ null, %dead ]
  %half = load i16, ptr addrspace(1) %from
  %wide = zext i16 %half to i32
  %step.at = getelementptr [3 x i32], ptr @steps, i32 0, i32 %rest
  %step = load i32, ptr %step.at
  %sum = add i32 %wide, %step
  %slot = getelementptr i32, ptr addrspace(1) %output, i32 %count
  store i32 %sum, ptr addrspace(1) %slot
  %next = add i32 %count, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit
dead:
  br label %join
ask:
  %odd = trunc i32 %count to i1
  %tail = getelementptr %Flexible, ptr addrspace(1) %input, i32 7, i32 1, i32 %count
  %picked = call spir_func ptr addrspace(1) @other(ptr addrspace(1) %tail, i1 %odd)
  br label %join
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %join ]
  %rest = urem i32 %count, 3
  %narrow = trunc i32 %count to i3
  %frozen = freeze i3 %narrow
  switch i3 %frozen, label %ask [ i3 1, label %join
                                  i3 -2, label %join ]
exit:
  ret void
}
