"""furrow report --format html, opened in Chromium and used as a reader would."""
import os
import pty
import re
import shutil
import subprocess

import pytest

from cuda_lab import Cuda
from foreign_trace import foreign_trace
from mpi_lab import Mpi
from saved_profile import MS, Profile, saved

webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is not installed")

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1280,900"]
TREE = {"main": (1, 100 * MS), "main;solve": (10, 60 * MS), "main;solve;dot": (500, 15 * MS),
        "main;load": (2, 30 * MS)}
HOSTILE = ["</script><script>document.title='owned'</script>", "<!--<script>", "\"'&amp;\\",
           "<img src=x onerror=alert(1)>", "bell\a\u2028"]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("chromium-driver is not installed")
    options = webdriver.ChromeOptions()
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(
        service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


class Page:
    def __init__(self, lab, browser):
        self.lab, self.browser, self.path = lab, browser, lab.directory / "report.html"

    def open(self, run, *options):
        self.stderr = self.lab.furrow("report", "-o", self.path, *options, run).stderr
        self.browser.get(self.path.as_uri())
        return self

    def settle(self):
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        return self.browser.find_element("css selector", f"section:not([hidden]) {selector}")

    def texts(self, selector):
        self.settle()
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector if selector.startswith("nav") else f"section:not([hidden]) {selector}")

    def tab(self, name):
        self.browser.find_element("link text", name).click()
        self.settle()

    def visit_all(self):
        for name in self.texts("nav a"):
            self.tab(name)

    def press(self, label):
        self.browser.find_element("xpath", f"//section[not(@hidden)]//*[(self::button or "
                                  f"self::label) and normalize-space()='{label}']").click()
        self.settle()

    def point(self, share, y):
        """The mouse at a share of the canvas's width, `y` pixels below its top."""
        canvas = self.find("canvas")
        return webdriver.ActionChains(self.browser, duration=0).move_to_element_with_offset(
            canvas, int((share - 0.5) * canvas.size["width"]), y - canvas.size["height"] // 2)

    def tip(self, share, y):
        self.point(share, y).perform()
        return self.browser.find_element("id", "tip").text

    def status(self):
        return self.texts(".tools .hint")[0]

    def notices(self):
        return " ".join(self.texts(".notice p"))


@pytest.fixture
def page(lab, browser):
    """Anything that the policy blocks, such as a request, is an entry of the log too."""
    yield Page(lab, browser)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_run_with_everything_on(lab, page):
    program = lab.build("job/work.c", instrument=False, libs=[])
    result = lab.trace("sh", "-c", f"echo | furrow run --io --memory --monitor {program} loads")
    page.open(result.directory)
    assert page.texts("nav a")[-2:] == ["I/O", "Memory"] and "Compiler" in page.texts("dt")
    assert [label.strip() for label in page.texts("#table-job td.label")] == [
        "Wall time", "computation", "I/O", "CPU time", "Peak memory"]
    assert "Resident memory" in page.texts("#table-monitor td.label")
    page.visit_all()


def test_a_shortened_construct_keeps_its_kind(lab, page):
    with foreign_trace(lab.directory / "run") as trace:
        thread = trace.thread(0)
        for start, place in (0, "lib.so+0x1f"), (10, "grid.cpp:7"):
            region = trace.definitions.region(
                f"!$omp barrier @{place} in a_namespace::Grid<double>::relax(double*, int, int)")
            thread.enter(start, region)
            thread.leave(2 * start + 5, region)
    assert page.open("run").texts(".part span") == [
        "barrier @grid.cpp:7 in Grid::relax", "barrier in a_namespace::Grid::relax"]


def test_the_profile_sorts_and_searches(lab, page):
    page.open(saved(lab, TREE))
    assert page.texts("nav a") == ["Overview", "Profile", "Flame graph"]
    page.tab("Profile")
    assert page.texts("td.label") == ["solve", "load", "dot", "main"]
    assert page.texts("tbody tr:first-child td")[1:5] == ["45.0 ms", "45.0", "60.0 ms", "10"]
    page.press("Calls")
    assert page.texts("td.label") == ["dot", "solve", "load", "main"]
    page.press("Calls")
    assert page.texts("td.label") == ["main", "load", "solve", "dot"]
    page.find("input").send_keys("L")
    assert page.texts("td.label") == ["load", "solve"]


def test_the_flame_graph_zooms_and_searches(lab, page):
    page.open(saved(lab, TREE)).tab("Flame graph")
    assert page.tip(0.7, 55).startswith("load\nTotal 30.0 ms, 30.0%")
    page.point(0.3, 55).click().perform()
    assert page.status() == "solve: 60.0 ms (60.0%)"
    assert page.tip(0.7, 55).startswith("solve") and page.tip(0.2, 77).startswith("dot")
    page.press("Reset")
    assert page.status().startswith("all: 100 ms")
    page.find("input").send_keys("o")
    assert page.status() == "Matches: 90.0 ms (90.0%)"


def test_muted_functions_are_marked_and_the_theme_changes(lab, page):
    profile = Profile()
    profile.process(profile.thread({**TREE, "main;solve;dot": (500, 0)}),
                    muted=[profile.region("dot")])
    page.open(profile.save(lab)).tab("Profile")
    assert page.texts("td.label")[::3] == ["solve [+muted]", "dot [muted]"]
    assert "≥ 500" in page.texts("td")
    body = page.browser.find_element("tag name", "body")
    before = body.value_of_css_property("background-color")
    page.browser.find_element("id", "theme").click()
    assert body.value_of_css_property("background-color") != before


def test_the_timeline_of_a_foreign_trace_zooms(lab, page):
    with foreign_trace(lab.directory / "other") as writer:
        thread = writer.thread()
        writer.call(thread, "main", 0, 1000 * MS, ("early", 0, 400 * MS),
                    ("late", 600 * MS, 1000 * MS, ("inner", 700 * MS, 900 * MS)))
    page.open(lab.directory / "other/traces.otf2").tab("Timeline")
    assert not page.notices() and page.status() == "Showing 1.00 s from 0 ns"
    assert page.tip(0.3, 60).startswith("early\n400 ms from 0 ns")
    page.point(0.8, 84).double_click().perform()
    assert page.status() == "Showing 220 ms from 690 ms"
    assert page.tip(0.3, 60).startswith("late")
    page.press("Reset")
    page.press("+")
    assert page.status() == "Showing 500 ms from 250 ms"
    page.point(0.9, 60).click_and_hold().move_by_offset(-700, 0).release().perform()
    assert page.status() == "Showing 500 ms from 500 ms"
    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(page.find("canvas"))
    webdriver.ActionChains(page.browser).scroll_from_origin(origin, 0, 900).perform()
    assert page.status() == "Showing 1.00 s from 0 ns"
    page.press("Call stacks")
    assert page.tip(0.8, 40).startswith("inner")


def test_an_mpi_job_has_findings_messages_and_balance(lab, page):
    mpi = Mpi(lab, "openmpi")
    result = mpi.trace(3, mpi.build(lab.programs.parents[1] / "share/examples/halo.c"))
    page.open(result.directory)
    analysis = " ".join(lab.furrow("analyze", result.directory).stdout.split())
    assert page.texts(".finding h3") and all(it in analysis for it in page.texts(".finding h3"))
    page.tab("Communication")
    assert page.tip(0.4, 60) == "rank 0 → rank 1\n100 messages, 800 B"
    page.tab("Balance")
    assert re.match(r"rank 2\n.* in relax", page.tip(0.85, 200), re.DOTALL)
    page.tab("Timeline")
    with_arrows = page.find("canvas").screenshot_as_png
    page.press("Messages")
    assert page.find("canvas").screenshot_as_png != with_arrows
    page.open(result.directory, "--rank", 2).tab("Timeline")
    assert re.match(r"main\n.*\nrank 2", page.tip(0.6, 30))


def test_a_gpu_has_tables_advice_and_streams(lab, build_dir, page):
    program = Cuda(lab, build_dir).build("flaws.c")
    for trace in ("off", "on"):
        page.open(lab.trace(program, "two_flaws", trace=trace).directory)
        assert [sentence.split()[1] for sentence in page.texts(".finding h3")] == [
            "narrow", "spilling"]
    page.tab("GPU")
    assert any("narrow" in label for label in page.texts("#table-kernels td.label"))
    page.tab("Timeline")
    page.press("Call stacks")
    assert any(re.match(r"narrow\n.*\nStream", page.tip(0.9, y)) for y in range(100, 220, 30))


def test_marks_counters_and_broken_text_of_a_real_run(lab, page):
    source = lab.directory / "marks.c"
    source.write_text(r'''#include <furrow.h>
        #include <unistd.h>
        int main(void) {
            furrow_region_begin("bad\xff</script>");
            furrow_counter("<b>level", 42);
            usleep(50000);
            furrow_mark("<!--half");
            usleep(50000);
            furrow_region_end("bad\xff</script>");
        }''')
    program = lab.build(source)
    page.open(lab.trace(program).directory).tab("Timeline")
    assert page.tip(0.9, 60).startswith("bad\\xff</script>")
    assert page.tip(0.9, 90).startswith("<b>level\n42")
    assert "<!--half" in page.browser.execute_script("""
        const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
        return Array.from({length: box.width}, (_, x) => {
            canvas.dispatchEvent(
                new PointerEvent("pointermove", {clientX: box.x + x, clientY: box.y + 27}));
            return document.getElementById("tip").firstChild.textContent;
        })""")
    page.open(lab.trace(program, trace="off").directory)
    assert "Timeline" not in page.texts("nav a") and "need a trace" in page.texts(".card p")[0]


def test_hostile_names_stay_text(lab, page):
    profile = Profile()
    tree = {"main": (1, 90), **{f"main;{name.replace(';', '')}": (1, 9) for name in HOSTILE}}
    profile.process(profile.thread(tree), profile.thread(tree), command=HOSTILE[0],
                    host=HOSTILE[1], notes=[HOSTILE[3]])
    page.open(profile.save(lab)).visit_all()
    page.tab("Profile")
    assert sorted(page.texts("td.label")) == sorted(
        ["main", *(name.replace(";", "") for name in HOSTILE[:-1]), "bell\\x07\\u2028"])
    assert page.browser.title == HOSTILE[0] + " – Furrow"
    assert page.browser.execute_script("return [document.scripts.length, document.images.length]"
                                       ) == [2, 0]


def test_many_events_become_blocks_named_after_their_main_function(lab, page):
    source = lab.directory / "busy.c"
    source.write_text('''static volatile int sink;
        static void heavy(void) { for (int i = 0; i < 500; i++) sink++; }
        static void light(void) {}
        int main(void) { for (int i = 0; i < 400000; i++) { heavy(); light(); } }''')
    page.open(lab.trace(lab.build(source), throttle="off").directory).tab("Timeline")
    assert "merges neighbouring calls" in page.notices() and page.path.stat().st_size < 8e6
    tips = [page.tip(share / 20, 60) for share in range(8, 19, 2)]
    assert any(re.match(r"heavy\nThe main function of \d+ merged calls", tip) for tip in tips)


def test_many_ranks_paths_and_long_names_stay_small(lab, page):
    profile = Profile(ranks=1100)
    wide = {"main": (1, 10**9), **{f"main;f{i}{'x' * 400}": (1, i + 1) for i in range(21000)}}
    for rank in range(1100):
        profile.process(profile.thread(TREE if rank else wide), messages={
            "receiver": [(rank + 1) % 1100], "size_class": [4], "count": [1], "bytes": [8]})
    page.open(profile.save(lab))
    assert page.path.stat().st_size < 5e6
    for said in ["blocks of 16 ranks", "mean of 2 ranks", "20,000 longest", "5,000 rows",
                 "long names"]:
        assert said in page.notices()
    page.visit_all()


def test_a_damaged_trace_leaves_the_rest(lab, page):
    result = lab.trace(lab.build(lab.programs.parents[1] / "share/examples/heat.c", flags=["-lm"]))
    (result.directory / "traces.def").write_bytes(b"junk")
    page.open(result.directory)
    assert "traces.def" in page.stderr and "timeline is not complete" in page.notices()
    assert "Profile" in page.texts("nav a")


def test_a_page_goes_to_a_file_or_a_pipe_but_not_to_a_terminal(lab):
    run = saved(lab, TREE)
    assert lab.furrow("report", "--format", "html", run).stdout.startswith("<!DOCTYPE html>")
    assert "absent/r.html" in lab.furrow("report", "-o", "absent/r.html", run, status=2).stderr
    assert "every view" in lab.furrow("report", "--format=html", "--flat", run, status=2).stderr
    ours, theirs = pty.openpty()
    done = subprocess.run(["furrow", "report", "--format", "html", run], env=lab.env, text=True,
                          stdout=theirs, stderr=subprocess.PIPE, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2 and "-o report.html" in done.stderr
