"""Write api.md from the docstrings."""

import inspect
import re
from pathlib import Path

import monoopt as mo
from monoopt import auditing, reduction, results, solvers
from monoopt._utils.docstrings import SHARED

LISTS = ["Parameters", "Returns", "Attributes", "Raises", "Warns", "See Also"]
PACKAGES = ["models", "roughsets", "baselines", "plot", "datasets", "inspection"]
RETURNED = [
    results.Relabelling, results.Regression, results.Probabilities, results.Intervals,
    reduction.Reduction, solvers.Solution, auditing.Audit,
]  # fmt: skip


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("monoopt")


def signature(function):
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def prose(thing):
    """A docstring in NumPy's style as Markdown, with its examples fenced."""
    return "\n\n".join(map(markdown, inspect.getdoc(thing).split("\n\n")))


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


def members(cls):
    for name in sorted(dir(cls)):
        member = inspect.getattr_static(cls, name)
        function = inspect.unwrap(getattr(member, "fget", None) or getattr(member, "func", member))
        public = not name.startswith("_") and inspect.isfunction(function) and is_ours(function)
        if public and function.__doc__:
            called = signature(function) if inspect.isfunction(member) else ""
            yield f"- `{name}{called}`: " + " ".join(
                inspect.getdoc(function).split("\n\n")[0].split()
            )


def entry(name, thing, called=True):
    lines = [f"### {name}", ""]
    if called and not (inspect.isclass(thing) and issubclass(thing, Exception)):
        lines += ["```text", f"{name}{signature(thing)}", "```", ""]
    lines += [prose(thing), ""]
    if inspect.isclass(thing) and (listed := list(members(thing))):
        lines += [*(line.replace("``", "`") for line in listed), ""]
    return lines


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
    for prefix, module in [("mo", mo), *((f"mo.{name}", getattr(mo, name)) for name in PACKAGES)]:
        lines += [f"## {prefix}", ""]
        names = getattr(module, "__all__", [name for name in dir(module) if name[0] != "_"])
        public = {name: getattr(module, name) for name in sorted(names)}
        for name in sorted(
            public, key=lambda name: (name.endswith(("Error", "Warning")), name[0].isupper())
        ):
            thing = public[name]
            shown_above = module is not mo and thing is getattr(mo, name, None)
            if callable(thing) and is_ours(thing) and not shown_above:
                lines += entry(f"{prefix}.{name}", thing)
    lines += ["## Results", ""]
    for cls in RETURNED:
        lines += entry(cls.__name__, cls, called=False)
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
