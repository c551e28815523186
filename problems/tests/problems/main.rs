//! The plugins against brute force, and the program `dp` as its users meet it.

mod brute;
mod commands;
mod docs;
mod failures;
mod hmm;
mod program;
mod questions;
mod readers;
mod scale;
mod stats;
mod table;
mod trace;
