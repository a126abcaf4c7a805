//! Memory, against what a counting allocator sees.

mod allocation;
mod budget;
mod collections;
mod crowds;
mod growth;
mod peaks;
