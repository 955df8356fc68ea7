"""Builds extension.cpp, and filters images on four streams, without banks and with them."""

import sys
from pathlib import Path

import cbank
import torch
from torch.utils.cpp_extension import load

EXAMPLES = Path(__file__).resolve().parents[1]


def build() -> None:
    """With `cbank::static` and `cbank::banks`, so the extension needs nothing of cbank to run."""
    libraries = cbank.get_library_dir()
    load(
        "filters",
        [str(EXAMPLES / "pytorch/extension.cpp"), str(EXAMPLES / "filters/convolve.cu")],
        extra_include_paths=[cbank.get_include(), str(EXAMPLES)],
        extra_cflags=["-DCBANK_STATIC", "-fvisibility=hidden"],
        extra_ldflags=[
            f"-L{libraries}",
            "-lcbank-banks",
            "-Xlinker",
            f"@{libraries}/cbank-banks.flags",
            "-l:libcbank.a",
        ],
        is_python_module=False,
    )


def wrong_images(in_a_bank: bool) -> int:
    image = torch.randint(256, (128, 128), dtype=torch.int32, device="cuda")
    filters = [torch.randint(9, (25, 25), dtype=torch.int32) for _ in range(4)]
    right = [torch.ops.filters.convolve(image, weights, False) for weights in filters]
    streams = [torch.cuda.Stream() for _ in filters]
    torch.cuda.synchronize()
    for stream in streams:
        with torch.cuda.stream(stream):
            torch.ops.filters.convolve(image, filters[0], in_a_bank)  # The first call makes a bank.
    torch.cuda.synchronize()

    # The race needs a GPU that lags behind Python, as it does in real work.
    busy = torch.ones(8192, 8192, device="cuda")
    torch.mm(busy, busy)
    for stream in streams:
        stream.wait_stream(torch.cuda.current_stream())
    results = []
    for _ in range(100):
        for stream, weights, expected in zip(streams, filters, right):
            with torch.cuda.stream(stream):
                results.append((torch.ops.filters.convolve(image, weights, in_a_bank), expected))
    torch.cuda.synchronize()
    return sum(not torch.equal(result, expected) for result, expected in results)


def main() -> int:
    build()
    print(f"unguarded: {wrong_images(False)} of 400 images wrong")
    wrong = wrong_images(True)
    print(f"a bank for each stream: {wrong} of 400 images wrong")
    return int(wrong != 0)


if __name__ == "__main__":
    sys.exit(main())
