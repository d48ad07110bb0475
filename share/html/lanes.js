// Unpacks the timeline that lib/html/timeline.c wrote.
/* global data, text */
/* exported unpackTimeline */

function unpack(packed) {
    const numbers = [];
    for (let i = 0, number = 0, weight = 1; i < packed.length; i++) {
        const digit = (packed[i] === ">" ? 92 : packed.charCodeAt(i)) - 63;
        number += (digit & 31) * weight;
        weight *= 32;
        if (digit < 32) {
            numbers.push(number);
            [number, weight] = [0, 1];
        }
    }
    return numbers;
}

// For each depth, the spans in order of time. One with several calls is a block.
function unpackLevels({spans, unit}) {
    const numbers = unpack(spans), levels = [], ends = [];
    for (let i = 0; i < numbers.length;) {
        const isBlock = numbers[i] & 1, depth = numbers[i++] >> 1;
        while (levels.length <= depth)
            levels.push([]);
        const start = (ends[depth] || 0) + numbers[i++] * unit;
        ends[depth] = start + numbers[i++] * unit;
        levels[depth].push({start, end: ends[depth], name: numbers[i++],
                            calls: isBlock ? numbers[i++] : 1,
                            busy: isBlock ? numbers[i++] / data.timeline.busySteps : 1});
    }
    return levels;
}

function laneTitle(lane, lanes) {
    const process = `${lane.process < data.jobSize ? "rank" : "process"} ${lane.process}`;
    const thread = lane.isNamed ? text(lane.name) : "thread " + lane.thread;
    if (!data.jobSize && lanes[0].process === lanes[lanes.length - 1].process)
        return thread;
    return lane.thread || lane.isNamed ? `${process} ${thread}` : process;
}

function unpackCounter({name, isRate, points}) {
    const values = points.flatMap(point => point.slice(1));
    return {title: text(name) + (isRate ? " /s" : ""), points,
            least: values.reduce((a, b) => Math.min(a, b), 0),
            most: values.reduce((a, b) => Math.max(a, b), 0)};
}

function unpackTimeline() {
    const lanes = data.timeline.lanes.map((lane, _, all) => ({
        title: laneTitle(lane, all), name: text(lane.name), levels: unpackLevels(lane),
        marks: lane.marks, counters: lane.counters.map(unpackCounter)}));
    const numbers = unpack(data.timeline.messages), messages = [];
    for (let i = 0; i < numbers.length; i += 5) {
        const [from, to, start, end, bytes] = numbers.slice(i, i + 5);
        messages.push({from: lanes[from], to: lanes[to], start, end, bytes});
    }
    let length = 1;
    for (const lane of lanes) {
        for (const list of [lane.marks, ...lane.counters.map(counter => counter.points)])
            length = Math.max(length, list.length && list[list.length - 1][0]);
        for (const level of lane.levels)
            length = Math.max(length, level.length && level[level.length - 1].end);
    }
    return {lanes, messages, length};
}
