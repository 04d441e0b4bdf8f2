"""What every kind of rough set returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from monoopt._utils.arrays import Mask
from monoopt._utils.weights import as_counts, share
from monoopt.data import ClassSample
from monoopt.errors import InputError
from monoopt.results import Report
from monoopt.roughsets.regions import Regions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Approximations(Report):
    """Rough approximations, as masks over the rows. A class ``k`` is named by its label.

    Dominance-based rough sets approximate the unions ``">="`` and ``"<="`` of classes, and
    classical ones the single classes, ``"=="``.
    """

    _sample: ClassSample
    _regions: Regions

    def lower(self, relation: str, k: Any) -> Any:
        """The rows whose class is certainly ``relation`` k (4.6, 4.7).

        Parameters
        ----------
        relation : {">=", "<=", "=="}
            "==" for classical rough sets, and one of the others for those based on dominance.
        k : class
            A label of y.

        Returns
        -------
        array or Series
            Whether each row is in it.
        """
        return self._sample.answer(self._regions.lower(*self._set(relation, k)), "lower")

    def upper(self, relation: str, k: Any) -> Any:
        """The rows whose class is possibly ``relation`` k.

        Parameters
        ----------
        relation : {">=", "<=", "=="}
            "==" for classical rough sets, and one of the others for those based on dominance.
        k : class
            A label of y.

        Returns
        -------
        array or Series
            Whether each row is in it.
        """
        return self._sample.answer(self._regions.upper(*self._set(relation, k)), "upper")

    def boundary(self, k: Any) -> Any:
        """The rows that may lie on either side of "at least k" (4.8); classically, of "is k".

        Parameters
        ----------
        k : class
            A label of y.

        Returns
        -------
        array or Series
            Whether each row is in it.
        """
        named = self._set(self._regions.relations[0], k)
        doubtful = self._regions.upper(*named) & ~self._regions.lower(*named)
        return self._sample.answer(doubtful, "boundary")

    @property
    def decisions(self) -> tuple[Any, Any]:
        """The generalized decisions (4.11): each row's lower label, and its upper label.

        Classically, they are the first and the last class whose upper approximation has the row.
        """
        lower, upper = self._regions.decisions()
        sample = self._sample
        return sample.answer_labels(lower, "lower"), sample.answer_labels(upper, "upper")

    @property
    def quality(self) -> float:
        """The quality of approximation (4.9): the share of the weight that is in no boundary."""
        return share(self._sample.weights, ~self._regions.doubtful())

    def summary(self) -> dict[str, Any]:
        sample = self._sample
        return {"rows": len(sample.labels), "classes": len(sample.classes), "quality": self.quality}

    def to_frame(self) -> "pd.DataFrame":
        """A line for each union or class, with its size and those of its approximations.

        Sizes are total weights, and ``accuracy`` is the lower one over the upper one.

        Returns
        -------
        DataFrame
            ``size``, ``lower``, ``upper``, ``boundary`` and ``accuracy``, by relation and class.
        """
        import pandas as pd

        sample, weights = self._sample, as_counts(self._sample.weights)
        trivial = [(">=", 0), ("<=", len(sample.classes) - 1)]
        lines = [
            (relation, label, *(weights @ rows for rows in self._masks(relation, k)))
            for relation in self._regions.relations
            for k, label in enumerate(sample.classes.values)
            if (relation, k) not in trivial
        ]
        names = ["relation", "class", "size", "lower", "upper", "boundary"]
        table = pd.DataFrame(lines, columns=names).set_index(names[:2])
        return table.assign(accuracy=table["lower"] / table["upper"])

    def _masks(self, relation: str, k: int) -> list[Mask]:
        compare = {">=": np.greater_equal, "<=": np.less_equal, "==": np.equal}[relation]
        lower, upper = self._regions.lower(relation, k), self._regions.upper(relation, k)
        return [compare(self._sample.labels, k), lower, upper, upper & ~lower]

    def _set(self, relation: str, k: Any) -> tuple[str, int]:
        if not isinstance(relation, str) or relation not in self._regions.relations:
            choices = " or ".join(f'"{choice}"' for choice in self._regions.relations)
            raise InputError(f"The relation of these rough sets is {choices}, not {relation!r}.")
        return relation, self._sample.classes.code(k)
