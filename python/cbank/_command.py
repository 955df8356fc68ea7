"""Runs the `cbank` command for its JSON."""

import dataclasses
import json
import os
import subprocess
from collections.abc import Sequence
from typing import Any, TypeVar

from ._errors import InputError
from ._paths import COMMAND

PathLike = str | os.PathLike[str]
T = TypeVar("T")


def run(name: str, options: Sequence[str], paths: Sequence[PathLike]) -> dict[str, Any]:
    """Raises if any file could not be read, so that a part never passes for the whole."""
    try:
        done = subprocess.run(
            [COMMAND, name, "--format=json", *options, "--", *map(os.fsdecode, paths)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except (OSError, TypeError, ValueError) as problem:
        raise InputError(f"cbank.{name}: {problem}") from problem
    # Status 2 without a message is for a `not-analysed` warning, which the document has.
    if done.returncode not in (0, 1) and (done.returncode != 2 or done.stderr):
        cause = done.stderr.decode(errors="replace").strip().replace("cbank: ", "")
        raise InputError(
            f"cbank.{name}: {cause or f'the command ended with status {done.returncode}'}"
        )
    document: dict[str, Any] = json.loads(done.stdout)
    return document


def build(kind: type[T], members: dict[str, Any], **built: object) -> T:
    """A dataclass from the JSON members of its fields' names, with tuples for lists."""
    fields = dataclasses.fields(kind)  # type: ignore[arg-type]
    return kind(**{field.name: _frozen((members | built)[field.name]) for field in fields})


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
