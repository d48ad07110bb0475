// The call tree as a flame graph, outermost calls on top.
/* global text, make, card, notices, button, searchBox, format, colourOf, followPointer, records,
   Surface, NEUTRAL */
/* exported flameGraph */

const FLAME_ROW = 22, FLAME_LEVELS = 100;

// The rows come depth first. A node's descendants are the nodes up to its `last`.
function flameNodes() {
    const root = {name: null, depth: 0, start: 0, used: 0, index: 0, total_ns: 0};
    const nodes = [root], open = [root];
    for (const row of records("tree")) {
        const parent = open[row.depth];
        const node = Object.assign(row, {parent, depth: row.depth + 1, index: nodes.length,
                                         start: parent.start + parent.used, used: 0});
        parent.used += node.total_ns;
        nodes.push(open[node.depth] = node);
    }
    root.total_ns = root.used;
    for (const node of [...nodes].reverse()) {
        node.last = node.last || node.index;
        if (node.parent)
            node.parent.last = node.parent.last || node.last;
    }
    return nodes;
}

class Flame {
    constructor() {
        this.nodes = flameNodes();
        this.status = make("span.hint");
        this.surface = new Surface("Flame graph", width => this.layOut(width), () => this.paint());
        this.surface.canvas.onclick = event => {
            const box = this.boxAt(event.offsetX, event.offsetY);
            if (box)
                this.update({focus: box.node});
        };
        followPointer(this.surface.canvas, (x, y) => this.describe(this.boxAt(x, y)));
        this.update({focus: this.nodes[0], matches: null, boxes: []});
    }

    label(node) {
        return node.parent ? text(node.name) + (node.holds_muted ? " [+muted]" : "") : "all";
    }

    update(state) {
        Object.assign(this, state);
        const {focus, nodes} = this;
        let matched = 0, counted = 0;
        for (const node of nodes) {
            node.isMatch = !this.matches || (node.parent && this.matches(text(node.name)));
            if (this.matches && node.isMatch && node.index > counted) {
                matched += node.total_ns;
                counted = node.last;
            }
        }
        const share = ns => `${format.ns(ns)} (${format.share(ns, nodes[0].total_ns)})`;
        this.status.textContent = this.matches ? "Matches: " + share(matched)
            : `${this.label(focus).slice(0, 60)}: ${share(focus.total_ns)}`;
        this.surface.refresh();
    }

    // Returns the height. Of a very deep tree, only the levels around the focus are shown.
    layOut(width) {
        const {focus} = this, top = Math.max(focus.depth - FLAME_LEVELS / 10, 0);
        const scale = width / (focus.total_ns || 1);
        const box = (node, x, size) => ({node, x, size, y: (node.depth - top) * FLAME_ROW});
        this.boxes = this.nodes.slice(focus.index, focus.last + 1)
            .filter(node => node.total_ns * scale >= 0.5 && node.depth - top < FLAME_LEVELS)
            .map(node => box(node, (node.start - focus.start) * scale, node.total_ns * scale));
        for (let node = focus.parent; node && node.depth >= top; node = node.parent)
            this.boxes.push(box(node, 0, width));
        return this.boxes.reduce((most, each) => Math.max(most, each.y), 0) + FLAME_ROW;
    }

    paint() {
        for (const {node, x, y, size} of this.boxes) {
            const colour = node.parent && node.isMatch ? colourOf(node.name) : NEUTRAL;
            this.surface.box(colour, x, y, Math.max(size - 1, size / 2), FLAME_ROW - 1,
                             node.isMatch && node.depth >= this.focus.depth ? 1 : 0.55);
            this.surface.name(this.label(node), x + 5, y + FLAME_ROW / 2, size - 10);
        }
    }

    boxAt(x, y) {
        return this.boxes.find(
            box => x >= box.x && x < box.x + box.size && y >= box.y && y < box.y + FLAME_ROW);
    }

    describe(box) {
        if (!box)
            return null;
        const {node} = box;
        return [this.label(node),
                `Total ${format.ns(node.total_ns)}, ` +
                    `${format.share(node.total_ns, this.nodes[0].total_ns)} of all`,
                node.parent &&
                    `Self ${format.ns(node.self_ns)}, calls ${format.count(node.calls)}`];
    }
}

function flameGraph() {
    const flame = new Flame();
    return [notices(/^The flame/), card(
        "Flame graph: total time by call path, summed over threads",
        make("div.tools", searchBox(matches => flame.update({matches})),
             button("Reset", () => flame.update({focus: flame.nodes[0]})), flame.status),
        flame.surface.canvas,
        make("p.hint", "Click a call to zoom in on it, and a caller to zoom out. " +
             `${FLAME_LEVELS} levels are shown at a time.`))];
}
