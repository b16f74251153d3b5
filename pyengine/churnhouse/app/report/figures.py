"""The few kinds of chart, as the plain dicts that plotly.js takes.

Plotly reads tags and entities in any text, and %{…} in some. So text from the data goes through
`plain` or `label`, and never into a template.
"""

import html
import math
import textwrap
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from churnhouse.app.report.page import Figure, draw_each
from churnhouse.app.report.source import Row

Trace = dict[str, Any]

INK, MUTED, RULE, GREY = "#1b2430", "#5a6472", "#e6e8ec", "#a3abb6"
BLUE, PALE_BLUE, RUST, PALE_RUST = "#23608f", "#8db4d2", "#bf5430", "#e5ab93"
BLUES = [[0, "#f1f6fa"], [0.5, PALE_BLUE], [1, "#17466b"]]
# Most silences go on, so most of the scale is spent on the high rates.
RUSTS = [[0, "#fdf8f5"], [0.6, "#f7e1d6"], [0.85, "#eab8a2"], [1, "#c4613d"]]
FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Helvetica, Arial, sans-serif'
HEIGHT, ROW_HEIGHT, LABEL_WIDTH = 300, 28, 22

_LADDERS: list[list[float]] = [
    [1, 1.1, 1.2, 1.4, 2, 5, 7, 8, 9],
    [1, 1.5, 2, 3, 5, 7],
    [1, 2, 5],
    [1, 3],
    [1],
]
_AXIS = {
    "automargin": True,
    "fixedrange": True,  # or a swipe over a chart would not scroll the page
    "gridcolor": RULE,
    "zerolinecolor": GREY,
    "ticks": "",
    "ticklabelstandoff": 4,
    "title": {"standoff": 10, "font": {"size": 12}},
}
THEME = {
    "font": {"family": FONT, "size": 12, "color": MUTED},
    "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
    "xaxis": _AXIS | {"showgrid": False, "tickangle": 0, "zeroline": False},
    "yaxis": _AXIS,
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
    "hoverlabel": {"bgcolor": "white", "bordercolor": GREY, "font": {"color": INK}},
    "dragmode": False,
    "bargap": 0.3,
}


def plain(text: str) -> str:
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def label(text: str) -> str:
    """`text` in two short lines at most, to leave a phone room for the chart."""
    lines = textwrap.wrap(text, LABEL_WIDTH)
    return "<br>".join(map(plain, lines[:2])) + "…" * (len(lines) > 2)


def short(value: float | None) -> float | None:
    """Digits that no chart shows would be most of the file."""
    if value is None or not math.isfinite(value):
        return None
    return round(value) if abs(value) >= 10_000 else float(f"{value:.5g}")


def series(rows: list[Row], column: str, times: float = 1) -> list[float | None]:
    return [None if row[column] is None else short(row[column] * times) for row in rows]


def axis(title: str = "", ticks: str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "tickformat": ticks} | more


def share_axis(title: str = "", **more: Any) -> dict[str, Any]:
    return axis(title, "~%", hoverformat=".1%", rangemode="tozero") | more


def amount_axis(title: str = "") -> dict[str, Any]:
    return axis(title, hoverformat=",.4~r", rangemode="tozero", separatethousands=True)


def names_axis(title: str = "", **more: Any) -> dict[str, Any]:
    return axis(title, type="category", nticks=5, showgrid=False) | more


def steps_axis(title: str, steps: Sequence[int], **more: Any) -> dict[str, Any]:
    """Whole numbers: over a short range plotly would tick the halves."""
    return axis(title, zeroline=False, dtick=1 if len(steps) <= 12 else None, **more)


def ratio_axis(title: str, low: float, high: float, suffix: str = "") -> dict[str, Any]:
    """Logarithmic, with the finest ladder of round ticks that a phone has room for."""
    ends = [math.log10(low), math.log10(high)]
    margin = max(0.05 * (ends[1] - ends[0]), 0.01)
    powers = range(math.floor(ends[0]), math.ceil(ends[1]) + 1)
    for ladder in _LADDERS:
        ticks = [short(step * 10.0**power) or 0 for power in powers for step in ladder]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) <= 5:
            break
    ticks = ticks[:: len(ticks) // 6 + 1]
    texts = [f"{tick:,g}{suffix}" for tick in ticks]
    span = [ends[0] - margin, ends[1] + margin]
    return axis(title, type="log", range=span, tickvals=ticks, ticktext=texts)


def rows_axis(names: Sequence[str]) -> dict[str, Any]:
    """Rows go by their place, from the top: names may repeat, or look like numbers or dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(name) for name in names]}
    look = {"showgrid": False, "zeroline": False, "tickfont": {"color": INK}}
    return axis(range=[len(names) - 0.5, -0.5]) | ticks | look


def figure(traces: list[Trace], x: Row, y: Row, **layout: Any) -> Figure:
    has_legend = sum("name" in trace for trace in traces) > 1
    base = {"xaxis": x, "yaxis": y, "height": HEIGHT, "showlegend": has_legend}
    return {"data": traces, "layout": base | {"hovermode": "x unified"} | layout}


def line(name: str, x: Sequence[Any], y: Sequence[Any], colour: str, **style: Any) -> Trace:
    mode = "lines+markers" if len(x) <= 15 and "dash" not in style else "lines"
    stroke = {"color": colour, "width": 2} | style
    return {"type": "scatter", "mode": mode, "name": name, "x": x, "y": y, "line": stroke}


def bars(name: str, x: Sequence[Any], y: Sequence[Any], colour: str, **style: Any) -> Trace:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour} | style}


def band(
    x: Sequence[Any], rows: list[Row], column: str, colour: str, times: float = 1, **style: Any
) -> list[Trace]:
    """Shades from `column`_low to `column`_high."""
    edge: Trace = {"type": "scatter", "mode": "lines", "x": x, "line": {"width": 0} | style}
    edge |= {"hoverinfo": "skip", "showlegend": False}
    red, green, blue = bytes.fromhex(colour[1:])
    fill = {"fill": "tonexty", "fillcolor": f"rgba({red},{green},{blue},0.16)"}
    return [
        edge | {"y": series(rows, f"{column}_low", times)},
        edge | fill | {"y": series(rows, f"{column}_high", times)},
    ]


def whiskers(rows: list[Row], column: str, colour: str, times: float = 1) -> Trace:
    def reach(end: str) -> list[float | None]:
        pairs = ((row[column], row[f"{column}_{end}"]) for row in rows)
        return [None if None in pair else short(abs(pair[0] - pair[1]) * times) for pair in pairs]

    lengths = {"array": reach("high"), "arrayminus": reach("low")}
    return lengths | {"type": "data", "color": colour, "thickness": 1.5, "width": 0}


def rule(x: float) -> dict[str, Any]:
    """A dotted upright line to compare with."""
    ends = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
    return ends | {"type": "line", "line": {"color": MUTED, "width": 1, "dash": "dot"}}


def ranking(
    rows: list[Row],
    names: list[str],
    column: str,
    x: Row,
    colours: Sequence[str],
    write: Callable[[Row], str],
    **layout: Any,
) -> Figure:
    """A row for each name: a dot with its interval where `column` has one, or else a bar."""
    places = list(range(len(rows)))
    tips = [f"{label(name)}<br>{plain(write(row))}" for name, row in zip(names, rows, strict=True)]
    trace: Trace = {"x": series(rows, column), "y": places, "hovertext": tips, "hoverinfo": "text"}
    if f"{column}_low" in rows[0]:
        trace |= {"type": "scatter", "mode": "markers", "marker": {"color": colours, "size": 9}}
        trace["error_x"] = whiskers(rows, column, GREY)
    else:
        trace |= {"type": "bar", "orientation": "h", "marker": {"color": colours}}
    row_height = ROW_HEIGHT + 6 * any("<br>" in label(name) for name in names)
    layout = {"height": max(70 + row_height * len(rows), 130), "hovermode": "y"} | layout
    return figure([trace], x | {"showgrid": True, "nticks": 6}, rows_axis(names), **layout)


def against_everyone(
    draw: Callable[[list[Row]], Figure], groups: list[list[Row]]
) -> list[Figure | None]:
    """Each segment's figure, with the last line of everyone's behind it in grey."""
    everyone, *segments = draw_each(draw, *groups)
    if everyone:
        whole = everyone["data"][-1]
        behind = whole | {"name": "Everyone", "mode": "lines", "legendrank": 2000}
        behind["line"] = whole["line"] | {"color": GREY, "width": 1.5}
        for segment in filter(None, segments):
            segment["data"][-1]["name"] = "This segment"
            segment["data"].insert(0, behind)
            segment["layout"]["showlegend"] = True
    return [everyone, *segments]


def grid(
    rows: list[Row], across: str, down: str, column: str
) -> tuple[list[Any], list[Any], list[list[float | None]]]:
    """The sorted values of two columns, and the matrix of a third."""
    known: dict[Hashable, float | None] = {(r[across], r[down]): short(r[column]) for r in rows}
    xs, ys = sorted({row[across] for row in rows}), sorted({row[down] for row in rows})
    if isinstance(ys[0], int):  # or a cell would stretch over the missing rows beside it
        ys = list(range(ys[0], ys[-1] + 1))
    return xs, ys, [[known.get((x, y)) for x in xs] for y in ys]


def heat(
    x: Sequence[Any], y: Sequence[Any], z: Sequence[Any], scale: Any, ticks: str, **more: Any
) -> Trace:
    key = {"thickness": 8, "outlinewidth": 0, "tickformat": ticks, "nticks": 5, "xpad": 6}
    gap = int(len(x) <= 40)
    look = {"colorscale": scale, "colorbar": key, "xgap": gap, "ygap": 1, "hoverongaps": False}
    return {"type": "heatmap", "x": x, "y": y, "z": z} | look | more
