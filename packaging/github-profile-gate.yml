# Fails a pull request that makes your service use more CPU time for each request, or switch more often.
# Copy it to .github/workflows/, and set the variables below. docs/profile-compare.md explains it.
name: gmpbench profile

on: pull_request

permissions:
  contents: read

env:
  # Where to clone gmpbench from: the repository variable of this name.
  GMPBENCH_URL: ${{ vars.GMPBENCH_URL }}
  PACKAGE: ./cmd/server
  ARGUMENTS: -listen 127.0.0.1:8080
  # How long the service takes to start.
  DELAY: 500ms
  LOAD: wrk -t1 -c16 -d2s http://127.0.0.1:8080/
  LOAD_PACKAGES: wrk
  OPS_FROM: (\d+) requests in
  RUNS: 20
  LIMIT: 3%

defaults:
  run:
    shell: bash

jobs:
  # Runners of one label differ in their CPU, so base and head are measured in one job, taking turns.
  gate:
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
          go-version-file: head/go.mod
          cache: false
      - run: git clone --depth 1 "${GMPBENCH_URL:?set this repository variable}" gmpbench
      - name: Build both sides
        run: |
          read -ra packages <<<"$LOAD_PACKAGES"
          ((${#packages[@]} == 0)) || { sudo apt-get -qq update && sudo apt-get -qq install "${packages[@]}"; }
          for side in base head; do (cd "$side" && go build -o "../bin/$side/service" "$PACKAGE"); done
      - name: Profile them in turns
        run: |
          gmpbench/scripts/run profile --side "base=bin/base/service $ARGUMENTS" --side "head=bin/head/service $ARGUMENTS" \
            --delay "$DELAY" --load "$LOAD" --ops-from "$OPS_FROM" --runs "$RUNS" -o gate.json -o gate.html
      - name: Fail if head costs more
        run: |
          failed=0
          for metric in cpu_ns_per_op switches_per_op; do
            code=0
            gmpbench/scripts/run compare gate.json --by label --metric "$metric" --fail-above "$LIMIT" \
              --format markdown >>"$GITHUB_STEP_SUMMARY" || code=$?
            case $code in
              0) ;;
              4) echo "::warning::gmpbench could not judge $metric; the summary says why" ;;
              *) failed=$code ;;
            esac
          done
          exit "$failed"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: profiles
          path: gate.*
