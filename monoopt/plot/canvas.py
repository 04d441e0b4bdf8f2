"""What the plots share: axes, colours, and the user's columns and text on them."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from monoopt._utils.arrays import Array, Floats
from monoopt.data import Cells, Column, Schema, as_floats
from monoopt.data.vectors import split_columns
from monoopt.errors import InputError, MonooptError, did_you_mean
from monoopt.export.text import name_of

ALERT, INK, FAINT, BLUE = "#d6251f", "#222222", "#b5b5b5", "#2b6a9e"
MOST_TICKS = 15
LONGEST_TEXT = 30


class MissingMatplotlibError(MonooptError, ImportError):
    """The extra that the plots need is not installed."""


def pyplot() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise MissingMatplotlibError(
            "Plots need Matplotlib. Install it with: pip install matplotlib"
        ) from None
    return pyplot


def panels(ax: Any, count: int, size: tuple[float, float], **shared: bool) -> list[Any]:
    """The user's axes, or new ones of that size in inches each, at most four abreast."""
    plt = pyplot()
    if ax is not None:
        given = list(np.ravel(ax))
        if len(given) != count or not all(isinstance(axes, plt.Axes) for axes in given):
            raise InputError(f"ax must be {count} Matplotlib axes for this plot, not {ax!r}.")
        return given
    across, down = min(count, 4), (count + 3) // 4
    inches = across * size[0], down * size[1]
    _, grid = plt.subplots(down, across, figsize=inches, layout="constrained", **shared)
    for spare in np.ravel(grid)[count:]:
        spare.remove()
    return list(np.ravel(grid)[:count])


def literal(value: Any) -> str:
    """A user's value as one short line that Matplotlib will not read as maths."""
    text = " ".join(str(value).split())
    if len(text) > LONGEST_TEXT:
        text = text[: LONGEST_TEXT - 1] + "…"
    return text.replace("$", r"\$")


def class_colours(count: int) -> dict[str, Any]:
    """The arguments that colour class codes, light for the lowest and dark for the highest."""
    plt = pyplot()
    from matplotlib.colors import ListedColormap

    shades = plt.get_cmap("viridis")(np.linspace(0.95, 0.1, count))
    return {"cmap": ListedColormap(shades), "vmin": -0.5, "vmax": count - 0.5}


def class_bar(drawn: Any, axes: Any, classes: Sequence[Any] | Array, title: Any) -> None:
    """The key to `class_colours`."""
    bar = drawn.figure.colorbar(drawn, ax=axes, shrink=0.7, aspect=18, label=literal(title))
    name_ticks(bar.ax.yaxis, classes)


def name_ticks(axis: Any, names: Sequence[Any] | Array) -> None:
    """Call the places 0, 1, ... by these names, or as many of them as fit."""
    places = range(0, len(names), -(-len(names) // MOST_TICKS))
    texts = [literal(names[place]) for place in places]
    crowded = axis.axis_name == "x" and len(texts) * max(map(len, texts)) > 25
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(places, texts, **slant)


def target_name(y: Any) -> Hashable:
    return "y" if getattr(y, "name", None) is None else y.name


def positions(cells: Cells) -> Floats:
    """Where cells lie along their axis; a missing one nowhere."""
    days = cells.values.dtype.kind in "Mm"
    places = np.full(len(cells.values), np.nan)
    places[~cells.missing] = as_floats(cells.values[~cells.missing]) / (86_400 if days else 1)
    return np.where(np.isinf(places), np.nan, places)


def label_axis(axis: Any, column: Column) -> None:
    """Name an axis of `positions` after its column, and its ticks after the column's values."""
    plain = column.categories is None
    axis.set_label_text(
        literal(name_of(column)) + " (days)" * (plain and column.kind == "duration")
    )
    if column.categories:
        name_ticks(axis, column.categories)
    elif plain and column.kind == "date":
        from matplotlib import dates

        axis.set_major_locator(locator := dates.AutoDateLocator(maxticks=7, minticks=3))
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))


def read_whole(schema: Schema, X: Any) -> tuple[Schema, list[Cells]]:
    """A table read as a model reads it, but the columns that the model ignores as they are in X."""
    columns, cells = list(schema.columns), schema.read(X)
    names, raw = split_columns(X)
    given = dict(zip(names if names and schema.named else schema.names, raw, strict=True))
    for j, column in enumerate(columns):
        if not column.used and column.name in given:
            alone, (cells[j],) = Schema.infer({column.name: given[column.name]}, 0)
            columns[j] = alone.columns[0]
    return Schema(tuple(columns), schema.named), cells


def chosen_columns(schema: Schema, columns: Any) -> list[int]:
    """The positions of the columns that a user names."""
    names = columns if np.iterable(columns) and not isinstance(columns, str) else [columns]
    for name in names:
        if name not in schema.names:
            raise InputError(f"There is no column {name!r}. {did_you_mean(name, schema.names)}")
    return [schema.names.index(name) for name in names]


def key(axes: Any, entries: dict[str, dict[str, Any]]) -> None:
    """A legend beneath a drawing that has no ticks, from the style of each entry's line."""
    lines = [pyplot().Line2D([], [], **style) for style in entries.values()]
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": len(lines)}
    axes.legend(lines, list(entries), frameon=False, fontsize="small", **place)
