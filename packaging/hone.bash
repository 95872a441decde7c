# shellcheck shell=bash
# Completion for hone. The commands and flags come from its --help, so they are always those of the program.
_hone() {
    local program=$1 word=$2 previous=$3 choices=
    if ((COMP_CWORD == 1)); then
        choices="$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') --help --version"
    elif [[ $previous == --disable ]]; then
        choices="inline localize split promote simplify rules memory flatten unroll narrow prune hoist vectorize"
    elif [[ $word == -* ]]; then
        choices="$("$program" "${COMP_WORDS[1]}" --help 2>&1 | grep -oP '(?<![\w-])(--[a-z][\w-]+|-O\w?)') --help"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _hone hone
