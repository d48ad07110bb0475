// The report's sheets, as tables that sort and search.
/* global data, text, make, card, button, searchBox, format, colourOf, swatch, shorten */
/* exported findTable, records, tableCard */

const PAGE_ROWS = 100;

const findTable = key => data.tables.find(table => table.key === key && table.rows.length);

// A cell is a number, [a lower bound], "missing" or null.
function cellValue(column, cell) {
    if (column.type === "text")
        return cell === null ? null : text(cell);
    return Array.isArray(cell) ? cell[0] : typeof cell === "number" ? cell : null;
}

// The rows as objects with the keys of the JSON report, whose cells are as they came.
function records(key) {
    const table = findTable(key) || {rows: []};
    return table.rows.map(row => Object.fromEntries(
        table.columns.map((column, i) => [text(column.key), row[i]])));
}

function makeCell(column, row) {
    const cell = row[column.index], value = cellValue(column, cell);
    if (value === null)
        return make("td.hint", cell);
    const mark = Array.isArray(cell) ? "≥ " : column.isEstimate ? "~" : "";
    const element = make("td." + column.style, mark + format[column.type](value));
    if (column.type === "percent")
        element.style.setProperty("--fill", value + "%");
    return element;
}

class Table {
    constructor(sheet, limit) {
        const columns = sheet.columns.map((column, index) => ({
            ...column, index, key: text(column.key), title: text(column.heading),
            style: column.isNumber ? "count" : column.type}));
        this.byKey = Object.fromEntries(columns.map(column => [column.key, column.index]));
        this.columns = this.chooseColumns(sheet, columns);
        Object.assign(this, {sheet, rows: [...sheet.rows], matches: null});
        this.heads = this.columns.map(column => make(
            "th." + (column.isLabel ? "label" : column.style),
            column.group !== null && make("small", text(column.group)),
            button(column.title, () => this.sortBy(column))));
        this.body = make("tbody");
        this.status = make("span.hint");
        this.more = button("Show more", () => this.show(this.limit + 5 * PAGE_ROWS));
        if (sheet.key === "flat")
            this.heads[1].setAttribute("aria-sort", "descending");
        this.show(limit);
    }

    // Where the text has no room for a function's sums beside the ranks' figures, the page has.
    chooseColumns(sheet, columns) {
        const titles = sheet.key === "flat" ? {self_ns: "Self", total_ns: "Total"} : {};
        for (const column of columns) {
            column.title = column.title || titles[column.key];
            if (sheet.key === "flat" && /^self_ns_/.test(column.key))
                column.group = data.texts.push(/rank$/.test(column.key) ? "on" : "self") - 1;
        }
        const label = {index: columns.length, type: "text", title: text(sheet.labelHeading),
                       group: null, isLabel: true};
        const shown = columns.filter(column => column.title);
        if (!label.title)
            return shown;
        return sheet.key === "balance" ? [...shown, label] : [label, ...shown];
    }

    source(row) {
        const file = "file" in this.byKey ? text(row[this.byKey.file]) : "";
        return file && file + (row[this.byKey.line] ? ":" + row[this.byKey.line] : "");
    }

    makeLabel(row) {
        const label = text(row[row.length - 1]), source = this.source(row);
        const colour = "name" in this.byKey && colourOf(row[this.byKey.name]);
        const cell = make("td.label", colour && swatch(colour), shorten(label, 70),
                          source && make("small", source.split("/").pop()));
        cell.title = `${label}\n${source}`.trim();
        return cell;
    }

    // Rows without a value come last either way.
    sortBy(column) {
        const head = this.heads[this.columns.indexOf(column)], was = head.getAttribute("aria-sort");
        const sign = (was ? was === "descending" : column.type === "text") ? 1 : -1;
        this.heads.forEach(each => each.removeAttribute("aria-sort"));
        head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        this.rows.sort((left, right) => {
            const [a, b] = [left, right].map(row => cellValue(column, row[column.index]));
            if (a === null || b === null)
                return (a === null) - (b === null);
            return sign * (column.type === "text" ? a.localeCompare(b) : a - b);
        });
        this.show(this.limit);
    }

    show(limit) {
        const words = this.columns.filter(column => column.type === "text");
        const rows = this.rows.filter(row => !this.matches || this.matches(
            words.map(column => text(row[column.index])).join(" ") + " " + this.source(row)));
        this.limit = limit;
        this.body.replaceChildren(...rows.slice(0, limit).map(row => make("tr", this.columns.map(
            column => column.isLabel ? this.makeLabel(row) : makeCell(column, row)))));
        this.more.hidden = rows.length <= limit;
        this.status.textContent = `${Math.min(limit, rows.length)} of ${this.rows.length} rows`;
    }
}

function tableCard(key, limit = PAGE_ROWS) {
    const sheet = findTable(key);
    if (!sheet)
        return null;
    const table = new Table(sheet, limit);
    const search = searchBox(matches => Object.assign(table, {matches}).show(limit));
    const title = text(sheet.title).replace(/^Flat profile by .*? (?=\(100%)/, "Functions ");
    const element = card(
        title || key,
        (key === "flat" || sheet.rows.length > 12) && make("div.tools", search, table.status),
        make("div.scroll", make("table", make("thead", make("tr", table.heads)), table.body)),
        table.more);
    element.id = "table-" + key;
    return element;
}
