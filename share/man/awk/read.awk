# Reads the Markdown of share/man for one of the writers beside this file. A writer defines
#   begin_page(), heading(text), paragraph(text), entry(term, text), code(lines), end_page()
# where an entry is a row of a table or an item of a list, and its term may be empty.
# `page`, `section` and `summary` come from the title: "# furrow-run(1): Record a program".
# Needs -v top=SOURCE_TREE and -v mpis='openmpi mpich none'.

function fail(message) {
    print "read.awk: " message > "/dev/stderr"
    exit 1
}

function read_lines(path, lines,    count, status) {
    while ((status = (getline lines[count + 1] < path)) > 0)
        count++
    if (status < 0)
        fail("cannot read " path)
    close(path)
    return count
}

# Markdown's links and emphasis as plain words. Backquotes stay.
function plain(text,    link, target) {
    while (match(text, /\[[^][]+\]\([^)]+\)/)) {
        split(substr(text, RSTART + 1, RLENGTH - 2), link, /\]\(/)
        target = link[2]
        text = substr(text, 1, RSTART - 1) link[1] "\001" substr(text, RSTART + RLENGTH)
        sub(/#.*/, "", target)
        sub(/.*\//, "", target)
        sub(/\001/, target ~ /\.md$/ ? " (" target ")" : "", text)
    }
    gsub(/\*\*/, "", text)
    return text
}

function flush() {
    if (is_item)
        entry(held_term, plain(held_text))
    else if (held_text != "")
        paragraph(plain(held_text))
    is_item = 0
    held_term = held_text = ""
}

function take_item(text) {
    is_item = 1
    if (match(text, /^`[^`]+`: /)) {
        held_term = substr(text, 1, RLENGTH - 2)
        text = substr(text, RLENGTH + 1)
    }
    held_text = text
}

function take_row(line,    cells, count, text, i) {
    count = split(substr(line, 3, length(line) - 4), cells, / \| /)
    text = cells[2]
    for (i = 3; i <= count; i++)
        text = text ". " cells[i]
    entry(plain(cells[1]), plain(text))
}

# The rows of lib/config/options.def, as `furrow run` or as a settings file spells them.
function list_settings(as_options,    lines, count, i, quoted, words, key, value, fallback) {
    count = read_lines(top "/lib/config/options.def", lines)
    for (i = 1; i <= count; i++) {
        if (lines[i] !~ /^OPTION\(/)
            continue
        split(lines[i], quoted, /"/)
        split(quoted[1], words, /[(, ]+/)
        key = words[2]
        value = words[3] == "BOOL" ? "[=true|false]" : "=" words[3]
        fallback = quoted[2] == "" ? "" : " (default: " quoted[2] ")"
        if (as_options) {
            gsub(/_/, "-", key)
            entry("`--" key value "`", quoted[4] fallback)
        } else {
            entry("`" key "`, `FURROW_" toupper(key) "` (" tolower(words[3]) ")", quoted[4] fallback)
        }
    }
}

function list_views(file,    lines, count, i, quoted) {
    count = read_lines(top "/lib/" file, lines)
    for (i = 1; i <= count; i++) {
        split(lines[i], quoted, /"/)
        if (lines[i] ~ /^#include/)
            list_views(quoted[2])
        else if (lines[i] ~ /^VIEW\(/)
            entry("`--" quoted[2] (quoted[4] ~ /NAME/ ? " NAME" : "") "`", quoted[4])
    }
}

function list_commands(names, count,    lines, i) {
    for (i = 1; i <= count; i++) {
        read_lines(top "/share/man/furrow-" names[i] ".1.md", lines)
        sub(/^[^:]*: /, "", lines[1])
        entry("`" names[i] "`", lines[1])
    }
}

function list_declarations(    lines, count, i, text) {
    count = read_lines(top "/include/furrow.h", lines)
    text = "#include <furrow.h>\n"
    for (i = 1; i <= count; i++)
        if (lines[i] ~ /^[a-z].*furrow_.*;$/ && lines[i] !~ /furrow_scope_/)
            text = text "\n" lines[i]
    code(text "\nFURROW_SCOPE(name);")
}

# "<!-- insert WHAT ARGUMENTS -->", which a page of docs/ may have too.
function insert(line,    words, count) {
    gsub(/^<!-- insert | -->$/, "", line)
    if (sub(/^commands /, "", line)) {
        count = split(line, words, " ")
        list_commands(words, count)
    } else if (line == "options" || line == "settings") {
        list_settings(line == "options")
    } else if (line == "views") {
        list_views("report/views.def")
    } else if (line == "declarations") {
        list_declarations()
    } else {
        take_file(top "/" line)
    }
}

function take_code(lines, first, count,    last, text) {
    text = lines[first]
    for (last = first + 1; last <= count && lines[last] != "```"; last++)
        text = text "\n" lines[last]
    code(text)
    return last
}

# All but the title.
function take_file(path,    lines, count, i, line) {
    count = read_lines(path, lines)
    for (i = 2; i <= count; i++) {
        line = lines[i]
        sub(/@MPIS@/, mpis, line)
        if (line ~ /^(```|#|\||<!--|- |[0-9]+\. |$)/)
            flush()
        if (line ~ /^```/)
            i = take_code(lines, i + 1, count)
        else if (sub(/^#+ /, "", line))
            heading(line)
        else if (line ~ /^\| / && lines[i + 1] !~ /^\|-/)
            take_row(line)
        else if (line ~ /^<!-- insert /)
            insert(line)
        else if (sub(/^(-|[0-9]+\.) /, "", line))
            take_item(line)
        else if (line !~ /^(\||<!--|$)/ && sub(/^ */, "", line))
            held_text = held_text (held_text == "" ? "" : " ") line
    }
    flush()
}

BEGIN {
    gsub(/ /, "|", mpis)
}

FNR == 1 {
    if (!match($0, /\([1-8]\): /))
        fail(FILENAME " must start with \"# NAME(SECTION): SUMMARY\"")
    page = substr($0, 3, RSTART - 3)
    section = substr($0, RSTART + 1, 1)
    summary = substr($0, RSTART + RLENGTH)
    begin_page()
    take_file(FILENAME)
    end_page()
}
