"""A reader who does to a program just what a fix says, and knows nothing else of it.

Each remedy is chosen by the fix's own words, and takes the names from them.
"""

import re
from dataclasses import dataclass, field

DECLARATION = r"(?m)^((?:static |extern |inline )*)(__constant__|__device__) (.*?) ?\b{}((?:\[.*?\])*)(?: = (.*))?;$"
LAUNCH = re.compile(r"<<<[^,]*,[^,]*,[^,]*, ([^>]*)>>>")
UPLOAD = re.compile(r"(?:GPU_OK\()?cudaMemcpyToSymbol\w*\(.*?\);")
REMEDIES = []


@dataclass
class Program:
    files: dict[str, str]
    flags: list[str] = field(default_factory=list)
    package: str = ""  # For pkg-config.
    command: str = "./app"

    def replace(self, pattern, by):
        count = 0
        for name, text in self.files.items():
            self.files[name], more = re.subn(pattern, by, text)
            count += more
        assert count > 0, f"nothing matches {pattern}"

    def replace_in_line(self, place, pattern, by):
        """The line keeps its number. `place` begins as "main.cu:24"."""
        name, number = re.match(r"(.*?):(\d+)", place).groups()
        lines = self.files[name].split("\n")
        lines[int(number) - 1], count = re.subn(pattern, by, lines[int(number) - 1], count=1)
        assert count == 1, f"nothing at {place} matches {pattern}"
        self.files[name] = "\n".join(lines)

    def include(self, name, header):
        self.files[name] = f"#include <{header}>\n{self.files[name]}"

    def declare_once(self, qualified, spell):
        """Leaves one declaration, in a header. Returns it as it was, and the header's name."""
        pattern = re.compile(DECLARATION.format(qualified.split("::")[-1]))
        homes = [name for name, text in self.files.items() if pattern.search(text)]
        old = pattern.search(self.files[homes[0]])
        if homes[0].endswith(".cuh"):
            self.replace(pattern, lambda _: spell(old))
            return old, homes[0]
        header = f"{qualified}.cuh"
        self.replace(pattern, f'#include "{header}"')
        self.files[header] = spell(old) + "\n"
        return old, header


def remedy(words):
    def add(function):
        REMEDIES.append((re.compile(words, re.DOTALL), function))
    return add


def names_in(text):
    return re.split(r", | and ", text)


def place_of(finding, deed):
    return next(row[3] for row in finding["evidence"] if row[0].startswith(deed))


@remedy(r"declare (.*) once, in a header, with CBANK_CONSTANT, and link .*cbank::cbank\.\n"
        r"Replace each (\w+) of .* by (\S+), and its Async form by (\S+?)\.?$")
def _(program, _finding, names, call, blocking, queued):
    for qualified in names_in(names):
        name = qualified.split("::")[-1]
        _, header = program.declare_once(
            qualified, lambda old, name=name: f"CBANK_CONSTANT({old[3]}{old[4]}, {name}{', ' + old[5] if old[5] else ''});")
        program.include(header, "cbank/cbank.hpp")
        program.replace(rf"{call}(Async)?(?=\([\w:]*\b{name},)", lambda old: queued if old[1] else blocking)
    program.package = "cbank"


@remedy(r"define (.*) in one \.cu file, declare \w+ extern in a header, and build with (\S+)$")
def _(program, _finding, names, flag):
    for qualified in names_in(names):
        space, _, name = qualified.rpartition("::")
        old, header = program.declare_once(qualified, lambda old, name=name: f"extern {old[2]} {old[3]} {name}{old[4]};")
        definition = f"{old[2]} {old[3]} {name}{old[4]}{' = ' + old[5] if old[5] else ''};"
        home = next(file for file, text in program.files.items() if file.endswith(".cu") and header in text)
        program.files[home] += f"namespace {space} {{ {definition} }}\n" if space else definition + "\n"
    program.flags.append(flag)


@remedy(r"As its maintainer, include <(\S+)>, link cbank::banks, and give the class this member:\n(.*)\n"
        r"Then begin its constructor, and each method that uploads or launches, with:\n(.*)$")
def _(program, _finding, header, member, scope):
    home = next(name for name, text in program.files.items() if " private:" in text)
    program.include(home, header)
    program.replace(r" private:", lambda old: f"{old[0]}\n{member}")
    program.replace(r"(?m)^.*\b[A-Z]\w*::\w+\(.*\{$", lambda old: f"{old[0]}\n{scope}")
    program.package = "cbank-banks"


@remedy(r"drop const from the declaration of (\S+)$")
def _(program, _finding, name):
    program.replace(DECLARATION.format(name), lambda old: old[0].replace("const ", ""))


@remedy(r"declare (\S+) with (__align__\(\d+\))$")
def _(program, _finding, name, alignment):
    program.replace(DECLARATION.format(name), lambda old: f"{alignment} {old[0]}")


@remedy(r"declare (\S+) __device__|move large tables to CBANK_TABLE or __device__ memory")
def _(program, finding, name):
    program.replace(DECLARATION.format(name or finding["symbol"]),
                    lambda old: old[0].replace("__constant__", "__device__"))


@remedy(r"pass the variable itself, without (quotes|&)$")
def _(program, finding, _mark):
    program.replace_in_line(place_of(finding, "call"), r'\([&"](\w+)"?,', r"(\1,")


@remedy(r"upload in the kernel's stream, with (\w+)")
def _(program, finding, call):
    file, number = re.match(r"(.*?):(\d+)", place_of(finding, "launch")).groups()
    stream = LAUNCH.search(program.files[file].split("\n")[int(number) - 1])[1]
    program.replace_in_line(place_of(finding, "upload"), r"cudaMemcpyToSymbol\w*\(((?:[^,]*, ){2}[^,]*)(?:, 0, .*)?\);",
                            rf"{call}(\1, 0, cudaMemcpyDefault, {stream});")


@remedy(r"call (\S+) (before|after) the upload")
def _(program, finding, call, when):
    program.replace_in_line(place_of(finding, "upload"), UPLOAD,
                            rf"{call}; \g<0>" if when == "before" else rf"\g<0> {call};")


@remedy(r"pass the address that (\w+) gives for (\w+)")
def _(program, _finding, call, name):
    program.replace(rf"(?m)^(.*>>>\(.*?)&?\b{name}\b(.*)$",
                    rf"void* place; {call}(&place, {name}); \1static_cast<int*>(place)\2")


def follow(program, finding, words):
    """False if the words leave more to the reader than an edit."""
    for pattern, edit in REMEDIES:
        if said := pattern.search(words):
            edit(program, finding, *said.groups())
            return True
    return False


def add_line(program, cure):
    """The cure for a maintainer."""
    name = cure["variables"][0].split("::")[-1]
    home = next(file for file, text in program.files.items() if file.endswith(".cu")
                and re.search(rf"(?:Symbol|copy_to)\w*\(.*\b{name}\b", text))
    program.files[home] += f"#include <cbank/bank.hpp>\n{cure['line']}\n"
    program.package = "cbank-banks"
