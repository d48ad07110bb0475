// The ranks side by side: their time, and their messages to each other.
/* global data, text, make, card, notices, button, legend, format, colourOf, tone, followPointer,
   tableCard, isWaiting, Surface, NEUTRAL */
/* exported balance, communication */

const MARGIN = 64, CHART_TOP = 14, CHART_HEIGHT = 260;

// Stacked bars of self time; choosing a function in the legend shows it alone.
class Loads {
    constructor() {
        const {parts, bars} = data.loads;
        this.parts = [...parts.map(name => [text(name), colourOf(name)]), ["all others", NEUTRAL]];
        // With the waiting on top, the work shows as a skyline.
        this.order = [...this.parts.keys()].sort(
            (a, b) => isWaiting(this.parts[a][0]) - isWaiting(this.parts[b][0]));
        Object.assign(this, {bars, chosen: -1, status: make("p.hint")});
        this.surface = new Surface("Balance", () => CHART_TOP + CHART_HEIGHT + 26,
                                   () => this.paint());
        followPointer(this.surface.canvas, x => {
            const bar = bars[Math.floor((x - MARGIN) / this.pitch)];
            return bar && [bar[0], ...this.parts.map(
                ([name], i) => bar[i + 1] && `${format.ns(bar[i + 1])} in ${name.slice(0, 70)}`)];
        });
    }

    choose(chosen) {
        this.chosen = chosen;
        this.surface.refresh();
    }

    paint() {
        const {surface, bars} = this, faint = tone("faint");
        const stacks = bars.map(
            bar => bar.slice(1).map((ns, i) => this.chosen < 0 || i === this.chosen ? ns : 0));
        const sums = stacks.map(stack => stack.reduce((a, b) => a + b));
        const most = Math.max(...sums), mean = sums.reduce((a, b) => a + b) / sums.length;
        const y = ns => CHART_TOP + CHART_HEIGHT * (1 - ns / (most || 1));
        const pitch = this.pitch = (surface.width - MARGIN) / bars.length;
        const width = pitch > 4 ? Math.min(pitch * 0.78, 120) : Math.ceil(pitch);
        const labelRoom = (bars[bars.length - 1][0].length + 2) * surface.letter;
        for (const ns of [0, 0.25, 0.5, 0.75, 1].map(share => share * most)) {
            surface.box(tone("line"), MARGIN, Math.round(y(ns)), surface.width, 1);
            surface.write(faint, format.ns(ns), MARGIN - 8, y(ns), MARGIN, "right");
        }
        stacks.forEach((stack, b) => {
            const x = Math.round(MARGIN + (b + 0.5) * pitch - width / 2);
            this.order.reduce((base, i) => {
                const top = base + stack[i];
                surface.box(this.parts[i][1], x, y(top), width, y(base) - y(top));
                return top;
            }, 0);
            const fits = x + (width + labelRoom) / 2 < surface.width;
            if (fits && b % Math.ceil(labelRoom / pitch) === 0)
                surface.write(faint, bars[b][0], x + width / 2, y(0) + 15, Infinity, "center");
        });
        for (let x = MARGIN; x < surface.width; x += 8)
            surface.box(faint, x, Math.round(y(mean)), 4, 1);
        this.status.textContent = `The dashed line is the mean, ${format.ns(mean)}; ` +
            `${bars[sums.indexOf(most)][0]} has ${format.ratio(most / (mean || 1))} times that. ` +
            "Click a function to see it alone.";
    }
}

function balance() {
    const loads = new Loads();
    return [notices(/balance/),
            card(`Self time by ${data.loads.noun}`, loads.surface.canvas,
                 legend(loads.parts, index => loads.choose(index)), loads.status),
            tableCard("balance")];
}

class Matrix {
    constructor() {
        Object.assign(this, data.matrix, {size: Math.ceil(data.matrix.ranks / data.matrix.block)});
        this.surface = new Surface("Communication matrix", width => {
            this.pitch = Math.min(width - MARGIN - 110, 520) / this.size;
            return MARGIN / 2 + 12 + this.pitch * this.size;
        }, () => this.paint());
        this.buttons = ["Messages", "Bytes"].map((label, i) => button(label, () => this.choose(i)));
        this.choose(1);
        followPointer(this.surface.canvas, (x, y) => this.describe(
            Math.floor((y - MARGIN / 2 - 8) / this.pitch), Math.floor((x - MARGIN) / this.pitch)));
    }

    choose(figure) {
        this.figure = figure;
        this.buttons.forEach((each, i) => each.setAttribute("aria-pressed", i === figure));
        this.surface.refresh();
    }

    describe(from, to) {
        const ranks = i => this.block === 1 ? "rank " + i
            : `ranks ${i * this.block}–${Math.min((i + 1) * this.block, this.ranks) - 1}`;
        const cell = 2 * (from * this.size + to);
        return Math.min(from, to) >= 0 && Math.max(from, to) < this.size && [
            `${ranks(from)} → ${ranks(to)}`,
            `${format.count(this.cells[cell])} messages, ${format.bytes(this.cells[cell + 1])}`];
    }

    paint() {
        const {surface, size, pitch} = this, top = MARGIN / 2 + 8, side = size * pitch;
        const [accent, faint, soft] = ["accent", "faint", "soft"].map(tone);
        const values = this.cells.filter((_, i) => i % 2 === this.figure);
        const most = Math.max(...values), say = this.figure ? format.bytes : format.brief;
        const strength = value => 0.15 + 0.85 * value / most, gap = pitch > 10 ? 2 : 0;
        values.forEach((value, i) => {
            const x = MARGIN + i % size * pitch, y = top + Math.floor(i / size) * pitch;
            surface.box(value ? accent : soft, x, y, pitch - gap + 0.4, pitch - gap + 0.4,
                        value ? strength(value) : 1);
            if (value && pitch > 62)
                surface.write(tone(value > most / 2 ? "card" : "ink"), say(value), x + pitch / 2,
                              y + pitch / 2, Infinity, "center");
        });
        for (let i = 0; i < size; i += 2 ** Math.max(Math.ceil(Math.log2(30 / pitch)), 0)) {
            const middle = (i + 0.5) * pitch, label = String(i * this.block);
            surface.write(faint, label, MARGIN + middle, top - 10, Infinity, "center");
            surface.write(faint, label, MARGIN - 8, top + middle, Infinity, "right");
        }
        surface.write(faint, "to rank", MARGIN + side / 2, 8, Infinity, "center");
        surface.write(faint, "from", 0, top + side / 2);
        for (let y = 0; y < 120; y++)
            surface.box(accent, MARGIN + side + 16, top + y, 12, 1, strength(most * (1 - y / 120)));
        surface.write(faint, say(most), MARGIN + side + 34, top + 6);
        surface.write(faint, "> 0", MARGIN + side + 34, top + 114);
    }
}

function communication() {
    const matrix = data.matrix && new Matrix();
    return [notices(/matrix|sites/), matrix && make(
        "div.columns.even",
        card("Communication matrix: point to point", make("div.tools", matrix.buttons),
             matrix.surface.canvas),
        make("div.stack", tableCard("messages"), tableCard("matrix", 8))), tableCard("sites")];
}
