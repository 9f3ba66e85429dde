# the known-answer check of the stamps
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() { "$gmpbench" doctor | sed -n '/^Known/,/^\(Passed\|Failed\|Undecided\)/p'; }
