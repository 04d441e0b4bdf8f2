"""The formats of rough set programs, which declare directions: jMAF's ISF and ruleLearn's JSON."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from monoopt.errors import InputError, Parameter
from monoopt.files.delimited import DelimitedSheet
from monoopt.files.notation import MISSING, float_if_exact, tidy
from monoopt.files.sheet import (
    COMPRESSIONS,
    Declarations,
    Options,
    Sheet,
    numbered_lines,
    read_text,
    uncompressed,
)

_PREFERENCES = {"gain": 1, "cost": -1, "none": 0}
_ISF_ATTRIBUTE = re.compile(r"([-+]?)\s*(.+?)\s*:\s*(?:\[(.*)\]|\(.*?\))\W*(\w*).*")


def read_isf(content: str, options: Options) -> Sheet:
    """An attribute marked ``-`` is kept in the table, but given no direction."""
    names, rows, declared, section = [], {}, Declarations(), ""
    preferences: dict[str, int] = {}
    for line, text in numbered_lines(content, comment="#"):
        key, _, value = (part.strip() for part in text.rpartition(":"))
        if text.startswith("**"):
            section = text.strip("* ").upper()
        elif section == "EXAMPLES":
            rows[line] = re.split(r"\s*,\s*|\s+", text.removesuffix(","))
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
    return Sheet.of_rows(names, rows, declared, options)


def find_metadata(path: Path, options: Options) -> Path | None:
    """The ruleLearn attributes of a file: those named, or those beside it under the same name."""
    if options.metadata is not None:
        return Path(options.metadata)
    stem = uncompressed(path).stem.removesuffix(".data")
    endings = [kind + packed for packed in ("", *COMPRESSIONS) for kind in (".json", ".meta.json")]
    for beside in (path.parent / f"{stem}{ending}" for ending in endings):
        with suppress(InputError):  # some other file of that name
            if beside != path and beside.is_file() and _is_metadata(_read_json(beside, options)):
                return beside
    return None


def read_rulelearn(path: Path, text: str, metadata: Path | None, options: Options) -> Sheet:
    """Objects in CSV or JSON, with the JSON file that describes their attributes."""
    names, declared = _read_metadata(metadata, options) if metadata else ([], Declarations())
    sheet: Sheet
    if uncompressed(path).suffix.lower() != ".json":
        sheet = DelimitedSheet(text, (), options, names)
    else:
        objects = _parse_json(path, text)
        if _is_metadata(objects):
            cause = f"{path} describes ruleLearn attributes. Give the file of objects, with "
            raise InputError(cause, Parameter("metadata", str(path)), ".")
        if not isinstance(objects, list) or not all(isinstance(row, dict) for row in objects):
            raise InputError(f"{path} is not a table: it must be a list of objects, one per row.")
        sheet = Sheet.of_frame(pd.DataFrame(objects, dtype=object), options)
    sheet.declared, sheet.decimal = declared, sheet.decimal or "."
    if metadata:
        sheet.missing, sheet.sources = MISSING | {"*"}, [metadata]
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
    _, text = read_text(path, options)
    return _parse_json(path, text)


def _parse_json(path: Path, text: str) -> Any:
    try:
        return json.loads(text, parse_float=float_if_exact)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
