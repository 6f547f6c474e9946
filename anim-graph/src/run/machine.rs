//! When state machines change state, and what happens then.

use super::ledger::Voice;
use crate::state::{Fade, MachineRun};
use crate::tree::{INSTANT, Machine, Node, NodeId, Transition};
use crate::{EventKind, Graph, GraphState, RootMotion};

/// The seconds that a state lasts at least, unless a trigger ends it. It keeps transitions that lead in a circle from
/// going round without end, and does so alike for every step length.
const DWELL: f64 = 1.0 / 1024.0;

/// The next transition, and the seconds until it.
#[derive(Clone, Copy)]
pub(super) struct Due<'a> {
    pub wait: f64,
    pub change: Option<(&'a Machine, &'a Transition)>,
}

impl Graph {
    /// Replaces `due` with any transition at or below `node` that comes sooner. Outer machines win ties.
    pub(super) fn find_due<'a>(&'a self, state: &GraphState, node: NodeId, due: &mut Due<'a>) {
        match &self.nodes[node] {
            Node::Rest | Node::Base | Node::Input(_) | Node::Clip(_) | Node::Space(_) => {}
            Node::Mirror(base) | Node::Modify { base, .. } | Node::Slot { base, .. } => {
                self.find_due(state, *base, due)
            }
            Node::Layer(layer) => {
                self.find_due(state, layer.base, due);
                if layer.weight.get(&state.parameters) > 0.0 {
                    self.find_due(state, layer.over, due);
                }
            }
            Node::Machine(machine) => {
                let run = &state.machines[machine.index];
                let current = &machine.states[run.current];
                for transition in &current.transitions {
                    let holds = transition.tests.iter().all(|test| {
                        let value = state.parameters[test.parameter];
                        ((test.least <= value) & (value <= test.most)) == test.holds
                    });
                    if !holds || (transition.on_trigger && run.just_arrived) {
                        continue;
                    }
                    let dwell = if run.arrived && !transition.on_trigger { DWELL } else { 0.0 };
                    let exit =
                        transition.exit.map_or(0.0, |exit| self.until(state, current.node, exit, due.wait + 1.0));
                    let wait = (transition.after.max(dwell) - run.fade.elapsed).max(exit).max(0.0);
                    let margin = if due.change.is_some() { -INSTANT } else { INSTANT };
                    if wait <= due.wait + margin && !(transition.on_trigger && wait > INSTANT) {
                        *due = Due { wait: wait.min(due.wait), change: Some((machine, transition)) };
                    }
                }
                self.find_due(state, current.node, due);
            }
        }
    }

    /// The seconds until `node` has played `share` of its length; `horizon` or more if it will not by then.
    fn until(&self, state: &GraphState, node: NodeId, share: f64, horizon: f64) -> f64 {
        match &self.nodes[node] {
            Node::Rest | Node::Base | Node::Input(_) => 0.0,
            Node::Mirror(base) | Node::Modify { base, .. } | Node::Slot { base, .. } => {
                self.until(state, *base, share, horizon)
            }
            Node::Layer(layer) => self.until(state, layer.base, share, horizon),
            Node::Clip(clip) => {
                let (player, duration) = (&state.players[clip.player], self.tracks[clip.track].duration);
                // A one-shot that starts part-way has that much less to play.
                let start = clip.start.filter(|_| !clip.looping).map(f64::from);
                let head_start = start.map_or(0.0, |start| if player.rate < 0.0 { duration - start } else { start });
                let left = share * duration - head_start - player.played;
                if left <= INSTANT { 0.0 } else { left / player.rate.abs() }
            }
            Node::Space(space) => {
                let left = share * space.beats as f64 - state.players[space.player].played;
                let synced = self.synced(state, space);
                // While only clips without markers show, there is no stride to wait for.
                if left <= INSTANT || synced.mean(|sample| sample.mean_beat).is_none() {
                    0.0
                } else {
                    synced.until(left, horizon)
                }
            }
            Node::Machine(machine) => {
                let current = &machine.states[state.machines[machine.index].current];
                if current.is_final { self.until(state, current.node, share, horizon) } else { horizon }
            }
        }
    }

    /// The weight of one of a machine's states, `offset` seconds from now.
    #[inline]
    pub(crate) fn state_weight(&self, state: &GraphState, machine: &Machine, index: usize, offset: f64) -> f32 {
        let run = &state.machines[machine.index];
        if !run.is_mixed {
            return (index == run.current).into();
        }
        run.fade.weight(state.weights[machine.weights + index][0], index == run.current, offset)
    }

    pub(super) fn take(&self, state: &mut GraphState, machine: &Machine, transition: &Transition) {
        if state.now > 0.0 {
            state.remember();
        }
        let target = &machine.states[transition.to];
        let shows = self.state_weight(state, machine, transition.to, 0.0) > 0.0;
        let resumes = shows && target.resumes && state.machines[machine.index].current != transition.to;
        let change = |state: &mut GraphState| {
            for index in 0..machine.states.len() {
                state.weights[machine.weights + index][0] = self.state_weight(state, machine, index, 0.0);
            }
            let fade = Fade::new(if transition.inertial { 0.0 } else { transition.fade });
            let run = &mut state.machines[machine.index];
            *run =
                MachineRun { current: transition.to, fade, arrived: true, just_arrived: true, is_mixed: true, ..*run };
            if resumes { self.resume(state, target.node) } else { self.enter(state, target.node) }
        };
        // A state has one clock, so restarting one that still shows is a jump, which inertia hides.
        if transition.inertial || (shows && !resumes) {
            let before = self.root_velocity(state, machine);
            self.smooth_over(state, transition.fade, change);
            state.machines[machine.index].momentum = RootMotion::ZERO;
            let momentum = before.plus(self.root_velocity(state, machine), -1.0);
            let run = &mut state.machines[machine.index];
            (run.momentum, run.momentum_fade) = (momentum, Fade::new(transition.fade));
        } else {
            change(state);
        }
        state.ledger.tell(target.name, EventKind::Entered, 0.0, Voice { run: 0, weight: 1.0, montage: None });
    }

    /// Counts exit times afresh in a looping state that goes on where it is.
    fn resume(&self, state: &mut GraphState, node: NodeId) {
        match &self.nodes[node] {
            Node::Clip(clip) => state.players[clip.player].played = 0.0,
            Node::Space(space) => state.players[space.player].played = 0.0,
            Node::Layer(layer) => self.resume(state, layer.base),
            Node::Mirror(base) | Node::Modify { base, .. } | Node::Slot { base, .. } => self.resume(state, *base),
            Node::Rest | Node::Base | Node::Input(_) | Node::Machine(_) => {}
        }
    }
}
