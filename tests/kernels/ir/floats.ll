; Intrinsics on floats, over input whose bits include zeros, a NaN and a subnormal number.
target triple = "spir64"

declare <8 x i1> @llvm.is.fpclass.v8f32(<8 x float>, i32)
declare <8 x i8> @llvm.fptosi.sat.v8i8.v8f32(<8 x float>)
declare i5 @llvm.fptoui.sat.i5.f32(float)
declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
declare i32 @llvm.vector.reduce.umax.v8i32(<8 x i32>)
declare i64 @llvm.lround.i64.f32(float)

define spir_kernel void @test(ptr addrspace(1) %input, ptr addrspace(1) %output) {
  %bits = load <8 x i32>, ptr addrspace(1) %input, align 4
  %reals = bitcast <8 x i32> %bits to <8 x float>
  %small = ashr <8 x i32> %bits, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 2, i32 23, i32 26>
  %counts = sitofp <8 x i32> %small to <8 x float>
  %halves = fmul <8 x float> %counts, <float 0.5, float 0.5, float 0.5, float 1.5, float 0.5, float 2.5, float 0.5, float 0.5>

  %strange = call <8 x i1> @llvm.is.fpclass.v8f32(<8 x float> %reals, i32 163)
  %strange.mask = bitcast <8 x i1> %strange to i8
  %positive = call <8 x i1> @llvm.is.fpclass.v8f32(<8 x float> %reals, i32 320)
  %positive.mask = bitcast <8 x i1> %positive to i8
  %signs = sitofp <8 x i1> %positive to <8 x float>
  %clamped = call <8 x i8> @llvm.fptosi.sat.v8i8.v8f32(<8 x float> %halves)
  %low = shufflevector <8 x float> %halves, <8 x float> %signs, <4 x i32> <i32 2, i32 4, i32 5, i32 8>
  %sum = call float @llvm.vector.reduce.fadd.v4f32(float 0.5, <4 x float> %low)
  %narrow = call i5 @llvm.fptoui.sat.i5.f32(float %sum)
  %narrow.byte = zext i5 %narrow to i8
  %rounded = call i64 @llvm.lround.i64.f32(float %sum)
  %largest = call i32 @llvm.vector.reduce.umax.v8i32(<8 x i32> %bits)

  %r0 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } zeroinitializer, i8 %strange.mask, 0
  %r1 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } %r0, i8 %positive.mask, 1
  %r2 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } %r1, i8 %narrow.byte, 2
  %r3 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } %r2, float %sum, 3
  %r4 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } %r3, i64 %rounded, 4
  %r5 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } %r4, <8 x i8> %clamped, 5
  %r6 = insertvalue { i8, i8, i8, float, i64, <8 x i8>, i32 } %r5, i32 %largest, 6
  store { i8, i8, i8, float, i64, <8 x i8>, i32 } %r6, ptr addrspace(1) %output, align 4
  ret void
}
