"""Reads a shader test's comments. docs/testing.md describes them."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from values import Value, parse_values

WORDS = "run|compile|tool|flags|variant|needs|dispatch|draw|tolerance|input|expect|constant|contains|lacks"
DIRECTIVE = re.compile(rf"^\s*// ({WORDS})\b((?: +[^\s:]+)*): *(.*?)\s*$")
DIAGNOSTIC = re.compile(r"// *(error|warning)(?:([-+]\d+))?: *([EW]\d{4})? *(.*?)\s*(?=// *(?:error|warning)|$)")
ENTRY_POINT = re.compile(r'\[shader\("(\w+)"\)\](?:\s*\[[^\n]*?\]+(?=\s))*[^(]*?(\w+)\s*\(')
TARGETS = ("spirv", "wgsl")


@dataclass
class Data:
    """The contents of a resource, with the words that follow its name."""

    words: list[str] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)


@dataclass
class Diagnostic:
    severity: str
    line: int
    code: str | None
    text: str


@dataclass
class Pattern:
    subject: str  # spirv, wgsl or reflection
    regex: str
    is_wanted: bool


@dataclass
class Test:
    path: Path
    tool: str
    run: list[str] = field(default_factory=list)
    compile: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    variants: list[list[str]] = field(default_factory=list)
    needs_recent_tools: bool = False
    entry_points: list[tuple[str, str]] = field(default_factory=list)  # stage and name
    dispatch: list[int] = field(default_factory=lambda: [1, 1, 1])
    draw: list[str] = field(default_factory=list)
    tolerance: float = 1e-4
    inputs: dict[str, Data] = field(default_factory=dict)
    expected: dict[str, Data] = field(default_factory=dict)
    constants: dict[int, Value] = field(default_factory=dict)
    patterns: list[Pattern] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def must_fail(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


def apply_directive(test: Test, word: str, subject: list[str], text: str) -> None:
    match word, subject:
        case ("run" | "compile"), [] if set(text.split()) <= set(TARGETS):
            getattr(test, word).extend(text.split())
        case "tool", [] if text in ("slangc", "dxc"):
            test.tool = text
        case "flags", []:
            test.flags += shlex.split(text)
        case "variant", []:
            test.variants.append(shlex.split(text))
        case "needs", [] if text == "recent":
            test.needs_recent_tools = True
        case "dispatch", []:
            test.dispatch = [*map(int, text.split()), 1, 1][:3]
        case "draw", []:
            test.draw = text.split()
        case "tolerance", []:
            test.tolerance = float(text)
        case ("input" | "expect"), [name, *words]:
            data = (test.inputs if word == "input" else test.expected).setdefault(name, Data())
            data.words += words
            data.values += parse_values(text.partition("//")[0])
        case "constant", [number]:
            (test.constants[int(number)],) = parse_values(text)
        case ("contains" | "lacks"), [("spirv" | "wgsl" | "reflection") as output]:
            test.patterns.append(Pattern(output, text, word == "contains"))
        case _:
            raise ValueError(f"cannot read the '{word}' line")


def read_test(path: Path) -> Test | None:
    """None for a file that is only included or imported."""
    source = path.read_text(errors="replace")
    test = Test(path, "slangc" if path.suffix == ".slang" else "dxc")
    is_test = False
    for number, line in enumerate(source.splitlines(), 1):
        if match := DIRECTIVE.match(line):
            apply_directive(test, match[1], match[2].split(), match[3])
            is_test = True
        for severity, offset, code, text in DIAGNOSTIC.findall(line):
            test.diagnostics.append(Diagnostic(severity, number + int(offset or 0), code or None, text))
    if not is_test and not test.diagnostics:
        return None

    stages = ENTRY_POINT.findall(re.sub(r"//.*", "", source))
    test.entry_points = [("fragment" if stage == "pixel" else stage, name) for stage, name in stages]
    if not test.run and not test.compile:
        if not test.diagnostics:
            raise ValueError("there is no 'run' or 'compile' line")
        test.compile = ["spirv"]
    if bool(test.run) != bool(test.expected):
        raise ValueError("'run' and 'expect' lines need each other")
    for pattern in test.patterns:
        if pattern.subject in TARGETS and pattern.subject not in test.run + test.compile:
            raise ValueError(f"a pattern is given for {pattern.subject}, which is not compiled")
    return test
