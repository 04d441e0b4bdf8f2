"""The marginal utilities of UTADIS."""

from typing import Any

from monoopt._utils.docstrings import shared_parameters
from monoopt.errors import InputError
from monoopt.export.utilities import Marginal
from monoopt.plot import canvas


@shared_parameters
def utilities(model: Any, *, ax: Any = None) -> list[Any]:
    """Draw the marginal utilities of a fitted `UTADISClassifier`, in a panel per column.

    Columns whose utility is flat are left out. An empty cell or a special code is a dashed line.

    Parameters
    ----------
    model : UTADISClassifier
        A fitted model.
    ax

    Returns
    -------
    list of axes
        One for each panel.
    """
    if not hasattr(model, "utilities_"):
        raise InputError(f"utilities draws a fitted UTADISClassifier, not {model!r}.")
    marginals = model.utilities_.marginals
    if not marginals:
        raise InputError("There is nothing to draw: this model's utility is flat in every column.")
    panels = canvas.panels(ax, len(marginals), (3, 2.8), sharey=True)
    for axes, marginal in zip(panels, marginals, strict=True):
        _draw(axes, marginal)
    panels[0].set_ylabel("utility")
    return panels


def _draw(axes: Any, marginal: Marginal) -> None:
    column, cells, heights = marginal
    at, height = canvas.positions(cells)[~cells.missing], heights[~cells.missing]
    if column.grouped:
        axes.bar(at, height, color=canvas.BLUE)
    else:
        axes.plot(at, height, color=canvas.BLUE, marker="o", markersize=4)
    for row in cells.missing.nonzero()[0]:
        axes.axhline(heights[row], color=canvas.FAINT, linestyle="--", linewidth=1)
        label = canvas.literal(marginal.labels[row])
        place = {"transform": axes.get_yaxis_transform(), "va": "bottom"}
        axes.text(0.02, heights[row], label, fontsize="small", **place)
    canvas.label_axis(axes.xaxis, column)
