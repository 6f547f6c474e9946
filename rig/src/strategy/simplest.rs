//! Shrinking that tries the plainest value first.
//!
//! proptest halves a float hundreds of times on its way to zero, and would spend its whole budget on the first few
//! joints of a pose. With this, a part that does not matter to a failure is gone in one step.

use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

/// The values of `inner`, which shrink to `simplest` at once if a test still fails on that.
#[derive(Clone, Debug)]
pub(super) struct SimplestFirst<S: Strategy> {
    pub simplest: S::Value,
    pub inner: S,
}

pub(super) struct Tree<T: ValueTree> {
    simplest: T::Value,
    inner: T,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Fresh,
    Trying,
    Accepted,
    Rejected,
}

impl<S: Strategy<Value: Clone>> Strategy for SimplestFirst<S> {
    type Tree = Tree<S::Tree>;
    type Value = S::Value;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Tree { simplest: self.simplest.clone(), inner: self.inner.new_tree(runner)?, stage: Stage::Fresh })
    }
}

impl<T: ValueTree<Value: Clone>> ValueTree for Tree<T> {
    type Value = T::Value;

    fn current(&self) -> T::Value {
        match self.stage {
            Stage::Trying | Stage::Accepted => self.simplest.clone(),
            Stage::Fresh | Stage::Rejected => self.inner.current(),
        }
    }

    fn simplify(&mut self) -> bool {
        let changed;
        (self.stage, changed) = match self.stage {
            Stage::Fresh => (Stage::Trying, true),
            Stage::Trying | Stage::Accepted => (Stage::Accepted, false),
            Stage::Rejected => (Stage::Rejected, self.inner.simplify()),
        };
        changed
    }

    fn complicate(&mut self) -> bool {
        match self.stage {
            Stage::Trying => {
                self.stage = Stage::Rejected;
                true
            }
            Stage::Rejected => self.inner.complicate(),
            Stage::Fresh | Stage::Accepted => false,
        }
    }
}
