# Completion for kiln and kilnd. Flags come from --help, so they are never out of date.

_kiln() {
    local word=${COMP_WORDS[COMP_CWORD]} at=1 choices=
    [[ ${COMP_WORDS[1]} == --print-request && $COMP_CWORD -gt 1 ]] && at=2
    if [[ ${1##*/} == kilnd ]]; then
        [[ $word == -* ]] && choices=$("$1" --help | grep -oE '^  --[a-z-]+')
    elif ((COMP_CWORD == at)); then
        choices="slangc dxc llvm-spirv build stats --print-request --help --version"
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[at]}" --help 2>/dev/null | sed '/^Refused/,$d' | grep -oE ' --?[A-Za-z][A-Za-z0-9_-]*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _kiln kiln kilnd
