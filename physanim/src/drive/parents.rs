//! Which body hangs from which.

/// Each body's parent. Only the first has none, and a parent comes before its children.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Parents(Vec<u32>);

impl Parents {
    /// From a list in which none is [`misplaced`].
    pub fn new(parents: &[Option<usize>]) -> Self {
        Self(parents.iter().map(|parent| parent.unwrap_or(0) as u32).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn of(&self, body: usize) -> Option<usize> {
        (body > 0).then(|| self.0[body] as usize)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Option<usize>> + ExactSizeIterator {
        (0..self.len()).map(|body| self.of(body))
    }
}

/// The first body that breaks the rule of one root, first, and parents before children.
pub(crate) fn misplaced(parents: impl Iterator<Item = Option<usize>>) -> Option<usize> {
    parents.enumerate().position(|(i, parent)| parent.map_or(i != 0, |parent| parent >= i))
}
