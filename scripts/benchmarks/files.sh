# report and compare on 1,000 stored runs
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  local id copy command start
  measure run.json
  id=$(jq --raw-output '.results[0].run_id' run.json)
  mkdir runs
  for ((copy = 0; copy < 1000; copy++)); do
    sed "s/$id/run-$copy/g; s/\"label\":\"[^\"]*\"/\"label\":\"side-$((copy % 2))\"/g" run.json >"runs/$copy.json"
  done
  for command in report 'report --format json' 'report --format html' compare 'compare --by label'; do
    start=$EPOCHREALTIME
    # shellcheck disable=SC2086  # a command and its flags
    "$gmpbench" $command runs/*.json >/dev/null
    jq --null-input "$EPOCHREALTIME - $start" >seconds
    report "last | at_most(\"seconds for $command\"; 5)" seconds
  done
}
