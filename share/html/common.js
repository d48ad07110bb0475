// What every view uses. Users' text reaches the page only as text nodes, or on a canvas.
/* exported data, text, make, card, notices, button, searchBox, legend, format, colourOf, swatch,
   tone, clamp, firstIndex, followPointer, Surface, NEUTRAL, shorten, isWaiting */

const data = JSON.parse(document.getElementById("data").textContent);
const text = number => number === null ? "" : data.texts[number];
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// The first index below `count` that passes a test which all later ones pass too; else `count`.
function firstIndex(count, passes) {
    let low = 0;
    for (let high = count; low < high;) {
        const middle = (low + high) >> 1;
        if (passes(middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// make("p.hint", "some ", make("b", "text")); children that are false, null or "" are skipped.
function make(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    element.append(...children.flat().filter(Boolean));
    return element;
}

// A long C++ name loses its template arguments and parameters, then its return type and scopes.
// A construct keeps its kind and source line, and loses an offset.
function shorten(name, most) {
    const [, kind, place, inside] = name.length > most && name.match(/^(.+?)( @\S+) in (.*)/) || [];
    if (kind) {
        const head = kind.replace("!$omp ", "") + (place.includes("+0x") ? "" : place) + " in ";
        return head + shorten(inside, most - head.length);
    }
    if (name.length <= most || !/::|\w\(/.test(name))
        return name;
    for (let previous; name !== previous;)
        [previous, name] = [name, name.replace(/<[^<>]*>|(?<!operator)\([^()]*\)( const)?/g, "")];
    const parts = name.split(/(?<=::|(?<!operator) )(?=[^[])/);
    while (parts.length > 1 && parts.join("").length > most)
        parts.shift();
    return parts.join("") || "…";
}

// What follows a colon or stands in parentheses is set smaller.
function card(title, ...children) {
    const [, main, minor] = title.replace(/^([^:]*) \((.*)\)$/, "$1: $2")
        .match(/^(.*?)(?:: (.*))?$/);
    return make("div.card", make("h2", main, minor && make("small", " " + minor)), ...children);
}

function notices(pattern) {
    const notes = data.notes.map(text).filter(note => pattern.test(note));
    return notes.length > 0 && make("div.notice", notes.map(note => make("p", note)));
}

function button(label, onclick, title = "") {
    return Object.assign(make("button", label), {type: "button", onclick, title});
}

// Calls back with a test of a name, or with null when the box is empty.
function searchBox(onSearch) {
    const box = Object.assign(make("input"), {type: "search", placeholder: "Search"});
    box.setAttribute("aria-label", "Search");
    box.oninput = () => {
        const words = box.value.toLowerCase().split(" ").filter(Boolean);
        onSearch(words.length ? name => words.every(w => name.toLowerCase().includes(w)) : null);
    };
    return box;
}

function scaled(value, step, units, digits = 3) {
    let unit = 0;
    for (; Math.abs(value) >= step - 0.5 && unit < units.length - 1; unit++)
        value /= step;
    const isWhole = Math.abs(value) >= 10 ** digits - 0.5 || (!unit && Number.isInteger(value));
    return (isWhole ? Math.round(value) : value.toPrecision(digits)) + units[unit];
}

const format = {
    id: String,
    count: value => value.toLocaleString("en-US"),
    brief: value => scaled(value, 1000, ["", "k", "M", "G", "T", "P"]),
    ns: (value, digits) => scaled(value, 1000, [" ns", " µs", " ms", " s"], digits),
    bytes: value => scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]),
    bandwidth: value => format.bytes(value) + "/s",
    percent: value => value.toFixed(1),
    ratio: value => value.toFixed(2),
    real: value => value >= 1000 ? format.count(Math.round(value)) : String(+value.toPrecision(4)),
    share: (part, whole) => (100 * part / (whole || 1)).toFixed(1) + "%",
    text: String,
    flag: value => value ? "yes" : "",
};

// Warm colours are for communication and waiting. All of them carry dark text in both themes.
const COOL = ["#5fbfa6", "#74a9e8", "#b39ae6", "#a4cc6e", "#62c4dd", "#8f9fdc", "#d7a3dc",
              "#7fb98a", "#9cc6f0", "#c9cf7a", "#8fd8c8"];
const WARM = ["#ef8a6f", "#f2b15c", "#e87f9a", "#e9cd68", "#d99a6c", "#f4a9a0"];
const NEUTRAL = "#aab3c2";
const colours = [], coloursTaken = new Map([[COOL, 0], [WARM, 0]]);
const isWaiting = name => /^(MPI_|!\$omp .*barrier|cu(da)?[A-Z])/.test(name);

// Of a text's number. The largest functions ask first, so theirs differ.
function colourOf(name) {
    if (!colours[name]) {
        const palette = isWaiting(text(name)) ? WARM : COOL, taken = coloursTaken.get(palette);
        colours[name] = palette[taken % palette.length];
        coloursTaken.set(palette, taken + 1);
    }
    return colours[name];
}

function swatch(colour) {
    const element = make("i.swatch");
    element.style.background = colour;
    return element;
}

// `entries` are [name, colour]. Calls back with the index of the one that is pressed, or -1.
function legend(entries, onChoice) {
    const press = index => {
        const isNew = buttons[index].getAttribute("aria-pressed") !== "true";
        buttons.forEach((each, i) => each.setAttribute("aria-pressed", isNew && i === index));
        onChoice(isNew ? index : -1);
    };
    const buttons = entries.map(
        ([name, colour], i) => button([swatch(colour), shorten(name, 24)], () => press(i), name));
    return make("div.legend", buttons);
}

const tone = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);

// `describe` gives the lines of a tooltip for a point of the element, or nothing.
function followPointer(element, describe) {
    const tip = document.getElementById("tip");
    element.addEventListener("pointerleave", () => tip.hidden = true);
    element.addEventListener("pointermove", event => {
        const lines = event.buttons ? null : describe(event.offsetX, event.offsetY);
        tip.hidden = !lines;
        if (!lines)
            return;
        const [title, ...rest] = lines.filter(Boolean);
        tip.replaceChildren(make("b", title), ...rest.map(line => make("p", line)));
        tip.style.left = "0";
        const fitsBelow = event.clientY + tip.offsetHeight + 24 < innerHeight;
        tip.style.left = clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 24) + "px";
        tip.style.top = event.clientY + (fitsBelow ? 18 : -10 - tip.offsetHeight) + "px";
    });
}

// A canvas that is as wide as its place, and repaints when that or the theme changes.
class Surface {
    constructor(label, heightFor, paint) {
        Object.assign(this, {canvas: make("canvas"), heightFor, paint, isDue: false});
        this.canvas.setAttribute("role", "img");
        this.canvas.setAttribute("aria-label", label);
        this.pen = this.canvas.getContext("2d");
        new ResizeObserver(() => this.refresh()).observe(this.canvas);
        addEventListener("repaint", () => this.refresh());
    }

    refresh() {
        if (!this.isDue)
            requestAnimationFrame(() => this.repaint());
        this.isDue = true;
    }

    repaint() {
        const {canvas, pen} = this;
        this.isDue = false;
        if (!canvas.clientWidth)
            return;
        this.width = canvas.clientWidth;
        this.height = this.heightFor(this.width);
        canvas.style.height = this.height + "px";
        canvas.width = Math.round(this.width * devicePixelRatio);
        canvas.height = Math.round(this.height * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = "11.5px " + tone("mono");
        pen.textBaseline = "middle";
        this.letter = pen.measureText("m").width;
        this.paint(this);
    }

    box(colour, x, y, width, height, opacity = 1) {
        this.pen.globalAlpha = opacity;
        this.pen.fillStyle = colour;
        this.pen.fillRect(x, y, width, height);
        this.pen.globalAlpha = 1;
    }

    write(colour, words, x, y, room = Infinity, align = "left") {
        const most = Math.floor(room / this.letter);
        if (most < Math.min(4, words.length))
            return;
        Object.assign(this.pen, {fillStyle: colour, textAlign: align});
        const shown = words.length > most ? words.slice(0, most - 1) + "…" : words;
        this.pen.fillText(shown, x, y, Math.min(room, this.width));
    }

    // On a coloured bar.
    name(name, x, y, room) {
        if (room >= 4 * this.letter)
            this.write("#121820", shorten(name, room / this.letter), x, y + 0.5, room);
    }
}
