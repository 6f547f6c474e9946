//! All that changes as a graph plays.

use std::ops::{Deref, DerefMut, Range};

use sinew_rig::{Pose, Status, prefetch};

use crate::eval::Inertia;
use crate::run::ledger::Ledger;
use crate::run::slot::SlotState;
use crate::{Graph, InputId, Param, ParamValue, RootMotion, Trigger};

macro_rules! graph_state {
    ($($(#[$doc:meta])* $field:ident: $ty:ty,)+) => {
        /// One character's place in a [`Graph`]: plain data, and all that a replay needs.
        ///
        /// `clone_from` reuses the memory, so saving and restoring for rollback need not allocate.
        #[derive(Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct GraphState {
            $($(#[$doc])* pub(crate) $field: $ty,)+
        }

        impl Clone for GraphState {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)+
            }
        }
    };
}

graph_state! {
    /// The shape of the graph that it belongs to.
    fingerprint: u64,
    parameters: Vec<f64>,
    players: Vec<Player>,
    machines: Vec<MachineRun>,
    /// For a layer or a blend space's sample, its weight at the start of the step and at the end. For a machine's
    /// state, in the first place, its weight when the last transition began.
    weights: Vec<[f32; 2]>,
    slots: Vec<SlotState>,
    inputs: Vec<Pose>,
    /// Each item's socket.
    items: Vec<usize>,
    inertia: Inertia,
    ledger: Ledger,
    motion: RootMotion,
    /// The length of the last step and how much of it has been run, in seconds.
    step: f64,
    now: f64,
    /// The first so many are this state as it was before each transition inside the last step. The rest is spare.
    earlier: Vec<GraphState>,
    earlier_count: usize,
}

/// A step remembers what came before its last so many transitions.
const MOST_EARLIER: usize = 8;

/// The clock of a clip or blend space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Player {
    /// The clip's time in seconds, or the blend space's phase in markers. Neither wraps within a step.
    pub at: f64,
    /// The time and rate of a blend space's samples that are not in step.
    pub free: f64,
    pub free_rate: f64,
    /// How far `at` has travelled since its state was entered.
    pub played: f64,
    pub rate: f64,
    /// A bit for each sample of a blend space that has weight at either end of the step.
    pub weighted: u64,
    /// Tells this playing from the node's others.
    pub run: u32,
    /// Whether it has not moved yet, so that an event at its very start is still to come.
    pub fresh: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct MachineRun {
    pub current: usize,
    /// The transition into it, whose `elapsed` is also the state's age.
    pub fade: Fade,
    /// Whether a transition led here, and whether one did in this update.
    pub arrived: bool,
    pub just_arrived: bool,
    /// Whether any other state had weight when this update began, or has had since.
    pub is_mixed: bool,
    /// The root's velocity that inertia keeps after a jump, per second, and how it dies away.
    pub momentum: RootMotion,
    pub momentum_fade: Fade,
}

impl MachineRun {
    /// A range that holds each of `count` states that may have weight.
    #[inline]
    pub fn running(&self, count: usize) -> Range<usize> {
        if self.is_mixed { 0..count } else { self.current..self.current + 1 }
    }
}

/// Progress from one set of weights to a single target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Fade {
    pub elapsed: f64,
    pub duration: f32,
}

impl Fade {
    pub fn new(duration: f32) -> Self {
        Self { elapsed: 0.0, duration }
    }

    /// The share of its time that has passed, `offset` seconds from now; `None` before it began.
    pub fn progress(&self, offset: f64) -> Option<f32> {
        let elapsed = self.elapsed + offset;
        // The slack keeps the first instant of a step, given as an `f32`, inside a fade that began then.
        let share = if self.duration > 0.0 { (elapsed as f32 / self.duration).clamp(0.0, 1.0) } else { 1.0 };
        (elapsed > -1e-7).then_some(share)
    }

    /// The weight, `offset` seconds from now, of something that had `from` when the fade began.
    #[inline]
    pub fn weight(&self, from: f32, is_target: bool, offset: f64) -> f32 {
        if offset >= 0.0 && self.is_over() {
            return is_target.into();
        }
        let eased = smooth(self.progress(offset).unwrap_or(0.0));
        from * (1.0 - eased) + if is_target { eased } else { 0.0 }
    }

    /// The mean of [`Fade::weight`] over the next `seconds`.
    pub fn mean_weight(&self, from: f32, is_target: bool, seconds: f64) -> f32 {
        let duration = f64::from(self.duration);
        if seconds <= 0.0 || self.is_over() {
            return self.weight(from, is_target, 0.0);
        }
        let area = |time: f64| {
            let x = (time / duration).min(1.0);
            duration * x * x * x * (1.0 - 0.5 * x) + (time - duration).max(0.0)
        };
        let eased = ((area(self.elapsed + seconds) - area(self.elapsed)) / seconds).clamp(0.0, 1.0) as f32;
        from * (1.0 - eased) + if is_target { eased } else { 0.0 }
    }

    pub fn is_over(&self) -> bool {
        self.elapsed >= self.duration.into()
    }
}

pub(crate) fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

impl GraphState {
    /// A character at the start of `graph`.
    pub fn new(graph: &Graph) -> Self {
        let mut state = Self {
            fingerprint: graph.fingerprint,
            parameters: graph.parameters.iter().map(|parameter| parameter.start).collect(),
            players: vec![Player::default(); graph.players],
            machines: vec![MachineRun::default(); graph.machines],
            weights: vec![[0.0; 2]; graph.weights],
            slots: vec![SlotState::default(); graph.slots.len()],
            inputs: vec![Pose::new(&graph.skeleton); graph.inputs.len()],
            items: graph.items.iter().map(|item| item.home).collect(),
            inertia: Inertia::new(graph),
            ledger: Ledger::new(graph),
            motion: RootMotion::ZERO,
            step: 0.0,
            now: 0.0,
            earlier: Vec::new(),
            earlier_count: 0,
        };
        graph.enter(&mut state, graph.output);
        if graph.has_timed_transitions() {
            state.earlier = vec![Self { ledger: Ledger::default(), ..state.clone() }];
        }
        state
    }

    /// Keeps a copy from which the part of the step up to now can be read once a transition has been taken.
    pub(crate) fn remember(&mut self) {
        let (mut earlier, mut count) = (std::mem::take(&mut self.earlier), std::mem::take(&mut self.earlier_count));
        if count >= MOST_EARLIER {
            earlier.rotate_left(1);
            count = MOST_EARLIER - 1;
        }
        // Events are not needed there, and a long step has many.
        let ledger = std::mem::take(&mut self.ledger);
        match earlier.get_mut(count) {
            Some(spare) => spare.clone_from(self),
            None => earlier.push(self.clone()),
        }
        (self.earlier, self.earlier_count, self.ledger) = (earlier, count + 1, ledger);
    }

    /// Asks for the memory that an update reads, as [`prefetch`] does.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.parameters[..]);
        prefetch(&self.players[..]);
        prefetch(&self.machines[..]);
        prefetch(&self.weights[..]);
        self.slots.iter().for_each(SlotState::prefetch);
        self.ledger.prefetch();
    }

    /// Sets a parameter for the next update. NaN and infinity are refused, and the old value stays.
    pub fn set<T: ParamValue>(&mut self, param: Param<T>, value: T) -> Status {
        self.store(param.0, value.store())
    }

    /// A parameter's value.
    pub fn get<T: ParamValue>(&self, param: Param<T>) -> T {
        T::load(self.parameters.get(param.0).copied().unwrap_or(0.0))
    }

    /// Fires a trigger. Transitions see it at the start of the next update, and then it is forgotten.
    pub fn fire(&mut self, trigger: Trigger) -> Status {
        self.store(trigger.0, 1.0)
    }

    /// Copies in the pose that an input node gives from now on.
    pub fn set_input(&mut self, input: InputId, pose: &Pose) -> Status {
        self.inputs.get_mut(input.0).map_or(Status::Mismatch, |stored| stored.copy_from(pose))
    }

    /// How the last update moved the character. It is not in the pose.
    pub fn root_motion(&self) -> RootMotion {
        self.motion
    }

    /// The length of the last update, in seconds.
    pub fn last_step(&self) -> f32 {
        self.step as f32
    }

    fn store(&mut self, index: usize, value: f64) -> Status {
        match self.parameters.get_mut(index) {
            None => Status::Mismatch,
            Some(_) if !value.is_finite() => Status::BadNumber,
            Some(stored) => {
                *stored = value;
                Status::Ok
            }
        }
    }

    /// A layer's or sample's weight `offset` seconds from now. It changes evenly over the step and holds beyond.
    #[inline]
    pub(crate) fn level(&self, index: usize, offset: f64) -> f32 {
        let [start, end] = self.weights[index];
        let time = self.now + offset;
        if time >= self.step { end } else { start + (end - start) * (time.max(0.0) / self.step.max(1e-30)) as f32 }
    }
}

/// A list whose copies keep its spare room, so that a restored state does not allocate either.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Roomy<T>(pub Vec<T>);

impl<T: Clone> Clone for Roomy<T> {
    fn clone(&self) -> Self {
        let mut list = Vec::with_capacity(self.0.capacity());
        list.extend_from_slice(&self.0);
        Self(list)
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T> Default for Roomy<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Roomy<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Roomy<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
