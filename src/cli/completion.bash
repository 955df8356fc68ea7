# Bash completion for cbank. Options and their choices are taken from the command's own help.
_cbank() {
  local cbank=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local words="" help
  if ((COMP_CWORD == 1)); then
    words="ls check diff explain trim run isolate --help --version"
  elif [[ $previous == explain && $current != -* ]] && ((COMP_CWORD == 2)); then
    words=$("$cbank" explain | awk '{print $1}')
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
    help=$("$cbank" "${COMP_WORDS[1]}" --help 2>/dev/null)
    if [[ $current == -* ]]; then
      words=$(sed -nE 's/^ {2,10}(-., *)?(--[a-z-]+).*/\2/p' <<<"$help")
    elif [[ $previous == --* && $help =~ "  $previous "([a-z]+(\|[a-z]+)+) ]]; then
      words=${BASH_REMATCH[1]//|/ }
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _cbank cbank
