name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Ubuntu's chromium is a snap, which cannot open the tests' pages in /tmp.
      - name: Use the runner's Chrome as the browser
        run: |
          mkdir "$RUNNER_TEMP/browser"
          ln -s "$(command -v google-chrome)" "$RUNNER_TEMP/browser/chromium-headless-shell"
          echo "$RUNNER_TEMP/browser" >> "$GITHUB_PATH"
      - run: .ci/run

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -e ".[wasm,web]" pytest hypothesis
      - run: arena --version
      - run: >-
          python -m pytest -q tests/test_smoke.py tests/test_course_anywhere.py
          tests/store/test_network_drives.py
          tests/config/test_params.py tests/game/test_scoring.py tests/game/test_referee.py
          tests/stats/test_statistics.py
