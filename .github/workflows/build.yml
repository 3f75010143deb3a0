name: Test and package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  # .npmrc silences npm.
  npm_config_loglevel: warn

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run typecheck

      - name: Every check
        if: runner.os == 'Linux'
        run: |
          .github/prepare-ubuntu.sh
          npm run lint
          npm test

      # The rest of the suite needs Linux: Docker, an sshd, D-Bus, and POSIX permissions and signals.
      - name: The built-in sandbox, changes, models, forms and a journey in the window
        if: runner.os != 'Linux'
        env:
          BOTYARD_TEST_SKIP_DOCKER: '1'
        run: |
          npm run build
          npx vitest run src-renderer/ src-main/contract/ src-main/agent/ src-main/forms/export/ \
            src-main/changes/ src-main/environments/builtin/ src-main/environments/contract src-main/platform/ \
            models/chat-stream models/json-reply models/providers models/imperfect automations/timing e2e/forms.test.ts
          npx playwright test --project=window -g 'applied when the run ends are undone'

      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results
          if-no-files-found: ignore

  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: .github/prepare-ubuntu.sh
        if: runner.os == 'Linux'
      - run: npm ci
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: botyard-${{ matrix.os }}
          path: |
            out/packages/*.AppImage
            out/packages/*.tar.gz
            out/packages/*.dmg
            out/packages/*.exe
          if-no-files-found: error

      - run: npm run test:package
        env:
          # The other runners have no engine for Linux containers.
          BOTYARD_TEST_SKIP_DOCKER: ${{ runner.os == 'Linux' && '0' || '1' }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: package-results-${{ matrix.os }}
          path: test-results
          if-no-files-found: ignore
