//! Reading a state: the pose, one joint or one curve, now or at a nearby time. One walk of the tree serves all three.

mod curve;
mod inertia;
mod joint;
pub(crate) mod mirror;
mod pose;

pub(crate) use inertia::{Inertia, PROBE};
pub use pose::Scratch;

use sinew_rig::{JointId, Mask, Pose, Transform};

use crate::run::clock::bits;
use crate::tree::{ClipData, Machine, Node, NodeId};
use crate::{Graph, GraphState};

/// The furthest that a state can be read ahead, in seconds.
const MAX_AHEAD: f64 = 10.0;

/// What the walk makes. Values are used as on a stack: `mix` and `add` use up the newest.
trait Canvas: Sized {
    type Value: Copy;

    /// The rest pose or one of the caller's.
    fn fixed(&mut self, pose: &Pose) -> Self::Value;
    fn clip(&mut self, clip: &ClipData, time: f32) -> Self::Value;
    fn copy(&mut self, value: Self::Value) -> Self::Value;
    fn mix(&mut self, base: Self::Value, over: Self::Value, weight: f32, mask: Option<&Mask>) -> Self::Value;
    fn add(
        &mut self,
        base: Self::Value,
        add: Self::Value,
        from: &Pose,
        weight: f32,
        mask: Option<&Mask>,
    ) -> Self::Value;
    fn mirror(&mut self, inner: impl FnOnce(&mut Self) -> Self::Value) -> Self::Value;
    fn modify(&mut self, value: Self::Value, joint: JointId, change: &Transform) -> Self::Value;

    /// Makes a value that will be mixed in through `mask`.
    fn through<T>(&mut self, _mask: Option<&Mask>, inner: impl FnOnce(&mut Self) -> T) -> T {
        inner(self)
    }

    /// Makes a value that will be hidden wherever `mask` has full weight.
    fn beneath<T>(&mut self, _mask: Option<&Mask>, inner: impl FnOnce(&mut Self) -> T) -> T {
        inner(self)
    }

    /// The least and the most weight that `mask` gives to anything that is being made.
    fn range(&self, _mask: &Mask) -> [f32; 2] {
        [0.0, 1.0]
    }
}

/// A weighted mean that is built up one value at a time.
struct Mean<V> {
    value: Option<V>,
    total: f32,
}

impl<V: Copy> Mean<V> {
    const EMPTY: Self = Self { value: None, total: 0.0 };

    fn push<C: Canvas<Value = V>>(&mut self, canvas: &mut C, value: V, weight: f32) {
        self.total += weight;
        self.value = Some(self.value.map_or(value, |mean| canvas.mix(mean, value, weight / self.total, None)));
    }
}

/// A state as it is `offset` seconds from now.
#[derive(Clone, Copy)]
struct Moment<'a> {
    graph: &'a Graph,
    state: &'a GraphState,
    offset: f64,
}

impl<'a> Moment<'a> {
    fn new(graph: &'a Graph, state: &'a GraphState, offset: f64) -> Self {
        Self { graph, state, offset }
    }

    /// The moment `time` seconds after the start of the last step; NaN counts as now.
    fn at(graph: &'a Graph, state: &'a GraphState, time: f32) -> Self {
        let offset = if time.is_nan() { 0.0 } else { (f64::from(time) - state.step).clamp(-state.step, MAX_AHEAD) };
        let time = state.now + offset;
        match state.earlier.iter().take(state.earlier_count).find(|earlier| time < earlier.now) {
            Some(earlier) => Self::new(graph, earlier, time - earlier.now),
            None => Self::new(graph, state, offset),
        }
    }

    fn output<C: Canvas>(&self, canvas: &mut C) -> C::Value {
        self.node(canvas, self.graph.output, None)
    }

    /// `under` is the base of the nearest layer.
    fn node<C: Canvas>(&self, canvas: &mut C, node: NodeId, under: Option<C::Value>) -> C::Value {
        let Self { graph, state, offset, .. } = *self;
        let mut mean = Mean::EMPTY;
        match &graph.nodes[node] {
            Node::Rest => {}
            Node::Base => mean.value = under.map(|base| canvas.copy(base)),
            Node::Input(input) => return canvas.fixed(&state.inputs[*input]),
            Node::Clip(clip) => {
                let time = clip.time(&state.players[clip.player], &graph.tracks[clip.track], offset);
                return self.track(canvas, clip.track, time);
            }
            Node::Space(space) => {
                let synced = graph.synced(state, space);
                let phase = synced.phase(offset);
                for index in bits(synced.player.weighted) {
                    let (sample, weight) = (&space.samples[index], state.level(space.weights + index, offset));
                    if weight > 0.0 {
                        let value = self.track(canvas, sample.track, synced.time(sample, phase, offset));
                        mean.push(canvas, value, weight);
                    }
                }
            }
            Node::Layer(layer) => {
                let (weight, mask) = (state.level(layer.level, offset), layer.mask.as_ref());
                let [least, most] = mask.map_or([1.0; 2], |mask| canvas.range(mask));
                let [shows_base, shows_own] = if layer.shows_base { self.sources(layer.over) } else { [false, true] };
                if weight * most <= 0.0 || !shows_own {
                    return self.node(canvas, layer.base, under);
                }
                if let Some(reference) = &layer.reference {
                    let base = self.node(canvas, layer.base, under);
                    let over = self.node(canvas, layer.over, Some(base));
                    return canvas.add(base, over, reference, weight, mask);
                }
                if weight * least >= 1.0 && !shows_base {
                    return self.node(canvas, layer.over, None);
                }
                let hider = mask.filter(|_| weight >= 1.0 && !shows_base);
                let base = canvas.beneath(hider, |canvas| self.node(canvas, layer.base, under));
                let over = canvas.through(mask, |canvas| self.node(canvas, layer.over, Some(base)));
                return canvas.mix(base, over, weight, mask);
            }
            Node::Mirror(base) => return canvas.mirror(|canvas| self.node(canvas, *base, None)),
            Node::Modify { base, joint, change } => {
                let value = self.node(canvas, *base, under);
                return canvas.modify(value, *joint, change);
            }
            Node::Slot { base, slot, mask } => return self.slot(canvas, *base, *slot, mask.as_ref(), under),
            Node::Machine(machine) => {
                for (node, weight) in self.states(machine) {
                    let value = self.node(canvas, node, under);
                    mean.push(canvas, value, weight);
                }
            }
        }
        mean.value.unwrap_or_else(|| canvas.fixed(graph.skeleton.rest_pose()))
    }

    fn slot<C: Canvas>(
        &self,
        canvas: &mut C,
        base: NodeId,
        slot: usize,
        mask: Option<&Mask>,
        under: Option<C::Value>,
    ) -> C::Value {
        let [least, most] = mask.map_or([1.0; 2], |mask| canvas.range(mask));
        if most <= 0.0 || self.state.slots[slot].is_empty() {
            return self.node(canvas, base, under);
        }
        let (mut shown, mut total) = ([(0, 0.0, 0.0); crate::run::slot::ENTRIES], 0.0);
        for (place, entry) in shown.iter_mut().zip(self.state.slots[slot].shown(self.graph, self.offset)) {
            let section = &self.graph.montages[entry.montage.index()].sections[entry.section];
            *place = (section.track, entry.time.clamp(section.from, section.to), entry.weight);
            total += entry.weight;
        }
        // Weights that fade into each other sum to 1 only roughly.
        let total: f32 = if total < 1.0 - 1e-6 { total } else { 1.0 };
        let base = (total * least < 1.0)
            .then(|| canvas.beneath(mask.filter(|_| total == 1.0), |canvas| self.node(canvas, base, under)));
        let mut mean = Mean::EMPTY;
        canvas.through(mask, |canvas| {
            for &(track, time, weight) in shown.iter().take_while(|shown| shown.2 > 0.0) {
                let value = self.track(canvas, track, time);
                mean.push(canvas, value, weight);
            }
        });
        match (base, mean.value) {
            (Some(base), Some(over)) => canvas.mix(base, over, total, mask),
            (base, over) => base.or(over).unwrap_or_else(|| canvas.fixed(self.graph.skeleton.rest_pose())),
        }
    }

    fn track<C: Canvas>(&self, canvas: &mut C, track: usize, time: f64) -> C::Value {
        canvas.clip(&self.graph.clips[self.graph.tracks[track].clip], time as f32)
    }

    /// The states that show, with their weights.
    fn states(&self, machine: &'a Machine) -> impl Iterator<Item = (NodeId, f32)> {
        let run = &self.state.machines[machine.index];
        let running =
            move |&index: &usize| index == run.current || self.state.weights[machine.weights + index][0] > 0.0;
        run.running(machine.states.len())
            .filter(running)
            .map(|index| (machine.states[index].node, self.graph.state_weight(self.state, machine, index, self.offset)))
            .filter(|state| state.1 > 0.0)
    }

    /// Whether `node` may show the base of its layer now, and whether it may show anything else.
    fn sources(&self, node: NodeId) -> [bool; 2] {
        match &self.graph.nodes[node] {
            Node::Base => [true, false],
            Node::Rest | Node::Input(_) | Node::Clip(_) | Node::Space(_) | Node::Mirror(_) => [false, true],
            Node::Machine(machine) => self.states(machine).fold([false; 2], |[base, own], (node, _)| {
                let inner = self.sources(node);
                [base | inner[0], own | inner[1]]
            }),
            Node::Layer(_) | Node::Modify { .. } | Node::Slot { .. } => [true; 2],
        }
    }
}

/// `base` with an additive `change` at `weight`, as [`Pose::add`] has it.
fn added(base: Transform, change: Transform, weight: f32) -> Transform {
    let change = if weight < 1.0 { Transform::IDENTITY.lerp(change, weight) } else { change };
    Transform {
        translation: base.translation + change.translation,
        rotation: base.rotation * change.rotation,
        scale: base.scale * change.scale,
    }
}

/// The additive change that takes `from` to `to`, as [`Pose::subtract`] has it.
fn difference(to: Transform, from: Transform) -> Transform {
    Transform {
        translation: to.translation - from.translation,
        rotation: from.rotation.conjugate() * to.rotation,
        scale: glam::Vec3::select(from.scale.cmpeq(glam::Vec3::ZERO), glam::Vec3::ONE, to.scale / from.scale),
    }
}
