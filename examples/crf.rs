//! Trains a small conditional random field by gradient descent, to tag each word of a sentence.
//!
//! The loss of a sentence is the soft best score of all taggings, less the score of the true one. So its
//! gradient is the expected count of each weight, less the true count.

use dp_engine::{Layered, Matrix, Result, Run, layered};

const TAGS: [&str; 3] = ["article", "noun", "verb"];
const WORDS: [&str; 7] = ["the", "a", "dog", "cook", "watch", "runs", "sees"];

/// "cook" and "watch" are nouns or verbs, and only their neighbours tell which.
const LESSONS: [(&str, &[usize]); 5] = [
    ("the dog runs", &[0, 1, 2]),
    ("a cook sees the watch", &[0, 1, 2, 0, 1]),
    ("the dog watch a cook", &[0, 1, 2, 0, 1]),
    ("a dog cook", &[0, 1, 2]),
    ("the watch runs", &[0, 1, 2]),
];

/// The state before the first word.
const START: usize = TAGS.len();

#[derive(Clone, Default)]
struct Weights {
    /// From each tag, and from the start, to each tag.
    change: [[f64; TAGS.len()]; TAGS.len() + 1],
    emit: [[f64; TAGS.len()]; WORDS.len()],
}

fn words(sentence: &str) -> Vec<usize> {
    sentence.split(' ').filter_map(|word| WORDS.iter().position(|&own| own == word)).collect()
}

impl Weights {
    /// All taggings of some `words`. A layer is a word, and a state the tag before it.
    fn taggings(
        &self,
        words: Vec<usize>,
    ) -> impl Layered<State = usize, Move = (usize, usize), Weight = f64> {
        let change = Matrix::from_fn(START + 1, TAGS.len(), |from, to| Some(self.change[from][to]));
        let frame = layered(words.len(), START).over(0..=START);
        frame.maximize(move |place, steps| steps.matrix(&change, &self.emit[words[place]]))
    }

    /// The loss of the lessons, and the weights after a step of this `length` against its gradient.
    fn descend(&self, length: f64) -> Result<(f64, Self)> {
        let (mut loss, mut next) = (0.0, self.clone());
        for (sentence, tags) in LESSONS {
            let words = words(sentence);
            let gradient = Run::layered(&self.taggings(words.clone())).gradient(1.0)?;
            loss += gradient.value();
            let changes = gradient.weights(0).to_vec([START + 1, TAGS.len()]);
            for (weight, expected) in next.change.as_flattened_mut().iter_mut().zip(changes) {
                *weight -= length * expected;
            }
            let mut last = START;
            for (place, (&word, &tag)) in words.iter().zip(tags).enumerate() {
                let expected = gradient.targets(0).in_layer(place);
                (0..TAGS.len())
                    .for_each(|own| next.emit[word][own] -= length * expected.get([own]));
                loss -= self.change[last][tag] + self.emit[word][tag];
                next.change[last][tag] += length;
                next.emit[word][tag] += length;
                last = tag;
            }
        }
        Ok((loss, next))
    }

    fn tag(&self, sentence: &str) -> Result<Vec<&str>> {
        let answer = Run::layered(&self.taggings(words(sentence))).witness()?;
        Ok(answer.solutions()[0].moves()[1..].iter().map(|&(_, tag)| TAGS[tag]).collect())
    }
}

fn main() -> Result<()> {
    let (mut weights, mut losses) = (Weights::default(), Vec::new());
    for _ in 0..100 {
        let loss;
        (loss, weights) = weights.descend(0.2)?;
        losses.push(loss);
    }
    println!("the loss fell from {:.3} to {:.3}", losses[0], losses[99]);
    // At first each of the 19 words has three equally likely tags.
    assert!((losses[0] - 19.0 * 3_f64.ln()).abs() < 1e-9);
    assert!(losses.is_sorted_by(|before, after| after < before) && losses[99] < 0.2);

    let unseen = "the watch cook a cook";
    println!("{unseen}: {}", weights.tag(unseen)?.join(" "));
    assert_eq!(weights.tag(unseen)?, ["article", "noun", "verb", "article", "noun"]);
    Ok(())
}

#[test]
fn learns_to_tag() {
    main().unwrap();
}
