# Completion for rankfold. It works for any program built on the library: complete -o default -F _rankfold myjob
_rankfold() {
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _rankfold rankfold
