
# Completes `furrow` in bash. The build puts a table before this, made from the pages in share/man:
#   _furrow_words['furrow-run options']     its options
#   _furrow_words['furrow-run operands']    what else it takes
#   _furrow_words['furrow-run --mpi']       what follows an option; with a "=", only after that
# A word in capitals stands for a kind, such as FILE or RUN. Any other stands for itself.
# shellcheck shell=bash

_furrow_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# Any directory may lead to a result, but is offered only if no result fits.
_furrow_offer_runs() {
    local path runs=()
    while IFS= read -r path; do
        if [[ -d $path/journal || $1 == RUN && (-f $path/profile.json || -f $path/traces.otf2 ||
            $path == *.otf2 || $path == *profile.json) ]]; then
            runs+=("$path")
        fi
    done < <(compgen -f -- "${word/#\~\//$HOME/}")
    COMPREPLY+=("${runs[@]}")
    ((${#runs[@]})) || _furrow_offer -d
}

# Of a list with commas, the last item is completed.
_furrow_offer_words() {
    local head=${word%"${word##*,}"}
    local word=${word##*,}
    _furrow_offer -P "$head" -W "$1"
}

_furrow_offer_all() {
    local kind IFS=$' \n'
    for kind in $(tr ' ' '\n' <<<"$1" | sort -u); do
        case $kind in
        FILE | PATH) _furrow_offer -f ;;
        DIRECTORY) _furrow_offer_runs DIRECTORY ;;
        RUN | BEFORE | AFTER) _furrow_offer_runs RUN ;;
        COUNTER) _furrow_offer_words "$("${COMP_WORDS[0]}" counters 2>/dev/null | cut -d' ' -f1)" ;;
        [[:upper:]]*) ;;
        *) _furrow_offer_words "$kind" ;;
        esac
    done
}

# The rest of the line is another command's, whose name is word number $1.
_furrow_hand_over() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif ((COMP_CWORD == $1)); then
        _furrow_offer -c
    else
        _furrow_offer -f
    fi
}

# Sets `option` to the one whose value is being typed, and `operand` to the number of the first word
# that is neither. Bash has split the line at each "=", ":" and the like too.
_furrow_read_line() {
    local i this rest=${COMP_LINE#*"${COMP_WORDS[0]}"*"${COMP_WORDS[1]}"} is_joined
    for ((i = 2; i <= COMP_CWORD; i++)); do
        this=${COMP_WORDS[i]}
        [[ $rest == [[:blank:]]* ]] && is_joined= || is_joined=yes
        rest=${rest#*"$this"}
        if [[ $is_joined ]]; then
            [[ $this == = && ! $option ]] && option=${COMP_WORDS[i - 1]}=
            word+=$this
            [[ $word == -*= ]] && word=
            continue
        fi
        word=$this
        option=
        if [[ ${_furrow_words["$page ${COMP_WORDS[i - 1]}"]-} && ${COMP_WORDS[i - 1]} == -* ]]; then
            option=${COMP_WORDS[i - 1]}
        elif [[ ! $operand && ($this != -* || ${COMP_WORDS[i - 1]} == --) ]]; then
            operand=$i
        fi
    done
}

_furrow() {
    local page=furrow-${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} option='' operand=''
    COMPREPLY=()
    [[ $COMP_CWORD == 1 || $page == furrow-help ]] && page=furrow
    _furrow_read_line
    local operands=${_furrow_words["$page operands"]-}
    if [[ $operand && $operands == *\ @(PROGRAM|COMPILER)* ]]; then
        _furrow_hand_over "$operand"
        return
    elif [[ $option ]]; then
        _furrow_offer_all "${_furrow_words["$page $option"]-${_furrow_words["$page ${option%=}"]-}}"
    elif [[ $word == -* ]]; then
        _furrow_offer -W "${_furrow_words["$page options"]-}"
    elif [[ $page == furrow-config && $COMP_CWORD == 2 ]]; then
        _furrow_offer_all "${operands//FILE/}"
    elif [[ $page == furrow-config ]]; then
        _furrow_offer_all FILE
    else
        _furrow_offer_all "$operands"
    fi
    # What is replaced starts after the last colon.
    [[ $word == *:* && $COMP_WORDBREAKS == *:* ]] && COMPREPLY=("${COMPREPLY[@]#"${word%:*}:"}")
    return 0
}

complete -o filenames -F _furrow furrow
