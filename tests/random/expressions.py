"""Random expressions, each as source text beside a function that computes its value.

Every operation is defined for all operands, on every target: divisors are positive, shifts and indices are in
range, and floats hold integers so small that no way of computing with them rounds. None has a side effect.
"""

import operator
import random

from terms import (ARITHMETIC, BOOL, COMPARISONS, MASK, RECORD, UINT, Expression, Place, State, Type, Variable,
                   componentwise, converted, joined, picked)

# No float in a variable is larger. A sum of four products of three is still exact.
LARGEST_FLOAT = 127
BITWISE = [(f"({{}} {symbol} {{}})", function) for symbol, function in ARITHMETIC.items()]
LOGICAL = [("({} == {})", operator.eq), ("({} != {})", operator.ne), ("and({}, {})", operator.and_), ("or({}, {})", operator.or_)]
EXTREMES = [("min({}, {})", min), ("max({}, {})", max)]


def divide(a: int, b: int) -> int:
    return abs(a) // b * (-1 if a < 0 else 1)


def sign(a: int) -> int:
    return (a > 0) - (a < 0)


def dot(kind: Type, a: list[int], b: list[int]) -> int:
    return sum(kind.decode(x) * kind.decode(y) for x, y in zip(a, b)) & MASK


def letters(lanes: list[int]) -> str:
    return "".join("xyzw"[lane] for lane in lanes)


class Expressions:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.scope: list[Variable] = []
        # Expressions to say again, each with its type and the variables that were in scope.
        self.said: list[tuple[Type, Expression, list[Variable]]] = []
        # Programs differ in how much the compiler can fold.
        self.literal_share = rng.choice([0.15, 0.25, 0.5])

    def some_type(self) -> Type:
        return Type(self.rng.choice(["uint"] * 4 + ["int"] * 3 + ["float"] * 3 + ["bool"]), self.rng.choice([1, 1, 1, 2, 3, 4]))

    def literal(self, kind: Type) -> Expression:
        rng = self.rng
        choices = {"bool": [0, 1], "float": [0, 0, 1, 1, MASK, 2, 4, -3 & MASK, rng.getrandbits(6)]}.get(
            kind.scalar, [0, 1, 2, 3, 7, 8, 31, MASK, 0x7FFFFFFF, rng.getrandbits(8), rng.getrandbits(32)])
        bits = [rng.choice(choices) for _ in range(kind.width)] if rng.random() < 0.5 else [rng.choice(choices)] * kind.width
        suffix = {"uint": "u", "float": ".0"}.get(kind.scalar, "")
        words = [["false", "true"][each] if kind.scalar == "bool" else f"{kind.decode(each)}{suffix}" for each in bits]
        return Expression(f"{kind}({', '.join(words)})", lambda _: bits)

    def index(self, length: int, fixed_share: float = 0.7) -> Expression:
        if self.rng.random() < fixed_share:
            fixed = self.rng.randrange(length)
            return Expression(str(fixed), lambda _: [fixed])
        counters = [each.name for each in self.scope if each.shape == (UINT, 0, False) and not each.is_writable]
        if counters and self.rng.random() < 0.5:
            name = counters[-1]
            value = Expression(name, lambda state: state[name])
        else:
            value = self.value(UINT, self.rng.randrange(2))
        return componentwise(f"{{}} % {length}u", UINT, lambda a: a % length, value)

    def spelling(self, variable: Variable) -> str:
        return variable.alias if variable.alias and self.rng.random() < 0.3 else variable.name

    def place(self, variable: Variable) -> Place:
        text, kind, first, length = self.spelling(variable), variable.type, 0, variable.length
        if not kind:
            member = self.rng.choice(list(RECORD))
            text, (kind, first, length) = f"{text}.{member}", RECORD[member]
        element = self.index(length) if length else Expression("", lambda _: [0])
        text += f"[{element.text}]" * bool(length)
        stride, chance = kind.width, self.rng.random()
        if stride > 1 and chance < 0.2:
            lanes = self.index(stride)
            text, kind = f"{text}[{lanes.text}]", Type(kind.scalar)
        elif stride > 1 and chance < 0.6:
            chosen = self.rng.sample(range(stride), self.rng.randint(1, stride))
            lanes = Expression("", lambda _: chosen)
            text, kind = f"{text}.{letters(chosen)}", Type(kind.scalar, len(chosen))
        else:
            lanes = Expression("", lambda _: list(range(stride)))
        return Place(text, kind, variable.name,
                     lambda state: [first + element.evaluate(state)[0] * stride + lane for lane in lanes.evaluate(state)])

    def swizzled(self, value: Expression, source: Type, width: int) -> Expression:
        lanes = [self.rng.randrange(source.width) for _ in range(width)]
        return picked(f"{value.text}.{letters(lanes)}", value, lanes)

    def convert(self, value: Expression, source: Type, scalar: str) -> Expression:
        if scalar != "float" or source.scalar == "float":
            return converted(value, source, scalar)
        small = "{}" if source.scalar == "bool" else "{} & 63"
        return componentwise(f"{source.of('float')}({small})", source, lambda a: a & 63, value)

    def load(self, kind: Type) -> Expression:
        # The later of two draws, so that new variables are read more than the globals.
        place = self.place(self.scope[max(self.rng.randrange(len(self.scope)) for _ in range(2))])
        value = Expression(place.text, place.load)
        if place.type.width != kind.width:
            value = self.swizzled(value, place.type, kind.width)
        return self.convert(value, kind.of(place.type.scalar), kind.scalar)

    def condition(self, kind: Type, depth: int) -> Expression:
        chance = self.rng.random()
        if chance < 0.1:
            return componentwise("(!{})", kind, operator.not_, self.value(kind, depth))
        if chance < 0.3 and depth > 0:
            lazy = [("({} && {})", operator.and_), ("({} || {})", operator.or_)] * 3 * (kind.width == 1)
            form, function = self.rng.choice(LOGICAL + lazy)
            return componentwise(form, kind, function, self.value(kind, depth), self.value(kind, depth))
        if chance < 0.5 and kind.width == 1:
            lanes, reduce = self.condition(Type("bool", self.rng.randint(2, 4)), depth), self.rng.choice([any, all])
            return Expression(f"{reduce.__name__}({lanes.text})", lambda state: [int(reduce(lanes.evaluate(state)))])
        compared, symbol = kind.of(self.rng.choice(["uint", "int", "float"])), self.rng.choice(list(COMPARISONS))
        operands = [self.value(compared, depth), self.value(compared, depth)]
        if self.rng.random() < 0.1:
            operands = [self.either(compared, self.literal(compared), self.literal(compared), depth), self.literal(compared)]
        return componentwise(f"({{}} {symbol} {{}})", compared, COMPARISONS[symbol], *operands)

    def binary(self, kind: Type, depth: int) -> Expression:
        form, function = self.rng.choice(BITWISE * 3 + EXTREMES + [
            ("({} << ({} & 31))", lambda a, b: a << (b & 31)),
            ("({} >> ({} & 31))", lambda a, b: a >> (b & 31)),
            ("({} / (({} & 255) + 1))", lambda a, b: divide(a, (b & 255) + 1)),
            ("(({} & 0xffffff) % (({} & 255) + 1))", lambda a, b: (a & 0xFFFFFF) % ((b & 255) + 1)),
        ])
        return componentwise(form, kind, function, self.value(kind, depth), self.value(kind, self.rng.randint(0, depth)))

    def unary(self, kind: Type, depth: int) -> Expression:
        forms = [("(~{})", operator.invert), ("(0 - {})", operator.neg), ("(-{})", operator.neg)]
        if kind.scalar == "int":
            forms += [("abs({} >> 1)", lambda a: abs(a >> 1)), ("sign({})", sign), ("asint(asuint({}))", int)]
        else:
            forms += [("countbits({})", int.bit_count), ("reversebits({})", lambda a: int(f"{a:032b}"[::-1], 2)),
                      ("firstbithigh({} | 1u)", lambda a: (a | 1).bit_length() - 1)]
        form, function = self.rng.choice(forms)
        return componentwise(form, kind, function, self.value(kind, depth))

    def matrix(self, rows: int, kind: Type, depth: int) -> Expression:
        names = [each.name for each in self.scope if each.shape == (kind, rows, True)]
        if names:
            name = self.rng.choice(names)
            return Expression(name, lambda state: state[name])
        if self.rng.random() < 0.3:
            other = self.matrix(kind.width, Type("float", rows), depth)
            return picked(f"transpose({other.text})", other, [x * rows + y for y in range(rows) for x in range(kind.width)])
        return joined(f"float{rows}x{kind.width}({{}})", [self.value(kind, depth) for _ in range(rows)])

    def product(self, kind: Type, depth: int) -> Expression:
        """A dot product, or a vector of them."""
        inner = Type(kind.scalar, self.rng.randint(2, 4))
        a, size = self.value(inner, depth), inner.width
        if kind.width == 1:
            b = self.value(inner, depth)
            return Expression(f"dot({a.text}, {b.text})", lambda state: [dot(kind, a.evaluate(state), b.evaluate(state))])
        if self.rng.random() < 0.5:
            b, parts = self.matrix(size, kind, 0), [slice(x, None, kind.width) for x in range(kind.width)]
            text = f"mul({a.text}, {b.text})"
        else:
            b, parts = self.matrix(kind.width, inner, 0), [slice(y * size, y * size + size) for y in range(kind.width)]
            text = f"mul({b.text}, {a.text})"

        def evaluate(state: State) -> list[int]:
            vector, matrix = a.evaluate(state), b.evaluate(state)
            return [dot(kind, vector, matrix[part]) for part in parts]

        return Expression(text, evaluate)

    def real(self, kind: Type, depth: int, factors: int) -> Expression:
        """Sums and products of floats, in which no term has more than this many factors."""
        if depth < 0:
            return self.value(kind, 0)
        if factors > 1 and self.rng.random() < 0.1:
            return self.product(kind, depth)
        forms = [("({} + {})", operator.add, 2), ("({} - {})", operator.sub, 2), ("(-{})", operator.neg, 1)] * 2 + [
            *((*each, 2) for each in EXTREMES), ("abs({})", abs, 1), ("floor({} * 0.5)", lambda a: a // 2, 1),
            ("saturate({})", lambda a: int(a > 0), 1), ("step({}, {})", operator.le, 2)]
        if factors == 1 or self.rng.random() < 0.5:
            form, function, count = self.rng.choice(forms)
            return componentwise(form, kind, function, *(self.real(kind, depth - 1 - i, factors) for i in range(count)))
        a, b = self.real(kind, depth - 1, factors - 1), self.value(kind, 0)
        if self.rng.random() < 0.25:
            form, function = self.rng.choice([("lerp({}, {}, saturate({}))", lambda x, y, t: y if t > 0 else x),
                                              ("mad({}, {}, {})", lambda x, y, z: x * y + z)])
            return componentwise(form, kind, function, a, b, self.value(kind, 0))
        if self.rng.random() < 0.3:
            scale = self.value(Type("float"), 0)
            b = picked(scale.text, scale, [0] * kind.width)
        return componentwise("({} * {})", kind, operator.mul, *self.rng.sample([a, b], 2))

    def clamped(self, kind: Type, depth: int) -> Expression:
        return componentwise(f"clamp({{}}, -{LARGEST_FLOAT}.0, {LARGEST_FLOAT}.0)", kind,
                             lambda a: max(-LARGEST_FLOAT, min(a, LARGEST_FLOAT)), self.real(kind, min(depth + 1, 2), 3))

    def cast(self, kind: Type, depth: int) -> Expression:
        source = kind.of(self.some_type().scalar)
        is_wide = source.scalar == "float" and kind.scalar != "float"
        return self.convert(self.real(source, min(depth, 2), 3) if is_wide else self.value(source, depth), source, kind.scalar)

    def choice(self, kind: Type, depth: int) -> Expression:
        return self.either(kind, self.value(kind, depth), self.value(kind, depth), depth)

    def either(self, kind: Type, yes: Expression, no: Expression, depth: int) -> Expression:
        if self.rng.random() < 0.3:
            return componentwise("select({}, {}, {})", kind, lambda test, a, b: a if test else b,
                                 self.value(kind.of("bool"), depth + 1), yes, no)
        test = self.value(BOOL, depth + 1)
        return Expression(f"({test.text} ? {yes.text} : {no.text})",
                          lambda state: (yes if test.evaluate(state)[0] else no).evaluate(state))

    def composite(self, kind: Type, depth: int) -> Expression:
        if kind.width == 1 and kind.scalar in ("int", "uint") and self.rng.random() < 0.3:
            return self.product(kind, depth)
        if kind.width == 1 or self.rng.random() < 0.4:
            source = Type(kind.scalar, self.rng.randint(2, 4))
            return self.swizzled(self.value(source, depth), source, kind.width)
        if self.rng.random() < 0.25:
            source = kind.of(self.some_type().scalar)
            whole, lanes = self.value(source, 0), list(range(kind.width))[:: self.rng.choice([1, 1, -1])]
            return joined(f"{kind}({{}})", [self.convert(picked(f"{whole.text}.{letters([lane])}", whole, [lane]),
                                                         Type(source.scalar), kind.scalar) for lane in lanes])
        split = self.rng.randint(1, kind.width - 1)
        return joined(f"{kind}({{}})", [self.value(Type(kind.scalar, width), depth) for width in (split, kind.width - split)])

    def said_before(self, kind: Type) -> Expression | None:
        visible = set(map(id, self.scope))
        found = [value for each, value, scope in self.said[-30:] if each == kind and visible.issuperset(map(id, scope))]
        return self.rng.choice(found) if found else None

    def value(self, kind: Type, depth: int) -> Expression:
        if self.rng.random() < 0.12 and (value := self.said_before(kind)):
            return value
        if depth <= 0 and self.rng.random() < self.literal_share:
            return self.literal(kind)
        if depth <= 0:
            value = self.load(kind)
        else:
            own = {"bool": [self.condition] * 12, "float": [self.clamped] * 4}.get(kind.scalar, [self.binary] * 5 + [self.unary])
            value = self.rng.choice(own + [self.cast, self.choice, self.composite, self.value, self.value])(kind, depth - 1)
        if len(value.text) < 80:
            self.said.append((kind, value, list(self.scope)))
        return value
