# Copy this file to .github/workflows/gmpbench.yml. docs/ci.md explains it.
name: gmpbench

on:
  workflow_dispatch:
  pull_request:
    paths: [go.mod]

permissions:
  contents: read

env:
  # Where to clone gmpbench from: the repository variable of this name, or else this repository.
  GMPBENCH_URL: ${{ vars.GMPBENCH_URL || format('{0}/{1}', github.server_url, github.repository) }}
  SCENARIOS: chan-pingpong,yield

defaults:
  run:
    shell: bash

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - run: git clone --depth 1 "$GMPBENCH_URL" gmpbench
      - name: Measure
        env:
          RUNNER: ${{ matrix.runner }}
        run: |
          mkdir -p results
          gmpbench/scripts/run switch --scenario "$SCENARIOS" --label "$RUNNER" -o "results/$RUNNER.json"
      - uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.runner }}
          path: results

  compare:
    needs: measure
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - run: git clone --depth 1 "$GMPBENCH_URL" gmpbench
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - name: Compare the runners
        run: |
          gmpbench/scripts/run compare results/*.json --by label --format markdown >>"$GITHUB_STEP_SUMMARY"
          gmpbench/scripts/run report results/*.json -o report.html -o report.csv
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.*

  # Runners of one label differ in their CPU, so base and head are measured in one job, taking turns.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: git clone --depth 1 "$GMPBENCH_URL" gmpbench
      - name: Measure the Go toolchains that base and head ask for
        run: |
          # The `toolchain` line of go.mod, or else its `go` line, where 1.21 and later need a patch number.
          go_of() {
            local version
            version=$(awk '$1 == "go" && !v { v = "go" $2 } $1 == "toolchain" { v = $2 } END { print v }' "$1/go.mod" |
              tr -d '\r' | sed -E 's/^go1\.(2[1-9]|[3-9][0-9])$/&.0/')
            echo "$(GOTOOLCHAIN=$version go env GOROOT)/bin/go"
          }
          gmpbench/scripts/run switch --scenario "$SCENARIOS" -o gate.json \
            --go "base=$(go_of base)" --go "head=$(go_of head)"
      - name: Fail if head is slower
        run: |
          code=0
          gmpbench/scripts/run compare gate.json --by label --fail-above 3% --format markdown \
            >>"$GITHUB_STEP_SUMMARY" || code=$?
          if [[ $code == 4 ]]; then
            echo "::warning::gmpbench could not judge this change; the summary says why"
          else
            exit "$code"
          fi
