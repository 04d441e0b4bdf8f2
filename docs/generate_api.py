"""Write api.md from the docstrings."""

import inspect
import re
from functools import cached_property
from itertools import groupby
from pathlib import Path

import monoopt as mo
from monoopt import auditing, reduction, results, solvers
from monoopt._utils.docstrings import SHARED
from monoopt.auditing.models import MonotonicityCheck
from monoopt.decisions.counterfactual import Counterfactual
from monoopt.estimators.isotonic import Interval

LISTS = ["Parameters", "Returns", "Attributes", "Raises", "Warns", "See Also"]
RETURNED = [
    results.Relabelling, results.Regression, results.Probabilities, results.Intervals,
    reduction.Reduction, solvers.Solution, auditing.Audit, MonotonicityCheck, Counterfactual,
    Interval,
]  # fmt: skip


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("monoopt")


def public_names(prefix="mo", module=mo):
    """Every function and class that is reached from a module, under its shortest name."""
    names = getattr(module, "__all__", [name for name in dir(module) if name[0] != "_"])
    names = sorted(names, key=lambda n: (n.endswith(("Error", "Warning")), n[0].isupper(), n))
    public = {f"{prefix}.{name}": getattr(module, name) for name in names}
    found = {thing: name for name, thing in public.items() if callable(thing) and is_ours(thing)}
    for name, thing in public.items():
        if inspect.ismodule(thing) and thing.__name__.startswith("monoopt"):
            found = found | public_names(name, thing) | found
    return found


def members(cls):
    """The public methods and properties of a class, inherited ones too, each as its function."""
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        inner = (getattr(member, part, None) for part in ["fget", "func", "fn", "__func__"])
        function = next(filter(None, inner), member)
        if name[0] != "_" and inspect.isfunction(function) and is_ours(inspect.unwrap(function)):
            yield name, function, isinstance(member, property | cached_property)


def docstring(cls, name):
    """The docstring of a member, or else of the one that it overrides."""
    docs = (vars(base)[name].__doc__ for base in cls.__mro__ if name in vars(base))
    return inspect.cleandoc(next(filter(None, docs), ""))


def signature(function):
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters))


def prose(text):
    """A docstring in NumPy's style as Markdown, with its examples fenced."""
    return "\n\n".join(map(markdown, text.split("\n\n")))


def markdown(paragraph):
    if section := re.match(r"([A-Z][A-Za-z ]+)\n-{3,}\n", paragraph):
        title, body = section[1], paragraph[section.end() :]
        return f"**{title}**\n\n{definitions(body) if title in LISTS else markdown(body)}"
    if paragraph.startswith(">>>"):
        return f"```pycon\n{paragraph}\n```"
    return paragraph.replace("``", "`")


def definitions(body):
    """The entries of a section such as Parameters, as a list. Shared ones stand at the top."""
    shared = [name for name, text in SHARED.items() if f"\n{text}\n" in f"\n{body}\n"]
    lines = []
    if shared:
        names = ", ".join(f"`{name}`" for name in shared)
        lines.append(f"- {names}: see [shared parameters](#shared-parameters).")
    entries = re.split(r"\n(?=\S)", body)
    return "\n".join(lines + [definition(text) for text in entries if text not in SHARED.values()])


def definition(entry):
    head, _, description = entry.partition("\n")
    name, _, kind = head.partition(" : ")
    line = f"- `{name}` ({kind}):" if kind else f"- `{name}`:"
    return " ".join([line, *description.replace("``", "`").split()])


def heading(name, thing, called):
    call = ["```text", f"{name}{signature(thing)}", "```", ""] if called else []
    return [f"### {name}", "", *call, prose(inspect.getdoc(thing)), ""]


def entry(name, thing, written):
    """The lines on a name. A method that ``written`` already holds gets a link to that place."""
    if not inspect.isclass(thing):
        return heading(name, thing, called=True)
    lines = heading(name, thing, called=thing not in RETURNED and not issubclass(thing, Exception))
    properties, links, methods = [], [], []
    for member, function, is_property in members(thing):
        text = docstring(thing, member)
        if is_property:
            properties += [definition(f"{member}\n{text}")] if text else []
        elif (member, text) in written:
            links.append(f"[`{member}`](#{written[member, text]})")
        else:
            title = f"{thing.__name__}.{member}"
            written[member, text] = title.replace(".", "").lower()
            call = f"`{member}{signature(function)}`"
            methods += [f"#### {title}", "", call, "", prose(text), ""]
    if properties:
        lines += ["**Properties**", "", *properties, ""]
    if links:
        lines += [f"These methods are shared with a class above: {', '.join(links)}.", ""]
    return lines + methods


def page():
    lines = [
        "# API reference",
        "",
        "Written from the docstrings by `python docs/generate_api.py`.",
        "",
        "## Shared parameters",
        "",
        *map(definition, SHARED.values()),
        "",
    ]
    written = {}
    by_package = groupby(public_names().items(), lambda item: item[1].rpartition(".")[0])
    for package, names in by_package:
        lines += [f"## {package}", ""]
        for thing, name in names:
            lines += entry(name, thing, written)
    lines += ["## Results", ""]
    for cls in RETURNED:
        lines += entry(cls.__name__, cls, written)
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
