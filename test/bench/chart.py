"""The README's chart: for each kernel at its large size, our speed and the best peer's, over the OpenMP baseline."""

import math
from html import escape

from report import PEER_TITLES, Report, ratio

WIDTH, LEFT, RIGHT, TOP, ROW, BAR = 760, 150, 130, 74, 30, 11
OURS, PEER, INK, GRID = "#1f6fd0", "#a3abb5", "#24292f", "#dde1e6"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{attributes}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def chart(report: Report) -> str:
    threads = report.thread_counts[-1]
    rows: list[tuple[str, list[tuple[float, str, str]]]] = []
    for kernel in report.select("founding", "image", "kernel", "program"):
        baseline = report.time(kernel, "large", threads, "omp")
        speeds = {kind: ratio(baseline, report.time(kernel, "large", threads, kind)) for kind in ("ours", *PEER_TITLES)}
        peers = [(speed, PEER_TITLES[kind], PEER) for kind in ("openblas", "halide", "tvm") if (speed := speeds[kind])]
        if speeds["ours"]:
            rows.append((kernel.name, [(speeds["ours"], "", OURS), *sorted(peers)[-1:]]))

    highest = max((speed for _, bars in rows for speed, _, _ in bars), default=1)
    tick = max(1, math.ceil(highest / 8))
    scale = (WIDTH - LEFT - RIGHT) / highest
    bottom = TOP + ROW * len(rows)
    title = f'Speed over "omp parallel for" on each nest: large sizes, {threads} threads'
    shapes = [box(0, 0, WIDTH, bottom + 30, "white"), text(16, 28, title, ' font-size="15" font-weight="600"')]
    for x, colour, label in ((LEFT, OURS, "Loopweave"), (LEFT + 110, PEER, "Best of OpenBLAS, Halide and TVM")):
        shapes += [box(x, 46, BAR, BAR, colour), text(x + 16, 56, label)]
    for mark in range(0, int(highest) + 1, tick):
        x = round(LEFT + mark * scale)
        shapes += [
            box(x, TOP - 4, 1, bottom - TOP + 4, GRID),
            text(x, bottom + 16, f"{mark}x", ' text-anchor="middle"'),
        ]
    for index, (name, bars) in enumerate(rows):
        middle = TOP + ROW * (index + 0.5)
        shapes.append(text(LEFT - 10, middle + 4, name, ' text-anchor="end"'))
        for position, (speed, label, colour) in enumerate(bars):
            y = middle + (position - len(bars) / 2) * (BAR + 1)
            shapes.append(box(LEFT, y, speed * scale, BAR, colour))
            shapes.append(text(LEFT + speed * scale + 5, y + BAR - 1.5, f"{speed:.1f}x {label}", ' font-size="11"'))
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" role="img"'
    font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    return "\n".join([f"<svg {frame} {font}>", f"<title>{escape(title)}</title>", *shapes, "</svg>\n"])
