//! What the trace page shows of each shape, in a browser.

use dp_engine::{Block, Region, Step, game, lattice, layered, recurrence};

use crate::browser::drive;
use crate::program::sample;
use crate::trace::{dp, input, stdout};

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
        "Step 2 of 4: layer 2, next card: A 22",
        "350 card 3 (A) on slot 3 won|350|→ slots 0 0 0 = 0|350 + 0 = 350 3",
        "3",
        "4 Hash stores 26 states, under 0.1% of the 42,592 cells that dense allocates over all layers.",
        "Pause",
        "Play Step 3 of 4: layer 1, next card: 10",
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

#[test]
#[ignore = "needs Chromium"]
fn a_browser_draws_a_local_alignment_from_its_first_pair_to_its_last() {
    let file = input("local", ">a\nTTGACC\n>b\nAGAAA\n");
    let page = stdout(dp("trace", "align", &file).args(["--mode", "local"]));
    let script = r##"
        say(text("#note").split("from the top: ")[1].split(".")[0]);
        const places = all(".cell").map((cell) => `${cell.getAttribute("x")} ${cell.getAttribute("y")}`);
        say(new Set(places).size === places.length, text("#name"), text("#value"), all(".marks .best").length);
        say(text("#note").includes("the best value, 4, is at row 2, column 1"));
        find("align prefixes of ACC and AA, before the first pair");
        say(text("#value"));
        find("align prefixes of TTGACC and AGAAA, before the first pair");
        say(text("#value"));
    "##;
    let expected = [
        "before the first pair; after a deletion; after an insertion; after a pair",
        "true align prefixes of GACC and GAAA, before the first pair 4 3",
        "true",
        "2",
        // T with A loses 3, a deletion 5, and GA with GA gains only 4.
        "-3",
    ];
    assert_eq!(drive("kinds", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_draws_each_hidden_state_under_its_own_symbol() {
    let script = r##"
        const under = (mark, ticks) => {
            const { left, right } = mark.getBoundingClientRect();
            const middle = ({ x, width }) => x + width / 2;
            return all(ticks).find((tick) => left < middle(tick.getBoundingClientRect()) && middle(tick.getBoundingClientRect()) < right).textContent;
        };
        for (const _ of all(".marks .best")) {
            say(text("#name"), "under", under(all(".marks .selected")[0], "#across .tick"));
            press("w");
        }
        say(text("#note").includes("logarithms"), text("#derivation") === "");
    "##;
    let expected = [
        "the start under start",
        "state 0 in layer 1 under 0",
        "state 0 in layer 2 under 1",
        "state 1 in layer 3 under 2",
        "state 1 in layer 4 under 2",
        "state 0 in layer 5 under 0",
        "true true",
    ];
    assert_eq!(drive("hmm", &stdout(&mut dp("trace", "hmm", &sample("hmm"))), script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_tells_an_answer_from_the_value_that_it_comes_from() {
    let page = stdout(&mut dp("trace", "dtw", &input("root", "0 0\n3 4\n")));
    let script = r##"
        say(text("#answer"), text("#derivation"), text("#value"));
        say(["the best value, 25, is at the top left", "square root"].map((words) => text("#note").includes(words)));
    "##;
    assert_eq!(drive("dtw", &page, script), ["5 from the best value, 25 25", "true,true"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_matches_layers_with_items_and_names_a_move_without_a_label() {
    // The second item is worth more for its weight, and the first is too heavy.
    let page = stdout(&mut dp("trace", "knapsack", &input("order", "2 3\n5 4\n9 2\n")));
    let script = r##"
        say(text("#across .number"), text("#across .tick"), text("#note").includes("falling value"));
        press("w");
        say(text("#where"), text(".won td:first-child:not([colspan])"));
        press("w");
        say(text("#where"), text(".won td:first-child:not([colspan])"));
        press("ArrowLeft");
        say(text("#status"));
    "##;
    let expected = [
        "0|1|2 2|1|end true",
        "In layer 1, next item: 1. stay at room 1 won",
        "In layer 2, the end. end here won",
        "Step 2 of 3: layer 1, next item: 1",
    ];
    assert_eq!(drive("items", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_a_memo_graph() {
    // A token is sold, or exchanged for a half, a third and a quarter of it.
    let token = recurrence(12_u32).maximize(|&worth, moves| {
        moves.end(worth);
        if worth > 0 {
            moves.to_all([worth / 2, worth / 3, worth / 4], 0);
        }
    });
    let name = |_, worth: &u32| format!("token {worth}");
    let page = token.run().trace_page("tokens", name, |worth| format!("cash {worth}")).unwrap();
    let script = r##"
        say(text("#answer"), all(".cell").length, text(".working"), text(".won .child"));
        const lefts = ["12", "6", "3", "1", "0"].map((worth) => (find(`token ${worth}`), box(".marks .selected").left));
        say(lefts.every((left, nth) => nth === 0 || left > lefts[nth - 1]), text("summary"));
        press("Home");
        press("ArrowRight");
        say(text("#status"), text("#storage"));
    "##;
    let expected = [
        "13 7 12, and nothing follows|0 + 6 + 4 + 3 = 13 → token 6 = 6|→ token 4 = 4|→ token 3 = 3",
        "true Reached from 3 states",
        "Step 1 of 7: token 0 Hash stores 7 states. Dense cannot run: the problem does not number its states.",
    ];
    assert_eq!(drive("memo", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_a_game_with_an_opponent() {
    // The player picks a row, and the opponent then a column of it.
    let payoffs = [[3, 9], [5, 4]];
    let duel = game((0, 0)).maximize(|&(depth, row): &(u8, usize), turn| match depth {
        0 => (0..2).for_each(|row| turn.choose((1, row), 0)),
        1 => (0..2).for_each(|column| turn.oppose((2, column), payoffs[row][column])),
        _ => {}
    });
    let name = |&(depth, at): &(u8, usize)| {
        format!("{} {at}", ["round", "row", "column"][usize::from(depth)])
    };
    let page = duel.run().trace_page("duel", name, |next| format!("pick {}", name(next))).unwrap();
    let script = r##"
        say(text("#answer"), text("#across .tick"), text("#solution li"));
        find("row 0");
        say(text("#where"), text(".won .working"), text("#rule").endsWith("The opponent takes the least."));
    "##;
    let expected = [
        "4 player|opponent|end ▲ round 0: pick row 1|▼ row 1: pick column 1",
        "▼ Here the opponent chooses. 3 + 0 = 3 true",
    ];
    assert_eq!(drive("opponent", &page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_shows_closures_with_several_starts() {
    let costs = [[5, 1, 4], [1, 9, 2]];
    let way = layered(2, 0_usize).or_from(1..3).over(0..3).minimize(|row, steps| {
        for step in [Block::all(), Block::all().up(0, 1).clipped()] {
            steps.varying(step, 0..=9, |column| costs[row][column..].iter().copied());
        }
    });
    let name = |_, column: &usize| format!("column {column}");
    let page = way.run().trace_page("way", name, |visit| format!("{visit:?}")).unwrap();
    let script = r##"
        const first = box(".marks .selected");
        say(text("#answer"), text("#name"), all("tbody").length, text("#across .tick"));
        press("w");
        say(text("#name"), text("#value"), first.right < box(".marks .selected").left);
        say(text("#storage").split(" of ")[0]);
    "##;
    let expected =
        ["3 the start 3 0|1|2", "column 1 in layer 0 3 true", "Hash stores 9 states, 100.0%"];
    assert_eq!(drive("closure", &page, script), expected);

    // A path from edge to edge, which loses at every step, is best where it is empty.
    let overlap = lattice(2, 2).starting(Region::Edges).ending(Region::Edges).maximize(|steps| {
        steps.step(Step::by([1, 1]), -1);
    });
    let name = |_, node: &dp_engine::Node| format!("node {} {}", node.i, node.j);
    let page = overlap.run().trace_page("overlap", name, |node| format!("{node:?}")).unwrap();
    let script = r##"say(text("#answer"), text("#name"), all(".marks .best").length);"##;
    assert_eq!(drive("overlap", &page, script), ["0 node 2 0 1"]);
}
