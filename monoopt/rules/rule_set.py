"""A whole rule model: its scores, and how it reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats
from monoopt.data import Cells, Classes, Schema
from monoopt.results import Report
from monoopt.rules.parts import Ramp, Rule

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class RuleSet(Report):
    """A score per class but the worst: its ``intercepts`` entry, plus ``rules`` and ``ramps``.

    ``print`` reads it aloud, `to_frame` lists it, and iterating gives the rules.
    """

    schema: Schema
    classes: Classes
    target: str  # what conclusions call y
    intercepts: Floats
    rules: tuple[Rule, ...]
    ramps: tuple[Ramp, ...] = ()

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, position: int) -> Rule:
        return self.rules[position]

    def __str__(self) -> str:
        return "\n".join(
            f"{self.text(part)}  [weight {part.weight:.3g}"
            + (
                f", support {part.support:,.10g}, confidence {_percent(part.confidence)}]"
                if isinstance(part, Rule)
                else "]"
            )
            for part in self.parts
        ) or repr(self)

    @property
    def parts(self) -> tuple[Rule | Ramp, ...]:
        return (*self.rules, *self.ramps)

    def scores(self, cells: list[Cells]) -> Floats:
        """The scores of a table's cells, as rows x thresholds.

        Every row adds its parts in the same order, so that rounding cannot reverse two rows.
        """
        limits.check_cells(len(cells[0].values), len(self.classes))
        shared = np.zeros(len(cells[0].values))
        own = np.zeros((len(self.intercepts), len(shared)))
        for part in self.parts:
            threshold = getattr(part, "threshold", None)
            score = shared if threshold is None else own[threshold - 1]
            score += _added_by(part, cells)
        own += shared
        own += self.intercepts[:, None]
        return own.T

    def explain(self, cells: list[Cells]) -> "pd.DataFrame":
        """The parts that add to the scores of one row, with a column per score."""
        import pandas as pd

        from monoopt.rules.explanation import Explanation

        thresholds = np.arange(1, len(self.classes))
        names, added = ["baseline"], [self.intercepts]
        for part in self.parts:
            if amount := _added_by(part, cells)[0]:
                threshold = getattr(part, "threshold", None)
                names.append(self.text(part))
                added.append(np.where(thresholds == (threshold or thresholds), amount, 0.0))
        columns = [f"at least {label}" for label in self.classes.values[1:]]
        return Explanation(added, index=pd.Index(names, name="part"), columns=columns)

    def text(self, part: Rule | Ramp) -> str:
        """A rule or a ramp as a sentence.

        A rule that is true of under half its rows only corrects the others, and says so.
        """
        columns = self.schema.columns
        if isinstance(part, Ramp):
            return f"{part.text(columns[part.column])}, {self.target} is higher"
        if part.threshold is None:
            conclusion = "higher" if part.upward else "lower"
        elif part.upward:
            conclusion = f"at least {self.classes.values[part.threshold]}"
        else:
            conclusion = f"at most {self.classes.values[part.threshold - 1]}"
        tests = " and ".join(test.text(columns[test.column]) for test in part.conditions)
        if not tests:
            return f"always, {self.target} is {conclusion}"
        if part.confidence >= 0.5:
            return f"if {tests} then {self.target} is {conclusion}"
        verb = "is" if part.threshold is None else "is more likely"
        return f"if {tests} then, other things equal, {self.target} {verb} {conclusion}"

    def summary(self) -> dict[str, Any]:
        conditions = sum(len(rule.conditions) for rule in self.rules)
        return {"rules": len(self.rules), "conditions": conditions, "ramps": len(self.ramps)}

    def to_frame(self) -> "pd.DataFrame":
        """A line per rule, and then per ramp; a ramp has no support or confidence."""
        import pandas as pd

        lines = [
            (self.text(rule), "rule", rule.weight, rule.support, rule.confidence)
            for rule in self.rules
        ] + [(self.text(ramp), "ramp", ramp.weight, np.nan, np.nan) for ramp in self.ramps]
        return pd.DataFrame(lines, columns=["rule", "kind", "weight", "support", "confidence"])


def _percent(share: float) -> str:
    """Rounded, but never up to 100%, which promises that there is no exception."""
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


def _added_by(part: Rule | Ramp, cells: list[Cells]) -> Floats:
    if isinstance(part, Ramp):
        return part.weight * part.shares(cells[part.column])
    return np.multiply(part.vote, part.covers(cells))
