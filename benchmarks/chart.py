"""Draws the benchmark's figures as SVG."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

ROW, TOP, PANEL, LABEL, BAR = 16, 44, 430, 150, 220


@dataclass
class Panel:
    title: str
    bars: dict[str, float]
    parity: float | None = None  # Where llc stands. Longer bars get another colour.


def draw_panel(panel: Panel, left: int) -> Iterator[str]:
    start, scale = left + LABEL, BAR / max(panel.bars.values())
    yield f'<text x="{left + 12}" y="22" font-size="13" font-weight="bold">{escape(panel.title)}</text>'
    for row, (name, value) in enumerate(panel.bars.items()):
        y = TOP + row * ROW
        colour = "#d9822b" if panel.parity and round(value, 2) > panel.parity else "#3b75af"
        yield f'<text x="{start - 6}" y="{y + 10}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{start}" y="{y}" width="{value * scale:.1f}" height="12" fill="{colour}"/>'
        yield f'<text x="{start + BAR + 8}" y="{y + 10}">{value:.2f}</text>'
    if panel.parity:
        x = f"{start + panel.parity * scale:.1f}"
        yield f'<path d="M{x} {TOP - 4}v{len(panel.bars) * ROW + 4}" stroke="black"/>'
        yield f'<text x="{x}" y="{TOP - 7}" text-anchor="middle">llc</text>'


def draw(panels: list[Panel]) -> str:
    width, height = PANEL * len(panels), TOP + ROW * max(len(panel.bars) for panel in panels) + 8
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"'
             ' font-size="11">', '<rect width="100%" height="100%" fill="white"/>']
    for index, panel in enumerate(panels):
        lines += draw_panel(panel, index * PANEL)
    return "\n".join([*lines, "</svg>\n"])
