"""Every public name says what it takes and what it returns, in NumPy's style."""

import dataclasses
import inspect
import re

from generate_api import RETURNED, docstring, members, public_names


def described(text, *titles):
    """The names that have an entry with a description in these sections of a docstring."""
    sections = re.findall(rf"^(?:{'|'.join(titles)})\n-+\n(.*?)(?:\n\n|\Z)", text, re.S | re.M)
    heads = re.findall(r"^(\S.*)\n    \S", "\n".join(sections), re.M)
    return {name.lstrip("*") for head in heads for name in head.split(" : ")[0].split(", ")}


def gaps_of_function(function, text):
    signature = inspect.signature(function)
    taken, listed = set(signature.parameters) - {"self", "cls"}, described(text, "Parameters")
    yield from (f"{name} is not described" for name in taken - listed)
    yield from (f"{name} is no parameter" for name in listed - taken)
    if signature.return_annotation not in (None, "None") and not described(text, "Returns"):
        yield "the result is not described"


def gaps_of_class(cls):
    listed = described(inspect.getdoc(cls), "Parameters", "Attributes")
    if dataclasses.is_dataclass(cls) or cls not in RETURNED:  # a user never builds the others
        taken = {name for name in inspect.signature(cls).parameters if name[0] != "_"}
        yield from (f"{name} is not described" for name in taken - listed)
    for name, function, is_property in members(cls):
        text = docstring(cls, name)
        if not text and name not in listed:
            yield f"{name} is not described"
        if not is_property:
            yield from (f"in {name}, {gap}" for gap in gaps_of_function(function, text))


def gaps(thing):
    if not thing.__doc__:
        return ["there is no docstring"]
    if not inspect.isclass(thing):
        return gaps_of_function(thing, inspect.getdoc(thing))
    return [] if issubclass(thing, Exception) else gaps_of_class(thing)


def test_every_public_name_describes_its_parameters_and_its_result():
    public = [*public_names(), *RETURNED]
    assert {"relabel", "Session", "Thresholds", "RuleSet"} <= {thing.__name__ for thing in public}
    found = [f"{thing.__name__}: {gap}" for thing in public for gap in gaps(thing)]
    assert not found, "\n".join(found)
