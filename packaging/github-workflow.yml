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
      - uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.runner }}
          path: results

  compare:
    needs: measure
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - run: git clone --depth 1 "$GMPBENCH_URL" gmpbench
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - name: Compare the runners
        run: |
          gmpbench/scripts/run compare results/*.json --by label --format markdown >>"$GITHUB_STEP_SUMMARY"
          gmpbench/scripts/run report results/*.json -o report.html -o report.csv
      - uses: actions/upload-artifact@v6
        with:
          name: report
          path: report.*

  # Runners of one label differ in their CPU, so base and head are measured in one job, taking turns.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/checkout@v5
        with:
          path: head
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: git clone --depth 1 "$GMPBENCH_URL" gmpbench
      - name: Measure the Go toolchains that base and head ask for
        run: |
          shopt -s inherit_errexit
          # The `toolchain` line of go.mod, or else its `go` line, where 1.21 and later need a patch number.
          go_of() {
            local version found
            version=$(tr -d '\r' <"$1/go.mod" |
              awk '$1 == "go" && !v { v = "go" $2 } $1 == "toolchain" && $2 != "default" { v = $2 } END { print v }' |
              sed -E 's/^go1\.(2[1-9]|[3-9][0-9])$/&.0/')
            found=$(GOTOOLCHAIN=$version go env GOVERSION)
            if [[ ${found%% *} != "$version" ]]; then
              echo "$1/go.mod asks for '$version', but go gives $found" >&2
              return 1
            fi
            GOTOOLCHAIN=$version go env GOROOT
          }
          # Assignments of their own, since a failure inside another command's argument would pass unnoticed.
          base=$(go_of base)
          head=$(go_of head)
          gmpbench/scripts/run switch --scenario "$SCENARIOS" -o gate.json --go "base=$base" --go "head=$head"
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
