name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  suite:
    name: The whole suite, Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: ["20.19", "24"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # Ubuntu 24.04 denies unprivileged programs the namespaces that bubblewrap needs.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  systems:
    name: ${{ matrix.os }}, ${{ matrix.shell || 'its usual shell' }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
          - os: windows-latest
            shell: pwsh.exe
          - os: windows-latest
            shell: powershell.exe
          - os: macos-latest
    env:
      CAIRN_TEST_SHELL: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npx vitest run test/systems.test.ts src/system/shell/platforms src/system/windows-names src/view src/models

  ship:
    name: Packages on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, targets: linux-x64 windows-x64 }
          - { os: macos-latest, targets: macos-arm64 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run package -- ${{ matrix.targets }}
      - if: runner.os == 'macOS'
        run: echo "CHROMIUM=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >> "$GITHUB_ENV"
      - run: npm run test:ship -- portable install
        env:
          CAIRN_TEST_PACKAGED: "1"
      - if: runner.os == 'Linux'
        run: docker build --tag cairn . && docker run --rm cairn --version
      - uses: actions/upload-artifact@v4
        with:
          name: archives-${{ matrix.os }}
          path: release/
          compression-level: 0

  windows-archive:
    name: The Windows archive starts
    needs: ship
    runs-on: windows-latest
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: archives-ubuntu-24.04
      - run: |
          Expand-Archive (Get-Item *.zip) unpacked
          & (Get-Item unpacked/*/bin/cairn.cmd) --version
