; Copies that overlap, fills, accesses of odd sizes, and atomics that SPIR-V lacks.
target triple = "spir64"

declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
declare void @llvm.memmove.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
declare void @llvm.memset.p1.i32(ptr addrspace(1), i8, i32, i1)

define spir_kernel void @test(ptr addrspace(1) %input, ptr addrspace(1) %output) {
  %size.at = getelementptr i32, ptr addrspace(1) %input, i32 5
  %size = load i32, ptr addrspace(1) %size.at
  %a = getelementptr i8, ptr addrspace(1) %output, i32 29
  %b = getelementptr i8, ptr addrspace(1) %output, i32 130
  %c = getelementptr i8, ptr addrspace(1) %output, i32 141
  %d = getelementptr i8, ptr addrspace(1) %output, i32 256
  %e = getelementptr i8, ptr addrspace(1) %output, i32 400
  %f = getelementptr i8, ptr addrspace(1) %output, i32 440
  %g = getelementptr i8, ptr addrspace(1) %output, i32 480
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %output, ptr addrspace(1) %input, i64 512, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %a, ptr addrspace(1) %output, i32 %size, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %b, ptr addrspace(1) %c, i32 %size, i1 false)
  call void @llvm.memset.p1.i32(ptr addrspace(1) %d, i8 77, i32 %size, i1 false)
  call void @llvm.memset.p1.i32(ptr addrspace(1) %d, i8 9, i32 7, i1 false)
  call void @llvm.memset.p1.i32(ptr addrspace(1) %c, i8 0, i32 3, i1 true)

  %three = load i24, ptr addrspace(1) %e, align 1
  %tripled = mul i24 %three, 3
  store i24 %tripled, ptr addrspace(1) %e, align 1
  %five = load <5 x i16>, ptr addrspace(1) %f, align 2
  %doubled = add <5 x i16> %five, %five
  store <5 x i16> %doubled, ptr addrspace(1) %f, align 2

  %old = atomicrmw nand ptr addrspace(1) %g, i32 4660 seq_cst
  %before = atomicrmw umin ptr addrspace(1) %d, i32 %old monotonic
  %pair = cmpxchg ptr addrspace(1) %output, i32 0, i32 %before acq_rel monotonic
  %swapped = extractvalue { i32, i1 } %pair, 1
  %flag = zext i1 %swapped to i8
  store i8 %flag, ptr addrspace(1) %b
  ret void
}
