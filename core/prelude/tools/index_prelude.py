"""Turns the prelude's Slang source and intrinsics.def into the sorted, pointer-free tables of prelude.c.

usage: index_prelude.py OUTPUT INTRINSICS SOURCE...

The source may use two directives, whose variables are spelled @Name:

    #let Name text          for the rest of the file, or of the enclosing #each
    #each Name | op         repeats the lines up to #end for each row below
    #   Add    | add
    #each Name: A, B, C     the same, with one variable

A declaration marked [__slang] or [__hlsl] exists in that dialect only. prelude.h describes the keys.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

DIALECTS = ("hlsl", "slang")
BRACKETS = re.compile(r'"[^"]*"|[{}();]')
ATTRIBUTES = re.compile(r"(?:\[[^\]]*\] ?)*")
NAMED = re.compile(r"(?:struct|interface|enum|typealias|namespace) (\w+)")
OPERATOR = re.compile(r"\boperator(\(\)|[-+*/%&|^~!=]+|<<=?|>>=?|<=|>=|<|>)")


def substitute(line: str, variables: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        word = match[1]
        known = [name for name in variables if word.startswith(name)]
        if not known:
            raise SystemExit(f"unknown variable @{word} in: {line}")
        name = max(known, key=len)
        return variables[name] + word[len(name) :]

    return re.sub(r"@(\w+)", value, line)


def matching_end(lines: list[str], start: int) -> int:
    depth = 0
    for index in range(start, len(lines)):
        depth += lines[index].startswith("#each") - lines[index].startswith("#end")
        if depth == 0:
            return index
    raise SystemExit(f"no #end for: {lines[start]}")


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<=\s)\|(?=\s)", f" {row} ")]


def expand_each(lines: list[str], variables: dict[str, str]) -> Iterator[str]:
    names, _, values = lines[0].removeprefix("#each").partition(":")
    rows = values.split(",") if values else []
    body = 1
    while lines[body].startswith("# "):
        rows.append(lines[body][1:])
        body += 1
    for row in rows:
        bound = zip(cells(names), cells(substitute(row, variables)), strict=True)
        yield from expand(lines[body:], variables | dict(bound))


def expand(lines: list[str], variables: dict[str, str]) -> Iterator[str]:
    index = 0
    while index < len(lines):
        line = lines[index]
        if line.startswith("#let"):
            _, name, text = line.split(None, 2)
            variables[name] = substitute(text, variables)
        elif line.startswith("#each"):
            end = matching_end(lines, index)
            yield from expand_each(lines[index:end], variables)
            index = end
        else:
            yield substitute(line, variables)
        index += 1


def read_source(path: Path) -> str:
    lines = [re.sub(r"(^|\s)//.*", "", line).strip() for line in path.read_text().splitlines()]
    return " ".join(" ".join(expand(lines, {})).split())


def declarations(text: str, dialect: str) -> Iterator[str]:
    """The outermost declarations of a text that exist in a dialect."""
    start = depth = 0
    for match in BRACKETS.finditer(text):
        depth += (match[0] in "{(") - (match[0] in "})")
        if depth or match[0] not in ";}" or text.startswith(";", match.end()):
            continue
        declaration = text[start : match.end()].strip()
        start = match.end()
        mark = re.match(r"\[__(slang|hlsl)\] ", declaration)
        if not mark or mark[1] == dialect:
            yield declaration[mark.end() :] if mark else declaration
    if text[start:].strip():
        raise SystemExit(f"unfinished declaration: {text[start:][:200]}")


def outline(declaration: str) -> str:
    """A declaration without its attributes and whatever stands in angle brackets."""
    text = ATTRIBUTES.sub("", declaration, count=1)
    count = 1
    while count:
        text, count = re.subn(r"<[^<>{]*>", "", text)
    return text.removeprefix("template ")


def name_of(declaration: str) -> str:
    operator = OPERATOR.search(declaration.partition("{")[0])
    if operator:
        return operator[0]
    text = outline(declaration)
    name = (NAMED.match(text) or re.search(r"(\w+) ?[(=;{]", text))[1]
    return "operator[]" if name == "__subscript" else name


def index_extension(declaration: str, dialect: str) -> Iterator[tuple[str, str]]:
    head, _, body = declaration.partition("{")
    extended = outline(head).split()[1]
    extended = {"T": "scalar", "E": "enum", "T[]": "Array"}.get(extended, extended.split("::")[-1])
    bases = re.search(r"(?<=[\w>]) : [A-Z_][^:]*?(?= where | $)", head)
    if bases and " : " in outline(head).partition(" where ")[0]:
        yield f"{extended}:", head + "{}"
        head = head[: bases.start()] + head[bases.end() :]
    members = defaultdict(list)
    for member in declarations(body.rpartition("}")[0], dialect):
        members[name_of(member)].append(member)
    for name, texts in members.items():
        yield f"{extended}.{name}", head + "{" + " ".join(texts) + "}"


def index_declarations(text: str, dialect: str) -> Iterator[tuple[str, str]]:
    for declaration in declarations(text, dialect):
        if declaration.startswith("extension"):
            yield from index_extension(declaration, dialect)
        elif declaration.startswith("namespace"):
            space = name_of(declaration)
            yield space, f"namespace {space} {{}}"
            for key, member in index_declarations(declaration.partition("{")[2][:-1], dialect):
                yield f"{space}::{key}", f"namespace {space} {{{member}}}"
        else:
            yield name_of(declaration), declaration


class Pool:
    """Strings laid end to end, each once and ended by a NUL."""

    def __init__(self) -> None:
        self.offsets: dict[str, int] = {}
        self.size = 0

    def add(self, text: str) -> str:
        if text not in self.offsets:
            self.offsets[text] = self.size
            self.size += len(text) + 1
        return f"{{{self.offsets[text]}, {len(text)}}}"

    def as_c(self, name: str) -> str:
        escaped = (re.sub(r'([\\"?])', r"\\\1", text) for text in self.offsets)
        return f"static const char {name}[] =\n" + "\n".join(f'"{text}\\0"' for text in escaped) + ";\n"


def source_tables(paths: list[Path]) -> str:
    filed: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: {dialect: {} for dialect in DIALECTS})
    for text in map(read_source, paths):
        for dialect in DIALECTS:
            for key, declaration in index_declarations(text, dialect):
                filed[key][dialect][declaration] = None
    keys, texts = Pool(), Pool()
    rows = []
    for key in sorted(filed, key=lambda key: (len(key), key)):
        spans = ", ".join(texts.add(" ".join(filed[key][dialect])) for dialect in DIALECTS)
        rows.append(f"{{{keys.add(key)}, {{{spans}}}}},\n")
    return keys.as_c("KEYS") + texts.as_c("TEXTS") + f"static const Entry ENTRIES[] = {{\n{''.join(rows)}}};\n"


def intrinsic_table(path: Path) -> str:
    rows = [line + "\n" for line in path.read_text().splitlines() if line.startswith("INTRINSIC")]
    rows.sort(key=lambda row: re.search(r"\((\w+)", row)[1])
    return f"static const Intrinsic INTRINSICS[] = {{\n{''.join(rows)}}};\n"


def main() -> None:
    output, intrinsics, *sources = map(Path, sys.argv[1:])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(intrinsic_table(intrinsics) + source_tables(sources))


if __name__ == "__main__":
    main()
