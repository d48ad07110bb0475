// Paints one frame of the timeline. The work follows the pixels in view, not the trace.
/* global text, format, colourOf, tone, clamp, firstIndex, NEUTRAL */
/* exported Painter */

const MOST_ARROWS = 1500;

class Painter {
    constructor(view) {
        Object.assign(this, {view, surface: view.surface, pen: view.surface.pen, arrows: []});
        for (const name of ["ink", "faint", "line", "soft", "card", "accent"])
            this[name] = tone(name);
    }

    paint() {
        const {view, surface, pen} = this;
        const rows = view.rows.filter(
            row => view.top(row) + row.height > 0 && view.top(row) < surface.height);
        rows.forEach((row, i) => this.title(row, rows[i - 1]));
        pen.save();
        pen.beginPath();
        pen.rect(view.gutter, 0, surface.width, surface.height);
        pen.clip();
        for (const row of rows)
            if (row.counter)
                this.counter(row);
            else
                this.lane(row);
        if (view.showsMessages)
            this.messages();
        if (view.band)
            surface.box(this.accent, view.band[0], 0, view.band[1] - view.band[0], surface.height,
                        0.25);
        pen.restore();
        this.axis();
    }

    // Thin lanes are named only now and then.
    title(row, previous) {
        const {view, surface} = this, y = view.top(row);
        surface.box(this.soft, view.gutter, y, surface.width, row.height);
        const step = each => Math.floor(each.y / 18);
        if (row.height >= 12 || (previous && step(previous) !== step(row)))
            surface.write(row.counter ? this.faint : this.ink, (row.counter || row.lane).title,
                          row.counter ? 10 : 0, y + Math.min(row.height, 18) / 2, view.gutter - 14);
    }

    lane(row) {
        const {view, surface, pen} = this, y = view.top(row);
        row.lane.levels.forEach((level, depth) => {
            const top = y + depth * row.step;
            if (top < surface.height && top + row.height > 0)
                this.level(level, top, row.step ? row.step - (row.step > 6) : row.height, row.step);
        });
        pen.fillStyle = this.ink;
        pen.beginPath();
        for (const [ns] of row.lane.marks) {
            const x = view.x(ns), size = Math.min(row.height / 3, 5);
            if (x > 0 && x < surface.width + size)
                [[-size, 0], [size, 0], [0, 1.6 * size]].forEach(
                    ([dx, dy], i) => pen[i ? "lineTo" : "moveTo"](x + dx, y + dy));
        }
        pen.fill();
    }

    // A block, or a pixel of short calls, is as high as the share of its time that they fill.
    level(spans, y, height, hasNames) {
        const {view, surface} = this;
        const bar = (name, x, width, share) => surface.box(
            view.isMatch(name) ? colourOf(name) : NEUTRAL, x, y + height * (1 - share), width,
            height * share, view.isMatch(name) ? 1 : 0.3);
        let pixel = null;
        const flush = () => pixel && bar(pixel.name, pixel.x, 1, clamp(pixel.filled, 0.12, 1));
        for (let i = firstIndex(spans.length, at => spans[at].end >= view.from);
            i < spans.length && spans[i].start <= view.to; i++) {
            const {start, end, name, busy, calls} = spans[i];
            const left = Math.max(view.x(start), view.gutter);
            const width = Math.min(view.x(end), surface.width) - left, x = Math.round(left);
            if (width < 1) {
                if (!pixel || pixel.x !== x) {
                    flush();
                    pixel = {x, name, filled: 0, longest: 0};
                }
                pixel.filled += width * busy;
                if (width > pixel.longest)
                    Object.assign(pixel, {name, longest: width});
                continue;
            }
            bar(name, x, Math.round(left + width) - x - (hasNames && width > 5), busy);
            if (hasNames && height >= 13 && busy > 0.8)
                surface.name(text(name) + (calls > 1 ? " [merged]" : ""), x + 4, y + height / 2,
                             width - 8);
        }
        flush();
    }

    counter(row) {
        const {view, surface} = this, {points, least, most} = row.counter, top = view.top(row);
        const y = value => top + 2 + (row.height - 3) * (most - value) / (most - least || 1);
        const first = firstIndex(points.length, i => points[i][0] > view.from);
        for (let i = Math.max(first - 1, 0); i < points.length && points[i][0] <= view.to; i++) {
            const [ns, value, low = value, high = value] = points[i];
            const left = Math.round(Math.max(view.x(ns), 0));
            const right = Math.round(view.x(Math.min((points[i + 1] || [Infinity])[0], view.to)));
            surface.box(this.accent, left, y(value), right - left, y(0) - y(value), 0.25);
            surface.box(this.accent, left, y(value) - 0.5, Math.max(right - left, 1), 1.5);
            surface.box(this.accent, left, y(high), 1, y(low) - y(high));
        }
        surface.write(this.faint, "max " + format.brief(most), surface.width - 4, top + 8, Infinity,
                      "right");
    }

    messages() {
        const {view, surface, pen} = this;
        const y = lane => view.top(lane.row) + lane.row.height - Math.min(lane.row.height, 16) / 2;
        const all = view.messages.filter(({from, to, start, end}) =>
            Math.max(start, end) >= view.from && Math.min(start, end) <= view.to &&
            Math.max(y(from), y(to)) > 0 && Math.min(y(from), y(to)) < surface.height);
        const step = Math.ceil(all.length / MOST_ARROWS);
        this.arrows = all.filter((_, i) => i % step === 0).map(message => ({
            message, x: view.x(message.end), y: y(message.to)}));
        pen.strokeStyle = pen.fillStyle = this.ink;
        pen.globalAlpha = clamp(8 / Math.sqrt(this.arrows.length), 0.15, 0.75);
        pen.beginPath();
        for (const arrow of this.arrows) {
            const x0 = view.x(arrow.message.start), y0 = y(arrow.message.from);
            const angle = Math.atan2(y0 - arrow.y, x0 - arrow.x);
            const length = Math.min(Math.hypot(y0 - arrow.y, x0 - arrow.x), 1e5);
            for (const [turn, size] of [[0, length], [0.45, 6], [-0.45, 6]]) {
                pen.moveTo(arrow.x, arrow.y);
                pen.lineTo(arrow.x + size * Math.cos(angle + turn),
                           arrow.y + size * Math.sin(angle + turn));
            }
        }
        pen.stroke();
        pen.globalAlpha = 1;
        this.note = step > 1 && `1 in ${step} of the messages in view`;
    }

    axis() {
        const {view, surface} = this, rough = 130 / view.scale();
        const power = 10 ** Math.floor(Math.log10(rough));
        const step = Math.max([1, 2, 5, 10].find(n => n * power >= rough * 0.8) * power, 1);
        const largest = clamp(Math.floor(Math.log10(view.to) / 3), 0, 3);
        const decimals = Math.max(3 * largest - Math.floor(Math.log10(step)), 0);
        surface.box(this.card, 0, 0, surface.width, view.axisHeight);
        for (let tick = Math.ceil(view.from / step); tick * step <= view.to; tick++) {
            const x = Math.round(view.x(tick * step));
            const label = (tick * step / 1000 ** largest).toFixed(decimals);
            surface.box(this.faint, x, 4, 1, view.axisHeight - 6, 0.5);
            surface.write(this.faint, `${label} ${["ns", "µs", "ms", "s"][largest]}`, x + 5, 11,
                          surface.width - x - 5);
        }
    }
}
