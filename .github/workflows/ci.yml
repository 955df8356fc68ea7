name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: nvidia/cuda:13.0.1-devel-ubuntu24.04
      # The sanitizers need address randomisation turned off, which the default profile forbids.
      options: --security-opt seccomp=unconfined
    steps:
      - run: apt-get update -qq && apt-get install -qq -y git
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
        if: github.event_name != 'schedule'
      - run: scripts/full
        if: github.event_name == 'schedule'
