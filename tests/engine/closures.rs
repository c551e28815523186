//! Each shape and form as a closure, against a plain loop or enumeration.

use std::collections::BTreeMap;
use std::time::Duration;

use dp_engine::{Block, Count, Distribution, Error, Grid, Jumps, LogSum, Matrix, Max, Min, Modulo};
use dp_engine::{Node, Random, Region, Span, Split, Step, Storage, Triangle};
use dp_engine::{game, interval, lattice, layered, recurrence, stepwise};

use crate::oracle::PRIME;

const STORAGES: [Storage; 4] = [Storage::Auto, Storage::Dense, Storage::Hash, Storage::Paged];

/// So many seeded numbers below `end`.
fn numbers(seed: u64, count: usize, end: usize) -> Vec<usize> {
    let mut random = Random::new(seed);
    (0..count).map(|_| random.number(0..=end as i64 - 1) as usize).collect()
}

/// The sum of the `items` at the bits of each subset.
fn subset_sums(items: &[usize]) -> Vec<usize> {
    let sum =
        |set: usize| (0..items.len()).filter(|bit| set >> bit & 1 == 1).map(|bit| items[bit]).sum();
    (0..1 << items.len()).map(sum).collect()
}

#[test]
fn a_knapsack_three_ways_answers_every_question() {
    for seed in 0..6 {
        // An item of size 0 gives two moves between the same states.
        let (sizes, values) = (numbers(seed, 8, 6), numbers(seed + 50, 8, 30));
        let sets = subset_sums(&sizes).into_iter().zip(subset_sums(&values));
        let mut worths = Vec::from_iter(sets.filter(|&(size, _)| size <= 12).map(|(_, own)| own));
        worths.sort_by(|a, b| b.cmp(a));
        let soft = worths.iter().map(|&worth| (worth as f64).exp()).sum::<f64>().ln();
        macro_rules! assert_answers {
            ($model:expr) => {
                $model.run().check().unwrap();
                for storage in STORAGES {
                    let run = $model.run().backend(storage);
                    let ranked = run.top().unwrap().map(|solution| solution.unwrap().value());
                    assert_eq!(Vec::from_iter(ranked), worths);
                    assert_eq!(run.value(&Min).unwrap().value().get(), Ok(Some(0)));
                    assert!((run.value(&LogSum).unwrap().value() - soft).abs() < 1e-9);
                }
            };
        }
        let in_bulk = layered(8, 0).over(0..=12_usize).maximize(|item, steps| {
            steps.keep();
            steps.block(Block::all().up(0, sizes[item]).clipped(), values[item]);
        });
        let one_by_one = stepwise(8, 0).over(0..=12).maximize(|item, &used, steps| {
            steps.to(used, 0);
            if used + sizes[item] <= 12 {
                steps.to(used + sizes[item], values[item]);
            }
        });
        let recursion = recurrence((0, 0)).over((0..9, 0..13)).maximize(|&(item, used), moves| {
            let Some(size) = sizes.get(item) else { return moves.end(0) };
            moves.to((item + 1, used), 0);
            if used + size <= 12 {
                moves.to((item + 1, used + size), values[item]);
            }
        });
        assert_answers!(in_bulk);
        assert_answers!(one_by_one);
        assert_answers!(recursion);

        let visited = in_bulk.witness().unwrap().unwrap();
        assert_eq!(one_by_one.witness().unwrap().unwrap(), visited);
        assert_eq!(recursion.witness().unwrap().unwrap(), visited);
        let is_packed = |&item: &usize| visited[item + 1].1 == visited[item].1 + sizes[item];
        assert_eq!((0..8).filter(is_packed).map(|item| values[item]).sum::<usize>(), worths[0]);
        assert_eq!(in_bulk.run().table(&Max).unwrap().best_move(&visited[3]), Ok(Some(visited[4])));
        assert_eq!(
            recursion.run().table(&Max).unwrap().best_move(&visited[3]),
            Ok(Some(visited[4]))
        );
    }
}

#[test]
fn counts_the_last_layer_and_marginals_are_by_state() {
    let items = numbers(3, 9, 7);
    let mut ways = BTreeMap::new();
    subset_sums(&items).into_iter().for_each(|sum| *ways.entry(sum).or_insert(0_u64) += 1);
    let sums = |item: usize, steps: &mut dp_engine::closure::LayerSteps<usize, (), Count>| {
        steps.keep();
        steps.block(Block::all().up(0, items[item]), ());
    };
    let all = layered(9, 0).over_each(|layer| 0..=6 * layer).count(sums);
    for storage in STORAGES {
        let last = all.run().backend(storage).last_layer(&Modulo::new(PRIME).unwrap()).unwrap();
        assert_eq!(last.into_value(), Vec::from_iter(ways.clone()));
    }
    let marginals = all.run().marginals(Distribution::Uniform).unwrap().into_value();
    let ends = Vec::from_iter(marginals.iter().filter(|own| own.label().0 == 9));
    assert_eq!(ends.len(), ways.len());
    ends.iter().for_each(|own| {
        assert!((own.probability() * 512.0 - ways[&own.label().1] as f64).abs() < 1e-9)
    });

    let (&sum, &count) = ways.iter().nth(5).unwrap();
    let exact = layered(9, 0).ending_at(sum).count(sums);
    assert_eq!(exact.exactly().unwrap().to_u128(), Some(count.into()));
    assert_eq!([exact.modulo(2), exact.modulo(1)], [Ok(count % 2), Ok(0)]);
    assert!(matches!(exact.modulo(0), Err(Error::Usage { .. })));
    assert_eq!(exact.run().last_layer(&Count).unwrap().value().len(), ways.len());
    assert_eq!(layered(9, 0).ending_at(99).count(sums).witness(), Ok(None));
    // The start 0 is named three times, and counts once.
    assert_eq!(layered(9, 0).or_from([0, 1, 0, 1]).count(sums).modulo(PRIME), Ok(2 * 512));
}

#[test]
fn a_sum_multiplies_its_weights() {
    let tosses = stepwise(4, 0).ending_where(|&heads| heads >= 3).sum(|_, &heads, steps| {
        steps.to(heads + 1, 0.25);
        steps.to(heads, 0.75);
    });
    assert_eq!(tosses.total(), Ok(13.0 / 256.0));
    // Words of five letters with two vowels, and a sign at the end.
    let frame = layered(5, 0_u8).over(0..3).ending_with(|&vowels| (vowels == 2).then_some(-1));
    let words = frame.sum(|_, steps| {
        steps.block(Block::all(), 21);
        steps.block(Block::all().up(0, 1).clipped(), 5);
    });
    assert_eq!(words.modulo(PRIME), Ok(PRIME - 10 * 25 * 21 * 21 * 21));
}

#[test]
fn each_bulk_form_has_the_steps_that_it_stands_for() {
    let weights = Vec::from_iter(numbers(5, 64, 20).into_iter().map(|own| own as f32 - 6.0));
    let matrix = Matrix::from_fn(8, 8, |from, to| (from != to).then(|| weights[8 * from + to]));
    let in_bulk = layered(4, 1_usize).over(0..8).minimize(|layer, steps| match layer {
        0 => steps.matrix(&matrix, &weights[..8]),
        1 => steps.window(|from| from / 2..from + 1, |from| weights[from], &weights[8..]),
        2 => steps.jumps(Jumps::forward(), &weights[..8], |from, to| from * to),
        _ => steps
            .varying(Block::all().down(0, 1), -6.0..=14.0, |from| weights[from..].iter().copied()),
    });
    let one_by_one = stepwise(4, 1).minimize(|layer, &from: &usize, steps| {
        for to in 0..8 {
            match layer {
                0 if from != to => steps.to(to, weights[8 * from + to] + weights[to]),
                1 if (from / 2..=from).contains(&to) => {
                    steps.to(to, weights[from] + weights[8 + to])
                }
                2 if from < to => steps.to(to, weights[from] * weights[to]),
                3 if from == to + 1 => steps.to(to, weights[from]),
                _ => {}
            }
        }
    });
    in_bulk.run().check().unwrap();
    let soft = *one_by_one.run().value(&LogSum).unwrap().value();
    for storage in STORAGES {
        let run = in_bulk.run().backend(storage);
        assert_eq!(run.solve().unwrap().value(), one_by_one.solve().unwrap().value());
        assert_eq!(
            run.witness().unwrap().solutions()[0].moves(),
            one_by_one.witness().unwrap().unwrap()
        );
        assert!((run.value(&LogSum).unwrap().value() - soft).abs() < 1e-6);
    }
}

#[test]
fn leaps_ends_and_repeats() {
    let stairs = |steps: usize| {
        stepwise(steps, ()).reach(2).count(move |stair, _, moves| {
            (1..=2.min(steps - stair)).for_each(|leap| moves.leap(leap, (), ()));
        })
    };
    assert_eq!(stairs(10).modulo(PRIME), Ok(89));
    assert_eq!(stairs(2).run().top().unwrap().nth(1).unwrap().unwrap().moves(), [(0, ()), (2, ())]);
    let quits = stepwise(5, ()).ending_where(|_| false).maximize(|layer, _, steps| {
        steps.to((), 1);
        steps.end(if layer == 2 { 9 } else { 0 });
    });
    assert_eq!(quits.solve().unwrap().value(), Some(11));
    // By Fermat's little theorem, this power of 2 is 1.
    let bits = stepwise(PRIME as usize - 1, ()).repeating().count(|_, _, steps| {
        steps.to((), ());
        steps.to((), ());
    });
    assert_eq!(bits.modulo(PRIME), Ok(1));
}

#[test]
fn a_clipped_block_loses_only_the_steps_that_leave() {
    let hop = Block::all().up(0, 2).down(1, 1);
    let grid = layered(3, [0, 5]).over(Grid::new([5, 6])).count(|_, steps| {
        steps.keep();
        steps.block(hop.clipped(), ());
    });
    // A list is no range, and a range need not start at 0.
    let listed = layered(3, 4_u8).over([4, 9, 6, 8]).count(|_, steps| {
        steps.keep();
        steps.block(Block::all().up(0, 2).clipped(), ());
    });
    let raised = layered(3, 9_usize).over(5..10).count(|_, steps| {
        steps.keep();
        steps.block(Block::all().down(0, 2).clipped(), ());
    });
    let modulo = Modulo::new(PRIME).unwrap();
    for storage in STORAGES {
        let counts = [
            grid.run().backend(storage).value(&modulo),
            listed.run().backend(storage).value(&modulo),
            raised.run().backend(storage).value(&modulo),
        ];
        assert_eq!(counts.map(|count| count.unwrap().into_value()), [7; 3]);
    }
    let unclipped =
        layered(3, [0, 5]).over(Grid::new([5, 6])).count(|_, steps| steps.block(hop, ()));
    assert!(matches!(unclipped.modulo(PRIME), Err(Error::OutsideSpace { .. })));
}

#[test]
fn a_layer_with_no_way_out_is_an_error() {
    let coins = |is_closed: bool| {
        layered(2, 9_usize).over(0..10).count(move |layer, steps| {
            steps.block(Block::all().down(0, 2).within(), ());
            match (layer, is_closed) {
                (0, _) => steps.keep(),
                (_, true) => steps.block(Block::all().on(0, 0..0), ()),
                _ => {}
            }
        })
    };
    for storage in STORAGES {
        let error = coins(false).run().backend(storage).solve().unwrap_err().to_string();
        assert!(error.starts_with("every step of layer 1 lands `within` it"), "{error}");
    }
    assert_eq!(coins(true).modulo(PRIME), Ok(0));
}

#[test]
fn a_lattice_visits_nodes() {
    let (first, second) = (b"xxabcd", b"abycd");
    let frame = lattice(6, 5).starting(Region::Anywhere).ending(Region::Anywhere);
    let local = frame.maximize(|steps| {
        steps.pairs([1, 1], first, second, |a, b| Some(if a == b { 2 } else { -3 }));
        steps.step([1, 0], -1);
        steps.along([0, 1], 1, |j| (second[j] == b'y').then_some(-1));
    });
    let path =
        [(2, 0), (3, 1), (4, 2), (4, 3), (5, 4), (6, 5)].map(|(i, j)| Node { i, j, kind: 0 });
    assert_eq!(local.solve().unwrap().value(), Some(7));
    assert_eq!(local.witness().unwrap().unwrap(), path);
    local.run().check().unwrap();

    // Of the ten paths, six end with a step in the first sequence.
    let turning = lattice(3, 2).ending_in(1).count(|steps| {
        steps.step(Step::by([1, 0]).to(1), ());
        steps.step([0, 1], ());
    });
    assert_eq!(turning.modulo(PRIME), Ok(6));

    let paths = |frame: dp_engine::closure::LatticeFrame| {
        frame.count(|steps| steps.step(Step::by([1, 0]).or([0, 1]), ())).modulo(PRIME)
    };
    assert_eq!([paths(lattice(5, 5)), paths(lattice(5, 5).band(1))], [Ok(252), Ok(32)]);
}

#[test]
fn an_interval_problem_visits_spans() {
    let side = numbers(7, 7, 30);
    fn least(side: &[usize]) -> usize {
        let cost = |cut| {
            least(&side[..=cut]) + least(&side[cut..]) + side[0] * side[cut] * side[side.len() - 1]
        };
        (1..side.len() - 1).map(cost).min().unwrap_or(0)
    }
    for is_varying in [false, true] {
        let chain = interval(6).minimize(|rules| {
            rules.leaves(|_| 0);
            let row = |start: usize, cut: usize, end: usize| {
                let factor = side[start] * side[cut];
                side[end..].iter().map(move |last| factor * last)
            };
            match is_varying {
                true => rules.varying(Split::default(), 0..=27_000, row),
                false => rules.weighted(Split::default(), |start, cut, end| {
                    side[start] * side[cut] * side[end]
                }),
            }
        });
        chain.run().check().unwrap();
        assert_eq!(chain.solve().unwrap().value(), Some(least(&side)));
        let spans = chain.witness().unwrap().unwrap();
        assert_eq!((spans.len(), spans[0]), (11, Span::from(0..6)));
    }

    // The kind `true` is a list of words of the kind `false`, each of one letter or two.
    let sentences = interval(10).kinds([false, true], true).count(|rules| {
        rules.each(|span, moves| match (span.kind, span.len()) {
            (false, 1 | 2) => moves.end(()),
            (true, _) => moves.to(Span { kind: false, ..span }, ()),
            _ => {}
        });
        rules.free(Split::new(true, false, true));
    });
    assert_eq!(sentences.modulo(PRIME), Ok(89));
}

#[test]
fn a_recurrence_chooses_its_order() {
    let path_to = |space: std::ops::Range<u64>, root: u64, child: fn(u64) -> u64| {
        let model = recurrence(root).over(space).minimize(move |&state, moves| match state {
            0 | 1 => moves.end(0),
            _ => moves.to(child(state), 1),
        });
        let answer = model.solve().unwrap();
        assert_eq!(answer.stats().advice(), None);
        (answer.value().unwrap(), answer.stats().path().to_owned())
    };
    assert_eq!(path_to(0..1 << 17, 99_999, |state| state - 1), (99_998, "tabulation".into()));
    // No loop fits, and then the space is far too large to fill.
    let collatz = |state| if state % 2 == 0 { state / 2 } else { 3 * state + 1 };
    assert_eq!(path_to(0..10_000, 27, collatz), (111, "memo".into()));
    assert_eq!(path_to(0..1 << 60, 1 << 59, |state| state / 2), (59, "memo".into()));

    let cyclic = recurrence(0).over(0..3).count(|&state, moves| moves.to((state + 1) % 3, ()));
    assert!(matches!(cyclic.solve(), Err(Error::Cycle { .. })));
    let endless = recurrence(0_u64).count(|&state, moves| moves.to(state + 1, ()));
    let stopped = endless.run().time_limit(Duration::ZERO).value(&Count);
    assert!(matches!(stopped, Err(Error::TimeLimit { .. })));
}

#[test]
fn a_tree_is_reported_parents_first() {
    let halves = recurrence(String::from("abc")).count(|word, moves| match word.len() {
        1 => moves.end(()),
        length => moves.to_all([word[..length / 2].into(), word[length / 2..].into()], ()),
    });
    assert_eq!(halves.witness().unwrap().unwrap(), ["abc", "a", "bc", "b", "c"]);
}

#[test]
fn a_game_over_a_triangle_visits_no_other_state() {
    for length in [5, 600] {
        let row = Vec::from_iter(numbers(9, length, 100).into_iter().map(|own| own as i64));
        let mut leads = vec![0; length + 1];
        for span in 1..=length {
            let lead = |start: usize| {
                (row[start] - leads[start + 1]).max(row[start + span - 1] - leads[start])
            };
            leads = (0..=length - span).map(lead).collect();
        }
        let ends =
            game([0, length]).over(Triangle::new(length)).maximize(|&[start, end], moves| {
                if end - start > 0 {
                    moves.alternate([start + 1, end], row[start]);
                    moves.alternate([start, end - 1], row[end - 1]);
                }
            });
        let solved = ends.solve().unwrap();
        assert_eq!((*solved.value(), solved.stats().path()), (leads[0], "tabulation"));
        assert_eq!(solved.stats().states() as usize, (length + 1) * (length + 2) / 2);
        assert!(solved.stats().peak_bytes() < 100_000);
        if length == 5 {
            ends.run().check().unwrap();
        }
    }
}

#[test]
fn a_game_has_all_its_movers() {
    let play = game('a').minimize(|state, moves| match state {
        'a' => ['b', 'c'].into_iter().for_each(|next| moves.choose(next, 1.0)),
        'b' => [2.0, 5.0].into_iter().for_each(|toll| moves.oppose('d', toll)),
        'c' => [('c', 0.5), ('d', 0.5)]
            .into_iter()
            .for_each(|(next, odds)| moves.chance(odds, next, 2.0)),
        _ => moves.end(10.0),
    });
    play.run().check().unwrap();
    let policy = play.policy().unwrap();
    assert_eq!((policy.value(&'a'), policy.value(&'b')), (Ok(Some(15.0)), Ok(Some(15.0))));
    assert_eq!(['a', 'b', 'c'].map(|state| policy.best_move(&state)), [Some('c'), Some('d'), None]);
}
