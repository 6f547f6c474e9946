//! The search for states from which a character cannot return empty-handed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::Graph;
use crate::tree::{Machine, Node, NodeId, Track};

/// A state that the character can be in with no way to put everything away.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct DeadEnd {
    /// The state, as `machine/state`.
    pub state: String,
    /// The items that are held once its clip has played.
    pub held: Vec<String>,
}

impl fmt::Display for DeadEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no way back to empty hands from `{}`, holding {}", self.state, self.held.join(", "))
    }
}

/// The current state of each machine from the outermost in, and a bit for each item that is held on entering.
type Place = (Vec<(NodeId, usize)>, u64);

impl Graph {
    /// Finds every state that can be reached, but from which no transitions lead to holding nothing. An empty list is
    /// good; assert it in a test of your graph.
    ///
    /// Any condition is taken to be possible, and a transition to happen at any time from its exit time on, so a draw
    /// or a stow that can be cut short is followed both ways. Montages are left out, and machines that run side by side
    /// are checked one at a time.
    pub fn dead_ends(&self) -> Vec<DeadEnd> {
        let mut found = BTreeSet::new();
        for top in self.carriers(self.output) {
            let mut ways: BTreeMap<Place, Vec<Place>> = BTreeMap::new();
            let mut open = vec![(self.descend(vec![(top, 0)]), 0)];
            while let Some(place) = open.pop() {
                if let std::collections::btree_map::Entry::Vacant(entry) = ways.entry(place) {
                    let next = self.ways_on(entry.key());
                    open.extend(entry.insert(next).iter().cloned());
                }
            }
            let held_after = |place: &Place| self.holdings(place).last().map_or(place.1, |step| step.1);
            let mut stuck: BTreeSet<&Place> = ways.keys().filter(|place| held_after(place) != 0).collect();
            while let Some(&free) = stuck.iter().find(|place| ways[**place].iter().any(|next| !stuck.contains(next))) {
                stuck.remove(free);
            }
            found.extend(stuck.into_iter().map(|place| {
                let (machine, index) = place.0[place.0.len() - 1];
                let held = self.items.iter().enumerate().filter(|(bit, _)| held_after(place) >> bit & 1 == 1);
                let state = self.states[self.machine_at(machine).states[index].id].clone();
                DeadEnd { state, held: held.map(|(_, item)| item.name.clone()).collect() }
            }));
        }
        found.into_iter().collect()
    }

    fn machine_at(&self, node: NodeId) -> &Machine {
        match &self.nodes[node] {
            Node::Machine(machine) => machine,
            _ => unreachable!("a place holds only machines"),
        }
    }

    /// The tracks at or below `node` whose events move items.
    fn moving_tracks(&self, node: NodeId) -> Vec<&Track> {
        let moves = |name: usize| self.items.iter().flat_map(|item| &item.moves).any(|step| step.0 == name);
        let own = match &self.nodes[node] {
            Node::Clip(clip) => vec![clip.track],
            Node::Space(space) => space.samples.iter().map(|sample| sample.track).collect(),
            node => return node.children().into_iter().flat_map(|child| self.moving_tracks(child)).collect(),
        };
        own.into_iter()
            .map(|track| &self.tracks[track])
            .filter(|track| track.marks.iter().any(|m| moves(m.name)))
            .collect()
    }

    /// The outermost machines at or below `node` that move items.
    fn carriers(&self, node: NodeId) -> Vec<NodeId> {
        match &self.nodes[node] {
            Node::Machine(_) if self.moving_tracks(node).is_empty() => Vec::new(),
            Node::Machine(_) => vec![node],
            other => other.children().into_iter().flat_map(|child| self.carriers(child)).collect(),
        }
    }

    /// Extends a path by the first states of the machines nested in its last.
    fn descend(&self, mut path: Vec<(NodeId, usize)>) -> Vec<(NodeId, usize)> {
        while let Some(&inner) = self.carriers(self.leaf(&path)).first() {
            path.push((inner, 0));
        }
        path
    }

    fn leaf(&self, path: &[(NodeId, usize)]) -> NodeId {
        let (machine, index) = path[path.len() - 1];
        self.machine_at(machine).states[index].node
    }

    /// What is held as the state plays: on entering and after each move, with the share of the clip until which it lasts.
    fn holdings(&self, (path, held): &Place) -> Vec<(f64, u64)> {
        let (mut steps, mut held) = (Vec::new(), *held);
        let leaf = self.leaf(path);
        let backwards =
            matches!(&self.nodes[leaf], Node::Clip(clip) if matches!(clip.speed, crate::tree::Source::Number(..0.0)));
        for track in self.moving_tracks(leaf).into_iter().take(1) {
            let mut points: Vec<_> = track.marks.iter().filter(|mark| mark.end.is_none()).collect();
            if backwards {
                points.reverse();
            }
            for mark in points {
                let share = mark.start / track.duration.max(1e-9);
                steps.push((if backwards { 1.0 - share } else { share }, held));
                for (bit, item) in self.items.iter().enumerate() {
                    if let Some(step) = item.moves.iter().find(|step| step.0 == mark.name) {
                        held = held & !(1 << bit) | u64::from(step.1 != item.home) << bit;
                    }
                }
            }
        }
        steps.push((f64::INFINITY, held));
        steps
    }

    fn ways_on(&self, place: &Place) -> Vec<Place> {
        let (path, holdings, mut ways) = (&place.0, self.holdings(place), Vec::new());
        let state = |&(machine, index): &(NodeId, usize)| &self.machine_at(machine).states[index];
        for (level, step) in path.iter().enumerate() {
            let inner_is_final = path[level + 1..].iter().all(|inner| state(inner).is_final);
            for transition in state(step).transitions.iter().filter(|way| way.exit.is_none() || inner_is_final) {
                let next = self.descend([&path[..level], &[(step.0, transition.to)]].concat());
                let possible = holdings.iter().filter(|(until, _)| *until > transition.exit.unwrap_or(-1.0) + 1e-6);
                ways.extend(possible.map(|&(_, held)| (next.clone(), held)));
            }
        }
        ways
    }
}
