"""Writing workflows as JSON, or as a table with a row for each action or each material."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ..formats.files.opening import create_text, format_suffix
from ..formats.table import cell
from .actions import ROLES
from .materials import Json
from .measures import SETTINGS

DELIMITERS = {".csv": ",", ".tsv": "\t"}
_LINKS = ("depends_on", "repeats", "concurrent_with")
_ACTION_COLUMNS = (
    *("doc_id", "number", "step", "verb", "negated", "condition", *ROLES.values()),
    *(f"{kind}{part}" for kind in SETTINGS for part in ("", "_value", "_unit")),
    *("other_settings", "produces", *_LINKS, "sentence", "start", "end"),
)
_MATERIAL_COLUMNS = ("doc_id", "name", "concentration", "total", "unit", "actions")


def write_workflows(workflows: Iterable[Json], path: Path) -> None:
    if format_suffix(path) in DELIMITERS:
        _write_table(workflows, path, _ACTION_COLUMNS, _action_rows)
        return
    with create_text(path) as file:
        file.write("[")
        for number, workflow in enumerate(workflows):
            file.write(
                "," * bool(number) + "\n" + json.dumps(workflow, indent=1, ensure_ascii=False)
            )
        file.write("\n]\n")


def write_materials(workflows: Iterable[Json], path: Path) -> None:
    _write_table(workflows, path, _MATERIAL_COLUMNS, _material_rows)


def in_words(thing: Json) -> str:
    """Return a thing with its quantities, as in "5 ml 70% ethanol"."""
    quantities = (
        own["text"] for own in (thing["amount"], thing["concentration"], *thing["measures"]) if own
    )
    measured = " ".join(own for own in quantities if own not in thing["text"])
    # The thing may be its own unit, as in "10^6 cells".
    words = measured if measured.endswith(f" {thing['text']}") else f"{measured} {thing['text']}"
    words = words.strip()
    if parts := thing.get("contains"):
        words += f" (with {', '.join(map(in_words, parts))})"
    return " or ".join([words, *map(in_words, thing.get("alternatives", ()))])


def _write_table(
    workflows: Iterable[Json],
    path: Path,
    columns: Sequence[str],
    rows: Callable[[Json], Iterator[Json]],
) -> None:
    with create_text(path) as file:
        writer = csv.writer(file, delimiter=DELIMITERS[format_suffix(path)], lineterminator="\n")
        writer.writerow(columns)
        for workflow in workflows:
            for row in ({"doc_id": workflow["id"]} | own for own in rows(workflow)):
                writer.writerow(_cell(row.get(column)) for column in columns)


def _action_rows(workflow: Json) -> Iterator[Json]:
    for action in workflow["actions"]:
        settings = action["settings"]
        row = action | {role: [*map(in_words, action[role])] for role in ROLES.values()}
        row |= {"produces": [own["text"] for own in action["produces"]]}
        row |= {"other_settings": [own["text"] for own in settings["other"]]}
        for kind in SETTINGS:
            row[kind] = [own["text"] for own in settings[kind]]
            row |= {
                f"{kind}_{part}": own[part]
                for own in settings[kind][:1]
                for part in ("value", "unit")
            }
        yield row


def _material_rows(workflow: Json) -> Iterator[Json]:
    for material in workflow["materials"]:
        row = material | {"concentration": (material["concentration"] or {}).get("text")}
        for total in material["totals"] or [{}]:
            yield row | {"total": total.get("value"), "unit": total.get("unit")}


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    return cell(value) if isinstance(value, str) else value
