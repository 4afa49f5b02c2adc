name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    steps:
    - uses: actions/checkout@v4
      with:
        # The upgrade is tried from an earlier commit.
        fetch-depth: 0
    - uses: actions/setup-java@v4
      with:
        distribution: temurin
        # The last one runs the tests. The package is always built with 25.
        java-version: |
          25
          ${{ matrix.java }}
        cache: maven
    - uses: actions/cache@v4
      with:
        path: ~/.cache/nsmith
        key: control-plane-${{ runner.os }}-${{ hashFiles('src/test/java/dev/nsmith/harness/Tool.java') }}
    - uses: mamba-org/setup-micromamba@v2
    - run: .ci/run
