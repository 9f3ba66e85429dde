# 10 runs of every scenario, and each against one long plain timing
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  local run
  for run in {01..10}; do measure "$run.json" --scenario=all; done
  report 'median | at_most("median seconds a run"; 40)' seconds
  report '(totals + (rows("total"; "ns") | map(select(.scenario | test("^(sleep|starvation|syscall-handoff|wakeup)")))))
    | group_by(.scenario)[] | .[0].scenario as $name | (map(select(.status == "ok")) | length) as $ok
    | (map(.value) | variation) as $variation
    | if $name | test("^(steal|sleep|syscall|starvation|preempt-signal|netpoll|wakeup)") | not
      then $variation | at_most("\($name), \($ok) ok: variation, %"; 1.5)
      elif $variation <= 5 then $variation | at_most("\($name), \($ok) ok: variation, %"; 5)
      else covering | at_least("\($name) varies by \($variation | rounded)%: intervals that hold the median"; 8)
      end' ./??.json

  # A neighbour moves both figures alike, so each pair is taken back to back.
  local name scenario goroutines
  for name in $("$gmpbench" bench --benchmark_list_tests '--benchmark_filter=^gmp/' 2>/dev/null); do
    IFS=/: read -r _ scenario _ goroutines _ <<<"$name"
    measure pair.json --scenario "$scenario" --goroutines "$goroutines" --max-time 1s
    report "figures(\"total\"; \"unfiltered_ns\")[0] / $(long_timings "^$name\$" | jq .ns)
      | shown(\"$scenario, $goroutines goroutines: unfiltered_ns over the long timing\")" pair.json
  done
}
