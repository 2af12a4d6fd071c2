#compdef rankfold
# It works for any program built on the library: compdef _rankfold myjob
local -a candidates=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#candidates )); then compadd -a candidates; else _files; fi
