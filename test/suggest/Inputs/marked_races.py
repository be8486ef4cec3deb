"""Usage: marked_races.py SOURCE LOG. The errors in the log are races, on just the lines that end in `// race`."""

import re
import sys
from pathlib import Path

source, log = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
marked = {number for number, line in enumerate(source.splitlines(), 1) if line.endswith("// race")}
reported = {int(line) for line in re.findall(r":(\d+):\d+: error: data race: ", log)}
assert log.count("error: ") == log.count("error: data race: ") and "OpenMP loop" in log, log
assert marked == reported, f"missed: {sorted(marked - reported)}, false: {sorted(reported - marked)}"
