"""The library's messages in the command's terms: options for parameters, and lines for rows."""

import shlex
from dataclasses import dataclass, field, replace
from typing import Any

from monoopt.errors import Advice, Parameter, Rows

# What to say in place of advice that only suits Python. Other topics keep their words.
_ADVICE = {
    "class order": "List them from lowest to highest with --classes.",
    "continuous target": "Cut it into classes, as in --quantiles 4.",
    "implicit order": "monoopt relabel with --solver mincut needs none.",
    "wrong direction": "Reverse the direction, make the column --free, or leave it out.",
    "python only": "",
}


@dataclass
class Wording:
    """What the messages of one run need to know of its file, once that is open."""

    sheet: Any = None
    columns: dict[str, Any] = field(default_factory=dict)  # those given as y and sample_weight

    def of(self, message: Exception | str) -> str:
        text = "".join(map(self._part, getattr(message, "parts", [message]))).strip()
        return text[0].upper() + text[1:] if text.startswith("the ") else text

    def _part(self, part: Any) -> str:
        if type(part) is Rows and self.sheet is not None:
            lines = self.sheet.lines[part.names] if part.by_position else part.names
            return str(replace(self.sheet.where(0), names=lines))
        if isinstance(part, Parameter) and part.name in self.columns:
            role = "target" if part.name == "y" else "weight"
            return f"the {role} {self.columns[part.name]!r}"
        if isinstance(part, Parameter):
            return _option(part)
        return _ADVICE.get(part.topic, part.text) if isinstance(part, Advice) else str(part)


def _option(parameter: Parameter) -> str:
    name = "class-size" if parameter.name == "class_sizes" else parameter.name.replace("_", "-")
    value = parameter.value
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    if parameter.name == "decimal":  # bare, it would pass for the sentence's own punctuation
        return f"--decimal {value!r}"
    return f"--{name} {f'{value:g}' if isinstance(value, float) else shlex.quote(str(value))}"
