# shellcheck shell=bash
# Completion for gmpbench. Commands, options and names come from the program, so they are never out of date.

# _gmpbench_names PROGRAM HEADING: the column with that heading in the tables of `gmpbench list`.
_gmpbench_names() {
  "$1" list 2>/dev/null | awk -v heading="$2" '!NF { inside = 0 } inside { print $1 } $1 == heading { inside = 1 }'
}

_gmpbench() {
  local cur prev words cword split choices
  _init_completion -s || return
  local program=$1 command=${words[1]}

  if ((cword == 1)); then
    choices="--help --version $("$program" --help 2>/dev/null |
      awk 'tolower($0) ~ /^subcommands/ { inside = 1 } inside && /^  [a-z]/ { print $1 }')"
  else
    case $prev in
      --arch) choices='native amd64 arm64' ;;
      --runtime) choices=$(_gmpbench_names "$program" runtime) ;;
      --scenario) choices="all $(_gmpbench_names "$program" scenario)" ;;
      --events) choices=$(_gmpbench_names "$program" event) ;;
      --pin) [[ $command != switch ]] || choices=pairs ;;
      --by) choices='file label' ;;
      --against) choices='first previous' ;;
      --metric)
        choices='cycles ns unfiltered_ns cpu_ns p50_ns p99_ns p999_ns instructions locked_ops
          cpu_ns_per_op switching_ns_per_op switches_per_op delay run_queue poll timers stopped_world kernel_queue throttled'
        ;;
      --format)
        choices='table csv json markdown html'
        [[ $command == @(compare|profile) ]] || choices+=' gbench'
        [[ $command == compare ]] || choices+=' benchstat pprof'
        ;;
      --pid)
        _pids
        return
        ;;
      -o | --output | --go | --record | --replay)
        _filedir
        return
        ;;
      --goroutines | --procs | --buffer | --working-set | --sleep | --min-time | --max-time | --duration | --label | --fail-above) return ;;
      --program | --delay | --load | --ops | --ops-from | --side | --runs) return ;;
      *)
        [[ $split == false ]] || return
        if [[ $cur != -* && $command == @(report|compare) ]]; then
          _filedir json
          return
        fi
        if [[ $cur != -* && $command == profile ]]; then
          _filedir
          return
        fi
        choices=$("$program" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z_-]*' | sort -u)
        ;;
    esac
  fi
  # In a comma list, only the last name is completed.
  mapfile -t COMPREPLY < <(compgen -P "${cur%"${cur##*,}"}" -W "$choices" -- "${cur##*,}")
}

complete -F _gmpbench gmpbench
