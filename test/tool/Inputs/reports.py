"""Checks the reports that explain.test has written to the working directory."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import Any


def load(name: str) -> Any:
    return json.loads(Path(name).read_text())


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.text += data


report = load("report.json")
assert report["version"] == 1
(region,) = report["regions"]
assert [loop["name"] for loop in region["before"]] == ["y", "y"]
assert region["after"][0]["name"] == "yo" and region["after"][0]["body"][0]["kind"] == "loop"
assert [buffer["name"] for buffer in region["buffers"]] == ["tmp"]
assert region["guard"] and {step["location"]["line"] for step in region["steps"]} == {4, 8}

page = Page()
page.feed(Path("report.html").read_text())
assert '</pre><script>alert("&")</script>' in page.text
assert "script" not in page.tags and not page.attributes & {"src", "href"}
assert {"table", "pre", "svg"} <= page.tags

assert "tmp, as computed for the outlined tile" in page.text
marked = re.findall(r'class="changed"[^>]*> *(.*)', Path("report.html").read_text())
assert marked == ["for yo", "for yi (4 iterations)", "for yo (parallel)"], marked

steps = Page()
steps.feed(Path("steps.html").read_text())
assert "The iterations of g, t down and i across" in steps.text

assert load("clean.sarif")["version"] == "2.1.0" and load("clean.sarif")["runs"][0]["results"] == []
(result,) = load("refused.sarif")["runs"][0]["results"]
place = result["locations"][0]["physicalLocation"]
assert result["level"] == "error" and place["artifactLocation"]["uri"].endswith("/Inputs/illegal.cpp")
assert (place["region"]["startLine"], place["region"]["startColumn"]) == (2, 15)
notes = [note["physicalLocation"]["region"] for note in result["relatedLocations"]]
assert (5, 17) in [(note["startLine"], note["startColumn"]) for note in notes], "columns count UTF-16 units"

(fix,) = load("typo.sarif")["runs"][0]["results"][0]["fixes"]
(replacement,) = fix["artifactChanges"][0]["replacements"]
assert replacement["insertedContent"]["text"] == "split"
assert (replacement["deletedRegion"]["startColumn"], replacement["deletedRegion"]["endColumn"]) == (24, 29)

(result,) = load("placeless.sarif")["runs"][0]["results"]
place = result["locations"][0]["physicalLocation"]
assert place["artifactLocation"]["uri"].endswith("/typo.c") and place["region"] == {"startLine": 1}

(result,) = load("brace.sarif")["runs"][0]["results"]
assert result["message"]["text"] == "expected '}}'"
assert result["relatedLocations"][0]["message"]["text"] == "to match this '{{'"
