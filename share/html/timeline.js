// The timeline's layout, and what the mouse and the keys do to it.
/* global text, make, notices, button, searchBox, legend, format, colourOf, clamp, firstIndex,
   followPointer, findTable, records, unpackTimeline, Surface, Painter */
/* exported timeline */

const LEAST_WINDOW_NS = 20, COUNTER_HEIGHT = 30, MOST_OPEN_LANES = 16, MOST_OPEN_LEVELS = 40;

class Timeline {
    constructor() {
        Object.assign(this, unpackTimeline());
        const isSmall = this.lanes.length <= MOST_OPEN_LANES;
        Object.assign(this, {from: 0, to: this.length, axisHeight: 24, rows: [], matches: null,
                             showsCounters: isSmall, showsMessages: isSmall});
        this.levelCount = this.lanes.reduce((sum, lane) => sum + lane.levels.length, 0);
        this.showsStacks = this.lanes.length === 1 || this.levelCount <= MOST_OPEN_LEVELS;
        this.status = make("span.hint");
        this.surface = new Surface("Timeline", () => this.layOut(), () => this.paint());
        this.content = make("div", this.surface.canvas);
        this.viewport = make("div.viewport", this.content);
        this.viewport.onscroll = () => this.surface.refresh();
        addEventListener("resize", () => this.surface.refresh());
        followPointer(this.surface.canvas, (x, y) => this.describe(x, y));
        this.listen(this.surface.canvas);
    }

    scale() {
        return (this.surface.width - this.gutter) / (this.to - this.from);
    }

    x(ns) {
        return this.gutter + (ns - this.from) * this.scale();
    }

    time(x) {
        return this.from + (x - this.gutter) / this.scale();
    }

    top(row) {
        return row.y - this.scrolled;
    }

    isMatch(name) {
        if (this.matches && !this.matched.has(name))
            this.matched.set(name, this.matches(text(name)));
        return !this.matches || this.matched.get(name);
    }

    update(state) {
        Object.assign(this, state, {matched: new Map()});
        this.surface.refresh();
    }

    show(from, span) {
        span = clamp(span, Math.min(LEAST_WINDOW_NS, this.length), this.length);
        from = clamp(from, 0, this.length - span);
        this.update({from, to: from + span});
    }

    zoom(factor, around = (this.from + this.to) / 2) {
        factor = Math.max(factor, LEAST_WINDOW_NS / (this.to - this.from));
        this.show(around - (around - this.from) * factor, (this.to - this.from) * factor);
    }

    pan(pixels) {
        this.show(this.from + pixels / this.scale(), this.to - this.from);
    }

    // Returns the canvas's height: it covers only the part of the rows that is scrolled into view.
    layOut() {
        const step = this.showsStacks ? clamp(Math.floor(480 / this.levelCount), 14, 24) : 0;
        const flat = clamp(Math.floor(560 / this.lanes.length), 4, 48);
        let y = this.axisHeight;
        this.rows = [];
        for (const lane of this.lanes) {
            lane.row = {lane, y, step, height: step * Math.max(lane.levels.length, 1) || flat};
            this.rows.push(lane.row);
            y += lane.row.height;
            for (const counter of this.showsCounters ? lane.counters : []) {
                this.rows.push({lane, counter, y: y + 2, height: COUNTER_HEIGHT});
                y += 2 + COUNTER_HEIGHT;
            }
            y += step ? 10 : Math.floor(flat / 6);
        }
        const letters = this.rows.map(row => row.counter ? row.counter.title.length + 2
            : row.lane.title.length);
        this.gutter = 20 + 7 * Math.min(Math.max(...letters), 28);
        this.content.style.height = y + "px";
        this.scrolled = this.viewport.scrollTop;
        return this.viewport.clientHeight;
    }

    paint() {
        this.painter = new Painter(this);
        this.painter.paint();
        this.status.textContent = [
            `Showing ${format.ns(this.to - this.from)} from ${format.ns(this.from)}`,
            this.painter.note].filter(Boolean).join("; ");
    }

    rowAt(x, y) {
        return x >= this.gutter && y >= this.axisHeight &&
            this.rows.find(row => y >= this.top(row) && y < this.top(row) + row.height);
    }

    // In a flat lane, the innermost.
    spanAt(row, x, y) {
        const depth = Math.floor((y - this.top(row)) / row.step), {levels} = row.lane;
        for (const level of row.step ? levels.slice(depth, depth + 1) : [...levels].reverse()) {
            const span = level[firstIndex(level.length, i => level[i].end >= this.time(x - 0.5))];
            if (span && span.start <= this.time(x + 0.5))
                return span;
        }
        return null;
    }

    describe(x, y) {
        const row = this.rowAt(x, y);
        if (!row)
            return null;
        const where = row.lane.title + (row.lane.name && ` (${row.lane.name})`);
        if (row.counter) {
            const {points, title} = row.counter;
            const point = points[firstIndex(points.length, i => points[i][0] > this.time(x)) - 1];
            return point && [title, format.real(point[1]), where];
        }
        const mark = y < this.top(row) + 10 &&
            row.lane.marks.find(([ns]) => Math.abs(this.x(ns) - x) <= 5);
        if (mark)
            return [text(mark[1]), "Mark at " + format.ns(mark[0], 6), where];
        const {message} = this.painter.arrows.find(it => Math.hypot(it.x - x, it.y - y) < 5) || {};
        if (message)
            return ["Message of " + format.bytes(message.bytes),
                    `From ${message.from.title} to ${message.to.title}`,
                    `Received ${format.ns(message.end - message.start)} after it was sent`];
        const span = this.spanAt(row, x, y);
        return span && [
            text(span.name),
            span.calls > 1 && `The main function of ${format.count(span.calls)} merged calls, ` +
                `which fill about ${Math.round(100 * span.busy)}% of`,
            `${format.ns(span.end - span.start)} from ${format.ns(span.start, 6)}`, where];
    }

    // Dragging pans; on the axis or with Shift, it picks a range.
    drag(down) {
        const {canvas} = this.surface, picks = down.shiftKey || down.offsetY < this.axisHeight;
        let last = down;
        canvas.setPointerCapture(down.pointerId);
        canvas.onpointermove = move => {
            if (picks) {
                this.update({band: [down.offsetX, move.offsetX].sort((a, b) => a - b)});
            } else {
                this.pan(last.clientX - move.clientX);
                this.viewport.scrollTop += last.clientY - move.clientY;
            }
            last = move;
        };
        canvas.onlostpointercapture = () => {
            const {band} = this;
            canvas.onpointermove = null;
            if (band && band[1] - band[0] > 3)
                this.show(this.time(band[0]), (band[1] - band[0]) / this.scale());
            this.update({band: null});
        };
    }

    listen(canvas) {
        const keys = {"+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
                      "0": () => this.show(0, this.length), "ArrowLeft": () => this.pan(-100),
                      "ArrowRight": () => this.pan(100)};
        canvas.tabIndex = 0;
        canvas.onkeydown = event => keys[event.key] && !event.ctrlKey && keys[event.key]();
        canvas.onpointerdown = event => event.button === 0 && this.drag(event);
        canvas.ondblclick = ({offsetX: x, offsetY: y}) => {
            const row = this.rowAt(x, y), span = row && !row.counter && this.spanAt(row, x, y);
            if (span)
                this.show(span.start - (span.end - span.start) / 20, (span.end - span.start) * 1.1);
        };
        canvas.onwheel = event => {
            if (event.offsetX < this.gutter)
                return;
            event.preventDefault();
            if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
                this.pan(event.deltaX);
            else
                this.zoom(1.003 ** event.deltaY, this.time(event.offsetX));
        };
    }

    option(label, key) {
        const box = Object.assign(make("input"), {type: "checkbox", checked: this[key]});
        box.onchange = () => this.update({[key]: box.checked});
        return make("label", box, " " + label);
    }
}

function timeline() {
    const view = new Timeline();
    const kernels = (findTable("kernels") || {rows: []}).rows.map(row => row[row.length - 1]);
    const functions = records("flat").filter(row => row.self_ns).map(row => row.name);
    const names = [...kernels.slice(0, 4), ...functions].slice(0, 8);
    const choose = i => view.update({matches: i < 0 ? null : name => name === text(names[i])});
    return [notices(/^The timeline/), make(
        "div.card",
        make("div.tools", searchBox(matches => view.update({matches})),
             button("+", () => view.zoom(0.5), "Zoom in"),
             button("−", () => view.zoom(2), "Zoom out"),
             button("Reset", () => view.show(0, view.length)),
             view.option("Call stacks", "showsStacks"),
             view.messages.length > 0 && view.option("Messages", "showsMessages"),
             view.lanes.some(lane => lane.counters.length) &&
                 view.option("Counters", "showsCounters"),
             view.status),
        view.viewport, legend(names.map(name => [text(name), colourOf(name)]), choose),
        make("p.hint", "Scroll to zoom, drag to pan, drag along the axis to pick a range, and " +
             "double-click a call to fit it. Scroll over the names to move down."))];
}
