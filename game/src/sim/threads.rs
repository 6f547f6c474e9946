//! Spreads work on fighters over threads. Each fighter's result depends on that fighter and on shared state that is
//! only read, so the outcome is the same on any number of threads.

use super::crowd::WARD;
use super::fighter::Scratch;
use super::{Fighter, World};
use rayon::prelude::*;
use std::cell::RefCell;

/// Fewer fighters than this are not worth waking a thread for.
const BATCH: usize = 16;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Runs `work` with this thread's working memory.
pub(super) fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    SCRATCH.with_borrow_mut(work)
}

/// Runs `work` on every fighter.
pub(super) fn each(fighters: &mut [Fighter], work: impl Fn(&mut Fighter, &mut Scratch) + Sync) {
    let batch =
        |batch: &mut [Fighter]| with_scratch(|scratch| batch.iter_mut().for_each(|fighter| work(fighter, scratch)));
    if fighters.len() < 2 * BATCH { batch(fighters) } else { fighters.par_chunks_mut(BATCH).for_each(batch) }
}

/// Runs `work` on every item with its index.
pub(super) fn each_indexed<T: Send>(items: impl IndexedParallelIterator<Item = T>, work: impl Fn(usize, T) + Sync) {
    items.enumerate().with_min_len(2 * BATCH).for_each(|(index, item)| work(index, item));
}

/// Runs `work` on every ward with its fighters, and `beside` meanwhile.
pub(super) fn each_ward(
    wards: &mut [World],
    fighters: &mut [Fighter],
    work: impl Fn(&mut World, &mut [Fighter]) + Sync,
    beside: impl FnOnce() + Send,
) {
    let wards = wards.par_iter_mut().zip(fighters.par_chunks_mut(WARD)).with_max_len(1);
    rayon::join(beside, || wards.for_each(|(ward, fighters)| work(ward, fighters)));
}
