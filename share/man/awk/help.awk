# Writes what --help prints, as C: usage_furrow[], usage_run[] and so on.

BEGIN {
    WIDTH = 80
    COLUMN = 24
}

function say(line,    quoted, i, letter) {
    if (part == "See also")
        return
    for (i = 1; i <= length(line); i++) {
        letter = substr(line, i, 1)
        quoted = quoted (letter ~ /["\\?]/ ? "\\" : "") letter
    }
    print "    \"" quoted "\\n\""
}

# `line` is what the first line starts with.
function wrap(line, text, indent,    words, count, i) {
    count = split(text, words, " ")
    line = line words[1]
    for (i = 2; i <= count; i++) {
        if (length(line " " words[i]) <= WIDTH) {
            line = line " " words[i]
        } else {
            say(line)
            line = sprintf("%" indent "s", "") words[i]
        }
    }
    say(line)
}

function begin_page(    name) {
    name = page
    sub(/^furrow-/, "", name)
    print "const char usage_" name "[] ="
}

function heading(text) {
    part = text
    if (text == "Synopsis" || text == "Description")
        return
    say("")
    say(text ":")
}

function paragraph(text) {
    if (part == "Description")
        say("")
    wrap(part == "Description" ? "" : "  ", text, part == "Description" ? 0 : 2)
}

function entry(term, text,    column) {
    gsub(/`/, "", term)
    column = page == "furrow" ? COLUMN / 2 + 2 : COLUMN
    if (length(term) + 4 > column) {
        say("  " term)
        term = ""
    }
    wrap(sprintf("  %-" (column - 2) "s", term), text, column)
}

function code(text,    lines, count, i) {
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++)
        say((part != "Synopsis" ? "  " : i == 1 ? "Usage: " : "       ") lines[i])
}

function end_page() {
    print "    ;"
}
