"""Plots as pictures that a page can hold in itself."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

SIZE = (5.0, 3.7)
#: A larger SVG holds so many marks that pixels are smaller.
MOST_SVG_BYTES = 120_000
_LOOK: Any = {
    # Text stays text, so the browser's fonts draw every script.
    "svg.fonttype": "none",
    "svg.hashsalt": "bayescrowd",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "axes.edgecolor": "#98a2ad",
    "xtick.color": "#98a2ad",
    "ytick.color": "#98a2ad",
    "xtick.labelcolor": "#39434d",
    "ytick.labelcolor": "#39434d",
}


class Picture(NamedTuple):
    uri: str
    alt: str


#: A plot that lacks only its `ax`, and alt text that says what it shows.
type Drawing = tuple[Callable[..., Any], str]


def pictures(drawings: list[Drawing]) -> list[Picture]:
    if not drawings:
        return []
    with mpl.style.context(["default", _LOOK]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return [Picture(_uri(draw), alt) for draw, alt in drawings]


def _uri(draw: Callable[..., Any]) -> str:
    figure = Figure(SIZE, layout="constrained")
    draw(ax=figure.add_subplot())
    kind, file = "svg+xml", io.BytesIO()
    figure.savefig(file, format="svg", dpi=160, metadata=dict.fromkeys(_SVG_METADATA))
    if file.tell() > MOST_SVG_BYTES:
        kind, file = "png", io.BytesIO()
        figure.savefig(file, format="png", dpi=160, metadata={"Software": None})
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


_SVG_METADATA = ("Creator", "Date", "Format", "Type")
