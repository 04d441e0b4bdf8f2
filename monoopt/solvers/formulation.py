"""What a model factory tells `solve` about its model, which may be a block of a larger one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import InputError
from monoopt.solvers.components import Components
from monoopt.solvers.edits import AsBuilt


@dataclass(eq=False)
class Formulation:
    """What a factory says of its model. A Pyomo model without one solves just as well.

    It is kept as ``model.formulation``, and stays with the model when that is cloned, pickled or
    made a block of another.

    Parameters
    ----------
    title : str
        The first line that `show` prints.
    notes : sequence of str
        Further lines for `show`.
    answers : dict
        For each attribute that the solution is to have, a function from the solution to its value.
        To hand it a component, use ``functools.partial(function, model.x)``: unlike a lambda, that
        follows the component into a clone, and can be pickled.
    integral : sequence of Pyomo variables
        Families that are declared continuous, but must end as whole numbers.
    reduced : bool
        Whether variables were left out by an argument that holds only for the model as built.
    formulas : dict
        LaTeX for the constraints and objectives that `latex` would not print well, by name.
    whole_vertices : bool
        Whether the ``integral`` variables are whole at every vertex of the model as built, as with
        order constraints alone. `write` then leaves them continuous until the model is edited.
    """

    title: str = "Pyomo model"
    notes: Sequence[str] = ()
    answers: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    integral: Sequence[Any] = ()
    reduced: bool = False
    formulas: Mapping[str, str] = field(default_factory=dict)
    whole_vertices: bool = False
    as_built: AsBuilt = field(init=False, repr=False)

    def attach(self, model: Any) -> Any:
        """Put this on a finished model.

        If the model was begun by another factory, that one's notes and answers are kept as well.

        Parameters
        ----------
        model : ConcreteModel
            The model, with all its components.

        Returns
        -------
        ConcreteModel
            The same model.
        """
        earlier = formulation_of(model)
        if earlier is not None:
            self.notes = (*earlier.notes, *self.notes)
            self.answers = {**earlier.answers, **self.answers}
            self.integral = (*earlier.integral, *self.integral)
            self.reduced |= earlier.reduced
        # To record the model anew would hide the edits made since its reduction.
        self.as_built = earlier.as_built if earlier and earlier.reduced else AsBuilt(model)
        model.formulation = self
        return model


def formulation_of(block: Any) -> Formulation | None:
    found = vars(block).get("formulation")
    return found if isinstance(found, Formulation) else None


def formulations(blocks: Iterable[Any]) -> list[tuple[Any, Formulation]]:
    """Those of the blocks that a factory built, each with its formulation."""
    return [(block, found) for block in blocks if (found := formulation_of(block))]


def check_reductions(components: Components) -> None:
    """Refuse a model in which an edit may have made a reduction wrong."""
    for block, formulation in formulations(components.blocks):
        if formulation.reduced and formulation.as_built.is_edited(block, components):
            which = "This model" if block is components.model else f"The block {block.name}"
            raise InputError(
                f"{which} was built with reduce=True and then edited. The reduction fixed its "
                "variables for the problem as it stood, so the answer could be wrong. Build it "
                "with reduce=False and make the same edits."
            )


def integer_columns(components: Components) -> Mask:
    """The variables that must end as whole numbers, declared so or not."""
    integer = components.ranges[:, 2] == 1
    if columns := _integral_columns(components):
        integer[columns] |= scaling_factors(components)[columns] == 1
    return integer


def built_by_factory(components: Components) -> Mask:
    """For each listed constraint, whether it is a factory's own and not the user's."""
    constraints = components.constraints  # first, so that no family is pending below
    built = [found.as_built for _, found in formulations(components.blocks)]
    own = {id(row) for as_built in built for row in as_built.constraints}
    users = {id(row) for row in components.declared_constraints()} - own
    return np.array([id(row) not in users for row in constraints], dtype=bool)


def scaling_factors(components: Components) -> Floats:
    """What Pyomo's transformation ``core.scale_model`` multiplied each variable by, else 1."""
    factors = np.ones(len(components.variables))
    for block in components.blocks:
        for member, factor in vars(block).get("component_scaling_factor_map", {}).items():
            if member.ctype is pyo.Var:
                factors[components.columns([member])] *= factor
    return factors


def keep_scaled_variables_whole(components: Components) -> None:
    """Tie each integral variable that ``core.scale_model`` multiplied to a new integer one."""
    factors = scaling_factors(components)
    if (factors == 1).all():
        return
    ties = pyo.ConcreteModel()
    ties.unscaled = pyo.VarList(domain=pyo.Integers)
    ties.whole = pyo.ConstraintList()
    for column in _integral_columns(components):
        if (factor := float(factors[column])) != 1:
            ties.whole.add(components.variables[column] == factor * ties.unscaled.add())
    components.include(ties)


def _integral_columns(components: Components) -> list[int]:
    families = [family for _, found in formulations(components.blocks) for family in found.integral]
    kept = [family for family in families if family.parent_block() is not None]
    return components.columns(variable for family in kept for variable in family.values())
