//! A checked move set and the branches that its rules expand to.

use std::fmt;
use std::ops::{Index, Range};
use std::sync::Arc;

use super::data::IDLE;
use crate::{Action, Move, MoveSetBuilder, Stance};

/// A move's place in its [`MoveSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MoveId(u32);

impl MoveId {
    /// For a list that runs beside [`MoveSet::moves`], such as the clip of each move.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One way out of a move, or out of standing idle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Branch {
    /// When it is open, in seconds on the clock of the move that it leaves. Always, from idle.
    pub window: Range<f32>,
    /// What takes it.
    pub action: Action,
    /// Where it leads. `None` is idle.
    pub to: Option<MoveId>,
    /// Stamina on top of that move's own cost.
    pub stamina: f32,
    /// The index of the stance that it needs.
    pub(crate) stance: Option<usize>,
}

/// Moves and the ways between them, checked and immutable. Clones share their data.
///
/// Its `Display` is the whole table of branches, followed by the moves that cannot be reached.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveSet(Arc<Table>);

#[derive(Debug, Default, PartialEq)]
struct Table {
    data: MoveSetBuilder,
    from_idle: Vec<Branch>,
    from_move: Vec<Vec<Branch>>,
    locks: Vec<Range<f32>>,
}

impl MoveSet {
    /// An empty builder.
    pub fn builder() -> MoveSetBuilder {
        MoveSetBuilder::default()
    }

    /// A builder that holds this set, to add to it.
    pub fn to_builder(&self) -> MoveSetBuilder {
        self.0.data.clone()
    }

    /// The moves, in the order of their ids.
    pub fn moves(&self) -> &[Move] {
        &self.0.data.moves
    }

    /// The stances. There may be none.
    pub fn stances(&self) -> &[Stance] {
        &self.0.data.stances
    }

    /// The id of the move of that name.
    pub fn find(&self, name: &str) -> Option<MoveId> {
        self.ids().find(|&id| self[id].name == name)
    }

    /// The ways out of a move, or with `None` out of idle, in the order in which they are tried.
    pub fn branches(&self, from: Option<MoveId>) -> &[Branch] {
        match from {
            Some(id) => self.0.from_move.get(id.index()).map_or(&[], Vec::as_slice),
            None => &self.0.from_idle,
        }
    }

    /// The moves that no series of inputs and changes of stance can start.
    pub fn unreachable(&self) -> Vec<MoveId> {
        let mut reached = vec![false; self.moves().len()];
        let mut open = vec![None];
        while let Some(from) = open.pop() {
            for to in self.branches(from).iter().filter_map(|branch| branch.to) {
                if !std::mem::replace(&mut reached[to.index()], true) {
                    open.push(Some(to));
                }
            }
        }
        self.ids().filter(|id| !reached[id.index()]).collect()
    }

    pub(crate) fn lock(&self, id: MoveId) -> &Range<f32> {
        &self.0.locks[id.index()]
    }

    #[cfg(feature = "serde")]
    pub(crate) fn data(&self) -> &MoveSetBuilder {
        &self.0.data
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self == other
    }

    fn ids(&self) -> impl Iterator<Item = MoveId> + use<> {
        (0..self.moves().len() as u32).map(MoveId)
    }

    /// `data` must have been checked.
    pub(crate) fn expand(data: MoveSetBuilder) -> Self {
        Self(Arc::new(Table {
            from_idle: branches_from(&data, None),
            from_move: data.moves.iter().map(|from| branches_from(&data, Some(from))).collect(),
            locks: data.moves.iter().map(|own| own.window(&own.lock).unwrap_or_default()).collect(),
            data,
        }))
    }
}

/// Leaves out each branch that earlier ones would always take first.
fn branches_from(data: &MoveSetBuilder, from: Option<&Move>) -> Vec<Branch> {
    let mut branches: Vec<Branch> = Vec::new();
    for cancel in &data.cancels {
        let window = match from {
            Some(from) => {
                from.window(&cancel.during).filter(|window| from.answers_to(&cancel.from) && !window.is_empty())
            }
            None => (cancel.from == IDLE).then_some(0.0..f32::INFINITY),
        };
        let Some(window) = window else { continue };
        let branch =
            |action, to, stance| Branch { window: window.clone(), action, to, stamina: cancel.stamina, stance };
        let into_idle = cancel.on.filter(|_| cancel.to == IDLE).map(|action| branch(action, None, None));
        let into_moves = data.moves.iter().zip(0..).filter(|(to, _)| to.answers_to(&cancel.to)).map(|(to, id)| {
            let stance = data.stances.iter().position(|stance| Some(&stance.name) == to.stance.as_ref());
            branch(cancel.on.unwrap_or(to.action), Some(MoveId(id)), stance)
        });
        let mut new: Vec<Branch> = into_idle.into_iter().chain(into_moves).collect();
        // Within one rule, a move made for the stance goes before one that suits any.
        new.sort_by_key(|branch| branch.stance.is_none());
        for branch in new {
            let mut stances =
                (0..data.stances.len().max(1)).filter(|&stance| branch.stance.is_none_or(|own| own == stance));
            if !stances.all(|stance| is_shadowed(&branch, stance, &branches)) {
                branches.push(branch);
            }
        }
    }
    branches
}

fn is_shadowed(branch: &Branch, stance: usize, earlier: &[Branch]) -> bool {
    let rivals =
        earlier.iter().filter(|rival| rival.action == branch.action && rival.stance.is_none_or(|own| own == stance));
    let mut covered = branch.window.start;
    while let Some(rival) = rivals.clone().find(|rival| rival.window.contains(&covered)) {
        covered = rival.window.end;
    }
    covered >= branch.window.end
}

/// # Panics
/// If the id is from another, larger set.
impl Index<MoveId> for MoveSet {
    type Output = Move;

    fn index(&self, id: MoveId) -> &Move {
        &self.moves()[id.index()]
    }
}

impl fmt::Display for MoveSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |id: Option<MoveId>| id.map_or(IDLE, |id| self[id].name());
        let width = self.moves().iter().map(|own| own.name.chars().count()).fold(IDLE.len(), usize::max);
        writeln!(f, "{:width$}  {:14}  {:10}  to", "from", "seconds", "on")?;
        for from in [None].into_iter().chain(self.ids().map(Some)) {
            for Branch { window, action, to, stamina, stance } in self.branches(from) {
                let seconds = from.map_or("any".into(), |_| format!("{:.3} to {:.3}", window.start, window.end));
                write!(f, "{:width$}  {seconds:14}  {:10}  {}", name(from), format!("{action:?}"), name(*to))?;
                if let Some(stance) = stance {
                    write!(f, ", in stance {}", self.stances()[*stance].name)?;
                }
                if *stamina > 0.0 {
                    write!(f, ", for {stamina} more stamina")?;
                }
                writeln!(f)?;
            }
        }
        self.unreachable().into_iter().try_for_each(|id| writeln!(f, "unreachable: {}", self[id].name))
    }
}
