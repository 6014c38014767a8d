"""Settings as nested tables: reading them from TOML, laying one over another, and checking them against a dataclass."""

import dataclasses
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec

from knockback.errors import UserError, require_known
from knockback.storage import read_text

Table = dict[str, Any]
Kind = TypeVar("Kind")
SLIPS = {  # what a line that fails may hold, and what to do about it
    r'"[^"]*\\': "Put a Windows path in single quotes, or write it with /.",
    "[\u2018\u2019\u201c\u201d]": "Use straight quotes, not curly ones.",
    "\u00a0": "It has a no-break space; type that again.",
    r"=\s*(True|False)\b": "Write true and false in lower case.",
    r"=\s*\d+,\d": "Write a fraction with a point, and a list in [ ].",
    r"=\s*([^\W\d]|[^\"'#]*@)": "Put text, and a schedule, in quotes.",
}


def read_table(path: Path) -> Table:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        advice = next((advice for slip, advice in SLIPS.items() if re.search(slip, line)), "")
        raise UserError(f"{path} is not valid TOML: {error}. {advice}".rstrip()) from None


def merged(*tables: Mapping[str, Any]) -> Table:
    result: Table = {}
    for table in tables:
        for key, value in table.items():
            both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
            result[key] = merged(result[key], value) if both else value
    return result


def converted(table: Table, kind: type[Kind]) -> Kind:
    _refuse_unknown(table, kind, "")
    try:
        return msgspec.convert(table, kind, dec_hook=lambda kind, value: kind(value))
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        raise UserError(f"The setting {place.rstrip('`')} is wrong: {problem.replace('`', '')}.") from None


def _refuse_unknown(table: Table, kind: Any, prefix: str) -> None:
    fields = {field.name: field.type for field in dataclasses.fields(kind)}
    for name, value in table.items():
        nested = [
            f"{group}.{name}" for group, inner in fields.items() if name in getattr(inner, "__dataclass_fields__", ())
        ]
        if name not in fields and nested:
            raise UserError(f"Unknown setting {name!r}. Did you mean {' or '.join(map(repr, nested))}?")
        require_known("setting", prefix + name, [prefix + field for field in fields])
        if dataclasses.is_dataclass(fields[name]) and isinstance(value, dict):
            _refuse_unknown(value, fields[name], f"{prefix}{name}.")
        elif get_origin(fields[name]) is dict and dataclasses.is_dataclass(inner := get_args(fields[name])[1]):
            for key, entry in value.items() if isinstance(value, dict) else ():
                _refuse_unknown(entry if isinstance(entry, dict) else {}, inner, f"{prefix}{name}.{key}.")
