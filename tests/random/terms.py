"""What random programs are made of. A value is a list of 32-bit components; a float's holds the integer that it equals."""

import operator
from dataclasses import dataclass, replace
from typing import Callable

MASK = 0xFFFFFFFF
State = dict[str, list[int]]
Evaluate = Callable[[State], list[int]]


@dataclass(frozen=True)
class Type:
    scalar: str  # uint, int, float or bool
    width: int = 1

    def __str__(self) -> str:
        return self.scalar + (str(self.width) if self.width > 1 else "")

    def of(self, scalar: str) -> "Type":
        return replace(self, scalar=scalar)

    def decode(self, bits: int) -> int:
        return bits - (1 << 32) if self.scalar != "uint" and bits >> 31 else bits


UINT, BOOL = Type("uint"), Type("bool")
RECORD_TEXT = "struct Inner { int3 offset; uint table[3]; };\nstruct Record { uint key; Inner inner; float2 weight; };"
# Each leaf's type, first component and array length.
RECORD = {"key": (UINT, 0, 0), "inner.offset": (Type("int", 3), 1, 0), "inner.table": (UINT, 4, 3),
          "weight": (Type("float", 2), 7, 0)}
RECORD_SIZE = 9


@dataclass
class Expression:
    text: str
    evaluate: Evaluate


@dataclass
class Variable:
    name: str
    type: Type | None  # None for a Record
    length: int = 0  # of an array, or the rows of a matrix
    is_matrix: bool = False
    is_writable: bool = True
    alias: str | None = None  # another spelling, which no compiler can tell is the same place

    @property
    def shape(self) -> tuple[Type | None, int, bool]:
        return self.type, self.length, self.is_matrix

    def declaration(self) -> str:
        if self.is_matrix:
            return f"{self.type.scalar}{self.length}x{self.type.width} {self.name}"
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


def componentwise(form: str, kind: Type, function: Callable[..., int], *operands: Expression) -> Expression:
    """`form` has a {} for each operand, and `kind` says whether they are signed."""

    def evaluate(state: State) -> list[int]:
        return [function(*map(kind.decode, bits)) & MASK for bits in zip(*(each.evaluate(state) for each in operands))]

    return Expression(form.format(*(each.text for each in operands)), evaluate)


def joined(form: str, parts: list[Expression]) -> Expression:
    return Expression(form.format(", ".join(part.text for part in parts)),
                      lambda state: [bits for part in parts for bits in part.evaluate(state)])


def picked(text: str, whole: Expression, lanes: list[int]) -> Expression:
    def evaluate(state: State) -> list[int]:
        components = whole.evaluate(state)
        return [components[lane] for lane in lanes]

    return Expression(text, evaluate)


def converted(value: Expression, source: Type, scalar: str) -> Expression:
    """To an integer, or a bool. A negative float has no uint, so it goes by way of int."""
    if source.scalar == scalar:
        return value
    inner = f"{source.of('int')}({{}})" if (source.scalar, scalar) == ("float", "uint") else "{}"
    return componentwise(f"{source.of(scalar)}({inner})", source, bool if scalar == "bool" else int, value)
