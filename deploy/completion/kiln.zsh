#compdef kiln kilnd

if [[ $service == kilnd && $PREFIX == -* ]]; then
    compadd -- $($words[1] --help | grep -oE '^  --[a-z-]+')
elif [[ $service == kiln ]] && ((CURRENT == 2)); then
    compadd -- slangc dxc llvm-spirv build stats --print-request --help --version
elif [[ $PREFIX == -* ]]; then
    compadd -- $($words[1] $words[2] --help 2>/dev/null | sed '/^Refused/,$d' | grep -oE ' --?[A-Za-z][A-Za-z0-9_-]*')
else
    _files
fi
