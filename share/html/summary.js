// The overview: the run in figures, the findings, and where the time went.
/* global data, text, make, card, notices, format, colourOf, records, shorten, tableCard */
/* exported facts, overview */

// [label, text]; a line that is not of that form, as in a last stack, has no label.
const facts = data.summary.map(text).map(line => {
    const label = line.slice(0, data.labelWidth);
    return /^[A-Z][A-Za-z]+( [a-z]+)? +$/.test(label)
        ? [label.trim(), line.slice(label.length).replace(/; --.* shows? (all|them)$/, "")]
        : ["", line];
});

function meter(share, colour) {
    const fill = make("i");
    Object.assign(fill.style, {width: 100 * Math.min(share, 1) + "%", background: colour});
    return make("div.meter", fill);
}

function tiles() {
    const tile = (label, figure, more) =>
        make("div.tile", make("span.hint", label), make("b", figure), more);
    const factor = (label, share) => tile(label, Math.round(100 * share) + "%", meter(share, ""));
    const fact = label => (facts.find(each => each[0] === label) || ["", "?"])[1];
    const {analysis, ranks, threads} = data;
    return make("div.tiles",
                tile("Wall time", fact("Wall time").split(", ")[0]),
                ranks > 1 && tile("Ranks", format.count(ranks)),
                threads !== ranks && tile("Threads", format.count(threads)),
                tile("Calls", fact("Calls").split(" in ")[0].replace("at least", "≥")),
                analysis && analysis.threads > 1 && [
                    factor("Parallel efficiency", analysis.parallel),
                    factor("Load balance", analysis.balance),
                    factor("Communication", analysis.communication)]);
}

function definitions(pairs) {
    return make("dl", pairs.filter(pair => pair[1]).flatMap(
        ([term, words]) => term ? [make("dt", term), make("dd", words)] : make("dd.plain", words)));
}

function describePlace(place) {
    const path = [...place.depth > place.path.length ? ["…"] : [],
                  ...place.path.map(name => shorten(text(name), 50))];
    const source = text(place.file) + (place.line ? ":" + place.line : "");
    const more = [source, text(place.ranks)].filter(Boolean).join(", ");
    return path.length > 0 && [make("code", path.join(" › ")), more && ` (${more})`];
}

function finding(ns, isBound, sentence, details) {
    return make("div.finding", make("span.cost", (isBound ? "≤ " : "") + format.ns(ns)),
                make("div", make("h3", text(sentence)), definitions(details)));
}

// The advice on GPUs needs no trace, so it may also be a table of the report.
function findings() {
    const {analysis} = data, found = analysis ? analysis.findings : [];
    const advice = records("gpu_advice").filter(row => !found.some(
        each => each.sentence === row.sentence));
    const items = [
        ...found.map(it => finding(it.lost, it.isBound, it.sentence, [
            ["Where", describePlace(it.place)],
            ["Cause", it.cause.depth > 0 &&
                [...describePlace(it.cause), `, ${format.share(it.explained, it.lost)} of it`]],
            ["Evidence", text(it.evidence)], ["Try", text(it.advice)]])),
        ...advice.map(it => finding(it.bound_ns, true, it.sentence, [
            ["Where", make("code", text(it.path))],
            ["Evidence", text(it.evidence)], ["Try", text(it.advice)]]))];
    const none = analysis ? `None: no wait takes ${analysis.minPercent}% of all threads' time.`
        : "Findings on waiting, and the timeline, need a trace; this run has none to read.";
    return card(items.length ? "Findings: time lost, summed over ranks and threads" : "Findings",
                items.length ? items : make("p", none),
                analysis && analysis.notes.map(note => make("p.hint", text(note))));
}

// `parts` are [name, time, a remark].
function ranking(title, parts, whole) {
    return parts.length > 0 && card(title, parts.map(([name, ns, remark]) => make(
        "div.part",
        Object.assign(make("span", shorten(text(name), 40), make("small.hint", remark)),
                      {title: text(name)}),
        make("div.hint", `${format.ns(ns)} · ${format.share(ns, whole)}`),
        meter(ns / whole, colourOf(name)))));
}

function overview() {
    const {analysis} = data, flat = records("flat").filter(row => row.self_ns);
    const whole = records("tree").reduce((sum, row) => sum + (row.depth ? 0 : row.total_ns), 0);
    const critical = analysis && analysis.threads > 1 && ranking(
        "Critical path: " + format.ns(analysis.pathNs),
        analysis.path.filter(part => part.place.depth).slice(0, 5).map(
            ({place, ns}) => [place.path[place.path.length - 1], ns, " " + text(place.ranks)]),
        analysis.pathNs);
    const functions = ranking("Top functions: self time",
                              flat.slice(0, 6).map(row => [row.name, row.self_ns]), whole);
    const plain = facts.filter(([label]) => label !== "Warning");
    const warnings = facts.filter(([label]) => label === "Warning");
    return [tiles(), notices(/./),
            warnings.map(([label, words]) => card(label, make("p", words + "."))),
            make("div.columns",
                 make("div.stack", tableCard("job"), findings(),
                      card("The run", definitions(plain))),
                 make("div.stack", functions, critical)),
            tableCard("monitor")];
}
