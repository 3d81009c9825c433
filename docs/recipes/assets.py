"""Compiles each SOURCES/*.slang at three qualities in one batch: assets.py SOURCES OUTPUT"""

import base64
import json
import os
import sys
import urllib.request
from pathlib import Path

sources, output = map(Path, sys.argv[1:])
files = {path.relative_to(sources).as_posix(): {"base64": base64.b64encode(path.read_bytes()).decode()}
         for path in sources.rglob("*") if path.suffix in (".slang", ".h")}
inputs = sorted(path.name for path in sources.glob("*.slang"))
jobs = [{"input": name, "target": "spirv", "permutations": {"QUALITY": ["0", "1", "2"]}} for name in inputs]

call = urllib.request.Request(os.environ.get("KILN_SERVER", "http://127.0.0.1:7433") + "/v1/batch",
                              json.dumps({"files": files, "jobs": jobs}).encode(), {"Content-Type": "application/json"})
if token := os.environ.get("KILN_TOKEN"):
    call.add_header("Authorization", f"Bearer {token}")

output.mkdir(parents=True, exist_ok=True)
for result in map(json.loads, urllib.request.urlopen(call, timeout=60)):
    if summary := result.get("summary"):
        sys.exit(summary["ok"] != summary["total"])
    for each in result["diagnostics"]:
        print(f"{each.get('file')}:{each.get('line')}: {each['severity']}: {each['message']}", file=sys.stderr)
    if result["ok"]:
        name = f"{Path(inputs[result['job']]).stem}.QUALITY={result['defines']['QUALITY']}.spv"
        (output / name).write_bytes(base64.b64decode(result["output"]["base64"]))
sys.exit("the reply ended before its summary")
