#!/usr/bin/env python3
"""Draws the two-thread ratios of the frame benchmark as a bar chart.

build/bench frames | bench/chart.py > docs/images/speed.svg
"""

import re
import sys
from html import escape

LEFT, TOP, ROW, PER_TIMES, TICK, LONGEST = 90, 34, 22, 38, 10, 15
INK, BAR = "#777", "#2f6fb7"


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def mark(times: int, label: str, bottom: int) -> list[str]:
    x = LEFT + times * PER_TIMES
    line = f'<path d="M{x} {TOP - 8}V{bottom}" stroke="{INK}" stroke-dasharray="3"/>'
    return [line, text(x, TOP - 14, label, "middle")]


def main() -> None:
    rows = re.findall(r"^(\S+) +\d+ (?:tr|ln) .* ([\d.]+)x +\S+$", sys.stdin.read(), re.M)
    if not rows:
        sys.exit("chart.py: the input is not that of `bench frames` beside llvmpipe")
    bottom = TOP + ROW * len(rows)
    width = LEFT + LONGEST * PER_TIMES + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 6}"'
        f' font-family="sans-serif" font-size="13" fill="{INK}">'
    ]
    for i, (name, ratio) in enumerate(rows):
        y = TOP + ROW * i
        length = min(float(ratio), LONGEST) * PER_TIMES
        parts += [
            text(LEFT - 8, y + 13, name, "end"),
            f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="{ROW - 5}" fill="{BAR}"/>',
            text(LEFT + length + 6, y + 13, f"{ratio}x"),
        ]
    parts += mark(1, "llvmpipe", bottom) + mark(TICK, f"{TICK}x", bottom)
    print("\n".join([*parts, "</svg>"]))


if __name__ == "__main__":
    main()
