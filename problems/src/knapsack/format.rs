//! The four published forms of a knapsack, told apart by their first two lines.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, decimal, joined};
use dp_engine::{Random, Solution};

use super::{Item, Knapsack, Pack, Shelf};
use crate::scaled::Scaled;

const COUNT: &str = "the number of items";

impl Plugin for Knapsack {
    const NAME: &'static str = "knapsack";
    const ABOUT: &'static str = "The most valuable subset of items within a capacity";
    const AXES: &'static [&'static str] = &["item", "room"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let mut sheet = Sheet::default();
        if starts_with_name(input.allow_comments().clone()) {
            sheet.read_pisinger(input)?;
        } else {
            let count = input.line(|line| {
                let count = line.number(COUNT, ..)?;
                if !line.is_empty() {
                    sheet.read_capacity(line)?;
                }
                Ok(count)
            })?;
            // In kplib's form the capacity has the second line to itself.
            if sheet.capacity_at.is_none() && input.clone().line(|line| line.word("")).is_ok() {
                input.line(|line| sheet.read_capacity(line))?;
            }
            match sheet.capacity_at {
                Some(_) => sheet.read_plain(input, count)?,
                None => sheet.read_jooken(input, count)?,
            }
            input.end()?;
        }
        // No item of thousands would fit a capacity that is written without them.
        let grouping = &mut sheet.weights.grouping;
        grouping.is_ruled_out |= sheet.has_plain_capacity && grouping.is_possible();
        Scaled::doubt_points(input, &[&sheet.values, &sheet.weights])?;
        sheet.into_knapsack(input)
    }

    fn state_name(&self, &room: &usize) -> String {
        format!("room {}", decimal(room, self.weight_decimals))
    }

    fn element(&self, axis: usize, layer: usize) -> Option<String> {
        Some((self.shelf.items.get(layer).filter(|_| axis == 0)?.0 + 1).to_string())
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let (mut items, mut total) = (String::new(), 0);
        for _ in 0..size {
            let (value, weight) = (random.number(1..=1000), random.number(1..=1000));
            items += &format!("{value} {weight}\n");
            total += weight;
        }
        Some(format!("{size} {}\n{items}", total / 4))
    }

    fn decimals(&self) -> u32 {
        self.value_decimals
    }

    fn trace_note(&self) -> &str {
        "The layers take the items by falling value for their weight. An item keeps its number from the input."
    }

    fn label(&self, &Pack(place): &Pack) -> String {
        format!("pack item {}", place + 1)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        self.packing_list(solution.moves())
    }
}

impl Knapsack {
    fn packing_list(&self, packs: &[Pack]) -> impl Display {
        let mut is_packed = vec![false; self.shelf.items.len()];
        packs.iter().for_each(|&Pack(place)| is_packed[place] = true);
        let mut packed =
            Vec::from_iter(self.shelf.items.iter().filter(|(place, _)| is_packed[*place]));
        packed.sort_unstable_by_key(|(place, _)| place);
        let amounts = |value: i128, weight: u128| {
            let value = decimal(value, self.value_decimals);
            format!("value {value}, weight {}", decimal(weight, self.weight_decimals))
        };
        let values = packed.iter().map(|(_, item)| i128::from(item.value)).sum();
        let weights = packed.iter().map(|(_, item)| item.weight as u128).sum();
        let capacity = decimal(self.capacity, self.weight_decimals);
        let total = format!("total: {} of {capacity}", amounts(values, weights));
        let line = move |(place, item): &(usize, Item)| {
            format!("item {}: {}", place + 1, amounts(item.value.into(), item.weight as u128))
        };
        joined(move || packed.clone().into_iter().map(line).chain([total.clone()]), "\n")
    }
}

/// Whether a line of any text is followed by one that starts with `n`, as in Pisinger's form.
fn starts_with_name(mut input: Input) -> bool {
    let second = input.line(|line| Ok(line.text())).ok().and(input.peek());
    second.is_some_and(|word| word.eq_ignore_ascii_case("n"))
}

/// The numbers that have been read. The capacity is among the weights, whose unit it shares.
#[derive(Default)]
struct Sheet {
    values: Scaled,
    weights: Scaled,
    capacity_at: Option<usize>,
    /// Whether the capacity is written without a point.
    has_plain_capacity: bool,
}

impl Sheet {
    /// Lines `value weight`, and perhaps a line with a flag for each item.
    fn read_plain(&mut self, input: &mut Input, count: usize) -> Result<(), InputError> {
        let capacity = input.last();
        for nth in 1..=count {
            if nth > 1 && input.is_empty() && capacity.parse() == Ok(nth - 1) {
                let hint = "the count comes before the capacity: are they swapped?";
                input.word(format_args!("item {nth} of {count} ({hint})"))?;
            }
            input.line(|line| self.read_item(line, nth, count))?;
        }
        let is_flag = |line: &mut Input| line.word("").is_ok_and(|word| matches!(word, "0" | "1"));
        let mut ahead = input.clone();
        if let Ok(true) = ahead.line(|line| Ok((0..count).all(|_| is_flag(line)))) {
            *input = ahead;
            if count == 2 {
                input.warn("this line is ignored as the flags of the 2 items; if it is an item, the count is too low");
            }
        }
        Ok(())
    }

    /// Lines `id value weight`, then the capacity.
    fn read_jooken(&mut self, input: &mut Input, count: usize) -> Result<(), InputError> {
        for nth in 1..=count {
            input.line(|line| {
                line.number::<u64>(format_args!("the id of item {nth} of {count}"), ..)?;
                self.read_item(line, nth, count)
            })?;
        }
        input.line(|line| self.read_capacity(line))
    }

    /// A name; lines `n`, `c`, `z` and `time`; lines `index,value,weight,x`; a line of dashes.
    fn read_pisinger(&mut self, input: &mut Input) -> Result<(), InputError> {
        input.line(|name| Ok(name.text()))?;
        let count = input.line(|line| key(line, "n")?.number(COUNT, ..))?;
        input.line(|line| self.read_capacity(key(line, "c")?))?;
        for unused in ["z", "time"] {
            input.line(|line| Ok(key(line, unused)?.text()))?;
        }
        for nth in 1..=count {
            input.line(|line| {
                line.number::<u64>(format_args!("the index of item {nth} of {count}"), ..)?;
                self.read_item(line, nth, count)?;
                line.number::<u8>(format_args!("the flag of item {nth} of {count}"), 0..=1)
            })?;
        }
        match input.peek() {
            Some(word) if word.bytes().all(|byte| byte == b'-') => input.word("dashes").map(drop),
            Some(word) => Err(input.expected(format_args!("`-----` after {count} items"), word)),
            None => Ok(()),
        }
    }

    fn read_item(&mut self, line: &mut Input, nth: usize, count: usize) -> Result<(), InputError> {
        self.values.read_signed(line, format_args!("the value of item {nth} of {count}"))?;
        if line.is_empty() {
            // Either cell may be the empty one.
            let what = format_args!("both the value and the weight of item {nth} of {count}");
            return Err(line.expected(what, line.last()));
        }
        self.weights.read(line, format_args!("the weight of item {nth} of {count}"))
    }

    fn read_capacity(&mut self, line: &mut Input) -> Result<(), InputError> {
        self.capacity_at = Some(self.weights.len());
        self.weights.read(line, "the capacity")?;
        self.has_plain_capacity = !line.last().contains('.');
        Ok(())
    }

    fn into_knapsack(self, input: &mut Input) -> Result<Knapsack, InputError> {
        input.charge::<[u8; Shelf::BYTES_PER_ITEM]>(self.values.len())?;
        let count = self.values.len();
        let capacity_at = self.capacity_at.expect("every form has a capacity");
        let room = |weights: &Scaled| weights.floats().nth(capacity_at).expect("it was read");
        let best_item = |values: &Scaled| {
            let room = room(&self.weights);
            let sizes = self.weights.floats().enumerate().filter(|&(at, _)| at != capacity_at);
            let fitting = values.floats().zip(sizes).filter(|&(_, (_, size))| size <= room);
            fitting.fold(0.0, |best, (value, _)| value.max(best))
        };
        let (values, value_decimals) = self.values.finish(input, count, best_item)?;
        let (weights, weight_decimals) = self.weights.finish(input, 1, room)?;
        let weights = weights.into_iter().map(usize::try_from).collect::<Result<Vec<_>, _>>();
        let mut weights =
            weights.map_err(|_| input.limit("a weight is past this machine's limit"))?;
        let capacity = weights.remove(capacity_at);
        let items = values.into_iter().zip(weights).map(|(value, weight)| Item { value, weight });
        let shelf = Shelf::new(&Vec::from_iter(items));
        Ok(Knapsack { capacity, shelf, value_decimals, weight_decimals })
    }
}

/// Reads the word `name`, and returns the line for what follows it.
fn key<'l, 'a>(line: &'l mut Input<'a>, name: &str) -> Result<&'l mut Input<'a>, InputError> {
    let what = format_args!("the line `{name}`");
    let word = line.word(what)?;
    if word.eq_ignore_ascii_case(name) { Ok(line) } else { Err(line.expected(what, word)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    const BOTH: &str =
        "item 1: value 7, weight 4\nitem 2: value 9, weight 0\ntotal: value 16, weight 4 of 10";

    fn list(text: &str) -> String {
        read::<Knapsack>(text).unwrap().packing_list(&[Pack(1), Pack(0)]).to_string()
    }

    #[test]
    fn the_four_forms_agree() {
        assert_eq!(list("# kplib\n2\n10\n\n7 4\n9 0"), BOTH);
        assert_eq!(list("2 10\n7 4\n9 0"), BOTH);
        assert_eq!(list("2,10\n7,4\n9,0\n1,1\n"), BOTH);
        assert_eq!(list("2\n0 7 4\n1 9 0\n10"), BOTH);
        assert_eq!(
            list("a 1\nN 2\nC 10\nz 99\ntime 0.00\n1,7,4,1\n2,9,0,0\n-----\n\nb\nn 1"),
            BOTH
        );
    }

    #[test]
    fn values_and_weights_are_scaled_apart() {
        let text = "2 3\n0.1 1\n20 0.250";
        let knapsack = read::<Knapsack>(text).unwrap();
        assert_eq!((knapsack.capacity, knapsack.decimals()), (300, 1));
        assert!(list(text).ends_with("total: value 20.1, weight 1.25 of 3"));
    }

    #[test]
    fn floats_in_full_are_rounded_so_that_their_sum_fits() {
        let knapsack =
            read::<Knapsack>("2 100\n0.30000000000000004 1\n90.5 0.30000000000000004").unwrap();
        assert_eq!((knapsack.decimals(), knapsack.weight_decimals), (16, 16));
    }

    #[test]
    fn refuses_what_could_be_misread() {
        for (text, words) in [
            ("3 10\n1 2\n3 4\n5\n", "line 4: expected both the value and the weight of item 3"),
            ("1 10\n1 -2", "`-2`"),
            ("5 2\n10 3\n20 4", "are they swapped?"),
            ("1 10\n1,5 2", "comma"),
            ("1 10\n1,5,2", "splits a number"),
            ("1 1 000\n1 2", "splits a number"),
            ("1 10\n1 2\n1 1", "count is too low"),
            ("2 1.500\n60 400\n100 1.200", "thousands separator"),
            ("2 1\n9e18 1\n0.5 1", "64 bits"),
            ("1000000000000 5\n1 2", "item 2 of 1000000000000"),
            ("a\nn 1\nc 1\nz 1\ntime 0\n1,1,1,1\n2,1,1,1", "-----"),
        ] {
            assert_refused::<Knapsack>(text, words);
        }
    }
}
