//! The estimates and thresholds by which the drivers choose their storage and path, and
//! the [`Plan`] that records each choice.
//!
//! The choices count states and never time, so an input takes the same path in every run. The
//! constants come from the occupancy benchmark.

use std::fmt;

use crate::backend::{Storage, Store};
use crate::error::Error;
use crate::kernel::Cells;

/// The most layers or stages that a run visits one by one, where it could otherwise be asked for any number.
pub const MOST_LAYERS: usize = 1_000_000_000;
pub const TOO_MANY_LAYERS: Error =
    Error::TooLarge { what: "layers to visit one by one", limit: MOST_LAYERS };

/// What a run has chosen. It prints as the reason in its [`Stats`](super::Stats).
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// The shipped backend that holds the values.
    pub storage: Storage,
    /// The name of the user's own backend, if it is that instead.
    pub own: Option<Box<str>>,
    pub reason: Reason,
    pub path: Path,
    /// The strongest technique that a dense layered pass has used, which then names its path.
    pub technique: Option<Technique>,
    pub checkpoints: bool,
    pub advice: Option<Advice>,
}

/// How the states are evaluated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Path {
    RowKernels(Cells),
    BitVectors,
    StripedRows(Cells),
    InstanceLanes(Cells),
    DenseMoves,
    #[default]
    SparseMoves,
    PrunedSearch,
    Squaring,
    Tabulation,
    Memo,
    SegmentTree,
    Knuth,
    BackwardInduction,
    ValueIteration,
    #[cfg_attr(not(feature = "work-dir"), expect(dead_code, reason = "only partitions use it"))]
    Partitions(Traffic),
}

/// What a partitioned run has done outside its memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Traffic {
    /// The layer of the checkpoint from which it went on.
    pub resumed: Option<usize>,
    /// The bytes that this process wrote to files, and sent to other processes.
    pub written: u64,
    pub sent: u64,
}

/// How a dense layered pass takes a form that is no block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Technique {
    Scan,
    JumpRows,
    Windows,
    Pelt,
    Monge,
}

/// Why the storage was chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reason {
    #[default]
    Requested,
    NoSpace,
    SpaceTooLarge,
    SmallLayers,
    StayedSparse,
    Overtaken {
        layer: usize,
    },
    Pruned,
    Beam,
    Repeats,
    Structured,
    Within,
    FewChanges,
    EverySpan,
    /// As for `EverySpan`, and there are too many for single moves ever to finish.
    ManySpans,
    EveryState,
    EveryNode,
    EveryCell,
    NoHorizon,
    /// A band with so much `room` on each side of the corners is proved to hold the best solutions.
    Band {
        room: usize,
    },
    FillsArray,
    Fallback,
    #[cfg_attr(not(feature = "work-dir"), expect(dead_code, reason = "only partitions use it"))]
    Partitioned,
}

/// Why a faster path was missed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    NoSpace,
    Each { layer: usize, pattern: BulkForm },
    Tabulated(BulkForm),
    NoGrid,
    InOrder,
    WeightForEachCut { split: usize },
    NoScan,
    ManyChanges,
    NoKnuth,
    InfiniteValue,
}

/// A bulk form that some single moves seem to fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BulkForm {
    Blocks,
    Varying,
    Window,
    Jumps,
    Matrix,
    Lattice,
    Splits,
}

impl Plan {
    /// The plan of a run that has chosen nothing yet. A tree is dense storage until it is known to serve.
    pub fn on(store: &Store) -> Self {
        match store.storage() {
            Some(Storage::Tree) => Self { storage: Storage::Dense, ..Self::default() },
            Some(storage) => Self { storage, ..Self::default() },
            None => Self { own: Some(store.name().into()), ..Self::default() },
        }
    }

    /// Records the storage that `auto` chose. It does nothing if the user or a fallback has named
    /// the backend.
    pub fn choose(&mut self, storage: Storage, reason: Reason) {
        if self.own.is_none() && (self.storage == Storage::Auto || self.reason.is_automatic()) {
            self.storage = storage;
            self.reason = reason;
        }
    }

    /// Records the path that is about to run, and why a faster one is missed.
    pub fn follow(&mut self, path: Path, advice: Option<Advice>) {
        self.path = path;
        self.advice = advice;
    }

    /// Whether the chart may order the states by their places in an array, as no sparse storage does.
    pub fn orders_by_index(&self) -> bool {
        self.path == Path::Tabulation || self.technique.is_some()
    }

    /// Notes that the pass has used `technique`. The plan keeps the strongest one.
    pub fn used(&mut self, technique: Technique) {
        self.technique = self.technique.max(Some(technique));
    }

    /// The name of the path.
    pub fn name(&self) -> &'static str {
        match (self.path, self.technique) {
            (Path::RowKernels(_) | Path::DenseMoves, Some(technique)) => match technique {
                Technique::Scan => "scan",
                Technique::JumpRows => "jump-rows",
                Technique::Windows => "sliding-window",
                Technique::Pelt => "pelt",
                Technique::Monge => "monge",
            },
            (Path::RowKernels(_), _) => "row-kernels",
            (Path::BitVectors, _) => "bit-vectors",
            (Path::StripedRows(_), _) => "striped-rows",
            (Path::InstanceLanes(_), _) => "instance-lanes",
            (Path::DenseMoves, _) => "dense-moves",
            (Path::SparseMoves, _) => "sparse-moves",
            (Path::PrunedSearch, _) => "pruned-search",
            (Path::Squaring, _) => "squaring",
            (Path::Tabulation, _) => "tabulation",
            (Path::Memo, _) => "memo",
            (Path::SegmentTree, _) => "segment-tree",
            (Path::Knuth, _) => "knuth",
            (Path::BackwardInduction, _) => "backward-induction",
            (Path::ValueIteration, _) => "value-iteration",
            (Path::Partitions(_), _) => "partitions",
        }
    }

    pub fn backend(&self) -> &str {
        self.own.as_deref().unwrap_or(self.storage.label())
    }
}

impl Reason {
    fn is_automatic(self) -> bool {
        !matches!(self, Self::Requested | Self::Fallback)
    }

    /// Why `auto` stores an interval problem with so many spans densely.
    pub fn for_spans(spans: usize) -> Self {
        if spans <= 1 << 26 { Self::EverySpan } else { Self::ManySpans }
    }
}

/// Whether `auto` takes the blocks of a layer with so many states a move at a time, which is
/// quicker than recording and compiling them.
#[inline]
pub fn is_too_small_to_record(states: usize) -> bool {
    states <= 176
}

/// Layers of up to so many states are filled in one array. If their weights vary, the plugin is called for
/// each of them anyway, so their blocks are not recorded either.
pub const SHORT_LAYER: usize = 1024;

/// The most states of a layer whose blocks are taken as a convolution. On a longer row, recording them
/// is repaid by narrower lanes.
pub const LONGEST_CONVOLVED: usize = 4096;

/// Whether so many blocks are quicker as one convolution than as a program, or one by one.
#[inline]
pub fn pays_to_convolve(terms: usize) -> bool {
    terms >= 4
}

/// Whether a matrix with so many entries is quicker as a product than a move at a time.
#[inline]
pub fn pays_to_multiply(entries: usize) -> bool {
    entries > 32
}

/// Whether squaring a layer with so many nodes, each of this `degree`, is quicker than a run of so
/// many `layers` on the row kernels.
pub fn pays_to_square(nodes: usize, degree: f64, layers: usize) -> bool {
    let nodes = nodes as f64;
    let layers = layers as f64;
    layers >= 64.0 && 8.0 * nodes.powi(3) * layers.log2() <= layers * (nodes * degree + 512.0)
}

/// How many single moves squaring may take in the layers that do not repeat, for the sake of
/// skipping so many `repeated` layers.
pub fn moves_around_squaring(repeated: usize) -> usize {
    repeated / 2
}

/// How many states the memo driver's `auto` hashes before it starts over in an array of so many
/// `bytes`. Hashing one takes about as long as preparing 256 of those.
pub fn states_before_array(bytes: usize) -> usize {
    if bytes <= 16 << 10 { 0 } else { bytes / 256 }
}

/// How many states `auto` hashes before it turns to nested loops over a space of this `size`. That
/// takes a few hundredths of the loops' time.
pub fn states_before_loops(size: usize) -> usize {
    if size < 1 << 16 { 0 } else { size / 1024 }
}

/// The time of a dense run of a layered problem, against which `auto` measures a sparse one. Its
/// unit is the time of one hashed state.
pub struct DenseEstimate {
    /// The time of one dense state.
    rate: f64,
    states: f64,
    layers: f64,
    /// The dense states in the layers that the sparse run has passed.
    passed_states: f64,
    /// The last of those layers. A search that comes back to it has begun a new pass.
    last_layer: usize,
    /// The hashed states so far.
    spent: f64,
}

impl DenseEstimate {
    /// The time of a hashed layer, beside that of its states.
    const HASHED_LAYER: f64 = 16.0;
    /// A run of this many hashed states takes well under a millisecond.
    pub const BRIEF: usize = 10_000;

    /// Estimates a run over so many `states` in all layers together. `kernel_bytes` is the size of
    /// one state on the row kernels, or `None` if the run takes single moves.
    pub fn new(states: f64, layers: usize, kernel_bytes: Option<f64>) -> Self {
        let single_moves = 1.0 / 11.0;
        let rate = kernel_bytes.map_or(single_moves, |bytes| (bytes / 600.0).min(single_moves));
        Self { rate, states, layers: layers as f64, passed_states: 0.0, last_layer: 0, spent: 0.0 }
    }

    /// The estimate for a segment tree over so many `states` that takes so many `blocks`, if that is
    /// quicker.
    pub fn in_tree(&self, states: usize, blocks: usize) -> Option<Self> {
        let time = states as f64 / 4.0 + blocks as f64 * (states as f64).log2() / 4.0;
        (time < self.time()).then(|| Self { rate: time / self.states, ..*self })
    }

    fn time(&self) -> f64 {
        self.rate * self.states
    }

    /// Whether a dense layer takes no longer than an empty hashed one.
    pub fn beats_any_sparse_run(&self) -> bool {
        self.time() <= Self::HASHED_LAYER * self.layers
    }

    /// Whether starting over densely is quicker than going on with the sparse run. That has just
    /// reached `width` of the `size` states of `layer`, and the later layers are assumed to be as
    /// full. `pruned` says whether it is a search with bounds or dominance.
    pub fn overtakes(&mut self, layer: usize, width: usize, size: f64, pruned: bool) -> bool {
        // `cost` is the time of one sparse state. The sparse run may always spend the share
        // `patience` of the dense run's time. Both are higher for a search, since bounds take time,
        // and the layers that they leave wide may narrow again.
        let (cost, patience) = if pruned { (4.0, 0.1) } else { (1.0, 0.002) };
        let passed = if layer > self.last_layer { self.passed_states } else { 0.0 };
        self.passed_states = passed + size;
        self.last_layer = layer;
        self.spent += cost * width as f64;
        // A new pass of a search begins with layers that are full because they are tiny.
        let size = size.max(if pruned { self.states / self.layers } else { 1.0 });
        let remaining = cost * width as f64 / size * (self.states - passed);
        self.spent >= patience * self.time() && remaining >= self.time()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.reason)?;
        match self.path {
            Path::RowKernels(cells) => write!(formatter, "; row kernels {cells}")?,
            Path::BitVectors => formatter.write_str("; differences in bit vectors")?,
            Path::StripedRows(cells) => write!(formatter, "; striped rows {cells}")?,
            Path::InstanceLanes(cells) => write!(formatter, "; beside other instances {cells}")?,
            Path::Partitions(Traffic { resumed, written, sent }) => {
                if let Some(layer) = resumed {
                    write!(formatter, "; resumed at layer {layer}")?;
                }
                write!(formatter, "; {written} bytes written, {sent} sent")?;
            }
            _ => {}
        }
        if self.checkpoints {
            formatter.write_str("; layers recomputed from checkpoints")?;
        }
        Ok(())
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Requested => "as requested",
            Self::NoSpace => "the problem has no space",
            Self::SpaceTooLarge => "dense layers would not fit the memory limit",
            Self::SmallLayers => "the layers are too small for hashing to pay",
            Self::StayedSparse => "too few states are reached for an array to pay",
            Self::Overtaken { layer } => {
                return write!(
                    formatter,
                    "estimated to be quicker than hashing from layer {layer} on"
                );
            }
            Self::Pruned => "bounds or dominance prune the layers",
            Self::Repeats => "a power of a repeated layer is quicker than its layers",
            Self::Structured => {
                "an array takes windows, jumps and scans without their single steps"
            }
            Self::Within => "steps within a layer are followed depth first",
            Self::FewChanges => "each layer changes few ranges of states",
            Self::Beam => "a beam was requested",
            Self::EverySpan | Self::ManySpans => "the interval driver visits every span",
            Self::EveryState => "tabulation visits every state",
            Self::EveryNode => "the lattice driver visits every node",
            Self::EveryCell => "each turn is stated for all cells at once",
            Self::NoHorizon => "a stage that repeats for ever needs the values of all cells",
            Self::Band { room } => {
                return write!(formatter, "no best solution strays over {room} from the diagonal");
            }
            Self::FillsArray => "enough of the space is reached to pay for an array",
            Self::Partitioned => "the layers are split by the hash of their states",
            Self::Fallback => "the first choice did not fit the memory limit",
        })
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSpace => formatter.write_str(
                "no `space`, so the states are hashed; with one, arrays can hold them if many are reached",
            ),
            Self::Each { layer, pattern } => {
                write!(formatter, "layer {layer} uses `each` or `stepwise`, so the row kernels are off; as a `layered` problem, {pattern}")
            }
            Self::Tabulated(pattern @ (BulkForm::Lattice | BulkForm::Splits)) => {
                write!(formatter, "the moves are taken one at a time; {pattern}")
            }
            Self::Tabulated(BulkForm::Jumps) => write!(
                formatter,
                "the moves are taken one at a time; make them one `layered` step `within` its layer, and {}",
                BulkForm::Jumps
            ),
            Self::Tabulated(pattern) => write!(
                formatter,
                "the moves are taken one at a time; make the first axis the layers of a `layered` problem, and {pattern}"
            ),
            Self::NoGrid => formatter.write_str(
                "the space is neither a range nor a `Grid`, so the row kernels are off; make it one",
            ),
            Self::NoScan => formatter.write_str(
                "the steps within a layer are taken one at a time; a scan needs a range or a `Grid`, and blocks that only shift or else one call of `jumps`",
            ),
            Self::ManyChanges => formatter.write_str(
                "an array ran in place of the tree, which needs integer states and constant blocks that stay, `set` or stop",
            ),
            Self::NoKnuth => formatter.write_str(
                "Knuth's bounds are off; see `Split::monge` for the problems that they serve",
            ),
            Self::InfiniteValue => formatter.write_str(
                "some value is not finite, so the positions are searched one at a time; a finite penalty keeps them in arrays",
            ),
            Self::InOrder => formatter.write_str("the space seems to be in order, so `tabulate` may serve"),
            Self::WeightForEachCut { split } => write!(
                formatter,
                "split {split} uses `weighted`, so each cut is a call; give its weights a row at a time with `varying`"
            ),
        }
    }
}

impl fmt::Display for BulkForm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Blocks => "state its steps with `block`",
            Self::Varying => "state its steps with `varying`",
            Self::Window => "state its steps with `window`",
            Self::Jumps => "state its steps with `jumps`",
            Self::Matrix => "state its steps with `matrix`, or with `varying` if all weights change with the layer",
            Self::Lattice => "if the weights compare two sequences, state the problem as a `lattice`",
            Self::Splits => "state the problem as an `interval`, with splits",
        })
    }
}
