"""Seeded kernels in LLVM IR, which mix the widths, lanes and intrinsics that SPIR-V lacks. None has undefined behaviour."""

import random

WIDTHS = [1, 2, 3, 7, 8, 13, 16, 24, 32, 33, 48, 64, 65, 96, 128]
PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
PAIRED = "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat".split()


class Kernel:
    def __init__(self, seed):
        self.random, self.lines, self.declarations, self.stored = random.Random(seed), [], set(), 0

    def emit(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def type(self, bits=None):
        return f"<{self.lanes} x i{bits or self.bits}>" if self.lanes else f"i{bits or self.bits}"

    def suffix(self):
        return f"v{self.lanes}i{self.bits}" if self.lanes else f"i{self.bits}"

    def constant(self, number):
        return "<" + ", ".join([f"i{self.bits} {number}"] * self.lanes) + ">" if self.lanes else str(number)

    def load(self):
        address = self.emit(f"getelementptr i32, ptr addrspace(1) %input, i32 {self.random.choice([0, 1, 2, 3, *range(6, 14)])}")
        whole = 1 << max(3, (self.bits - 1).bit_length())
        value = self.emit(f"load {self.type(whole)}, ptr addrspace(1) {address}, align 4")
        return value if whole == self.bits else self.emit(f"trunc {self.type(whole)} {value} to {self.type()}")

    def store(self, value, bits):
        whole = 1 << max(3, (bits - 1).bit_length())
        if whole != bits:
            value = self.emit(f"{self.random.choice(['zext', 'sext'])} {self.type(bits)} {value} to {self.type(whole)}")
        address = self.emit(f"getelementptr i32, ptr addrspace(1) %output, i32 {self.stored}")
        self.lines.append(f"  store {self.type(whole)} {value}, ptr addrspace(1) {address}, align 4")
        self.stored += (max(self.lanes, 1) * whole + 31) // 32

    def call(self, name, result, *values, flag=False):
        types = [self.type()] * len(values) + ["i1"] * flag
        self.declarations.add(f"declare {result} @llvm.{name}.{self.suffix()}({', '.join(types)})")
        arguments = ", ".join(map(" ".join, zip(types, [*values, "false"])))
        return self.emit(f"call {result} @llvm.{name}.{self.suffix()}({arguments})")

    def arithmetic(self, a, b):
        return self.emit(f"{self.random.choice('add sub mul and or xor'.split())} {self.type()} {a}, {b}")

    def shift(self, a, b):
        amount = self.emit(f"and {self.type()} {b}, {self.constant((1 << self.bits.bit_length() - 1) - 1)}")
        return self.emit(f"{self.random.choice(['shl', 'lshr', 'ashr'])} {self.type()} {a}, {amount}")

    def choose(self, a, b):
        test = self.emit(f"icmp {self.random.choice(PREDICATES)} {self.type()} {a}, {b}")
        return self.emit(f"select {self.type(1)} {test}, {self.type()} {a}, {self.type()} {b}")

    def divide(self, a, b):
        positive = self.emit(f"lshr {self.type()} {b}, {self.constant(self.bits // 2 + 1 if self.bits > 2 else 1)}")
        divisor = self.emit(f"or {self.type()} {positive}, {self.constant(1)}")
        return self.emit(f"{self.random.choice(['udiv', 'sdiv', 'urem', 'srem'])} {self.type()} {a}, {divisor}")

    def paired(self, a, b):
        return self.call(self.random.choice(PAIRED), self.type(), a, b)

    def single(self, a, _):
        name = self.random.choice(["abs", "ctlz", "cttz", "ctpop", "bitreverse", *["bswap"] * (self.bits % 16 == 0)])
        return self.call(name, self.type(), a, flag=name in ("abs", "ctlz", "cttz"))

    def funnel(self, a, b):
        return self.call(self.random.choice(["fshl", "fshr"]), self.type(), a, b, self.load())

    def overflow(self, a, b):
        name = self.random.choice(["sadd", "uadd", "ssub", "usub", *["smul", "umul"] * (self.bits <= 64 and (self.bits <= 32 or not self.lanes))])
        pair_type = f"{{{self.type()}, {self.type(1)}}}"
        pair = self.call(f"{name}.with.overflow", pair_type, a, b)
        self.store(self.emit(f"extractvalue {pair_type} {pair}, 1"), 1)
        return self.emit(f"extractvalue {pair_type} {pair}, 0")

    def reinterpret(self, a, _):
        total = self.bits * max(self.lanes, 1)
        forms = [f"<{total // bits} x i{bits}>" for bits in (1, 2, 8, 16, 32) if total % bits == 0 and total // bits <= 16]
        other = self.random.choice(forms + [f"i{total}"] * (total <= 128) or [self.type()])
        value = self.emit(f"bitcast {self.type()} {a} to {other}")
        return self.emit(f"bitcast {other} {self.emit(f'add {other} {value}, {value}')} to {self.type()}")

    def shuffle(self, a, b):
        mask = ", ".join(f"i32 {self.random.randrange(2 * self.lanes)}" for _ in range(self.lanes))
        return self.emit(f"shufflevector {self.type()} {a}, {self.type()} {b}, {self.type(32)} <{mask}>")

    def add_chain(self):
        self.bits = self.random.choice(WIDTHS)
        self.lanes = self.random.choice([0, 0, 0, 1, 2, 3, 5, 6]) if self.bits <= 64 else 0
        steps = [self.arithmetic, self.shift, self.choose, self.reinterpret, *[self.shuffle] * (self.lanes > 0)]
        if self.bits > 1:
            steps += [self.paired, self.overflow]
        if 1 < self.bits <= 64:
            steps += [self.divide, self.single, self.funnel]
        value = self.load()
        for _ in range(2):
            value = self.random.choice(steps)(value, self.load())
            self.store(value, self.bits)


def mixed_widths(seed, chains=40):
    kernel = Kernel(seed)
    for _ in range(chains):
        kernel.add_chain()
    return "\n".join(['target triple = "spir64"', *sorted(kernel.declarations),
                      "define spir_kernel void @test(ptr addrspace(1) %input, ptr addrspace(1) %output) {",
                      *kernel.lines, "  ret void", "}", ""])


def long_module(instructions):
    """Functions of loops that carry opaque pointers through phis, selects and calls."""
    lines = ['target triple = "spir64"', "declare spir_func i64 @_Z13get_global_idj(i32)",
             "declare spir_func float @_Z4sqrtf(float)"]
    loops, per_loop = 70, 14
    functions = round(instructions / (loops * per_loop + 4))
    for function in range(functions):
        lines += [f"define spir_func ptr addrspace(1) @f{function}(ptr addrspace(1) %p0, i64 %n) {{", "b0:",
                  "  %id = call spir_func i64 @_Z13get_global_idj(i32 0)", "  br label %b1"]
        for k in range(1, loops + 1):
            lines.append(f"""b{k}:
  %i{k} = phi i64 [ %id, %b{k - 1} ], [ %j{k}, %b{k} ]
  %q{k} = phi ptr addrspace(1) [ %p{k - 1}, %b{k - 1} ], [ %p{k}, %b{k} ]
  %a{k} = getelementptr inbounds float, ptr addrspace(1) %q{k}, i64 %i{k}
  %x{k} = load float, ptr addrspace(1) %a{k}, align 4
  %y{k} = call spir_func float @_Z4sqrtf(float %x{k})
  %z{k} = fmul float %y{k}, {k}.0
  %w{k} = fadd float %z{k}, %x{k}
  store float %w{k}, ptr addrspace(1) %a{k}, align 4
  %r{k} = getelementptr inbounds i8, ptr addrspace(1) %a{k}, i64 {4 * k}
  %t{k} = fcmp olt float %w{k}, %x{k}
  %p{k} = select i1 %t{k}, ptr addrspace(1) %r{k}, ptr addrspace(1) %q{k}
  %j{k} = add nsw i64 %i{k}, {function + 1}
  %c{k} = icmp slt i64 %j{k}, %n
  br i1 %c{k}, label %b{k}, label %b{k + 1}""")
        last = (f"call spir_func ptr addrspace(1) @f{function - 1}(ptr addrspace(1) %p{loops}, i64 %n)" if function
                else f"getelementptr float, ptr addrspace(1) %p{loops}, i64 1")
        lines += [f"b{loops + 1}:", f"  %last = {last}", "  ret ptr addrspace(1) %last", "}"]
    return "\n".join([*lines, "define spir_kernel void @test(ptr addrspace(1) %p, i64 %n) {",
                      f"  %end = call spir_func ptr addrspace(1) @f{functions - 1}(ptr addrspace(1) %p, i64 %n)", "  ret void", "}", ""])
