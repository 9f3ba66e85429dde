#!/usr/bin/env bats
# The code that is measured does not depend on the distribution that built it.
# shellcheck disable=SC2016  # single quotes hold jq and awk programs
load helpers

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# Ubuntu's defaults, and those in which others differ from Debian. A compiler's defaults come before its arguments.
other_defaults='-fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS -fno-pie'
case $(uname -m) in
  x86_64) other_defaults+=' -fcf-protection -march=x86-64-v3' ;;
  aarch64) other_defaults+=' -mbranch-protection=standard -moutline-atomics' ;;
esac

# command_for FILE: how the build compiles it, without the name of the output.
command_for() {
  jq -er --arg file "$CHECKOUT/$1" 'map(select(.file == $file))[0].command | sub(" -o [^ ]+"; "")' \
    "$GMPBENCH_BUILD/compile_commands.json"
}

# code_from COMMAND: the instructions that it gives.
code_from() { eval "$1 -o code.o" && objdump --disassemble --reloc code.o; }

@test "other compiler defaults change no instruction" {
  for file in core/chan.cpp probes/workloads/gmp/rings.cpp probes/workloads/ucontext/bare.cpp; do
    command=$(command_for "$file")
    code_from "$command" >usual
    code_from "${command/ / $other_defaults }" >other
    cmp usual other
  done
  # Where nothing overrules them, they do.
  code_from "$command $other_defaults" >other
  run -1 cmp --silent usual other
}

@test "every file of the runtime, the scenarios and the workers has the fixed flags" {
  jq -e --arg root "$CHECKOUT/" '
    map(select(.file | ltrimstr($root) | test("^(core|probes/(workloads|workers|instruments/(clock|stamps)))/.*cpp$"))) |
    map(select(.command | contains("/probes.dir/") | not)) |
    length > 40 and all(.command | contains(" -fno-stack-protector -U_FORTIFY_SOURCE "))' \
    "$GMPBENCH_BUILD/compile_commands.json"
}

@test "no jump of the runtime touches a 32-byte boundary" {
  [[ $(uname -m) == x86_64 ]] || skip "Go pads jumps only on amd64"
  objdump --disassemble --insn-width=16 "$GMPBENCH_BUILD/core/libgmp_core.a" | awk -F '\t' '
    $3 ~ /^(j|call|ret)/ {
      low = substr($1, length($1) - 2, 2)
      start = index("123456789abcdef", substr(low, 1, 1)) % 2 * 16 + index("123456789abcdef", substr(low, 2, 1))
      jumps++
      if (start + split($2, bytes, " ") >= 32) { print; touching++ }
    }
    END { exit !(jumps > 1000 && touching == 0) }'
}
