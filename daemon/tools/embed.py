"""Writes the table of daemon/web/assets.h: embed.py OUTPUT OPENAPI_YAML FILE..."""

import json
import sys
from pathlib import Path

import yaml

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/json"}
PLAIN = frozenset(range(32, 127)) - set(b'"\\?')


def row(url: str, suffix: str, data: bytes) -> str:
    lines = ("".join(chr(byte) if byte in PLAIN else f"\\{byte:03o}" for byte in data[start : start + 100])
             for start in range(0, len(data), 100))
    literal = "\n".join(f'"{line}"' for line in lines)
    return f'{{"{url}", "{TYPES[suffix]}; charset=utf-8",\n{literal},\n{len(data)}}},\n'


def main() -> None:
    output, contract, *files = map(Path, sys.argv[1:])
    rows = [row("/openapi.json", ".json", json.dumps(yaml.safe_load(contract.read_bytes()), indent=1).encode())]
    for file in files:
        rows.append(row("/" if file.name == "index.html" else f"/assets/{file.name}", file.suffix, file.read_bytes()))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(f'#include "daemon/web/assets.h"\nconst Asset web_assets[] = {{\n{"".join(rows)}{{0}}}};\n')


if __name__ == "__main__":
    main()
