"""Whether a fitted model is monotone, found out by moving rows along its columns."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between, whole_number
from monoopt.auditing.moves import Paths, as_frame_or_array, with_cells_from
from monoopt.auditing.outputs import Outputs, final_estimator, is_behind_steps
from monoopt.data import Cells, Column, ColumnSpec, Directions, Schema
from monoopt.data.declarations import read_directions
from monoopt.data.vectors import is_pandas, read_vector, split_columns
from monoopt.errors import InputError, Parameter, first_few
from monoopt.results import Report

if TYPE_CHECKING:
    import pandas as pd

BATCH_CELLS = 1_000_000  # in a table that the model is given
NOISE = 1e-6  # share of the outputs' range; sums of 32-bit floats are off by about a tenth of it
ROUNDINGS = 8  # last digits of an output that are noise, too


@dataclass(frozen=True, repr=False, eq=False)
class MonotonicityCheck(Report):
    """What `check_monotone` found. It is true if it found nothing wrong.

    Attributes
    ----------
    pairs : DataFrame
        The largest drop for each row and column that has one, the largest first. With its cell in
        ``column`` set to ``from_value``, the ``row`` gets ``from_output``; set to ``to_value``, it
        should get no less, but gets ``to_output``. ``output`` says which output that is.
    """

    pairs: "pd.DataFrame"
    _columns: "pd.DataFrame"
    _rows: int

    @property
    def monotone(self) -> bool:
        """Whether no output went the wrong way. That is evidence, and no proof."""
        return self.pairs.empty

    @property
    def share(self) -> "pd.Series":
        """By constrained column, the share of the rows moved that broke it; NaN if none moved."""
        return self._columns["share"].copy()

    def __bool__(self) -> bool:
        return self.monotone

    def summary(self) -> dict[str, Any]:
        broken = self._columns["broken"] > 0
        return {
            "monotone": self.monotone,
            "rows": self._rows,
            "shares": self.share[broken].to_dict(),
            "largest_drop": float(self._columns["largest_drop"].max()),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A line for each constrained column.

        Returns
        -------
        DataFrame
            The ``rows`` that were moved, those that were ``broken``, their share and their drops.
        """
        return self._columns.copy()

    def __repr__(self) -> str:
        broken = self._columns[self._columns["broken"] > 0].sort_values("share", ascending=False)
        lines = [f"Not monotone, in a check of {self._rows:,} rows:"]
        if self.monotone:
            lines = [f"Nothing went the wrong way in {self._rows:,} rows. A pass is no proof."]
        for name, found in broken.iterrows():
            lines.append(
                f"  {name}: the wrong way for {found['broken']:,.0f} rows ({found['share']:.1%}), "
                f"by up to {found['largest_drop']:.3g}"
            )
        if unmoved := self.share.index[self.share.isna()].tolist():
            lines.append(f"Not checked, for want of two values in X: {first_few(unmoved)}.")
        return "\n".join(lines)


@shared_parameters
def check_monotone(
    model: Any,
    X: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    steps: int = 32,
    max_rows: int | None = 5_000,
    tolerance: float | None = None,
) -> MonotonicityCheck:
    """Move each row along each constrained column, and see if a model's output goes the wrong way.

    A failure comes with pairs of rows that show it. A pass is no proof, since only some rows and
    values are tried.

    Parameters
    ----------
    model : estimator or function
        Anything with ``predict_proba`` or ``predict``, or a function of a table like X. Of class
        probabilities, P(y >= k) is checked for every k.
    X : table
        The rows to start from. They also supply the values to move to.
    directions : dict, list or int, optional
        As elsewhere, but a dict may leave out the columns that have no constraint. By default they
        are the model's own, if it is one of monoopt's or has ``monotonic_cst``. Otherwise y rises
        with every column.
    classes
    steps : int, default 32
        The most steps that a row takes along one column.
    max_rows : int or None, default 5000
        Of a longer table, a seeded sample of so many rows is moved.
    tolerance : float, optional
        Drops up to this size are ignored. By default those are ignored that rounding can cause:
        a millionth of the range of the outputs on X, and their last digits.

    Returns
    -------
    MonotonicityCheck
        ``monotone``, the ``share`` of the rows that break each column, and ``pairs`` to show it.

    Examples
    --------
    >>> check = check_monotone(lambda X: X[:, 0] * X[:, 1], [(1, -2), (2, 3)])
    >>> check.monotone, check.share.tolist()
    (False, [0.5, 0.0])
    """
    import pandas as pd

    X = as_frame_or_array(X)
    steps = whole_number("steps", steps, least=3)
    constrained = list(_constrained_columns(model, X, directions))
    if not constrained:
        raise InputError("There is nothing to check: no column has the direction 1 or -1.")
    random, rows = np.random.default_rng(0), np.arange(len(X))
    if max_rows is not None and len(X) > whole_number("max_rows", max_rows):
        rows = np.sort(random.choice(len(X), max_rows, replace=False))
    probe = _Probe(Outputs(model, classes), X, rows, tolerance)
    moved, pairs = {}, []
    for position, column, cells in constrained:
        paths = Paths(cells, column.direction, steps)
        starts = rows[paths.movable[rows]]
        moved[column.name] = len(starts)
        batch = max(BATCH_CELLS // ((steps + 1) * len(probe.columns)), 1)
        for first in range(0, len(starts), batch):
            some = starts[first : first + batch]
            pairs.append(probe.drops(some, position, column.name, paths.of(some, random)))
    if not pairs:
        raise InputError("No row can be moved: X needs two values in a constrained column.")
    found = pd.concat([part for part in pairs if len(part)] or pairs[:1])
    found = found.sort_values("drop", ascending=False, kind="stable", ignore_index=True)
    return MonotonicityCheck(found, _by_column(moved, found), len(rows))


class _Probe:
    """Asks a model about rows of X that have been moved."""

    def __init__(self, outputs: Outputs, X: Any, rows: Ints, tolerance: float | None) -> None:
        self.outputs, self.X = outputs, X
        self.columns = split_columns(X)[1]
        self.row_names = X.index.to_flat_index() if is_pandas(X) else np.arange(len(X))
        if tolerance is None:
            unmoved = outputs(with_cells_from(X, rows, 0, rows))
            self.tolerance = NOISE * np.ptp(unmoved, axis=0)
            self.relative_tolerance = ROUNDINGS * outputs.precision
        else:
            self.tolerance = 0 if tolerance == 0 else between("tolerance", tolerance, 0, np.inf)
            self.relative_tolerance = 0.0

    def drops(self, rows: Ints, position: int, name: Hashable, paths: Ints) -> "pd.DataFrame":
        """The largest drop along the path of each of these rows, for those that have one."""
        import pandas as pd

        table = with_cells_from(self.X, rows.repeat(paths.shape[1]), position, paths.ravel())
        heights = self.outputs(table).reshape(*paths.shape, -1)  # rows x stops x outputs
        drops = np.maximum.accumulate(heights, axis=1) - heights
        drops[drops <= self.tolerance + self.relative_tolerance * abs(heights)] = 0
        broken = np.flatnonzero(drops.any(axis=(1, 2)))
        largest = drops.reshape(len(rows), -1)[broken].argmax(axis=1)
        end, output = np.unravel_index(largest, drops.shape[1:])
        along = heights[broken, :, output]
        start = _last_peak_before(along, end)
        high, low = heights[broken, start, output], heights[broken, end, output]
        values = read_vector(self.columns[position], f"Column {name!r}").originals()
        return pd.DataFrame(
            {
                "row": self.row_names[rows[broken]],
                "column": pd.Series([name] * len(broken), dtype=object),
                "from_value": pd.Series(values[paths[broken, start]]).astype(object),
                "to_value": pd.Series(values[paths[broken, end]]).astype(object),
                "output": np.array(self.outputs.names)[output],
                "from_output": high,
                "to_output": low,
                "drop": high - low,
            }
        )


def _last_peak_before(heights: Floats, ends: Ints) -> Ints:
    """For each line of heights, the last place before its end at which it is highest."""
    before = np.where(np.arange(heights.shape[1]) < ends[:, None], heights, -np.inf)
    return np.asarray(heights.shape[1] - 1 - before[:, ::-1].argmax(axis=1))


def _constrained_columns(
    model: Any, X: Any, directions: Any
) -> Iterator[tuple[int, Column, Cells]]:
    """Each constrained column of X with its position. The others may hold anything at all."""
    given, raw = split_columns(X)
    names = given or list(range(len(raw)))
    if directions is None:
        directions = _own_directions(model, names, named=given is not None)
    for position, spec in enumerate(read_directions(directions, names, others=[0] * len(names))):
        if spec.direction != 0:
            alone, cells = Schema.infer({names[position]: raw[position]}, [spec])
            yield position, alone.columns[0], cells[0]


def _own_directions(model: Any, names: list[Hashable], named: bool) -> Any:
    """The directions with which a model was fitted, for the columns of X; None if it has none."""
    final = final_estimator(model)
    schema = getattr(final, "schema_", None)
    if isinstance(schema, Schema):
        by_name = schema.named and named
        keys = schema.names if by_name else names
        declared = dict(zip(keys, map(_declared, schema.columns), strict=False))
        directions: Any = {name: spec for name, spec in declared.items() if name in names}
        matched = by_name and directions == declared
    else:
        directions, matched = getattr(final, "monotonic_cst", None), False
    if directions is not None and is_behind_steps(model) and not matched:
        cause = "The steps of the pipeline may change what its model's directions mean, so give "
        raise InputError(cause, Parameter("directions"), " for the columns of X.")
    return directions


def _declared(column: Column) -> ColumnSpec:
    """The entry of ``directions`` that reads a column as a fitted model does."""
    if column.categories is not None and column.direction:
        return ColumnSpec(column.categories[:: column.direction], column.special)
    forgotten = column.kind == "text"  # the order of a column that the model does not use
    return ColumnSpec(0 if forgotten else column.direction, column.special)


def _by_column(moved: dict[Hashable, int], pairs: "pd.DataFrame") -> "pd.DataFrame":
    import pandas as pd

    lines = []
    for name, rows in moved.items():
        drops = pairs["drop"].to_numpy()[[column == name for column in pairs["column"]]]
        share = len(drops) / rows if rows else np.nan
        lines.append(
            (rows, len(drops), share, drops.max(initial=0), drops.sum() / (len(drops) or 1))
        )
    index = pd.Index(list(moved), name="column", tupleize_cols=False)
    return pd.DataFrame(lines, index, ["rows", "broken", "share", "largest_drop", "mean_drop"])
