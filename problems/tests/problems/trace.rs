//! `dp trace` as its users meet it: the files that it writes, and the page in a browser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::program::{sample, scratch};

fn input(name: &str, text: &str) -> PathBuf {
    let file = scratch(name).join("input.txt");
    fs::write(&file, text).unwrap();
    file
}

fn dp(command: &str, problem: &str, file: &Path) -> Command {
    let mut dp = Command::new(env!("CARGO_BIN_EXE_dp"));
    dp.args([command, problem]).arg(file);
    dp
}

fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().expect("the program starts");
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn every_sample_gives_a_self_contained_page_with_its_answer() {
    for line in stdout(Command::new(env!("CARGO_BIN_EXE_dp")).arg("list")).lines() {
        let problem = line.split(' ').next().unwrap();
        let flags: &[_] = if problem == "segment" { &["--segments", "3"] } else { &[] };
        let page = stdout(dp("trace", problem, &sample(problem)).args(flags));
        let answer = stdout(dp("solve", problem, &sample(problem)).args(flags));
        assert!(page.starts_with("<!DOCTYPE html>"), "{problem}");
        assert!(page.contains(&format!(r#""answer":"{}""#, answer.trim())), "{problem}");
        for outside in ["http:", "https:", "src=", "href=", "url(", "@import"] {
            assert!(!page.contains(outside), "{problem}: {outside}");
        }
    }
}

#[test]
fn dot_has_a_node_for_each_move_with_two_children() {
    let file = input("dot", "2\n2 3 4\n");
    let drawing = file.with_extension("dot");
    assert_eq!(stdout(dp("trace", "matrix-chain", &file).arg("--output").arg(&drawing)), "");
    let dot = fs::read_to_string(drawing).unwrap();
    assert!(dot.starts_with("digraph trace {") && dot.ends_with("}\n"), "{dot}");
    assert!(dot.contains(r#"[label="A1 to A2\n= 24", color="#), "{dot}");
    let to_children = dot.lines().filter(|line| line.starts_with("  m") && line.contains("-> s"));
    assert_eq!(to_children.count(), 2, "{dot}");
}

#[test]
fn a_vast_space_with_few_reachable_states_is_traced() {
    let file = input("vast", "2 10000000000\n5 6000000000\n7 5000000000\n");
    assert!(stdout(&mut dp("trace", "knapsack", &file)).contains(r#""size":"10000000001""#));
}

#[test]
fn a_lattice_with_a_long_sequence_is_refused() {
    let file = input("long", &format!(">a\n{}\n>b\nC\n", "A".repeat(1001)));
    let refusal = dp("trace", "edit-distance", &file).output().unwrap();
    let message = String::from_utf8(refusal.stderr).unwrap();
    assert_eq!(refusal.status.code(), Some(3), "{message}");
    assert!(message.contains("more than 1000 elements in a sequence"), "{message}");
}

#[test]
fn a_large_instance_is_refused_and_leaves_no_file() {
    for (problem, size, excess) in [
        ("card-game", "100", "40000 states"),
        ("card-draw", "100", "40000 states"),
        ("knapsack", "5000", "1000 layers"),
        ("matrix-chain", "5000", "40000 states"),
        ("matrix-chain", "200", "400000 moves"),
    ] {
        let generate = ["generate", problem, "--size", size, "--seed", "1"];
        let file = input("large", &stdout(Command::new(env!("CARGO_BIN_EXE_dp")).args(generate)));
        let page = file.with_extension("html");
        let refusal = dp("trace", problem, &file).arg("--output").arg(&page).output().unwrap();
        let message = String::from_utf8(refusal.stderr).unwrap();
        assert_eq!(refusal.status.code(), Some(3), "{problem}: {message}");
        assert!(message.contains(&format!("more than {excess}; try a smaller one")), "{message}");
        assert!(!page.exists());
    }
}

/// What a script needs to use the page as a reader does. Its `say` lines come back from `drive`.
const HANDS: &str = r##"
    const all = (selector) => [...document.querySelectorAll(selector)];
    const text = (selector) => all(selector).map((node) => node.textContent).join("|");
    const press = (key) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const click = (node) => node.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    const find = (query) => {
        const [field] = all("#find");
        field.value = query;
        field.dispatchEvent(new Event("input"));
        field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    };
    const box = (selector) => all(selector)[0].getBoundingClientRect();
    const inView = (selector) => {
        const [own, stage] = [box(selector), box("#stage")];
        const across = own.left >= stage.left && own.right <= stage.right;
        return across && own.top >= stage.top && own.bottom <= stage.bottom;
    };
    const pointer = (type, pointerId, x, y) => {
        const place = { clientX: box("#stage").left + x, clientY: box("#stage").top + y };
        const event = new PointerEvent(`pointer${type}`, { pointerId, ...place, bubbles: true });
        all("#stage")[0].dispatchEvent(event);
    };
    const known = () => all("g:not(.pending) > .cell");
    const report = document.body.appendChild(document.createElement("samp"));
    const say = (...words) => report.append(words.join(" ") + "\n");
"##;

/// Runs `script` in `page`, in a desktop's window.
fn drive(name: &str, page: &str, script: &str) -> Vec<String> {
    drive_at(1280, name, page, script)
}

/// Opens `page` at this `width` in headless Chromium, which `CHROMIUM` may name, and runs `script`.
fn drive_at(width: u32, name: &str, page: &str, script: &str) -> Vec<String> {
    let directory = scratch(name);
    let file = directory.join("page.html");
    let driver = format!("{HANDS} try {{ {script} }} catch (error) {{ say(error); }}");
    fs::write(&file, format!(r#"{page}<script type="module">{driver}</script>"#)).unwrap();

    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--disable-sync", &format!("--window-size={width},800"), "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", directory.join("profile").display()));
    // Chromium will not start its sandbox as root.
    if cfg!(unix) && stdout(Command::new("id").arg("-u")).trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    let dom = stdout(chromium.arg(file));
    let (_, report) = dom.split_once("<samp>").expect("the script ran");
    report.split_once("</samp>").unwrap().0.lines().map(String::from).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_steps_through_layers() {
    // Two tens fit any slots. The ace then pays 300 more if they are both on the third.
    let page = stdout(&mut dp("trace", "card-game", &input("cards", "3\nK Q A\n")));
    let script = r##"
        say(text("#name"), text("#value"), all(".marks .best[rx]").length);
        press("Home");
        say(text("#status"), known().length, all("#value").length);
        press("ArrowRight");
        click(all("#forward")[0]);
        say(text("#status"), known().length);
        for (const cell of known()) if (text("#name") !== "slots 0 0 20 in layer 2") click(cell);
        say(text("#value"), text(".won td:not([colspan]), .won div"), all("tbody").length);
        press("a");
        say(text("#value"));
        press("s");
        say(all(".ruled").length, text("#storage"));
        press(" ");
        say(text("#play"));
        const [slider] = all("#slider");
        slider.value = 3;
        slider.dispatchEvent(new Event("input"));
        say(text("#play"), text("#status"));
    "##;
    let expected = [
        "slots 0 0 0 in layer 0 450 4",
        "Step 0 of 4: nothing is known yet 0 0",
        "Step 2 of 4: layer 2 22",
        "350 card 3 (A) on slot 3 won|350|→ slots 0 0 0 = 0|350 + 0 = 350 3",
        "3",
        "4 Hash stores 26 states, under 0.1% of the 42,592 cells that dense allocates over all layers.",
        "Pause",
        "Play Step 3 of 4: layer 1",
    ];
    assert_eq!(drive("layers", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_steps_through_spans() {
    let page = stdout(&mut dp("trace", "matrix-chain", &input("chain", "3\n2 3 4 5\n")));
    let script = r##"
        press("ArrowLeft");
        say(text("#status"), all("#value").length);
        click(known().at(-1));
        say(text("#name"), text("#value"));
        press("End");
        press("ArrowUp");
        press("ArrowUp");
        say(text("#name"), text("#value"), text(".won .child"));
        click(all("#count")[0]);
        say(text("#value"));
        press("w");
        say(text("#name"), text("#storage"));
    "##;
    let expected = [
        "Step 3 of 4: spans of length 2 0",
        "A2 to A3 60",
        "A1 to A3 64 → A1 to A2 = 24|→ A3 to A3 = 0",
        "2",
        "A1 to A2 Hash stores 6 states, 60.0% of the 10 cells that dense allocates.",
    ];
    assert_eq!(drive("spans", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_markup_in_a_label_as_text() {
    let page = stdout(&mut dp("trace", "card-game", &input("card", "1\nK\n")));
    let page = page.replace("on slot", r"\u003cu>on\u003c/u>");
    let script = r#"say(all("u").length, text("li").endsWith("<u>on</u> 1"));"#;
    assert_eq!(drive("markup", &page, script), ["0 true"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_markup_in_names_axes_and_elements_as_text() {
    let page = stdout(&mut dp("trace", "edit-distance", &input("names", ">a\nK\n>b\nS\n")));
    let (markup, data) = (r"\u003cu>", page.find(r#"type="application/json">"#).unwrap());
    let end = data + page[data..].find("</script>").unwrap();
    let marked = ["align", "first", "K"]
        .iter()
        .fold(page[data..end].to_owned(), |data, word| data.replace(word, markup));
    let script = r##"
        find("u");
        say(all("u").length, ["#name", "#down .caption", "#down .tick"].map((s) => text(s)[0] === "<"));
    "##;
    let page = [&page[..data], &marked, &page[end..]].concat();
    assert_eq!(drive("marked", &page, script), ["0 true,true,true"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_a_lattice_as_the_table_of_two_sequences() {
    let file = input("kitten", ">a\nkitten\n>b\nsitting\n");
    let script = r##"
        say(text("#down .tick"), text("#across .tick"), text("#note").includes("suffixes"));
        const values = all(".words .value");
        const at = (node, axis) => Number(node.getAttribute(axis));
        values.sort((a, b) => at(a, "y") - at(b, "y") || at(a, "x") - at(b, "x"));
        say(values.length, values.slice(0, 8).map((node) => node.textContent));
        say(all(".marks .best").length, text(".working"), text("#rule").endsWith("least sum wins."));
        find("ten with ting");
        say(text("#name"), text("#where"), text("#value"), text(".tick.covered"));
        press("a");
        say(text("#rule"), all(".won").length);
        press("Home");
        press("ArrowRight");
        say(text("#status"), known().length, text("#legend").includes("not known yet"));
    "##;
    let expected = [
        "K|I|T|T|E|N|end S|I|T|T|I|N|G|end true",
        "56 3,3,4,5,5,6,6,6",
        "8 1 + 2 = 3|1 + 3 = 4|1 + 3 = 4 true",
        "align TEN with TING Row i = 3, column j = 3. 2 T|E|N|end|T|I|N|G|end",
        "Weights play no part. The solutions of all the moves add up: 25 + 41 + 63 = 129. 0",
        "Step 1 of 14: cells with i + j = 13 1 true",
    ];
    assert_eq!(
        drive("lattice", &stdout(&mut dp("trace", "edit-distance", &file)), script),
        expected
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_stacks_the_kinds_of_a_lattice() {
    let page = stdout(dp("trace", "align", &sample("align")).args(["--mode", "local"]));
    let script = r##"
        say(text("#note").split("from the top: ")[1]);
        const places = all(".cell").map((cell) => `${cell.getAttribute("x")} ${cell.getAttribute("y")}`);
        say(new Set(places).size === places.length, text("#name"), text("#value"));
    "##;
    let expected = [
        "after a deletion; after an insertion; after a pair; before the start.",
        "true align GATTACA with GCATCA, before the start 4",
    ];
    assert_eq!(drive("kinds", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_sums_of_floats_that_add_up() {
    let script = r##"
        let [sums, wrong] = [0, 0];
        for (const cell of all(".cell")) {
            click(cell);
            for (const { textContent } of all(".working")) {
                const [left, right] = textContent.replace(/[()]/g, "").split(/ [=≈] /);
                if (right === undefined) continue;
                const sum = left.split(" + ").reduce((sum, term) => sum + Number(term), 0);
                sums += 1;
                wrong += !(Math.abs(sum - right) < 1e-5);
            }
        }
        say(sums, wrong);
    "##;
    for (problem, expected) in [("hmm", "18 0"), ("dtw", "70 0")] {
        let page = stdout(&mut dp("trace", problem, &sample(problem)));
        assert_eq!(drive(&format!("floats-{problem}"), &page, script), [expected]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_explains_whether_there_is_a_solution() {
    let page = stdout(&mut dp("trace", "color-game", &sample("color-game")));
    let script = r##"say(text("#value"), text(".won .working"), text("mark"), text("summary"));"##;
    assert_eq!(
        drive("any", &page, script),
        ["yes yes and yes = yes taken 8 moves without a solution"]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_finds_its_way_in_large_pictures_at_both_widths() {
    let generated = |problem, size| {
        let arguments = ["generate", problem, "--size", size, "--seed", "1"];
        stdout(Command::new(env!("CARGO_BIN_EXE_dp")).args(arguments))
    };
    let items = String::from_iter((1..=30).map(|item| format!("{} {item}\n", item * 7 % 31)));
    let script = r##"
        const whole = () => all(".marks .best").every((_, nth) => inView(`.marks .best:nth-child(${nth + 1} of .best)`));
        say("opens whole", whole(), document.documentElement.scrollWidth <= innerWidth);
        find(QUERY);
        say("finds", text("#name").startsWith(QUERY), inView(".marks .selected"), text(".words .value") !== "");
        const mark = () => box(".marks .selected");
        const grows = (act) => {
            const before = mark().height;
            act();
            return mark().height > before * 1.1;
        };
        const wheel = () => all("#stage")[0].dispatchEvent(new WheelEvent("wheel", { deltaY: -100 }));
        const pinch = () => {
            pointer("down", 1, 100, 100);
            pointer("down", 2, 200, 100);
            pointer("move", 2, 230, 100);
            [1, 2].forEach((id) => pointer("up", id, 0, 0));
        };
        say("zooms", [() => press("+"), wheel, pinch].map(grows));
        press("z");
        const top = mark().top;
        pointer("down", 1, 100, 100);
        pointer("move", 1, 100, 60);
        pointer("up", 1, 100, 60);
        const dragged = mark().top;
        const down = new KeyboardEvent("keydown", { key: "ArrowDown", shiftKey: true, bubbles: true });
        document.body.dispatchEvent(down);
        say("pans", Math.round(top - dragged), mark().top < dragged);
        const follow = () => (press("w"), inView(".marks .selected"));
        say("follows", [follow(), follow(), follow()]);
        press("f");
        say("fits", whole());
    "##;
    let expected = [
        "opens whole true true",
        "finds true true true",
        "zooms true,true,true",
        "pans 40 true",
        "follows true,true,true",
        "fits true",
    ];
    for (problem, text, query) in [
        ("knapsack", format!("30 200\n{items}"), "room 100"),
        ("rna-fold", generated("rna-fold", "40"), "bases 5 to 30"),
        ("tsp", generated("tsp", "8"), "at 4, to visit [2, 3, 8]"),
    ] {
        let page = stdout(&mut dp("trace", problem, &input("way", &text)));
        let script = script.replace("QUERY", &format!("{query:?}"));
        // Chromium opens no window narrower than 500 pixels, which gets the page's phone layout.
        for width in [1280, 500] {
            let said = drive_at(width, "ways", &page, &script);
            assert_eq!(said, expected, "{problem} at {width}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_the_turns_and_the_policy_of_a_game() {
    let page = stdout(&mut dp("trace", "card-draw", &input("draw", "1\n")));
    let script = r##"
        say(text("#across .tick"), text("#where"), text("#value"), all("#algebra[hidden]").length);
        const ten = all("tbody")[9];
        say(ten.querySelector("td").textContent, ten.querySelector(".working").textContent);
        say(text("#solution h2"), all("#solution li").length, all("#solution li").at(-1).textContent);
        find("holding F");
        press("a");
        say(text("#where"), text(".won .working"), text("#rule").endsWith("takes the greatest."));
    "##;
    let expected = [
        "chance|player|end ● Here chance moves. 71.428571 1",
        "with probability 0.285714 0.285714 × (0 + 50) ≈ 14.285714",
        "Policy 11 ▲ slots 0 0 0, 1 left, holding F: slot 3",
        "▲ Here the player chooses. 350 + 0 = 350 true",
    ];
    assert_eq!(drive("game", &page, script), expected);
}
