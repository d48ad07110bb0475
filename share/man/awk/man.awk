# Writes one man page. Needs -v version=, -v date=, -v docs=DIRECTORY_OF_THE_MANUAL, and
# -v names=OTHER,NAMES if it has any.

function roff(text,    escaped, i, letter) {
    for (i = 1; i <= length(text); i++) {
        letter = substr(text, i, 1)
        escaped = escaped (letter in ESCAPES ? ESCAPES[letter] : letter)
    }
    return (text ~ /^\./ ? "\\&" : "") escaped
}

BEGIN {
    ESCAPES["\\"] = "\\e"
    ESCAPES["-"] = "\\-"
    ESCAPES["'"] = "\\(aq"
    ESCAPES["~"] = "\\(ti"
    ESCAPES["^"] = "\\(ha"
}

function with_fonts(text,    pieces, count, i, result) {
    count = split(roff(text), pieces, "`")
    for (i = 1; i <= count; i++)
        result = result (i % 2 ? pieces[i] : "\\fB" pieces[i] "\\fR")
    return result
}

function say(text,    cut) {
    while (length(text) > 78 && match(substr(text, 1, 78), /^.* [^ .]/)) {
        cut = RLENGTH
        print substr(text, 1, cut - 2)
        text = substr(text, cut)
    }
    print text
}

function begin_page(    others) {
    others = names
    gsub(/,/, ", ", others)
    printf ".TH %s %s %s \"Furrow %s\" \"Furrow Manual\"\n", toupper(page), section, date, version
    print ".nr HY 0\n.nh\n.ad l\n.SH NAME"
    say(page (others == "" ? "" : ", " others) " \\- " tolower(substr(summary, 1, 1)) roff(substr(summary, 2)))
}

function heading(text) {
    part = text
    print ".SH " toupper(roff(text))
    is_first = 1
}

function start_block() {
    if (!is_first)
        print ".PP"
    is_first = 0
}

function paragraph(text) {
    start_block()
    say(with_fonts(text))
}

function entry(term, text) {
    is_first = 0
    if (part == "Commands" && page == "furrow")
        term = "`furrow-" substr(term, 2) "(1)"
    print (term == "" ? ".IP \\(bu 2" : ".TP\n" with_fonts(term))
    say(with_fonts(text))
}

function code(text,    lines, count, i) {
    start_block()
    print ".EX"
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++)
        print (part == "Synopsis" || part == "Examples" || lines[i] == "" ? "" : "    ") roff(lines[i])
    print ".EE"
}

function end_page() {
    paragraph("Files that end in .md are the pages of the manual, in `" docs "` of the installation.")
}
