"""Turns SPIRV-Headers' JSON grammars and Kiln's supplement into C enums and pointer-free tables.

Usage: generate_grammar.py HEADERS_DIR SUPPLEMENT OUTPUT_DIR
"""

from __future__ import annotations

import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# An instruction set is a kind of its own: (kind, prefix of its C names, file).
EXTENDED_SETS = [
    ("GlslStd450", "GLSLstd450", "extinst.glsl.std.450.grammar.json"),
    ("OpenClStd", "OpenCLstd_", "extinst.opencl.std.100.grammar.json"),
    ("ShaderDebugInfo", "Spv", "extinst.nonsemantic.shader.debuginfo.100.grammar.json"),
]
CATEGORIES = {"Id": "ID", "Literal": "LITERAL", "Composite": "PAIR", "ValueEnum": "VALUE", "BitEnum": "MASK"}
QUANTIFIERS = {None: "SPIRV_ONE", "?": "SPIRV_OPTIONAL", "*": "SPIRV_ANY"}
EXTENSIONS_WITHOUT_GRAMMAR = {"SPV_AMDX_shader_enqueue", "SPV_KHR_non_semantic_info"}
NEVER_CORE = 0xFF


@dataclass
class Entry:
    """An instruction or enumerant, with everything that its aliases say."""

    value: int
    is_new: bool
    operands: list[Json] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    capabilities: list[str] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)
    version: int = NEVER_CORE


@dataclass
class Kind:
    name: str
    category: str
    prefix: str
    entries: dict[int, Entry] = field(default_factory=dict)

    def add(self, row: Json, is_new: bool) -> None:
        value = int(str(row.get("opcode", row.get("value"))), 0)
        entry = self.entries.setdefault(value, Entry(value, is_new))
        entry.operands = max(entry.operands, row.get("operands", row.get("parameters", [])), key=len)
        for name in [row.get("opname", row.get("enumerant")), *row.get("aliases", [])]:
            if name not in entry.names:
                entry.names.append(name)
        entry.is_new |= is_new and not set(row.get("extensions", [])) <= set(entry.extensions)
        entry.capabilities += row.get("capabilities", [])
        entry.extensions += row.get("extensions", [])
        version = row.get("version", "None" if row.get("extensions") else "1.0")
        if version != "None":
            entry.version = min(entry.version, int(version.replace(".", ""), 16))


def standing(name: str) -> int:
    """Orders alternatives: the core's first, then Khronos', shared ones, and one vendor's."""
    found = re.search(r"^SPV_([A-Z]+)_|[a-z0-9]([A-Z]{2,})$", name)
    return {"KHR": 1, "EXT": 2}.get(found[1] or found[2], 3) if found else 0


def load(headers: Path, supplement: Path) -> dict[str, Kind]:
    kinds = {"Opcode": Kind("Opcode", "VALUE", "Spv")}
    for path, is_new in ((headers / "spirv.core.grammar.json", False), (supplement, True)):
        grammar = json.loads(path.read_text())
        for row in grammar["instructions"]:
            kinds["Opcode"].add(row, is_new)
        for group in grammar["operand_kinds"]:
            name = group["kind"]
            kind = kinds.setdefault(name, Kind(name, CATEGORIES[group["category"]], "Spv" + name))
            for row in group.get("enumerants", []):
                kind.add(row, is_new)
    for name, prefix, file in EXTENDED_SETS:
        kinds[name] = Kind(name, "VALUE", prefix)
        for row in json.loads((headers / file).read_text())["instructions"]:
            kinds[name].add(row, False)
    return kinds


def enums(kinds: dict[str, Kind]) -> str:
    lines = ["typedef enum SpirvKind {", *(f"    SPIRV_KIND_{name}," for name in kinds), "} SpirvKind;"]
    for kind in kinds.values():
        if not kind.entries:
            continue
        suffix = "Mask" if kind.category == "MASK" else ""
        lines.append("typedef enum {")
        for entry in kind.entries.values():
            for name in entry.names:
                spelling = "MaskNone" if suffix and name == "None" else name + suffix
                lines.append(f"    {kind.prefix}{spelling} = {entry.value},")
        lines.append("} %s;" % ("SpvOp" if kind.name == "Opcode" else f"Spv{kind.name}{suffix}"))
    return "\n".join(lines) + "\n"


class Pool:
    """An array in which equal runs of items are stored once."""

    def __init__(self) -> None:
        self.items: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {}

    def add(self, run: list[str]) -> int:
        if tuple(run) not in self.starts:
            self.starts[tuple(run)] = len(self.items)
            self.items += run
        return self.starts[tuple(run)]


def tables(kinds: dict[str, Kind]) -> str:
    strings, operands, capabilities = Pool(), Pool(), Pool()
    capability_values = {name: e.value for e in kinds["Capability"].entries.values() for name in e.names}
    kind_rows: list[str] = []
    entry_rows: list[str] = []
    name_rows: list[str] = []

    def string(text: str) -> int:
        return strings.add([*map(str, text.encode()), "0"])

    def operand(row: Json) -> str:
        kind = row["kind"] if row["kind"] in kinds else "IdRef"
        return f"{{SPIRV_KIND_{kind}, {QUANTIFIERS[row.get('quantifier')]}}}"

    def entry_row(entry: Entry) -> str:
        needed = list(dict.fromkeys(str(capability_values[c]) for c in sorted(entry.capabilities, key=standing)))
        extension = min(entry.extensions, key=lambda name: (standing(name), name), default="")
        fields = [entry.value, string(min(entry.names, key=standing)), string(extension),
                  operands.add([operand(row) for row in entry.operands]), capabilities.add(needed),
                  len(entry.operands), len(needed), entry.version, int(entry.is_new)]
        return "{%s}" % ", ".join(map(str, fields))

    string("")
    for kind in kinds.values():
        entries = sorted(kind.entries.values(), key=lambda entry: entry.value)
        names = sorted((name, len(entry_rows) + i) for i, entry in enumerate(entries) for name in entry.names)
        kind_rows.append(f"{{{string(kind.name)}, {len(entry_rows)}, {len(entries)}, {len(name_rows)}, "
                         f"{len(names)}, SPIRV_CATEGORY_{kind.category}}}")
        entry_rows += map(entry_row, entries)
        name_rows += (f"{{{string(name)}, {index}}}" for name, index in names)
    extensions = {name for kind in kinds.values() for entry in kind.entries.values() for name in entry.extensions}
    extension_rows = [str(string(name)) for name in sorted(extensions | EXTENSIONS_WITHOUT_GRAMMAR)]
    arrays = [("char strings", strings.items), ("SpirvOperandSpec operand_specs", operands.items),
              ("uint16_t capabilities", capabilities.items), ("KindRow kinds", kind_rows),
              ("SpirvEntry entries", entry_rows), ("NameRow names", name_rows),
              ("uint32_t extensions", extension_rows)]
    return "".join(f"static const {name}[] = {{{','.join(rows)}}};\n" for name, rows in arrays)


def main() -> None:
    headers, supplement, output = map(Path, sys.argv[1:])
    kinds = load(headers, supplement)
    output.mkdir(parents=True, exist_ok=True)
    (output / "spirv_tables.inc").write_text(tables(kinds))
    (output / "spirv_enums.h").write_text(enums(kinds))


if __name__ == "__main__":
    main()
