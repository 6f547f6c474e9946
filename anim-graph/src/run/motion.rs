//! The root motion of a graph over a coming stretch of time.

use sinew_rig::Mask;

use super::clock::Span;
use crate::eval::PROBE;
use crate::root::RootMotion;
use crate::tree::{Machine, Node, NodeId};
use crate::{Graph, GraphState};

/// Whether montages have been advanced over the stretch already, or are to be predicted too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Montages {
    Advanced,
    Predicted,
}

impl Graph {
    /// The root motion of the next `seconds` (at most 10), warping included, if parameters and states stay as they are.
    /// Add it to a look-ahead by [`Graph::joint_at`] to see where a lunge will land.
    pub fn root_motion_ahead(&self, state: &GraphState, seconds: f32) -> RootMotion {
        if !self.owns(state) || seconds.is_nan() {
            return RootMotion::ZERO;
        }
        self.motion(state, seconds.clamp(0.0, 10.0).into(), Montages::Predicted)
    }

    pub(super) fn motion(&self, state: &GraphState, seconds: f64, montages: Montages) -> RootMotion {
        let Some(root) = &self.root else { return RootMotion::ZERO };
        Walk { graph: self, state, root, seconds, montages }.node(self.output, RootMotion::ZERO)
    }

    /// The root motion that `machine` gives now, per second.
    pub(super) fn root_velocity(&self, state: &GraphState, machine: &Machine) -> RootMotion {
        let Some(root) = &self.root else { return RootMotion::ZERO };
        let walk = Walk { graph: self, state, root, seconds: PROBE.into(), montages: Montages::Predicted };
        RootMotion::ZERO.plus(walk.machine(machine, RootMotion::ZERO), 1.0 / PROBE)
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    state: &'a GraphState,
    root: &'a crate::root::RootJoint,
    seconds: f64,
    montages: Montages,
}

impl Walk<'_> {
    /// `under` is the motion of the nearest layer's base.
    fn node(&self, node: NodeId, under: RootMotion) -> RootMotion {
        let Self { graph, state, seconds, .. } = *self;
        let at_root = |mask: &Option<Mask>| mask.as_ref().map_or(1.0, |mask| mask.get(self.root.joint));
        let mut sum = RootMotion::ZERO;
        if !graph.may_travel[node] {
            return sum;
        }
        match &graph.nodes[node] {
            Node::Rest | Node::Input(_) => {}
            Node::Base => sum = under,
            Node::Clip(clip) => {
                clip.spans(&state.players[clip.player], &graph.tracks[clip.track], seconds, |span| {
                    self.add(&mut sum, span)
                });
            }
            Node::Space(space) => {
                let synced = graph.synced(state, space);
                let (mut indices, mut motions, mut count) = ([0; 3], [RootMotion::ZERO; 3], 0);
                for (place, (index, _)) in indices.iter_mut().zip(synced.weighted()) {
                    (*place, count) = (index, count + 1);
                }
                synced.spans(&indices[..count], seconds, |rank, span| self.add(&mut motions[rank], span));
                for (&index, motion) in indices[..count].iter().zip(motions) {
                    sum = sum.plus(motion, synced.weights[index][1]);
                }
            }
            Node::Layer(layer) => {
                sum = self.node(layer.base, under);
                let weight = state.level(layer.level, 0.5 * seconds) * at_root(&layer.mask);
                if weight > 0.0 && layer.reference.is_none() {
                    sum = sum.lerp(self.node(layer.over, sum), weight);
                }
            }
            Node::Mirror(base) => sum = graph.mirror.motion(self.node(*base, under)),
            Node::Modify { base, .. } => sum = self.node(*base, under),
            Node::Slot { base, slot, mask } => {
                sum = self.node(*base, under);
                let slot = &state.slots[*slot];
                if at_root(mask) > 0.0 {
                    // A playing montage has the root to itself, so that its travel does not depend on its blends.
                    let (own, offset) = match self.montages {
                        Montages::Advanced => (slot.moved, -0.5 * seconds),
                        Montages::Predicted => (slot.playing().map(|e| e.motion_ahead(graph, seconds)), 0.5 * seconds),
                    };
                    let own = own.unwrap_or_else(|| RootMotion::ZERO.plus(sum, 1.0 - slot.weight(graph, offset)));
                    sum = sum.lerp(own, at_root(mask));
                }
            }
            Node::Machine(machine) => sum = self.machine(machine, under),
        }
        sum
    }

    fn machine(&self, machine: &Machine, under: RootMotion) -> RootMotion {
        let (run, seconds) = (&self.state.machines[machine.index], self.seconds);
        let kept = seconds as f32 * run.momentum_fade.mean_weight(1.0, false, seconds);
        let mut sum = RootMotion::ZERO.plus(run.momentum, kept);
        for index in run.running(machine.states.len()) {
            let (inner, from) = (&machine.states[index], self.state.weights[machine.weights + index][0]);
            if from > 0.0 || index == run.current {
                sum = sum.plus(self.node(inner.node, under), run.fade.mean_weight(from, index == run.current, seconds));
            }
        }
        sum
    }

    #[inline]
    fn add(&self, motion: &mut RootMotion, span: &Span) {
        *motion = motion.then(self.graph.clips[self.graph.tracks[span.track].clip].motion(span.from, span.to));
    }
}
