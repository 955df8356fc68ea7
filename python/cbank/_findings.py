"""`cbank check`, with its report as objects."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ._command import PathLike, build, run


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    role: str


@dataclass(frozen=True)
class Finding:
    """Its fields are the keys of the JSON report."""

    rule: str
    severity: Literal["error", "warning", "note"]
    symbol: str | None
    message: str
    file: str | None
    line: int | None
    evidence: tuple[tuple[str, ...], ...]
    """Rows of cells."""
    cause: str
    fix: str
    count: int
    related: tuple[Place, ...]
    binary: str | None
    also_in: tuple[str, ...]
    other_symbols: tuple[str, ...]

    def __str__(self) -> str:
        line = f"{self.severity}[{self.rule}]: {self.message}"
        return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


@dataclass(frozen=True)
class Cure:
    """One cure for all the calls of a binary that overwrite each other's values."""

    binary: str
    variables: tuple[str, ...]
    unsure: tuple[str, ...]
    """Those to leave out if threads share them on purpose."""
    command: str | None
    """For its users. In a script, `cbank.isolate()` does the same."""
    line: str
    """For its maintainers, unless a thread that has uploaded must see another thread's upload."""


@dataclass(frozen=True)
class Report:
    """A collection of findings."""

    findings: tuple[Finding, ...]
    cures: tuple[Cure, ...]
    remarks: tuple[str, ...]
    unchecked: tuple[str, ...]
    """What could not be checked. With any of it, no findings does not mean clean."""

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: int) -> Finding:
        return self.findings[index]


def check(
    *paths: PathLike,
    budget: int | str | None = None,
    ignore: str | Iterable[str] = (),
    baseline: PathLike | None = None,
) -> Report:
    """Finds faults in binaries, packages, folders or traces. The options are those of `cbank check`."""
    options = [
        f"--ignore={pattern}" for pattern in ([ignore] if isinstance(ignore, str) else ignore)
    ]
    if budget is not None:
        options.append(f"--budget={budget}")
    if baseline is not None:
        options.append(f"--baseline={os.fspath(baseline)}")
    document = run("check", options, paths)
    return build(
        Report,
        document,
        findings=[
            build(Finding, finding, related=[build(Place, place) for place in finding["related"]])
            for finding in document["findings"]
        ],
        cures=[build(Cure, cure) for cure in document["cures"]],
    )
