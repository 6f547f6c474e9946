//! Trees that are out of the simulation for long give their memory to those that come back. In a crowd, most are out.

use super::link::Link;
use super::scenery::Surroundings;
use super::tree::Tree;
use super::{Solver, TreeId};
use crate::error::Error;

/// The memory of so many parked trees is kept, and of one more for every so many that are simulated.
const FEWEST_SPARE: usize = 8;
const TREES_FOR_A_SPARE: usize = 16;

impl Solver {
    /// Forgets all of a tree but its id and its marker, and ends the grips by it and on it. The next tree that is
    /// [unparked](Self::unpark) gets its memory.
    pub fn park(&mut self, id: TreeId) {
        self.release_all(id);
        self.rouse_around(id);
        let Some(size) = self.get(id).map(|tree| tree.whole.size) else { return };
        let (slot, spare) = (&mut self.slots[id.slot()], &mut self.scratch.spare_trees);
        let wanted: usize = FEWEST_SPARE + self.index.len() / TREES_FOR_A_SPARE;
        slot.parked = Some(size);
        spare.reserve(wanted.saturating_sub(spare.len()));
        spare.extend(slot.tree.take());
        spare.truncate(wanted);
    }

    /// Whether a tree is parked.
    pub fn is_parked(&self, id: TreeId) -> bool {
        self.contains(id) && self.slots[id.slot()].parked.is_some()
    }

    /// Makes a parked tree anew, as [`Tree::new`] would. It allocates only when the number of simulated trees
    /// surges. Any other tree is left alone.
    ///
    /// # Errors
    /// As for [`Tree::new`]. It then stays parked.
    pub fn unpark(&mut self, id: TreeId, links: &[Link]) -> Result<(), Error> {
        Tree::check(links)?;
        if self.is_parked(id) {
            let (slot, mut tree) = (&mut self.slots[id.slot()], self.scratch.spare_trees.pop().unwrap_or_default());
            tree.clear();
            tree.rebuild(links);
            tree.whole.size = slot.parked.take().unwrap_or(tree.whole.size);
            tree.weigh();
            slot.tree = Some(tree);
        }
        Ok(())
    }
}

impl Tree {
    /// Makes it an empty tree, with the room that its lists have.
    fn clear(&mut self) {
        fn emptied<T>(mut list: Vec<T>) -> Vec<T> {
            list.clear();
            list
        }
        let old: Self = std::mem::take(self);
        let Surroundings { neighbors, surfaces, points, bed, .. } = old.surroundings;
        *self = Self {
            links: emptied(old.links),
            aims: emptied(old.aims),
            springs: emptied(old.springs),
            colliders: emptied(old.colliders),
            never: emptied(old.never),
            overlapping: emptied(old.overlapping),
            placed: emptied(old.placed),
            memory: old.memory,
            touches: emptied(old.touches),
            surroundings: Surroundings {
                neighbors: emptied(neighbors),
                surfaces: emptied(surfaces),
                points: emptied(points),
                bed: emptied(bed),
                ..Surroundings::default()
            },
            ..Self::empty()
        };
        self.memory.clear();
    }
}
