"""Line charts for the reports."""

import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.page import Chart
from ssi_tdt_ros.tracking import State

SQUARE, TIMELINE = (5.0, 3.4), (10.2, 2.3)  # inches, of 96 pixels
_LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
_STATE_COLOURS = {State.TRACKING: "#3aa655", State.UNCERTAIN: "#f0b400", State.LOST: "#d64040"}
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "ssi-tdt", "font.size": 9}

Curve = tuple[Array, Array]


def chart(
    curves: Mapping[str, Curve],
    x_label: str,
    y_label: str,
    *,
    y_max: float = 1.0,
    size: tuple[float, float] = SQUARE,
    states: Sequence[State] = (),
    marked: Iterable[tuple[float, float]] = (),
) -> Chart:
    """`states` go with the first curve's points, as a band under it. `marked` spans are shaded."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=size, layout="tight")
        axes = figure.subplots(subplot_kw={"xlabel": x_label, "ylabel": y_label})
        axes.set_prop_cycle(color=_LINE_COLOURS)
        shown: list[tuple[object, str]] = []
        for name, (x, y) in curves.items():
            known = np.isfinite(y)
            (line,) = axes.plot(x[known], np.minimum(y[known], y_max), linewidth=1.3)
            shown.append((line, name.replace("$", r"\$")))  # a name is no formula
        for state, spans in _spans(next(iter(curves.values()))[0], states).items():
            band = axes.broken_barh(
                spans, (-0.12, 0.08), color=_STATE_COLOURS[state], linewidth=0.5
            )
            shown.append((band, state.name))
        for start, end in marked:
            axes.axvspan(start, end, color=_STATE_COLOURS[State.LOST], alpha=0.15)
        axes.set_ylim(-0.14 if states else 0, 1.03 * y_max)
        axes.margins(x=0)
        axes.grid(color="#e2e2e2")
        handles, names = zip(*shown, strict=True)
        columns = 6 if size == TIMELINE else 2
        axes.legend(handles, names, loc=(0, 1.02), ncol=columns, frameon=False)
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    svg = text.getvalue()
    return Chart(svg[svg.index("<svg") :], f"{y_label} against {x_label}")


def _spans(times: Array, states: Sequence[State]) -> dict[State, list[tuple[float, float]]]:
    spans: dict[State, list[tuple[float, float]]] = {}
    start = 0
    for state, group in groupby(states):
        end = start + len(list(group))
        length = times[min(end, len(times) - 1)] - times[start]
        spans.setdefault(state, []).append((times[start], length))
        start = end
    return spans
