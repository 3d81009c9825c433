"""Random expressions, each as source text beside a function that computes its value.

Every operation is defined for all operands, on every target: divisors are positive, shifts and indices are in
range, and floats hold small integers. A value is a list of 32-bit components, and has no side effect.
"""

import operator
import random
from dataclasses import dataclass
from typing import Callable

MASK = 0xFFFFFFFF
State = dict[str, list[int]]
Evaluate = Callable[[State], list[int]]


@dataclass(frozen=True)
class Type:
    is_signed: bool
    width: int

    def __str__(self) -> str:
        return ("int" if self.is_signed else "uint") + (str(self.width) if self.width > 1 else "")

    def decode(self, bits: int) -> int:
        return bits - (1 << 32) if self.is_signed and bits >> 31 else bits


UINT = Type(False, 1)
# struct Record { uint key; int3 offset; uint table[4]; }, as each member's type, first component and array length
RECORD = {"key": (UINT, 0, 0), "offset": (Type(True, 3), 1, 0), "table": (UINT, 4, 4)}
RECORD_SIZE = 8


@dataclass
class Expression:
    text: str
    evaluate: Evaluate


@dataclass
class Variable:
    name: str
    type: Type | None  # None for a Record
    length: int = 0  # of an array
    is_writable: bool = True

    @property
    def size(self) -> int:
        return self.type.width * (self.length or 1) if self.type else RECORD_SIZE

    def declaration(self) -> str:
        return f"{self.type or 'Record'} {self.name}" + f"[{self.length}]" * bool(self.length)


@dataclass
class Place:
    text: str
    type: Type
    variable: str
    components: Evaluate  # their indices in the variable

    def load(self, state: State) -> list[int]:
        return [state[self.variable][index] for index in self.components(state)]


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor}
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


def divide(a: int, b: int) -> int:
    return abs(a) // b * (-1 if a < 0 else 1)


def componentwise(text: str, kind: Type, function: Callable[..., int], *operands: Expression) -> Expression:
    def evaluate(state: State) -> list[int]:
        return [function(*map(kind.decode, bits)) & MASK for bits in zip(*(each.evaluate(state) for each in operands))]

    return Expression(text, evaluate)


class Expressions:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.scope: list[Variable] = []

    def some_type(self) -> Type:
        return Type(self.rng.random() < 0.4, self.rng.choice([1, 1, 1, 2, 3, 4]))

    def literal(self, kind: Type) -> Expression:
        choose = self.rng.choice
        bits = [choose([0, 1, 2, 3, 7, 31, MASK, 0x7FFFFFFF, self.rng.getrandbits(8), self.rng.getrandbits(32)]) for _ in range(kind.width)]
        words = [f"({kind.decode(each)})" if kind.is_signed else f"{each}u" for each in bits]
        return Expression(f"{kind}({', '.join(words)})", lambda _: bits)

    def index(self, length: int) -> Expression:
        if self.rng.random() < 0.5:
            fixed = self.rng.randrange(length)
            return Expression(str(fixed), lambda _: [fixed])
        value = self.value(UINT, self.rng.randrange(2))
        return componentwise(f"{value.text} % {length}u", UINT, lambda a: a % length, value)

    def place(self, variable: Variable) -> Place:
        text, kind, first, length = variable.name, variable.type, 0, variable.length
        if not kind:
            member = self.rng.choice(list(RECORD))
            text, (kind, first, length) = f"{text}.{member}", RECORD[member]
        element = self.index(length) if length else Expression("", lambda _: [0])
        text += f"[{element.text}]" * bool(length)
        stride, chance = kind.width, self.rng.random()
        if stride > 1 and chance < 0.2:
            lanes = self.index(stride)
            text, kind = f"{text}[{lanes.text}]", Type(kind.is_signed, 1)
        elif stride > 1 and chance < 0.6:
            picked = self.rng.sample(range(stride), self.rng.randint(1, stride))
            lanes = Expression("", lambda _: picked)
            text, kind = f"{text}.{''.join('xyzw'[lane] for lane in picked)}", Type(kind.is_signed, len(picked))
        else:
            lanes = Expression("", lambda _: list(range(stride)))
        return Place(text, kind, variable.name,
                     lambda state: [first + element.evaluate(state)[0] * stride + lane for lane in lanes.evaluate(state)])

    def load(self, kind: Type) -> Expression:
        place = self.place(self.rng.choice(self.scope))
        if place.type.width == kind.width:
            return Expression(place.text if place.type == kind else f"{kind}({place.text})", place.load)
        lanes = [self.rng.randrange(place.type.width) for _ in range(kind.width)]
        return Expression(f"{kind}({place.text}.{''.join('xyzw'[lane] for lane in lanes)})",
                          lambda state: [place.load(state)[lane] for lane in lanes])

    def condition(self, depth: int) -> Expression:
        if depth > 0 and self.rng.random() < 0.3:
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            form, function = self.rng.choice([("({} && {})", operator.and_), ("({} || {})", operator.or_),
                                              ("(!{} == {})", operator.xor)])
            return componentwise(form.format(a.text, b.text), UINT, function, a, b)
        kind = self.some_type()
        a, b = self.value(kind, depth - 1), self.value(kind, depth - 1)
        symbol, reduce = self.rng.choice(list(COMPARISONS)), self.rng.choice([any, all])
        lanes = componentwise("", kind, COMPARISONS[symbol], a, b)
        return Expression(f"{reduce.__name__ * (kind.width > 1)}({a.text} {symbol} {b.text})",
                          lambda state: [int(reduce(lanes.evaluate(state)))])

    def binary(self, kind: Type, depth: int) -> Expression:
        forms = [(f"({{}} {symbol} {{}})", function) for symbol, function in ARITHMETIC.items()] * 2 + [
            ("min({}, {})", min),
            ("max({}, {})", max),
            ("({} << ({} & 31))", lambda a, b: a << (b & 31)),
            ("({} >> ({} & 31))", lambda a, b: a >> (b & 31)),
            ("({} / (({} & 255) + 1))", lambda a, b: divide(a, (b & 255) + 1)),
            ("(({} & 0xffffff) % (({} & 255) + 1))", lambda a, b: (a & 0xFFFFFF) % ((b & 255) + 1)),
        ]
        real = str(kind).replace("uint", "int").replace("int", "float")
        forms.append((f"{kind}({real}({{}} & 255) * {real}({{}} & 63) + 2.0)", lambda a, b: (a & 255) * (b & 63) + 2))
        form, function = self.rng.choice(forms)
        a, b = self.value(kind, depth), self.value(kind, depth)
        return componentwise(form.format(a.text, b.text), kind, function, a, b)

    def unary(self, kind: Type, depth: int) -> Expression:
        forms = [("(~{})", operator.invert), ("(0 - {})", operator.neg)]
        if kind.is_signed:
            forms += [("abs({} >> 1)", lambda a: abs(a >> 1)), ("sign({})", lambda a: (a > 0) - (a < 0))]
        else:
            forms += [("countbits({})", int.bit_count), ("reversebits({})", lambda a: int(f"{a:032b}"[::-1], 2)),
                      ("firstbithigh({} | 1u)", lambda a: (a | 1).bit_length() - 1)]
        form, function = self.rng.choice(forms)
        operand = self.value(kind, depth)
        return componentwise(form.format(operand.text), kind, function, operand)

    def choice(self, kind: Type, depth: int) -> Expression:
        test, yes, no = self.condition(depth), self.value(kind, depth), self.value(kind, depth)
        return Expression(f"({test.text} ? {yes.text} : {no.text})",
                          lambda state: (yes if test.evaluate(state)[0] else no).evaluate(state))

    def composite(self, kind: Type, depth: int) -> Expression:
        if kind.width == 1:
            wide = Type(kind.is_signed, self.rng.randint(2, 4))
            a, b = self.value(wide, depth), self.value(wide, depth)
            return Expression(f"dot({a.text}, {b.text})",
                              lambda state: [sum(map(operator.mul, a.evaluate(state), b.evaluate(state))) & MASK])
        split = self.rng.randint(1, kind.width - 1)
        a, b = (self.value(Type(kind.is_signed, width), depth) for width in (split, kind.width - split))
        return Expression(f"{kind}({a.text}, {b.text})", lambda state: a.evaluate(state) + b.evaluate(state))

    def value(self, kind: Type, depth: int) -> Expression:
        if depth <= 0:
            return self.load(kind) if self.rng.random() < 0.75 else self.literal(kind)
        make = self.rng.choice([self.binary] * 5 + [self.unary, self.choice, self.composite, self.value, self.value])
        return make(kind, depth - 1)
