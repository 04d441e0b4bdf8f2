"""A whole rule model: its scores, and how it reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Cells, Classes, Schema
from monoopt.results import Report
from monoopt.rules.parts import Ramp, Rule

if TYPE_CHECKING:
    import pandas as pd

Link: TypeAlias = Literal["logit", "identity", "log"] | None


@dataclass(frozen=True, repr=False, eq=False)
class RuleSet(Report):
    """A score per class but the lowest: its ``intercepts`` entry, plus ``rules`` and ``ramps``.

    ``print`` gives it in words, `to_frame` lists it, and iterating gives the rules.

    Parameters
    ----------
    schema : Schema
        The columns that the model was fitted on.
    classes : Classes or None
        The classes in their order. A regression has none, and so one score and only shared rules.
    target : str
        What the conclusions call y.
    intercepts : array
        The baseline of each score.
    rules : tuple of Rule
        The rules.
    ramps : tuple of Ramp
        The ramps.
    link : {"logit", "identity", "log", None}
        What a score is: the log-odds of "this class or higher", the mean, its logarithm, or a vote.
    """

    schema: Schema
    classes: Classes | None
    target: str
    intercepts: Floats
    rules: tuple[Rule, ...]
    ramps: tuple[Ramp, ...] = ()
    link: Link = None

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, position: int) -> Rule:
        return self.rules[position]

    def __str__(self) -> str:
        from monoopt.export.listing import listing

        return listing(self).text or repr(self)

    @property
    def parts(self) -> tuple[Rule | Ramp, ...]:
        """The rules, and then the ramps."""
        return (*self.rules, *self.ramps)

    @shared_parameters
    def scores(self, cells: list[Cells]) -> Floats:
        """The scores of a table's rows.

        Every row adds its parts in the same order, so that rounding cannot reverse two rows.

        Parameters
        ----------
        cells

        Returns
        -------
        array
            Rows x thresholds.
        """
        limits.check_cells(len(cells[0].values), len(self.intercepts) + 1)
        shared = np.zeros(len(cells[0].values))
        own = np.zeros((len(self.intercepts), len(shared)))
        for part in self.parts:
            score = shared if part.threshold is None else own[part.threshold - 1]
            score += part.added(cells)
        own += shared
        own += self.intercepts[:, None]
        return own.T

    @shared_parameters
    def explain(self, cells: list[Cells]) -> "pd.DataFrame":
        """The parts that add to the scores of one row.

        Parameters
        ----------
        cells

        Returns
        -------
        DataFrame
            A line per part, and a column per score.
        """
        from monoopt.export.explanation import explain

        return explain(self, cells)

    def text(self, part: Rule | Ramp) -> str:
        """A rule or a ramp as a sentence.

        Parameters
        ----------
        part : Rule or Ramp
            One of ``parts``.

        Returns
        -------
        str
            The sentence, in the table's own names and values.
        """
        from monoopt.export.text import sentence

        return sentence(self, part)

    def scorecard(self) -> "pd.DataFrame":
        """What each column adds by itself, unrounded, with a line per range of values and score.

        Returns
        -------
        DataFrame
            A line adds ``first`` at the lowest of its ``values``, and goes evenly on to ``last``.
        """
        from monoopt.export.wording import scorecard_frame

        return scorecard_frame(self)

    def summary(self) -> dict[str, Any]:
        conditions = sum(len(rule.conditions) for rule in self.rules)
        return {"rules": len(self.rules), "conditions": conditions, "ramps": len(self.ramps)}

    def to_frame(self) -> "pd.DataFrame":
        """A line per rule, and then per ramp; a ramp has no support or confidence.

        Returns
        -------
        DataFrame
            The ``rule`` in words, and its ``kind``, ``weight``, ``support`` and ``confidence``.
        """
        import pandas as pd

        lines = [
            (self.text(rule), "rule", rule.weight, rule.support, rule.confidence)
            for rule in self.rules
        ] + [(self.text(ramp), "ramp", ramp.weight, np.nan, np.nan) for ramp in self.ramps]
        return pd.DataFrame(lines, columns=["rule", "kind", "weight", "support", "confidence"])
