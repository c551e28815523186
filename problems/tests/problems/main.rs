//! The plugins against brute force, and the program `dp` as its users meet it.

mod align;
mod browser;
mod brute;
mod card_draw;
mod commands;
mod docs;
mod dtw;
mod enumerated;
mod failures;
mod hmm;
mod limits;
mod outputs;
mod page;
mod page_controls;
mod partitions;
mod precision;
mod program;
mod questions;
mod readers;
mod scale;
mod search;
mod segment;
mod series;
mod stats;
mod table;
mod trace;
