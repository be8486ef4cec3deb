"""Applies the insertions of a SARIF log to an ASCII source. Usage: apply_fixes.py LOG SOURCE OUTPUT"""

import json
import sys
from pathlib import Path

log, source, output = map(Path, sys.argv[1:])
lines = source.read_text().splitlines(keepends=True)
for result in json.loads(log.read_text())["runs"][0]["results"]:
    assert result["ruleId"] == "data-race"
    for fix in result["fixes"]:
        (replacement,) = fix["artifactChanges"][0]["replacements"]
        row, column = (replacement["deletedRegion"][key] - 1 for key in ("startLine", "startColumn"))
        lines[row] = lines[row][:column] + replacement["insertedContent"]["text"] + lines[row][column:]
output.write_text("".join(lines))
