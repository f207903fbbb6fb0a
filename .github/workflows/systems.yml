name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  system:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Qt's libraries
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo xargs -a packaging/debian-packages.txt apt-get install -y
      - run: python -m pip install -e ".[test,bundle]"
      - run: python -m pytest
      - name: Build the bundle
        if: matrix.python == '3.11'
        run: python packaging/bundle.py
      - uses: actions/upload-artifact@v4
        if: matrix.python == '3.11'
        with:
          name: facelab-${{ runner.os }}
          path: dist/facelab-*
          if-no-files-found: error
