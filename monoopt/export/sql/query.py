"""The nested queries: the cells, the sums of the parts, the scores, and what follows from them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from monoopt.data import Cells
from monoopt.errors import InputError, LimitError, Parameter, first_few
from monoopt.export.sql.inputs import Input
from monoopt.export.sql.literals import double, identifier, labels
from monoopt.rules import Ramp, Rule, RuleSet

DIALECTS = ("standard", "sqlite")
MOST_CLASSES = 50  # the statement grows with their square, and for a vote with their cube
LONGEST_SUM = 200  # terms in a row; SQLite and DuckDB refuse expressions that are 1,000 deep
INDENT = "  "


class Scoring(NamedTuple):
    """How an estimator gets from its ``rules`` to a prediction.

    The class is the count of the scores from ``cutoff`` on, or without one the highest vote.
    ``stand_ins`` take the place of unknown cells; if ``strict``, a first gap or code is refused.
    """

    rules: RuleSet
    cutoff: float | None
    stand_ins: dict[int, Cells]
    strict: bool


def select(scoring: Scoring, table: Sequence[str], keep: Sequence[Hashable], dialect: str) -> str:
    """The statement that scores the ``table``, whose name is given in its parts."""
    rules = scoring.rules
    used = {j: column for j, column in enumerate(rules.schema.columns) if column.used}
    _check_request(rules, table, dialect)
    _refuse_alike([column.name for column in used.values()])
    prefix = "_"  # of the statement's own names, where they stand beside the user's
    while any(str(column.name).startswith(prefix) for column in used.values()):
        prefix += "_"
    inputs = {
        j: Input(column, prefix, scoring.stand_ins.get(j), dialect, scoring.strict)
        for j, column in used.items()
    }
    kept = [identifier(f"{prefix}kept {place}") for place in range(len(keep))]
    readable = identifier(f"{prefix}readable")
    scores = [f"score_{k}" for k in range(1, len(rules.intercepts) + 1)]
    several = len(scores) > 1

    cells = [f"t.{identifier(name)} AS {alias}" for name, alias in zip(keep, kept, strict=True)]
    cells += [field for column in inputs.values() for field in column.fields()]
    cells.append(f"{_unless([column.unreadable() for column in inputs.values()])} AS {readable}")
    known = _unless([f"{readable} = 0", *(column.refusal() for column in inputs.values())])

    query = _query(cells, f"{'.'.join(map(identifier, table))} AS t")
    query = _around(query, "cells", [*kept, f"{known} AS known", *_sums(rules, inputs)])
    query = _around(query, "sums", [*kept, "known", *_scores(rules)], once=several)
    if rules.link == "logit":
        fields = [*kept, "known", *scores]
        query = _around(query, "scores", [*fields, *_ranks(scores)], once=several)
        query = _around(query, "ranks", [*fields, *_probabilities(scores)], once=several)

    outputs = _outputs(scoring, scores)
    if taken := [name for name in keep if str(name).casefold() in map(str.casefold, outputs)]:
        cause = f" names {first_few(taken)}, but the statement makes a column of that name itself."
        raise InputError(Parameter("keep"), cause)
    fields = [f"{alias} AS {identifier(name)}" for name, alias in zip(keep, kept, strict=True)]
    for name, value in outputs.items():
        fields.append(f"CASE WHEN known = 1 THEN {value} END AS {identifier(name)}")
    return "\n".join(_around(query, "scored", fields))


def _check_request(rules: RuleSet, table: Sequence[str], dialect: str) -> None:
    if dialect not in DIALECTS:
        cause = f" must be one of {first_few(DIALECTS)}, not {dialect!r}."
        raise InputError(Parameter("dialect"), cause)
    if not table or not all(isinstance(part, str) and part for part in table):
        raise InputError(Parameter("table"), " must be a name, or a schema and a name.")
    if len(rules.intercepts) >= MOST_CLASSES:
        raise LimitError(f"SQL is written for at most {MOST_CLASSES} classes.")


def _unless(faults: list[str | None]) -> str:
    """0 if any of these tests holds, and else 1."""
    cases = " ".join(f"WHEN {fault} THEN 0" for fault in faults if fault)
    return f"CASE {cases} ELSE 1 END" if cases else "1"


def _outputs(scoring: Scoring, scores: list[str]) -> dict[str, str]:
    """The statement's columns, by name."""
    outputs = {"predicted": _prediction(scoring, scores)}
    if scoring.rules.classes is None:
        return outputs | {"score": scores[0]}
    classes = scoring.rules.classes.values
    if scoring.rules.link == "logit":
        at_least = ["1", *(f"at_least_{k}" for k in range(1, len(classes))), "0"]
        for k, label in enumerate(classes):
            outputs[f"probability_{label}"] = f"{at_least[k]} - {at_least[k + 1]}"
    for label, score in zip(classes[1:], scores, strict=True):
        outputs[f"score_at_least_{label}"] = score
    return outputs


def _refuse_alike(names: list[Hashable]) -> None:
    counts = Counter(str(name).casefold() for name in names)
    if alike := [name for name in names if counts[str(name).casefold()] > 1]:
        raise InputError(f"SQL cannot tell the columns {first_few(alike)} apart. Rename one.")


def _query(fields: Sequence[str | list[str]], source: str) -> list[str]:
    """Lines are kept in lists until the end, since a line break may also lie within quotes."""
    lines = ["SELECT"]
    for place, field in enumerate(fields, start=1):
        *first, last = [field] if isinstance(field, str) else field
        comma = "," if place < len(fields) else ""
        lines += [INDENT + line for line in [*first, last + comma]]
    return [*lines, f"FROM {source}"]


def _around(
    inner: list[str], alias: str, fields: Sequence[str | list[str]], once: bool = False
) -> list[str]:
    """A query of another. If ``once``, SQLite must not copy its fields into each of their uses."""
    fields = [*fields, "ROW_NUMBER() OVER () AS computed_once"] if once else fields
    return [*_query(fields, "("), *(INDENT + line for line in inner), f") AS {alias}"]


def _sums(rules: RuleSet, inputs: dict[int, Input]) -> list[list[str]]:
    """The shared parts and those of each score, added in the same order as in Python."""
    terms: dict[int | None, list[str]] = {k or None: [] for k in range(len(rules.intercepts) + 1)}
    for part in rules.parts:
        terms[part.threshold].append(_term(part, inputs))
    return [_sum(terms[k], f"own_{k}" if k else "shared") for k in terms]


def _term(part: Rule | Ramp, inputs: dict[int, Input]) -> str:
    if isinstance(part, Ramp):
        return f"{double(part.weight)} * {inputs[part.column].ramp(part)}"
    tests = " AND ".join(inputs[test.column].test(test) for test in part.conditions)
    return f"CASE WHEN {tests} THEN {double(part.vote)} ELSE 0 END" if tests else double(part.vote)


def _sum(terms: list[str], name: str) -> list[str]:
    lines = ["(0"]
    for place, term in enumerate(terms):
        if place and place % LONGEST_SUM == 0:
            lines.append(") + (0")
        lines.append(f"{INDENT}+ {term}")
    return [*lines, f") AS {name}"] if terms else [f"0 AS {name}"]


def _scores(rules: RuleSet) -> list[str]:
    numbered = enumerate(rules.intercepts, start=1)
    return [f"own_{k} + shared + {double(base)} AS score_{k}" for k, base in numbered]


def _ranks(scores: list[str]) -> list[str]:
    """The place of each score but the last, from the highest. Of equals, the earlier is first."""
    fields = []
    for k, score in enumerate(scores[:-1], start=1):
        ahead = _count(scores[:k], f">= {score}"), _count(scores[k:], f"> {score}")
        fields.append(f"{' + '.join(ahead)} AS rank_{k}")
    return fields


def _probabilities(scores: list[str]) -> list[str]:
    """P(y >= k), from the k-th highest score, since scores can cross."""
    cases = " ".join(f"WHEN rank_{k} THEN {score}" for k, score in enumerate(scores[:-1], start=1))
    fields = []
    for k in range(1, len(scores) + 1):
        highest = f"CASE {k} {cases} ELSE {scores[-1]} END" if cases else scores[0]
        fields.append(f"1 / (1 + EXP(-{highest})) AS at_least_{k}")
    return fields


def _count(scores: list[str], test: str) -> str:
    return " + ".join(f"CASE WHEN {score} {test} THEN 1 ELSE 0 END" for score in scores)


def _prediction(scoring: Scoring, scores: list[str]) -> str:
    rules = scoring.rules
    if rules.classes is None:
        return f"EXP({scores[0]})" if rules.link == "log" else scores[0]
    lowest, *higher = labels(rules.classes.values)
    if not higher:
        return lowest
    if scoring.cutoff is not None:
        cases = " ".join(f"WHEN {k} THEN {label}" for k, label in enumerate(higher, start=1))
        return f"CASE {_count(scores, f'>= {double(scoring.cutoff)}')} {cases} ELSE {lowest} END"
    # The vote goes to the highest class that no lower class beats.
    wins = [
        " AND ".join(f"{' + '.join(scores[lower:k])} >= 0" for lower in range(k))
        for k in range(1, len(scores) + 1)
    ]
    cases = " ".join(f"WHEN {wins[k]} THEN {higher[k]}" for k in reversed(range(len(wins))))
    return f"CASE {cases} ELSE {lowest} END"
