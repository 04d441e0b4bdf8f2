"""The pattern of a model's constraints."""

from itertools import groupby
from typing import Any

import numpy as np

from monoopt._utils.docstrings import shared_parameters
from monoopt.plot import canvas

MOST_CELLS = 400  # along each side of the picture; a larger matrix is shown in blocks
MOST_FAMILIES = 20


@shared_parameters
def sparsity(model: Any, *, ax: Any = None) -> Any:
    """Draw the matrix of a Pyomo model's linear constraints, with its families named.

    Positive coefficients are blue and negative ones red. Past 400 rows or columns a cell stands
    for a block of them, and is purple if it holds both signs.

    Parameters
    ----------
    model : Pyomo model
        From a factory, or your own.
    ax

    Returns
    -------
    Matplotlib axes
        The axes that were drawn on.
    """
    from monoopt.solvers.compiler import compile_rows
    from monoopt.solvers.components import Components

    listed = Components(model)
    matrix = compile_rows(listed, listed.constraints).matrix.tocoo()
    matrix.eliminate_zeros()
    rows, columns = np.maximum(matrix.shape, 1)
    height, width = min(rows, MOST_CELLS), min(columns, MOST_CELLS)
    signs = np.zeros((height, width), dtype=np.int64)
    cell = matrix.row * height // rows, matrix.col * width // columns
    np.bitwise_or.at(signs, cell, np.where(matrix.data > 0, 1, 2))

    (axes,) = canvas.panels(ax, 1, (6.5, 5.5))
    from matplotlib.colors import to_rgba_array

    colours = to_rgba_array(["white", canvas.BLUE, canvas.ALERT, "#6b3a86"])
    axes.imshow(colours[signs], extent=(0, columns, rows, 0), aspect="auto")
    _name_families(axes.xaxis, axes.axvline, listed.variables)
    _name_families(axes.yaxis, axes.axhline, listed.constraints)
    axes.set_title(
        f"{matrix.shape[0]:,} constraints, {matrix.shape[1]:,} variables, {matrix.nnz:,} non-zeros"
    )
    return axes


def _name_families(axis: Any, draw_line: Any, members: list[Any]) -> None:
    runs = [list(run) for _, run in groupby(members, lambda one: id(one.parent_component()))]
    if len(runs) > MOST_FAMILIES:
        return
    sizes = np.array([len(run) for run in runs])
    for end in sizes.cumsum()[:-1]:
        draw_line(end, color=canvas.FAINT, linewidth=0.8)
    names = [f"{canvas.literal(run[0].parent_component().name)}\n({len(run):,})" for run in runs]
    axis.set_ticks(sizes.cumsum() - sizes / 2, names)
    axis.set_tick_params(length=0)
