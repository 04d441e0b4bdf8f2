"""Classes and predictions over the plane of two columns."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Cells, Column, Directions, Schema, read_classes
from monoopt.data.targets import read_labels, read_numbers
from monoopt.data.vectors import as_array, split_columns
from monoopt.errors import InputError
from monoopt.functions.relabelling import relabel
from monoopt.losses import Loss
from monoopt.plot import canvas

GRID = 200  # values along each axis of a surface
RASTER_ROWS = 5_000  # more dots than this are stored as an image, even in a vector file


@shared_parameters
def relabelling(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    ax: Any = None,
) -> list[Any]:
    """Draw a table of two columns before and after `relabel`, with the changed rows ringed.

    A row with a missing value is not drawn.

    Parameters
    ----------
    X, y
    loss : str, matrix or linear_loss, default "absolute"
        As in `relabel`.
    directions, classes, sample_weight, ax

    Returns
    -------
    list of Matplotlib axes
        The panels before and after.
    """
    sample = read_classes(X, y, directions, classes, sample_weight)
    if len(sample.cells) != 2:
        raise InputError(f"This plot needs X with two columns, not {len(sample.cells)}.")
    pair = canvas.panels(ax, 2, (4.6, 4), sharex=True, sharey=True)
    result = relabel(
        X, y, loss=loss, directions=directions, classes=classes, sample_weight=sample_weight
    )
    after = read_labels(result.labels, sample.classes.values, sample.weights)[1]
    changed = np.asarray(result.changed)
    titles = "As labelled", f"Monotone: {changed.sum():,} of {len(changed):,} labels changed"
    at = np.array([canvas.positions(cells) for cells in sample.cells])
    for axes, labels, title in zip(pair, (sample.labels, after), titles, strict=True):
        dots = _dots(axes, at, labels, **canvas.class_colours(len(sample.classes)))
        area = dots.get_sizes()[0]
        ring = {"facecolors": "none", "edgecolors": canvas.ALERT, "linewidths": area**0.5 / 6}
        axes.scatter(*at[:, changed], s=3 * area, rasterized=dots.get_rasterized(), **ring)
        axes.set_title(title)
        canvas.label_axis(axes.xaxis, sample.schema.columns[0])
        canvas.label_axis(axes.yaxis, sample.schema.columns[1])
    pair[1].set_ylabel("")
    canvas.class_bar(dots, pair, sample.classes.values, canvas.target_name(y))
    return pair


@shared_parameters
def surface(model: Any, X: Any, y: Any = None, *, columns: Any = None, ax: Any = None) -> Any:
    """Draw a fitted model's predictions over two columns of X.

    The other columns are held at their medians, or if unordered at their commonest values. Over
    one column the surface is a curve.

    Parameters
    ----------
    model : estimator
        Anything with ``predict``. For one from elsewhere, X's columns must have their own order.
    X
    y : array-like, optional
        If given, the rows are drawn too.
    columns : list, optional
        One or two columns of X. By default the first two.
    ax

    Returns
    -------
    Matplotlib axes
        The axes that were drawn on.
    """
    if not hasattr(model, "predict"):
        raise InputError(f"surface draws a fitted estimator, not {type(model).__name__}.")
    schema = getattr(model, "schema_", None) or Schema.infer(X, None)[0]
    schema, cells = canvas.read_whole(schema, X)
    shown = canvas.chosen_columns(schema, schema.names[:2] if columns is None else columns)
    if len(shown) not in (1, 2) or len(set(shown)) < len(shown):
        raise InputError(f"columns must name one or two different columns, not {columns!r}.")
    places, grid = _grid(X, schema, cells, shown)
    heights = np.asarray(model.predict(grid))
    classes = getattr(model, "ordered_classes_", getattr(model, "classes_", None))
    at = np.array([canvas.positions(cells[j]) for j in shown])
    heights = _heights(heights, classes, len(heights))
    observed = None if y is None else _heights(y, classes, at.shape[1])

    (axes,) = canvas.panels(ax, 1, (6, 4.6))
    for axis, j in zip((axes.xaxis, axes.yaxis), shown, strict=False):
        canvas.label_axis(axis, schema.columns[j])
    if len(shown) == 1:
        if observed is not None:
            _dots(axes, np.vstack([at, observed]), canvas.FAINT)
        axes.plot(places[0], heights, color=canvas.BLUE, drawstyle="steps-mid")
        axes.set_ylabel(canvas.literal(canvas.target_name(y)))
        if classes is not None:
            canvas.name_ticks(axes.yaxis, classes)
        return axes
    colours = {"cmap": "viridis_r", "vmin": heights.min(), "vmax": heights.max()}
    if classes is not None:
        colours = canvas.class_colours(len(classes))
    table = heights.reshape(len(places[1]), len(places[0]))
    mesh = axes.pcolormesh(*places, table, shading="nearest", rasterized=True, **colours)
    if observed is not None:
        _dots(axes, at, observed, edgecolors="white", **colours)
    if classes is None:
        axes.figure.colorbar(mesh, ax=axes, label=canvas.literal(canvas.target_name(y)))
    else:
        canvas.class_bar(mesh, axes, classes, canvas.target_name(y))
    return axes


def _dots(axes: Any, at: Floats, colour: Any, **style: Any) -> Any:
    area, many = float(np.clip(6000 / at.shape[1], 1.5, 40)), at.shape[1] > RASTER_ROWS
    outline = area**0.5 / 9 * ("edgecolors" in style)
    return axes.scatter(*at, s=area, c=colour, linewidths=outline, rasterized=many, **style)


def _heights(values: Any, classes: Array | None, rows: int) -> Array:
    """Predictions or y as numbers; classes by their places."""
    if classes is None:
        return read_numbers(values, "y", rows)
    return read_labels(values, classes, np.ones(rows))[1]


def _grid(X: Any, schema: Schema, cells: list[Cells], shown: list[int]) -> tuple[list[Floats], Any]:
    """The places along each shown column, and a table like X with a row for each combination."""
    import pandas as pd

    names, raw = split_columns(X)
    if names is not None and schema.named:
        raw = [raw[names.index(name)] for name in schema.names]
    given = [pd.Series(values).reset_index(drop=True) for values in raw]
    places, values = [], []
    for j in shown:
        at = canvas.positions(cells[j])
        distinct, rows = np.unique(at, return_index=True)
        rows = rows[~np.isnan(distinct)]
        if len(rows) == 0:
            raise InputError(f"Column {schema.names[j]!r} has no values to draw.")
        if cells[j].values.dtype.kind == "f" and (at[rows] % 1).any():
            places.append(np.unique(np.linspace(at[rows[0]], at[rows[-1]], GRID)))
            values.append(pd.Series(places[-1]))
        else:  # whole numbers, categories and dates keep their type
            even = np.linspace(at[rows[0]], at[rows[-1]], GRID)
            rows = rows[np.unique(at[rows].searchsorted(even))] if len(rows) > GRID else rows
            places.append(at[rows])
            values.append(given[j].take(rows))
    steps = [step.ravel() for step in np.meshgrid(*(np.arange(len(at)) for at in places))]
    table = [
        column.take(np.full(len(steps[0]), _typical_row(described, read)))
        for column, described, read in zip(given, schema.columns, cells, strict=True)
    ]
    for j, column, step in zip(shown, values, steps, strict=True):
        table[j] = column.take(step)
    frame = pd.DataFrame(dict(zip(schema.names, (column.array for column in table), strict=True)))
    return places, as_array(frame, "X") if names is None else frame


def _typical_row(column: Column, cells: Cells) -> int:
    present: Ints = (~cells.missing).nonzero()[0]
    if len(present) == 0:
        return 0
    values = cells.values[present]
    if column.grouped:
        return int(present[(values == np.bincount(values).argmax()).argmax()])
    return int(present[values.argsort()[len(values) // 2]])
