//! Finding one's way in the trace page, at the width of a desktop and of a phone.

use std::process::Command;

use crate::browser::{drive, drive_at};
use crate::program::sample;
use crate::trace::{dp, input, stdout};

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
fn a_search_never_takes_one_state_for_another() {
    let page = stdout(&mut dp("trace", "knapsack", &sample("knapsack")));
    let script = r##"
        const absent = ["room 4 in layer 2", "room 1 in layer 1", "room 13", "room 1.5", "room -2", "2 room"];
        const present = ["room 2 in layer 4", "Layer 3, ROOM 6", "room 14", "room 9 in lay", "11 layer 3"];
        for (const query of [...absent, ...present]) {
            find(query);
            say(text("#found"), "|", text("#name"));
        }
    "##;
    let present = [
        "1 of 1 | room 2 in layer 4",
        "1 of 1 | room 6 in layer 3",
        "1 of 6 | room 14 in layer 1",
        "1 of 5 with a longer name | room 9 in layer 2",
        "1 of 1 with a longer name | room 11 in layer 3",
    ];
    let absent = ["no such state | room 15 in layer 0"; 6];
    assert_eq!(drive("search", &page, script), [&absent[..], &present].concat());
}

#[test]
#[ignore = "needs Chromium"]
fn the_controls_stay_in_reach_of_a_long_panel_at_both_widths() {
    let page = stdout(&mut dp("trace", "card-draw", &input("long", "2\n")));
    let script = r##"
        const tops = [box("#forward").top];
        for (const act of [() => press("Home"), () => click(all("#forward")[0]), () => press("End")]) {
            act();
            tops.push(box("#forward").top);
        }
        say("steady", new Set(tops).size, onScreen("#forward"));
        say(all("#solution .link").length, text("#solution .more"));
        click(all("#solution .more")[0]);
        const links = all("#solution .link");
        links.at(-1).scrollIntoView();
        const hidden = !onScreen("#name");
        click(links.at(-1));
        say("follows", hidden, onScreen("#name"), all("#solution .link").length, all(".more").length);
    "##;
    // The first card has 11 values, and 10 totals can follow it.
    let expected = ["steady 1 true", "100 Show the other 32", "follows true true 132 0"];
    for width in [1280, 500] {
        assert_eq!(drive_at(width, "reach", &page, script), expected, "at {width}");
    }
}
