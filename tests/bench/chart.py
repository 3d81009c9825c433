"""Draws compile times as an SVG bar chart with a logarithmic axis."""

import math

COLORS = {"kiln": "#d9480f", "glslc": "#868e96", "dxc": "#4c6ef5", "slangc": "#2f9e44"}
LEFT, WIDTH, BAR, GAP = 170, 480, 15, 12


def draw(times: dict[str, dict[str, float]]) -> str:
    """`times` holds milliseconds, by shader and then by compiler."""
    every = [time for row in times.values() for time in row.values()]
    low, high = math.floor(math.log10(min(every)) - 0.2), math.ceil(math.log10(max(every)))

    def x(milliseconds: float) -> float:
        return round(LEFT + WIDTH * (math.log10(milliseconds) - low) / (high - low), 1)

    bars, y = [], GAP
    for shader, row in times.items():
        bars.append(f'<text x="{LEFT - 8}" y="{y + BAR * len(row) / 2 + 4}" text-anchor="end">{shader}</text>')
        for compiler, time in row.items():
            bars.append(f'<rect x="{LEFT}" y="{y}" width="{x(time) - LEFT:.1f}" height="{BAR - 2}" fill="{COLORS[compiler]}"/>')
            bars.append(f'<text x="{x(time) + 5:.1f}" y="{y + BAR - 4}">{compiler} {time:,.1f}</text>')
            y += BAR
        y += GAP
    axis = [f'<path d="M{x(10.0**power)} 0V{y}" stroke="#dee2e6"/>'
            f'<text x="{x(10.0**power)}" y="{y + 14}" text-anchor="middle">{10.0**power:,g} ms</text>'
            for power in range(low, high + 1)]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 110}" height="{y + 24}" font-family="sans-serif" font-size="12">',
        '<title>Time for one compile, on a logarithmic scale</title><rect width="100%" height="100%" fill="white"/>',
        *axis, *bars, "</svg>\n",
    ])
