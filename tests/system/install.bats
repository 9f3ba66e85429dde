#!/usr/bin/env bats
# What `cmake --install` leaves behind.
load helpers

setup_file() { install_build --strip; }

commands() { gmpbench --help | awk 'tolower($0) ~ /^subcommands/ { inside = 1 } inside && /^  [a-z]/ { print $1 }'; }

# completions LINE: what bash offers when Tab is pressed at the end of the line.
completions() {
  # shellcheck disable=SC2016
  COMP_LINE=$1 bash -c '
    source /usr/share/bash-completion/bash_completion
    source "$INSTALLED/share/bash-completion/completions/gmpbench"
    read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
    [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE}
    _gmpbench gmpbench 2>/dev/null
    echo "${COMPREPLY[*]}"'
}

@test "the installed program measures for any user, from any folder, though stripped" {
  cd /
  unprivileged gmpbench switch --max-time 200ms --format json >"$OLDPWD/out.json"
  is_main_result "$OLDPWD/out.json"
}

@test "it runs through a symbolic link" {
  ln -s "$INSTALLED/bin/gmpbench" other-name
  ./other-name switch --max-time 200ms -o out.json
  is_main_result out.json
}

@test "a copy without its workers says what is missing" {
  cp "$INSTALLED/bin/gmpbench" .
  run -1 ./gmpbench switch
  [[ $output == *libexec/gmpbench*install* ]]
}

@test "the man page is well formed, and has every command and option" {
  run -0 --separate-stderr env LC_ALL=C MANWIDTH=200 MANPATH="$INSTALLED/share/man" man --warnings gmpbench
  [[ -z ${stderr?} ]]
  [[ $(commands | wc -l) == 8 ]]
  for command in $(commands); do
    grep -qE "^ +$command\b" <<<"$output"
    [[ $command != bench ]] || continue
    for option in $(gmpbench "$command" --help | grep -oE -- '--[a-z][a-z-]*'); do
      grep -qE -- "^ +(-., )?$option\b" <<<"$output" || { echo "$option of $command is missing" && false; }
    done
  done
}

@test "bash completes commands, options, names in lists, and files" {
  touch result.json result.txt
  [[ $(completions 'gmpbench sw') == switch ]]
  [[ $(completions 'gmpbench switch --wor') == --working-set ]]
  [[ $(completions 'gmpbench switch --scenario chan-b') == chan-buffered ]]
  [[ $(completions 'gmpbench switch --scenario=bare,yi') == bare,yield ]]
  [[ $(completions 'gmpbench switch --runtime uc') == ucontext ]]
  [[ $(completions 'gmpbench compare res') == result.json ]]
  [[ $(completions 'gmpbench switch --label ') == '' ]]
}

@test "every format that bash offers exists" {
  gmpbench switch --scenario bare --max-time 100ms -o a.json
  for format in $(completions 'gmpbench report --format '); do gmpbench report a.json --format "$format"; done
  for format in $(completions 'gmpbench compare --format '); do gmpbench compare a.json a.json --format "$format"; done
}
