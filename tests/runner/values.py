"""The numbers of a test: how they are written, laid out in memory, and compared."""

import math
import re
import struct
from dataclasses import dataclass

INTEGER_SUFFIXES = {"": "I", "u": "I", "b": "B", "s": "H", "l": "Q"}
FLOAT_SUFFIXES = {"": "f", "f": "f", "h": "e", "d": "d"}
INTEGER = re.compile(r"(-?0x[0-9a-fA-F]+|-?\d+)([ubsl]?)")
FLOAT = re.compile(r"(-?(?:\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+|inf|nan))([fhd]?)")
HALF_TOLERANCE = 2e-3


@dataclass(frozen=True)
class Value:
    code: str  # of the struct module
    number: int | float | None = None  # None matches anything
    address_of: str | None = None

    @property
    def size(self) -> int:
        return struct.calcsize(self.code)

    @property
    def is_float(self) -> bool:
        return self.code in "efd"


def parse_value(word: str) -> Value:
    if word == "_":
        return Value("I")
    if word.startswith("&"):
        return Value("Q", address_of=word[1:])
    if match := INTEGER.fullmatch(word):
        return Value(INTEGER_SUFFIXES[match[2]], int(match[1], 16 if "x" in word else 10))
    if match := FLOAT.fullmatch(word):
        return Value(FLOAT_SUFFIXES[match[2]], float(match[1]))
    raise ValueError(f"'{word}' is not a value")


def parse_values(text: str) -> list[Value]:
    values = []
    for word in text.replace(",", " ").split():
        word, _, times = word.partition("*")
        values += [parse_value(word)] * int(times or 1)
    return values


def pack_value(value: Value) -> bytes:
    if value.is_float:
        return struct.pack("<" + value.code, value.number)
    return ((value.number or 0) % (1 << 8 * value.size)).to_bytes(value.size, "little")


def pack(values: list[Value]) -> bytes:
    return b"".join(map(pack_value, values))


def matches(wanted: Value, found: int | float, tolerance: float) -> bool:
    if wanted.number is None:
        return True
    if not wanted.is_float:
        return found == wanted.number % (1 << 8 * wanted.size)
    if math.isnan(wanted.number):
        return math.isnan(found)
    if wanted.code == "e" and tolerance:
        tolerance = max(tolerance, HALF_TOLERANCE)
    (rounded,) = struct.unpack(wanted.code, struct.pack(wanted.code, wanted.number))
    return math.isclose(found, rounded, rel_tol=tolerance, abs_tol=tolerance)


def show(wanted: Value, found: int | float) -> str:
    if wanted.is_float:
        return repr(float(f"{found:.8g}"))
    bits = 8 * wanted.size
    return str(found - (1 << bits) if found >> bits - 1 and (wanted.number or 0) < 1 << bits - 1 else found)


def compare(wanted: list[Value], data: bytes, tolerance: float) -> str | None:
    """Says how the data differs, if it does."""
    layout = struct.Struct("<" + "".join(value.code for value in wanted))
    if layout.size > len(data):
        return f"{layout.size} bytes are expected, but there are only {len(data)}"
    found = layout.unpack_from(data)
    for index, (value, number) in enumerate(zip(wanted, found)):
        if not matches(value, number, tolerance):
            everything = " ".join(map(show, wanted[:64], found))
            return f"value {index} is {show(value, number)}, not {value.number}; found: {everything}"
    return None
