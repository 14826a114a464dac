"""Which files of a whole INCEpTION project are finished work."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import DocRelError
from .files.opening import DEFAULT_ENCODING, bare_name, format_suffix, open_text

_MANIFEST = re.compile(r"exportedproject\d*\.json")
_UNFINISHED = "Documents of an annotator or a curator that are not finished, and were skipped"
_CURATED = "Documents of an annotator that were skipped for the curated one"


def project_files(files: Sequence[Path]) -> dict[Path, str]:
    """Return the files that are no part of a project, and a project's annotated documents, each
    with the reason to skip it if there is one."""
    manifests = {file.parent: file for file in files if _MANIFEST.fullmatch(file.name)}
    if not manifests:
        return dict.fromkeys(files, "")
    members: dict[Path | None, list[Path]] = defaultdict(list)
    for file in files:
        members[next((own for own in file.parents if own in manifests), None)].append(file)
    chosen = dict.fromkeys(members[None], "")
    for folder, manifest in manifests.items():
        chosen |= _documents(manifest, members[folder])
    return dict(sorted(chosen.items()))


def _documents(manifest: Path, files: Sequence[Path]) -> dict[Path, str]:
    curation, annotation = (manifest.with_name(own) for own in ("curation", "annotation"))
    curating, working = _states(manifest)
    versions: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        is_work = file.parent.parent in (curation, annotation) and bare_name(file) != "INITIAL_CAS"
        if is_work and format_suffix(file) != ".txt":
            versions[file.parent.name].append(file)
    reasons: dict[Path, str] = {}
    for name, own in versions.items():
        curated = [file for file in own if file.parent.parent == curation]
        if curated and curating.get(name, "CURATION_FINISHED") == "CURATION_FINISHED":
            reasons |= {file: "" if file in curated else _CURATED for file in own}
            continue
        for file in own:
            is_done = file not in curated and _state(file, working[name]) == "FINISHED"
            reasons[file] = "" if is_done else _UNFINISHED
    if not reasons:
        raise DocRelError(
            f"{manifest}: this project has no documents in a format that can be read. Export it "
            "with UIMA CAS JSON as its secondary format."
        )
    if all(reasons.values()):
        raise DocRelError(
            f"{manifest}: no document of this project is marked as finished. Finish them, or "
            "unpack the export and give the files under annotation/ that are done."
        )
    return reasons


def _states(manifest: Path) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """Return the state of each document, and that of each annotator's work on it."""
    working: dict[str, dict[str, str]] = defaultdict(dict)
    try:
        with open_text(manifest, DEFAULT_ENCODING) as file:
            project: Any = json.load(file)
        for own in project.get("annotation_documents", ()):
            working[own["name"]][str(own["user"])] = own["state"]
        return {own["name"]: own["state"] for own in project.get("source_documents", ())}, working
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DocRelError(f"{manifest}: cannot read this ({error}). Export again.") from error


def _state(file: Path, by_user: dict[str, str]) -> str:
    """A file is named after its annotator, and some versions add a random number."""
    name = bare_name(file)
    users = [user for user in by_user if re.fullmatch(rf"{re.escape(user)}_*\d*", name)]
    return by_user[max(users, key=len)] if users else "FINISHED"
