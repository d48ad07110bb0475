// The tabs, each built when it is first shown, and the theme.
/* global data, make, notices, colourOf, findTable, records, tableCard, facts, overview,
   flameGraph, timeline, balance, communication */

const PLACED = ["job", "monitor", "flat", "tree", "counters", "balance", "sites", "messages",
                "matrix", "gpu_advice"];
const unplaced = new Set(data.tables.map(table => table.key).filter(
    key => !PLACED.includes(key) && findTable(key)));

// A tab of the tables that no earlier one has taken.
function tablesTab(id, title, pattern) {
    const keys = [...unplaced].filter(key => pattern.test(key) && unplaced.delete(key));
    return [id, title, () => keys.map(key => tableCard(key, 15)), keys.length];
}

function profile() {
    const legends = facts.filter(([label]) => /^(Muted|Counter|Metric|Missing)/.test(label));
    return [notices(/"flat"|names/), tableCard("flat"),
            make("div", legends.map(([label, words]) => make("p.hint", `${label}: ${words}.`)))];
}

const views = [
    ["overview", "Overview", overview, true],
    ["profile", "Profile", profile, findTable("flat")],
    ["flame", "Flame graph", flameGraph, findTable("tree")],
    ["timeline", "Timeline", timeline, data.timeline && data.timeline.lanes.length],
    ["balance", "Balance", balance, data.loads],
    ["communication", "Communication", communication, data.matrix || findTable("sites")],
    tablesTab("openmp", "OpenMP", /^openmp/),
    tablesTab("io", "I/O", /^io_/),
    tablesTab("memory", "Memory", /^(heap|allocat|unfreed)/),
    tablesTab("gpu", "GPU", /^(gpus|kernels|transfers|gpu_paths)$/),
    tablesTab("more", "More", /./),
].filter(view => view[3]).map(([id, title, build]) => ({
    id, build, link: Object.assign(make("a", title), {href: "#" + id})}));

function showView() {
    const chosen = views.find(view => "#" + view.id === location.hash) || views[0];
    if (!chosen.section) {
        chosen.section = make("section", chosen.build());
        chosen.section.id = "view-" + chosen.id;
        document.getElementById("views").append(chosen.section);
    }
    for (const view of views) {
        view.link.ariaCurrent = view === chosen ? "page" : null;
        if (view.section)
            view.section.hidden = view !== chosen;
    }
    document.getElementById("tip").hidden = true;
}

function setDark(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    dispatchEvent(new Event("repaint"));
}

function start() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.onchange = () => setDark(prefersDark.matches);
    setDark(prefersDark.matches);
    document.getElementById("theme").onclick = () => setDark(undefined);
    const [, command = "OTF2 trace"] = facts.find(([label]) => label === "Command") || [];
    document.title = command + " – Furrow";
    document.getElementById("title").textContent = command;
    document.getElementById("footer").textContent = "Made by Furrow " + data.version;
    document.getElementById("tabs").append(...views.map(view => view.link));
    records("flat").forEach(row => colourOf(row.name));
    addEventListener("hashchange", showView);
    showView();
}

start();
