"""The proof of a relabelling, as a table in the user's terms."""

from typing import TYPE_CHECKING

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.algorithms.certificate import certificate
from monoopt.data import ClassSample
from monoopt.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ACCURACY = 1e-9  # relative


def certificate_table(sample: ClassSample, loss: Floats, objective: float) -> "pd.DataFrame":
    """`Relabelling.certificate`, for a result with this objective under this loss matrix."""
    import pandas as pd

    up, down = (loss[0, 1], loss[1, 0]) if len(loss) > 1 else (1.0, 1.0)
    step = np.arange(len(loss)) - np.arange(len(loss))[:, None]
    if not np.allclose(loss, np.maximum(up * step, -down * step), rtol=ACCURACY, atol=0):
        raise InputError(
            "A certificate needs the absolute loss or a linear loss: under any other, pairs of "
            "rows do not prove an optimum."
        )
    conflicts = certificate(sample, up, down, objective)
    if (proved := conflicts.amount.sum()) < objective * (1 - ACCURACY):
        raise InputError(
            f"Pairs of rows prove a loss of {proved:g}, and pins or quotas have raised it to "
            f"{objective:g}. For a certificate, relabel without them."
        )
    names = np.arange(len(sample.labels)) if sample.index is None else sample.index.to_numpy()
    return pd.DataFrame(
        {
            "better": names[conflicts.better],
            "worse": names[conflicts.worse],
            "at_least": sample.classes.values[conflicts.threshold],
            "amount": conflicts.amount,
        }
    )
