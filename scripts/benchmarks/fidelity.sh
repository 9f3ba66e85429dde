# gmp beside Go in every shared scenario, and beside Boost.Context
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  local both=('--runtime=gmp,go' --go "$go") any_size=chan-pingpong,yield,spawn,select,mutex
  measure usual.json "${both[@]}" --scenario="$any_size,chan-buffered"
  measure touching.json "${both[@]}" --scenario="$any_size,chan-buffered" --working-set 4KiB
  measure many.json "${both[@]}" --scenario="$any_size" --goroutines 10k
  measure others.json "${both[@]}" --scenario=syscall,netpoll,stack-growth,global-queue,preempt-call,preempt-signal
  measure waits.json "${both[@]}" --scenario=syscall-handoff,starvation-none,starvation-call,starvation-signal
  measure wakeup.json "${both[@]}" --scenario=wakeup,wakeup-ring
  measure bare.json --runtime=gmp,boost --scenario=bare

  # Each pair is one scenario's rows, by runtime.
  local pairs='def pairs($metric): rows("total"; $metric) | map(select(.value)) | group_by(.scenario)[] | INDEX(.runtime);
    def ratio: .gmp.value / .go.value;
    def sound: all(.status == "ok");
    def gap: 100 * (ratio - 1) | fabs;
    def name($what): "\(.gmp.scenario)\($what), \(map("\(.runtime) \(.value | round) \(.status)") | join(", "))";
    def within($what; $limit): name($what) as $name | sound as $sound | gap
      | if $sound then at_most("\($name): gap, %"; $limit) else undecided("\($name): gap, %") end;
    def show($what): name($what) as $name | ratio | shown("\($name): ratio");'
  report "$pairs"'(pairs("cycles") | within(""; 10)), (pairs("locked_ops") | within(", locked operations"; 1)),
    (pairs("instructions") | show(", instructions"))' usual.json
  report "$pairs"'pairs("cycles") | within(", 4 KiB"; 20)' touching.json
  # These wait for a cache that other guests share, so the least disturbed workers are shown too.
  report "$pairs"'pairs("cycles") | within(", 10,000 goroutines"; 20),
    (map_values(.value = (.samples | min)) | show(", 10,000 goroutines, fastest worker"))' many.json
  report "$pairs"'pairs("cycles") | show("")' others.json
  report "$pairs"'pairs("ns") | show(", ns")' waits.json
  report "$pairs"'pairs("p50_ns") | within(", p50 in ns"; 15)' wakeup.json
  report "$pairs"'pairs("cycles") | name("") as $name | sound as $sound | .boost.value / .gmp.value
    | if $sound then at_least("\($name): times as fast"; 3) else undecided("\($name): times as fast") end' bare.json
}
