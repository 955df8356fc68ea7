# Checks a wheel that has been built already, on a runner with no GPU and no CUDA toolkit, and shows
# the findings in GitHub's code scanning. Copy it to .github/workflows/, and call it from the
# workflow that builds the wheel. The variable CBANK_WHEEL is the URL of a wheel from scripts/wheel.
name: Check constant memory

on:
  workflow_call:
    inputs:
      artifact:
        description: The name under which the wheel was uploaded
        type: string
        required: true

permissions:
  contents: read
  security-events: write

jobs:
  cbank:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: ${{ inputs.artifact }}
          path: dist
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$CBANK_WHEEL"
        env:
          CBANK_WHEEL: ${{ vars.CBANK_WHEEL }}
      - id: check
        run: cbank check --format sarif dist/*.whl > cbank.sarif
      # A finding fails the step above, and is the very thing to upload.
      - if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cbank.sarif
          category: cbank
