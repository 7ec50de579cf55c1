"""What the figures share: colours, axes, and users' text kept as text.

Nothing here touches `rcParams`, and pyplot is imported only when a figure has to be made, so a
caller can draw on a bare `matplotlib.figure.Figure`.
"""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, INK, GREY = "#cc79a7", "#56b4e9", "#222222", "#8a8a8a"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
#: Colour maps for shares, and for effects around zero.
SEQUENTIAL, DIVERGING = "Blues", "RdBu_r"
#: Keywords for a line that is there to be compared with: chance, a threshold, equality.
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1, "zorder": 1}

Side = Literal["x", "y"]


def axes(ax: Axes | None = None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """`ax` without its top and right spines, or those of a new figure of `size` inches."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def short(text: object, width: int = 20) -> str:
    """A user's text on one line. The middle is cut, because ids often differ only at one end."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())
    if len(line) <= width:
        return line
    tail = (width - 1) // 2
    return f"{line[: width - 1 - tail]}…{line[len(line) - tail :]}"


def ticks(
    ax: Axes,
    side: Side,
    names: Iterable[object],
    at: ArrayLike | None = None,
    *,
    width: int = 20,
    most: int = 40,
    **text: Any,
) -> None:
    """Name the ticks at 0, 1, 2... or `at`. More than `most` are thinned; long ones slant."""
    labels = [short(name, width) for name in names]
    places = np.arange(len(labels)) if at is None else np.asarray(at)
    step = max(1, -(-len(labels) // most))
    labels, places = labels[::step], places[::step]
    if side == "x" and len(labels) * (1 + max(map(len, labels), default=0)) > 40:
        text = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} | text
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_ticks(places, labels, parse_math=False, **text)


def titles(
    ax: Axes, title: str | None = None, *, x: str | None = None, y: str | None = None
) -> None:
    """Set the title and axis labels as plain text. Pass users' words through `short` first."""
    if title is not None:
        ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
    if x is not None:
        ax.set_xlabel(x, parse_math=False)
    if y is not None:
        ax.set_ylabel(y, parse_math=False)


def note(ax: Axes, text: object, at: tuple[float, float], **style: Any) -> None:
    """Write a user's text, shortened, beside the data point `at`."""
    place: dict[str, Any] = {"xytext": (5, 4), "textcoords": "offset points"}
    style = place | {"fontsize": "small", "color": INK} | style
    ax.annotate(short(text), at, parse_math=False, **style)


def legend(ax: Axes, *handles_and_labels: Any, **options: Any) -> Legend:
    """`ax.legend`, frameless and in plain text. Pass handles and labels for users' names,
    since matplotlib skips an artist whose own label starts with an underscore."""
    key = ax.legend(*handles_and_labels, **({"frameon": False, "fontsize": "small"} | options))
    for text in (*key.get_texts(), key.get_title()):
        text.set_parse_math(False)
    return key


def percent(ax: Axes, *sides: Side) -> None:
    """Show shares on these axes as percentages."""
    for side in sides:
        axis = ax.xaxis if side == "x" else ax.yaxis
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%")


def legend_above(ax: Axes, title: str, columns: int = 3) -> None:
    """Put the legend between the title and the axes, where it hides no data."""
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2, "borderpad": 0}
    key = legend(ax, ncols=columns, columnspacing=1.2, handletextpad=0.4, **place)
    rows = -(-len(key.get_texts()) // columns)
    ax.set_title(title, loc="left", fontsize="medium", parse_math=False, pad=7 + 13 * rows)
