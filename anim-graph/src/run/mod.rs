//! Advancing a state. A step is cut into passes at each transition, so that what happens does not depend on its length.

pub(crate) mod clock;
pub(crate) mod ledger;
mod machine;
mod motion;
pub(crate) mod slot;

use glam::DVec2;
use sinew_rig::Status;

use crate::handle::ParamKind;
use crate::state::{MachineRun, Player};
use crate::tree::{ClipNode, INSTANT, LayerNode, MAX_LAPS, Node, NodeId, Space, Track};
use crate::{EventKind, Graph, GraphState, RootMotion};
use clock::{Synced, bits};
use ledger::Voice;
use machine::Due;
use motion::Montages;

/// The most that a speed parameter counts for.
const MAX_SPEED: f64 = 1000.0;

impl Graph {
    /// The longest step in seconds. A longer one is cut to this.
    pub const MAX_STEP: f32 = 600.0;

    /// Advances a character by `dt` seconds with the parameters that it has now. Then read its [events](Graph::events),
    /// [root motion](GraphState::root_motion) and [pose](Graph::pose). No pose is made here, so a server that needs
    /// none pays for none.
    ///
    /// A negative or NaN step counts as zero, and one over [`Graph::MAX_STEP`] as that; both give
    /// [`Status::BadTime`]. Another graph's state is left alone, with [`Status::Mismatch`].
    pub fn update(&self, state: &mut GraphState, dt: f32) -> Status {
        if !self.owns(state) {
            return Status::Mismatch;
        }
        let step = if dt > 0.0 { dt.min(Self::MAX_STEP) } else { 0.0 };
        (state.step, state.now, state.motion) = (step.into(), 0.0, RootMotion::ZERO);
        state.earlier_count = 0;
        state.ledger.begin();
        state.slots.iter_mut().for_each(|slot| slot.begin(self, step.into()));
        self.begin(state, self.output);

        let (mut left, mut must_pass) = (state.step, true);
        loop {
            let mut due = Due { wait: left, change: None };
            self.find_due(state, self.output, &mut due);
            if let Some((machine, transition)) = due.change.filter(|_| due.wait <= INSTANT) {
                self.take(state, machine, transition);
                must_pass = true;
            } else if left > 0.0 || must_pass {
                let playing = state.slots.iter().filter_map(|slot| slot.playing());
                let seconds =
                    playing.fold(due.wait, |wait, entry| entry.remaining(&self.montages[entry.montage.index()], wait));
                let seconds = if seconds + 2.0 * INSTANT >= left { left } else { seconds.max(INSTANT) };
                self.pass(state, seconds, if seconds < left { seconds / left } else { 1.0 });
                (left, must_pass) = (left - seconds, false);
                if left == 0.0 && due.change.is_none() {
                    break;
                }
            } else {
                break;
            }
        }
        state.now = state.step;
        state.ledger.finish();
        self.move_items(state);
        if step == dt { Status::Ok } else { Status::BadTime }
    }

    fn pass(&self, state: &mut GraphState, seconds: f64, share: f64) {
        for slot in &mut state.slots {
            slot.advance(self, &mut state.ledger, seconds, share);
        }
        state.motion = state.motion.then(self.motion(state, seconds, Montages::Advanced));
        self.advance(state, self.output, seconds, Some(1.0));
        state.ledger.end_pass(seconds);
        state.inertia.fade.elapsed += seconds;
        state.now += seconds;
        for (value, parameter) in state.parameters.iter_mut().zip(&self.parameters) {
            if parameter.kind == ParamKind::Trigger {
                *value = 0.0;
            }
        }
    }

    fn move_items(&self, state: &mut GraphState) {
        for event in state.ledger.events.iter().filter(|event| event.kind == EventKind::Point) {
            for (item, socket) in self.items.iter().zip(&mut state.items) {
                *socket = item.moves.iter().find(|step| step.0 == event.name).map_or(*socket, |step| step.1);
            }
        }
    }

    /// Starts `node` from its beginning.
    pub(crate) fn enter(&self, state: &mut GraphState, node: NodeId) {
        match &self.nodes[node] {
            Node::Rest | Node::Base | Node::Input(_) => {}
            Node::Mirror(base) | Node::Modify { base, .. } | Node::Slot { base, .. } => self.enter(state, *base),
            Node::Clip(clip) => {
                let rate = self.clip_rate(state, clip);
                let at = clip.start.map_or(if rate < 0.0 { self.tracks[clip.track].duration } else { 0.0 }, f64::from);
                let run = state.ledger.new_run();
                state.players[clip.player] = Player { at, rate, run, fresh: true, ..Player::default() };
            }
            Node::Space(space) => {
                state.players[space.player] = Player { run: state.ledger.new_run(), fresh: true, ..Player::default() };
                state.weights[space.weights..][..space.samples.len()].fill([0.0; 2]);
                self.weigh(state, space);
                state.weights[space.weights..][..space.samples.len()]
                    .iter_mut()
                    .for_each(|weight| weight[0] = weight[1]);
            }
            Node::Layer(layer) => {
                state.weights[layer.level] = [layer.goal(state); 2];
                self.enter(state, layer.base);
                self.enter(state, layer.over);
            }
            Node::Machine(machine) => {
                state.machines[machine.index] = MachineRun::default();
                state.weights[machine.weights..][..machine.states.len()].fill([0.0; 2]);
                state.weights[machine.weights][0] = 1.0;
                self.enter(state, machine.states[0].node);
            }
        }
    }

    /// Reads the parameters at the start of a step, and forgets what has faded out.
    fn begin(&self, state: &mut GraphState, node: NodeId) {
        match &self.nodes[node] {
            Node::Rest | Node::Base | Node::Input(_) => {}
            Node::Mirror(base) | Node::Modify { base, .. } | Node::Slot { base, .. } => self.begin(state, *base),
            Node::Clip(clip) if state.players[clip.player].fresh => self.enter(state, node),
            Node::Clip(clip) => {
                let rate = self.clip_rate(state, clip);
                let player = &mut state.players[clip.player];
                (player.at, player.rate) = (clip.time(player, &self.tracks[clip.track], 0.0), rate);
            }
            Node::Space(space) => self.weigh(state, space),
            Node::Layer(layer) => {
                self.begin(state, layer.base);
                let (level, goal) = (state.weights[layer.level][1], layer.goal(state));
                let reach = if layer.fade > 0.0 { state.step as f32 / layer.fade } else { 1.0 };
                state.weights[layer.level] = [level, goal.clamp(level - reach, level + reach)];
                if level > 0.0 {
                    self.begin(state, layer.over);
                } else if goal > 0.0 {
                    self.enter(state, layer.over);
                }
            }
            Node::Machine(machine) => {
                let run = &mut state.machines[machine.index];
                run.just_arrived = false;
                let (current, count) = (run.current, machine.states.len());
                if run.is_mixed && run.fade.is_over() {
                    run.is_mixed = false;
                    state.weights[machine.weights..][..count].fill([0.0; 2]);
                    state.weights[machine.weights + current][0] = 1.0;
                }
                for index in run.running(count) {
                    if index == current || state.weights[machine.weights + index][0] > 0.0 {
                        self.begin(state, machine.states[index].node);
                    }
                }
            }
        }
    }

    /// Runs the clocks on. `heard` is the node's weight if its events count.
    fn advance(&self, state: &mut GraphState, node: NodeId, seconds: f64, heard: Option<f32>) {
        let scaled = |factor: f32| heard.map(|weight| weight * factor);
        match &self.nodes[node] {
            Node::Rest | Node::Base | Node::Input(_) => {}
            Node::Mirror(base) | Node::Modify { base, .. } => self.advance(state, *base, seconds, heard),
            Node::Slot { base, slot, mask } => {
                let hidden = if mask.is_none() { state.slots[*slot].weight(self, 0.0) } else { 0.0 };
                self.advance(state, *base, seconds, scaled(1.0 - hidden));
            }
            Node::Clip(clip) => {
                let (player, track) = (&mut state.players[clip.player], &self.tracks[clip.track]);
                if let Some(voice) = listen(&mut state.ledger, player, track, seconds, heard) {
                    clip.spans(player, track, seconds, |span| state.ledger.hear(voice, track, span));
                }
                player.move_to(player.at + player.rate * seconds, seconds);
            }
            Node::Space(space) => {
                let (player, weights) = (&state.players[space.player], &state.weights[space.weights..]);
                let synced = Synced { space, player, weights };
                let leader = synced.weighted().fold((0, 0.0), |best, next| if next.1 < best.1 { best } else { next }).0;
                let track = &self.tracks[space.samples[leader].track];
                let phase = match listen(&mut state.ledger, player, track, seconds, heard) {
                    Some(voice) => synced.spans(&[leader], seconds, |_, span| state.ledger.hear(voice, track, span)),
                    None => synced.phase(seconds),
                };
                state.players[space.player].move_to(phase, seconds);
            }
            Node::Layer(layer) => {
                let [before, level] = state.weights[layer.level];
                let covers = layer.mask.is_none() && layer.reference.is_none() && !layer.shows_base;
                self.advance(state, layer.base, seconds, scaled(if covers { 1.0 - level } else { 1.0 }));
                if before > 0.0 || level > 0.0 {
                    self.advance(state, layer.over, seconds, scaled(level).filter(|_| layer.goal(state) > 0.0));
                }
            }
            Node::Machine(machine) => {
                let run = &mut state.machines[machine.index];
                run.fade.elapsed += seconds;
                run.momentum_fade.elapsed += seconds;
                let current = run.current;
                for index in run.running(machine.states.len()) {
                    let inner = &machine.states[index];
                    if index == current {
                        self.advance(state, inner.node, seconds, scaled(self.state_weight(state, machine, index, 0.0)));
                    } else if state.weights[machine.weights + index][0] > 0.0 {
                        self.advance(state, inner.node, seconds, None);
                    }
                }
            }
        }
    }

    fn clip_rate(&self, state: &GraphState, clip: &ClipNode) -> f64 {
        let most = if clip.looping { (MAX_LAPS * self.tracks[clip.track].duration).min(MAX_SPEED) } else { MAX_SPEED };
        clip.speed.get(&state.parameters).clamp(-most, most)
    }

    /// Sets a blend space's weights and rate from its parameters.
    fn weigh(&self, state: &mut GraphState, space: &Space) {
        let point = DVec2::from(space.axes.map(|axis| axis.get(&state.parameters).clamp(-1e9, 1e9)));
        let weights = &mut state.weights[space.weights..][..space.samples.len()];
        let mut weighted: u64 = 0;
        for sample in bits(state.players[space.player].weighted) {
            weighted |= u64::from(weights[sample][1] > 0.0) << sample;
            weights[sample] = [weights[sample][1], 0.0];
        }
        let mut found = space.layout.weights(point, space.match_speed);
        if space.match_speed {
            // In step, a clip with a long beat is sped up and travels further than its share. This evens that out.
            let per_beat = |(sample, weight): (usize, f64)| {
                Some(space.samples[sample].mean_beat).filter(|&beat| beat > 0.0).map(|beat| (weight, weight / beat))
            };
            let sums = found.into_iter().filter_map(per_beat).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            for entry in found.iter_mut().filter(|entry| entry.1 > 0.0) {
                entry.1 = per_beat(*entry).map_or(entry.1, |share| share.1 * sums.0 / sums.1);
            }
        }
        for (sample, weight) in found {
            weights[sample][1] += weight as f32;
            weighted |= u64::from(weight > 0.0) << sample;
        }
        state.players[space.player].weighted = weighted;
        let speed = space.speed.get(&state.parameters).clamp(-MAX_SPEED, MAX_SPEED);
        let mut rate = speed;
        if space.match_speed
            && let Some(beat) = self.synced(state, space).mean(|sample| sample.mean_beat)
        {
            let strides = found.map(|(i, weight)| space.layout.points[i] * space.samples[i].mean_beat * weight);
            let stride = strides.into_iter().sum::<DVec2>().length();
            rate *= if stride > 1e-9 { (point.length() * beat / stride).clamp(0.25, 4.0) } else { 1.0 };
        }
        let player = &mut state.players[space.player];
        (player.rate, player.free_rate) = (rate, speed.clamp(-space.max_speed, space.max_speed));
    }

    #[inline]
    pub(crate) fn synced<'a>(&'a self, state: &'a GraphState, space: &'a Space) -> Synced<'a> {
        let weights = &state.weights[space.weights..][..space.samples.len()];
        Synced { space, player: &state.players[space.player], weights }
    }
}

/// The voice with which to report a player's events, if any can come in this pass.
fn listen(
    ledger: &mut ledger::Ledger,
    player: &Player,
    track: &Track,
    seconds: f64,
    heard: Option<f32>,
) -> Option<Voice> {
    let weight = heard.filter(|_| !track.marks.is_empty())?;
    ledger.hold(player.run);
    (seconds > 0.0 && (player.rate != 0.0 || player.fresh)).then_some(Voice { run: player.run, weight, montage: None })
}

impl Player {
    fn move_to(&mut self, at: f64, seconds: f64) {
        self.played += (at - self.at).abs();
        self.at = at;
        self.free += self.free_rate * seconds;
        self.fresh &= seconds == 0.0;
    }
}

impl LayerNode {
    fn goal(&self, state: &GraphState) -> f32 {
        self.weight.get(&state.parameters).clamp(0.0, 1.0) as f32
    }
}
