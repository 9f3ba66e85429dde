# rings of up to 1,000,000 goroutines
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  local count
  for count in 10k 100k 1M; do
    measure "$count.json" --goroutines "$count"
    report "figures(\"total\"; \"resident_bytes\")[0]
      | at_most(\"bytes for each of $count goroutines\"; $(getconf PAGESIZE) + 1024)" "$count.json"
    report 'last | at_most("seconds"; 30)' seconds
  done
}
