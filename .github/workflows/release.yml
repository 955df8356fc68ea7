# A tag such as v0.3.0 makes a draft release, with the wheel and the source archive.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update -qq && apt-get install -qq -y git
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: The tag is the version
        run: grep -F "project(cbank VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: scripts/wheel
      - run: python3 tests/package/test_wheel.py build/wheel/dist ~/.cache/cbank/wheel
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: build/wheel/dist

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" ./* --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
