"""Formats that declare their columns: Weka's ARFF, jMAF's ISF, and ruleLearn's JSON."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from monoopt.errors import InputError
from monoopt.files.delimited import BYTE_ORDER_MARK, DelimitedSheet
from monoopt.files.notation import tidy
from monoopt.files.sheet import Declarations, Options, Sheet, read_text

_PREFERENCES = {"gain": 1, "cost": -1, "none": 0}
_ARFF_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(.*)""", re.I)
_ISF_ATTRIBUTE = re.compile(r"([-+]?)\s*(.+?)\s*:\s*(?:\[(.*)\]|\(.*?\))\W*(\w*).*")


def read_arff(path: Path, options: Options) -> Sheet:
    """A nominal attribute lists its values, but Weka gives their order no meaning."""
    names, declared = [], Declarations(ordered=False)
    lines = _lines(path, options, comment="%")
    for line, text in lines:
        if attribute := _ARFF_ATTRIBUTE.fullmatch(text):
            name, kind = tidy(attribute[1] or attribute[2] or attribute[3]), attribute[4]
            names.append(name)
            if kind.startswith("{"):
                declared.domains[name] = list(map(tidy, _arff_cells(kind[1 : kind.rfind("}")])))
        elif text.lower().startswith("@data"):
            break
        elif not text.lower().startswith("@relation"):
            raise InputError(f"Line {line} is not @relation, @attribute or @data: {text[:40]!r}.")
    rows = ((line, _arff_row(line, text)) for line, text in lines)
    return _sheet(names, rows, declared, options)


def _arff_row(line: int, text: str) -> list[str]:
    if text.startswith("{"):
        raise InputError(f"Line {line} is a sparse row. Convert it with Weka's SparseToNonSparse.")
    return _arff_cells(text)


def _arff_cells(text: str) -> list[str]:
    quote = re.search("['\"]", text)
    if quote is None:
        return text.split("," if "," in text else None)
    return next(csv.reader([text], quotechar=quote[0], escapechar="\\", skipinitialspace=True))


def read_isf(path: Path, options: Options) -> Sheet:
    """An attribute marked ``-`` is kept in the table, but given no direction."""
    names, rows, declared, section = [], [], Declarations(), ""
    preferences: dict[str, int] = {}
    for line, text in _lines(path, options, comment="#"):
        key, _, value = (part.strip() for part in text.rpartition(":"))
        if text.startswith("**"):
            section = text.strip("* ").upper()
        elif section == "EXAMPLES":
            rows.append((line, re.split(r"\s*,\s*|\s+", text.removesuffix(","))))
        elif section == "PREFERENCES" and value.lower() in _PREFERENCES:
            preferences[tidy(key)] = _PREFERENCES[value.lower()]
        elif section == "ATTRIBUTES" and (attribute := _ISF_ATTRIBUTE.fullmatch(text)):
            sign, name, domain, role = map(tidy, attribute.groups())
            names.append(name)
            if domain:
                declared.domains[name] = list(map(tidy, domain.split(",")))
            if sign != "-" and role.lower() == "decision":
                declared.target = name
            elif sign != "-" and role.lower() != "description":
                declared.directions[name] = 0
        elif section == "ATTRIBUTES" and key.lower() == "decision":
            declared.target = tidy(value)
        elif section in ("", "ATTRIBUTES", "PREFERENCES"):
            raise InputError(f"Line {line} is not an ISF declaration: {text[:40]!r}.")
    if unknown := [name for name in preferences if name not in names]:
        raise InputError(f"**PREFERENCES names {unknown[0]!r}, which is not in **ATTRIBUTES.")
    declared.directions = {
        name: preferences.get(name, 0) for name in declared.directions if name != declared.target
    }
    declared.target_direction = preferences.get(declared.target or "", 0)
    return _sheet(names, rows, declared, options)


def find_metadata(path: Path, options: Options) -> Path | None:
    """The ruleLearn attributes of a file: those named, or those beside it under the same name."""
    if options.metadata is not None:
        return Path(options.metadata)
    stem = path.stem.removesuffix(".data")
    for beside in (path.parent / f"{stem}.json", path.parent / f"{stem}.meta.json"):
        try:
            if beside != path and beside.is_file() and _is_metadata(_read_json(beside, options)):
                return beside
        except InputError:  # some other file of that name
            continue
    return None


def read_rulelearn(path: Path, metadata: Path | None, options: Options) -> Sheet:
    """Objects in CSV or JSON, with the JSON file that describes their attributes."""
    names, declared = _read_metadata(metadata, options) if metadata else ([], Declarations())
    sheet: Sheet
    if path.suffix.lower() != ".json":
        sheet = DelimitedSheet(read_text(path, options), (), options, names)
    else:
        objects = _read_json(path, options)
        if _is_metadata(objects):
            raise InputError(
                f"{path} describes ruleLearn attributes. Give the file of objects, with "
                f"{options.spell('metadata', str(path))}."
            )
        if not isinstance(objects, list) or not all(isinstance(row, dict) for row in objects):
            raise InputError(f"{path} is not a table: it must be a list of objects, one per row.")
        sheet = Sheet.of_frame(pd.DataFrame(objects, dtype=object), options)
    sheet.declared, sheet.decimal = declared, sheet.decimal or "."
    return sheet


def _read_metadata(path: Path, options: Options) -> tuple[list[str], Declarations]:
    attributes = _read_json(path, options)
    if not _is_metadata(attributes):
        raise InputError(f"{path} is not a list of ruleLearn attributes.")
    names, declared = [tidy(attribute["name"]) for attribute in attributes], Declarations()
    for name, attribute in zip(names, attributes, strict=True):
        if isinstance(attribute.get("domain"), list):
            declared.domains[name] = list(map(tidy, attribute["domain"]))
        if "identifierType" in attribute or str(attribute.get("active")).lower() == "false":
            continue
        preference = str(attribute.get("preferenceType", "none")).lower()
        if preference not in _PREFERENCES:
            raise InputError(f"{path}: {name!r} must be gain, cost or none, not {preference!r}.")
        role = str(attribute.get("type", "condition")).lower()
        if role == "condition":
            declared.directions[name] = _PREFERENCES[preference]
        elif role == "decision":
            if declared.target is not None:
                raise InputError(f"{path} has two active decisions, {declared.target} and {name}.")
            declared.target, declared.target_direction = name, _PREFERENCES[preference]
    return names, declared


def _is_metadata(content: Any) -> bool:
    return (
        isinstance(content, list)
        and all(isinstance(attribute, dict) and "name" in attribute for attribute in content)
        and any("preferenceType" in attribute for attribute in content)
    )


def _read_json(path: Path, options: Options) -> Any:
    try:
        return json.loads(read_text(path, options).removeprefix(BYTE_ORDER_MARK))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def _lines(path: Path, options: Options, comment: str) -> Iterator[tuple[int, str]]:
    """The lines that say something, each with its number."""
    lines = read_text(path, options).removeprefix(BYTE_ORDER_MARK).split("\n")
    for line, text in enumerate(map(str.strip, lines), start=1):
        if text and not text.startswith(comment):
            yield line, text


def _sheet(
    names: list[str],
    rows: Iterable[tuple[int, list[str]]],
    declared: Declarations,
    options: Options,
) -> Sheet:
    lines, cells = [], []
    for line, row in rows:
        if len(row) != len(names):
            raise InputError(
                f"Line {line} has {len(row)} values, but {len(names)} attributes are declared."
            )
        lines.append(line)
        cells += row
    table = np.array(cells, dtype=object).reshape(len(lines), len(names))
    sheet = Sheet.of_frame(pd.DataFrame(table, None, names, object), options, np.array(lines))
    sheet.declared, sheet.decimal = declared, options.decimal or "."
    return sheet
