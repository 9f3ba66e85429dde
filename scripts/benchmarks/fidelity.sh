# gmp beside Go in every shared scenario, and beside Boost.Context
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  measure usual.json --runtime=gmp,go,boost --go "$go" \
    --scenario=bare,chan-pingpong,chan-buffered,yield,spawn,select,mutex,syscall,stack-growth
  measure many.json --runtime=gmp,go --go "$go" --goroutines 10k \
    --scenario=chan-pingpong,chan-buffered,yield,spawn,select,mutex
  report 'totals | group_by([.goroutines == 10000, .scenario])[] | INDEX(.runtime) as $by
    | "\(.[0].scenario), \(.[0].goroutines) goroutines, \(map("\(.runtime) \(.value | round) \(.status)") | join(", "))" as $what
    | if $by.boost then $by.boost.value / $by.gmp.value | at_least("\($what): times as fast"; 3)
      elif .[0].scenario | IN("chan-pingpong", "chan-buffered", "yield", "spawn")
      then 100 * ($by.gmp.value / $by.go.value - 1) | fabs
        | at_most("\($what): gap, %"; if $by.gmp.goroutines == 10000 then 25 else 15 end)
      else $by.gmp.value / $by.go.value | shown("\($what): ratio") end' usual.json many.json
}
