"""Checks the reports that project.test has written to the working directory."""

import json
from pathlib import Path

measured = json.loads(Path("measured.json").read_text())
regions = {each["function"]: each for each in measured["suggestions"] + measured["dropped"]}
assert set(regions) == {"project", "smooth"}
for region in regions.values():
    assert region["measured"]["calls"] == 20 and region["measured"]["guardFailures"] == 0
    assert 0 < region["measured"]["share"] <= 1
    assert region["pragma"]["text"] == "#pragma weave auto" and region["expected"]["gain"] > 1
assert regions["project"]["measured"]["guardPasses"] == 10
assert "prune" in {each["function"] for each in measured["blocked"]}

results = json.loads(Path("report.sarif").read_text())["runs"][0]["results"]
assert [each["ruleId"] for each in results[:3]] == ["suggestion", "suggestion", "blocked"]
(replacement,) = results[0]["fixes"][0]["artifactChanges"][0]["replacements"]
assert replacement["insertedContent"]["text"] == "#pragma weave auto\n  "
assert replacement["deletedRegion"] == {"startLine": 4, "startColumn": 3, "endLine": 4, "endColumn": 3}

page = Path("report.html").read_text()
assert "i &lt; rows" in page and "harmless(dropped)" in page and "<script" not in page
