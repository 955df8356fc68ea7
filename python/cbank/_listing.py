"""`cbank ls`, with its listing as objects. Their fields are the keys of its JSON."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._command import PathLike, build, run


@dataclass(frozen=True)
class Writer:
    function: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Variable:
    name: str
    symbol: str
    offset: int
    size: int
    initialised: bool
    readers: tuple[str, ...]
    direct_readers: tuple[str, ...]
    possible_readers: tuple[str, ...]
    writers: tuple[Writer, ...] | None
    """None where the host code is not known."""
    writing_kernels: tuple[str, ...]
    toolkit: bool


@dataclass(frozen=True)
class Image:
    """A module's code for one architecture."""

    arch: str
    relocatable: bool
    analysed: bool
    bank_bytes: int | None
    slack_bytes: int
    constants: tuple[Variable, ...]
    unresolved_readers: tuple[str, ...]


@dataclass(frozen=True)
class Module:
    file: str
    member: str | None
    source: str
    device_link: bool
    images: tuple[Image, ...]


@dataclass(frozen=True)
class Listing:
    modules: tuple[Module, ...]
    remarks: tuple[str, ...]
    svg: str = field(repr=False)
    """The map of constant memory, which a notebook shows."""

    def _repr_svg_(self) -> str:
        return self.svg


def ls(*paths: PathLike) -> Listing:
    """What fills the constant memory of binaries, packages or folders, and who reads and writes it."""
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "map.svg")
        document = run("ls", [f"--svg={picture}"], paths)
        svg = picture.read_text(encoding="utf-8")
    return build(
        Listing,
        document,
        svg=svg,
        modules=[
            build(Module, module, images=[_image(image) for image in module["images"]])
            for module in document["modules"]
        ],
    )


def _image(members: dict[str, Any]) -> Image:
    return build(Image, members, constants=[_variable(variable) for variable in members["constants"]])


def _variable(members: dict[str, Any]) -> Variable:
    writers = members["writers"]
    return build(Variable, members, writers=writers and [build(Writer, writer) for writer in writers])
