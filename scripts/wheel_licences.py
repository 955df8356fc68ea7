#!/usr/bin/env python3
"""Gives an unpacked wheel the licences of the libraries that it bundles or has linked in."""

import argparse
import json
import re
import shutil
from pathlib import Path
from typing import Any

from packaging.licenses import canonicalize_license_expression

LINKED_IN = ["cereal", "cli11", "fmt", "libarchive", "nlohmann_json"]
# GCC's C++ library and libiberty's demangler may be linked into any program.
GCC_LICENCES = ["GPL-3.0-only WITH GCC-exception-3.1", "GPL-2.0-or-later WITH GCC-exception-2.0"]


def packages_in(wheel: Path, environment: Path) -> list[dict[str, Any]]:
    """The conda records of all that went into the wheel."""
    records = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    by_name = {record["name"]: record for record in records}
    owners = {file: record["name"] for record in records for file in record["files"]}
    # auditwheel has put a hash into each library's name.
    bundled = {owners["lib/" + re.sub(r"-[0-9a-f]{8}\.", ".", library.name)]
               for library in wheel.glob("cbank.libs/*")}
    return [by_name[name] for name in sorted({*bundled, *LINKED_IN})]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("environment", type=Path, help="the conda environment that built it")
    options = parser.parse_args()
    (information,) = options.wheel.glob("*.dist-info")
    texts = information / "licenses"
    packages = packages_in(options.wheel, options.environment)
    for package in packages:
        shutil.copytree(Path(package["extracted_package_dir"], "info/licenses"),
                        texts / f"{package['name']}-{package['version']}")
    shutil.copy("/usr/share/doc/libiberty-dev/copyright", texts / "libiberty.txt")
    # The LGPL's text is an addition to this one.
    shutil.copy("/usr/share/common-licenses/GPL-3", texts / "GPL-3.txt")

    licences = sorted({"Apache-2.0", *GCC_LICENCES, *(package["license"] for package in packages)})
    expression = canonicalize_license_expression(
        " AND ".join(f"({licence})" if " OR " in licence else licence for licence in licences))
    fields = [f"License-Expression: {expression}\n",
              *(f"License-File: {path.relative_to(texts)}\n"
                for path in sorted(texts.rglob("*")) if path.is_file())]
    metadata = information / "METADATA"
    metadata.write_text(re.sub(r"(?m)(^License-.*\n)+", "".join(fields), metadata.read_text(), count=1))


if __name__ == "__main__":
    main()
