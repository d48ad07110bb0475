# Writes the table that share/completion/furrow.sh describes. Needs -v groups='ipc cache ...'.

function say(key, words) {
    gsub(/[][|.]/, " ", words)
    gsub(/GROUP/, groups, words)
    printf "_furrow_words['%s']+=' %s'\n", key, words
}

BEGIN {
    print "declare -gA _furrow_words=()"
}

function begin_page() {
    say(page " options", "--help")
}

function heading(text) {
    part = text
}

function paragraph(text) {
}

# "-o, --output FILE", "--mpi=a|b", "--io[=true|false]", or a command.
function entry(term, text,    value, is_optional, names, count, i) {
    gsub(/`/, "", term)
    if (term !~ /^-/) {
        say(page " operands", term)
        return
    }
    gsub(/, /, ",", term)
    if (match(term, /[[ =]/)) {
        value = substr(term, RSTART + 1)
        term = substr(term, 1, RSTART - 1)
        is_optional = sub(/^=/, "", value)
    }
    count = split(term, names, ",")
    for (i = 1; i <= count; i++) {
        say(page " options", names[i])
        if (value != "")
            say(page " " names[i] (is_optional ? "=" : ""), value)
    }
}

function code(text,    lines, count, i) {
    count = part == "Synopsis" ? split(text, lines, "\n") : 0
    for (i = 1; i <= count; i++) {
        sub(page == "furrow" ? "^furrow" : "^furrow [a-z]+", "", lines[i])
        gsub(/ --[a-z]*/, "", lines[i])
        say(page " operands", lines[i])
    }
}

function end_page() {
}
