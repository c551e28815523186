//! Each recipe against enumeration, on small random inputs and on damaged ones.

use dp_engine::Random;

use crate::solve;

type Row = Vec<i64>;

/// An input, and its answer by enumeration.
struct Case {
    random: Random,
    text: String,
}

impl Case {
    fn draw(&mut self, low: i64, high: i64) -> i64 {
        self.random.number(low..=high)
    }

    fn write<T: ToString>(&mut self, word: T) -> T {
        self.text += &(word.to_string() + " ");
        word
    }

    fn number(&mut self, low: i64, high: i64) -> i64 {
        let number = self.draw(low, high);
        self.write(number)
    }

    fn size(&mut self, low: i64, high: i64) -> usize {
        self.number(low, high) as usize
    }

    fn row(&mut self, count: usize, low: i64, high: i64) -> Row {
        (0..count).map(|_| self.number(low, high)).collect()
    }

    fn rows(&mut self, count: usize, width: usize, low: i64, high: i64) -> Vec<Row> {
        (0..count).map(|_| self.row(width, low, high)).collect()
    }

    fn word(&mut self, length: usize, letters: &[u8]) -> Vec<u8> {
        let word: String = (0..length).map(|_| char::from(self.random.pick(letters))).collect();
        self.write(word).into_bytes()
    }

    fn tree(&mut self, nodes: usize) -> Vec<[usize; 2]> {
        let edge = |node| [self.write(node + 1) - 1, self.size(1, node as i64) - 1];
        (1..nodes).map(edge).collect()
    }
}

/// Every list of `length` numbers below `base`.
fn lists(length: usize, base: usize) -> impl Iterator<Item = Vec<usize>> {
    let digits =
        move |code: usize| (0..length).map(move |place| code / base.pow(place as u32) % base);
    (0..base.pow(length as u32)).map(move |code| digits(code).collect())
}

/// Every subset of `0..count`, in rising order.
fn subsets(count: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..1 << count).map(move |bits| (0..count).filter(|member| bits >> member & 1 == 1).collect())
}

fn permutations(count: usize) -> impl Iterator<Item = Vec<usize>> {
    lists(count, count).filter(move |list| (0..count).all(|member| list.contains(&member)))
}

fn pairs(list: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    list.windows(2).map(|pair| (pair[0], pair[1]))
}

fn total(items: &[Row], chosen: &[usize], column: usize) -> i64 {
    chosen.iter().map(|&item| items[item][column]).sum()
}

fn hops(heights: &[i64], longest: usize, cost: impl Fn(i64) -> i64) -> i64 {
    let routes = subsets(heights.len()).filter(|route| {
        let is_whole = route.first() == Some(&0) && route.last() == Some(&(heights.len() - 1));
        is_whole && pairs(route).all(|(a, b)| b - a <= longest)
    });
    routes
        .map(|route| pairs(&route).map(|(a, b)| cost(heights[a] - heights[b])).sum())
        .min()
        .unwrap()
}

fn paths(i: usize, j: usize, is_open: &impl Fn(usize, usize) -> bool) -> i64 {
    match (i, j) {
        _ if i == 0 || j == 0 || !is_open(i, j) => 0,
        (1, 1) => 1,
        _ => paths(i - 1, j, is_open) + paths(i, j - 1, is_open),
    }
}

fn throws(plates: &[i64]) -> f64 {
    let full = Vec::from_iter((0..plates.len()).filter(|&plate| plates[plate] > 0));
    let after = |&plate: &usize| {
        throws(&[&plates[..plate], &[plates[plate] - 1], &plates[plate + 1..]].concat())
    };
    if full.is_empty() {
        return 0.0;
    }
    (plates.len() as f64 + full.iter().map(after).sum::<f64>()) / full.len() as f64
}

fn wins(stones: i64, takes: &[i64]) -> bool {
    takes.iter().any(|&take| take <= stones && !wins(stones - take, takes))
}

fn lead(row: &[i64]) -> i64 {
    let [first, rest @ ..] = row else { return 0 };
    (first - lead(rest)).max(row[rest.len()] - lead(&row[..rest.len()]))
}

fn merges(row: &[i64]) -> i64 {
    let merged =
        |cut: usize| [&row[..cut - 1], &[row[cut - 1] + row[cut]], &row[cut + 1..]].concat();
    (1..row.len()).map(|cut| row[cut - 1] + row[cut] + merges(&merged(cut))).min().unwrap_or(0)
}

fn is_subsequence(short: &[u8], long: &[u8]) -> bool {
    let mut rest = long.iter();
    short.iter().all(|letter| rest.any(|other| other == letter))
}

/// Writes an input for the task, and gives the numbers that answer it.
fn expected(letter: char, case: &mut Case) -> Vec<f64> {
    let n = if "FS".contains(letter) { 0 } else { case.size(2, 5) };
    let whole = match letter {
        'A' => hops(&case.row(n, 1, 9), 2, i64::abs),
        'B' => {
            let longest = case.size(1, 4);
            hops(&case.row(n, 1, 9), longest, i64::abs)
        }
        'C' => {
            let gains = case.rows(n, 3, 1, 9);
            let plans = lists(n, 3).filter(|plan| pairs(plan).all(|(a, b)| a != b));
            plans.map(|plan| (0..n).map(|day| gains[day][plan[day]]).sum()).max().unwrap()
        }
        'D' | 'E' => {
            let (capacity, items) = (case.number(1, 20), case.rows(n, 2, 1, 9));
            let fitting = subsets(n).filter(|set| total(&items, set, 0) <= capacity);
            fitting.map(|set| total(&items, &set, 1)).max().unwrap()
        }
        'F' => {
            let (first, second) = (case.word(6, b"abc"), case.word(5, b"abc"));
            let common = solve("F", &case.text).unwrap().into_bytes();
            assert!(is_subsequence(&common, &first) && is_subsequence(&common, &second));
            let parts = subsets(6).map(|set| Vec::from_iter(set.iter().map(|&i| first[i])));
            parts
                .filter(|part| is_subsequence(part, &second))
                .map(|part| part.len() as i64)
                .max()
                .unwrap()
        }
        'G' => {
            case.write(n - 1);
            let edges = case.tree(n);
            let walks = subsets(n).filter(|set| pairs(set).all(|(a, b)| edges.contains(&[b, a])));
            walks.map(|set| set.len() as i64 - 1).max().unwrap()
        }
        'H' => {
            let width = case.size(1, 5);
            let grid = Vec::from_iter((0..n).map(|_| case.word(width, b"......#")));
            paths(n, width, &|i, j| grid[i - 1][j - 1] == b'.')
        }
        'I' => {
            let heads = Vec::from_iter((0..n).map(|_| case.draw(0, 10) as f64 / 10.0));
            heads.iter().for_each(|probability| _ = case.write(probability));
            let chance = |set: Vec<usize>| -> f64 {
                (0..n).map(|i| if set.contains(&i) { heads[i] } else { 1.0 - heads[i] }).product()
            };
            return vec![subsets(n).filter(|set| 2 * set.len() > n).map(chance).sum()];
        }
        'J' => return vec![throws(&case.row(n, 1, if n > 3 { 2 } else { 3 }))],
        'K' => wins(case.number(1, 14), &case.row(n, 1, 6)).into(),
        'L' => lead(&case.row(n, 1, 9)),
        'M' => {
            let (sweets, limits) = (case.size(0, 8), case.row(n, 0, 3));
            let fits =
                |shares: &Vec<usize>| (0..n).all(|child| shares[child] as i64 <= limits[child]);
            lists(n, 4).filter(fits).filter(|shares| shares.iter().sum::<usize>() == sweets).count()
                as i64
        }
        'N' => merges(&case.row(n, 1, 9)),
        'O' => {
            let allowed = case.rows(n, n, 0, 1);
            permutations(n).filter(|list| (0..n).all(|i| allowed[i][list[i]] == 1)).count() as i64
        }
        'P' => {
            let edges = case.tree(n);
            let is_free = |set: &Vec<usize>| {
                edges.iter().all(|edge| edge.iter().any(|end| !set.contains(end)))
            };
            subsets(n).filter(is_free).count() as i64
        }
        'Q' => {
            let (heights, beauties) = (case.row(n, 1, n as i64), case.rows(n, 1, 1, 9));
            let rising = subsets(n).filter(|set| pairs(set).all(|(a, b)| heights[a] < heights[b]));
            rising.map(|set| total(&beauties, &set, 0)).max().unwrap()
        }
        'R' => {
            let (length, linked) = (case.size(1, 4), case.rows(n, n, 0, 1));
            lists(length + 1, n).filter(|walk| pairs(walk).all(|(a, b)| linked[a][b] == 1)).count()
                as i64
        }
        'S' => {
            let (limit, divisor) = (case.number(1, 1500), case.size(1, 12));
            let sum = |number: &i64| {
                number.to_string().bytes().map(|digit| usize::from(digit - b'0')).sum::<usize>()
            };
            (1..=limit).filter(|number| sum(number) % divisor == 0).count() as i64
        }
        'T' => {
            let signs = case.word(n - 1, b"<>");
            let fits = |list: &Vec<usize>| {
                pairs(list).zip(&signs).all(|((a, b), &sign)| (a < b) == (sign == b'<'))
            };
            permutations(n).filter(fits).count() as i64
        }
        'U' => {
            let drawn = Vec::from_iter((0..n * n).map(|_| case.draw(-9, 9)));
            let score =
                |i: usize, j: usize| if i == j { 0 } else { drawn[i.min(j) * n + i.max(j)] };
            (0..n * n).for_each(|cell| _ = case.write(score(cell / n, cell % n)));
            let together = |groups: Vec<usize>| -> i64 {
                let cells = (0..n * n).map(|cell| (cell / n, cell % n));
                cells
                    .filter(|&(i, j)| i < j && groups[i] == groups[j])
                    .map(|(i, j)| score(i, j))
                    .sum()
            };
            lists(n, n).map(together).max().unwrap()
        }
        'V' => {
            let (modulus, edges) = (case.size(2, 12), case.tree(n));
            let inner = |set: &[usize]| {
                edges.iter().filter(|edge| edge.iter().all(|end| set.contains(end))).count()
            };
            let holding = |node| {
                subsets(n).filter(|set| set.contains(&node) && inner(set) + 1 == set.len()).count()
            };
            return (0..n).map(|node| (holding(node) % modulus) as f64).collect();
        }
        'W' => {
            let intervals = Vec::from_iter((0..case.size(1, 5)).map(|_| {
                let first = case.size(1, n as i64);
                (first - 1..case.size(first as i64, n as i64), case.number(-9, 9))
            }));
            let score = |ones: Vec<usize>| -> i64 {
                let met =
                    intervals.iter().filter(|(span, _)| ones.iter().any(|one| span.contains(one)));
                met.map(|(_, score)| score).sum()
            };
            subsets(n).map(score).max().unwrap()
        }
        'X' => {
            let blocks = case.rows(n, 3, 1, 9);
            let tallest = |order: Vec<usize>| {
                let standing =
                    (0..n).take_while(|&i| total(&blocks, &order[..i], 0) <= blocks[order[i]][1]);
                total(&blocks, &order[..standing.count()], 2)
            };
            permutations(n).map(tallest).max().unwrap()
        }
        'Y' => {
            let width = case.size(2, 5);
            let walls = Vec::from_iter((1..n * width - 1).filter(|_| case.draw(0, 3) == 0));
            case.write(walls.len());
            walls.iter().rev().for_each(|wall| {
                _ = case.write(format!("{} {}", wall / width + 1, wall % width + 1))
            });
            paths(n, width, &|i, j| !walls.contains(&((i - 1) * width + j - 1)))
        }
        _ => {
            let (fixed, mut height) = (case.number(1, 60), 0);
            let heights = Vec::from_iter((0..n).map(|_| {
                height = case.number(height + 1, height + 8);
                height
            }));
            hops(&heights, n, |rise| rise * rise + fixed)
        }
    };
    vec![whole as f64]
}

fn case(letter: char, seed: u64) -> (String, Vec<f64>) {
    let mut case = Case { random: Random::new(seed), text: String::new() };
    let expected = expected(letter, &mut case);
    (case.text, expected)
}

#[test]
fn every_recipe_agrees_with_enumeration() {
    for letter in 'A'..='Z' {
        for (text, expected) in (0..25).map(|seed| case(letter, seed)) {
            let answer = solve(&letter.to_string(), &text).unwrap();
            let numbers = match letter {
                'F' => vec![answer.len() as f64],
                'K' => vec![f64::from(u8::from(answer == "First"))],
                _ => answer.lines().map(|line| line.parse().unwrap()).collect(),
            };
            let agrees = numbers.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9);
            assert!(
                agrees && numbers.len() == expected.len(),
                "{letter} on {text}: {answer}, not {expected:?}"
            );
        }
    }
}

#[test]
fn damaged_input_never_panics_and_cut_input_is_refused() {
    for letter in 'A'..='Z' {
        let (name, (text, _)) = (letter.to_string(), case(letter, 1));
        let words = Vec::from_iter(text.split_whitespace());
        for place in 0..words.len() {
            assert!(solve(&name, &words[..place].join(" ")).is_err(), "{letter} cut at {place}");
            for wrong in ["0", "1", "-1", "é", "9223372036854775807"] {
                let damaged = [&words[..place], &[wrong], &words[place + 1..]].concat();
                drop(solve(&name, &damaged.join(" ")));
            }
        }
        assert!(solve(&name, &format!("{text} 1")).is_err(), "{letter} with a word too many");
    }
}
