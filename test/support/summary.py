"""Prints the totals of a lit run from the file that its --output option wrote."""

import json
import sys
from collections import Counter
from pathlib import Path

codes = Counter(test["code"] for test in json.loads(Path(sys.argv[1]).read_text())["tests"])
passed = codes["PASS"] + codes["XFAIL"]
skipped = codes["UNSUPPORTED"]
print(f"{passed} passed, {codes.total() - passed - skipped} failed" + (f", {skipped} skipped" if skipped else ""))
