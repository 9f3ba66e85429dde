# Every scenario on both runtimes, at its least size, 257, 10k and 100k goroutines, on 1 and 2 Ps
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# Prints "SCENARIO RUNTIME GOROUTINES PROCS" for each combination within the limits that `list` shows.
combinations() {
  "$gmpbench" list scenarios | awk '
    function limit(cell, end, parts) {
      gsub(/M/, "000000", cell)
      return match(cell, /[0-9]+-[0-9]+/) && split(substr(cell, RSTART, RLENGTH), parts, "-") ? parts[end] + 0 : cell + 0
    }
    BEGIN { FS = "  +" }
    $2 ~ /^(gmp|go)(,|$)/ {
      if ($1 != "") name = $1
      split(limit($3, 1) " 257 10000 100000", sizes, " ")
      runtimes = split($2, runtime, ",")
      for (r = 1; r <= runtimes; r++) for (s = 1; s <= 4; s++) for (procs = 1; procs <= 2; procs++)
        if (runtime[r] ~ /^(gmp|go)$/ && sizes[s] >= limit($3, 1) && sizes[s] <= limit($3, 2) &&
            procs >= limit($4, 1) && procs <= limit($4, 2)) print name, runtime[r], sizes[s], procs
    }'
}

part() {
  local scenario runtime goroutines procs name chosen
  measure warm --go "$go" --max-time 1ms # fills Go's build cache
  rm seconds
  touch failures
  while read -r scenario runtime goroutines procs; do
    name=$scenario-$runtime-$goroutines-$procs
    [[ $runtime == go ]] && chosen=(--go "$go") || chosen=(--runtime "$runtime")
    if measure "$name.json" "${chosen[@]}" --scenario "$scenario" --goroutines "$goroutines" --procs "$procs" \
      --max-time 50ms </dev/null; then
      echo "{\"name\": \"$name\", \"seconds\": $(tail -n 1 seconds)}" >>timings
    else
      echo "\"$name\"" >>failures
    fi
  done < <(combinations)
  report 'length | at_least("measurements"; 100)' timings
  report '(length | at_most("failures"; 0)), .[]' failures
  report 'include "promises"; [.[] | broken_promises] | (length | at_most("broken promises"; 0)), .[]' ./*.json
  report 'add | shown("seconds in all")' seconds
  report 'sort_by(-.seconds)[:5][] | .name as $name | .seconds | at_most("seconds of \($name)"; 10)' timings
}
