//! Starting, driving and stopping montages.

use glam::Vec3;
use sinew_rig::{Pose, Status};

use crate::run::slot::{Entry, Origin, Warp};
use crate::tree::INSTANT;
use crate::{EventKind, Graph, GraphState, MontageId, SectionId, SlotId};

/// How to start a montage. A [`MontageId`] converts to the plainest: from its start, at speed 1, on its own clock.
#[derive(Clone, Copy, Debug)]
pub struct Play<'a> {
    montage: MontageId,
    time: f32,
    speed: f32,
    blend_in: Option<f32>,
    start_pose: Option<&'a Pose>,
}

impl<'a> Play<'a> {
    /// Plays `montage` from its start.
    pub const fn new(montage: MontageId) -> Self {
        Self { montage, time: 0.0, speed: 1.0, blend_in: None, start_pose: None }
    }

    /// Starts this many seconds along its time line.
    #[must_use]
    pub const fn at(mut self, seconds: f32) -> Self {
        self.time = seconds;
        self
    }

    /// Plays at this speed, 0 to 100, while on its own clock.
    #[must_use]
    pub const fn speed(mut self, speed: f32) -> Self {
        self.speed = speed;
        self
    }

    /// Takes over in this many seconds, in place of the montage's own `blend_in`.
    #[must_use]
    pub const fn blend_in(mut self, seconds: f32) -> Self {
        self.blend_in = Some(seconds);
        self
    }

    /// Starts from exactly this pose, standing still in it: a blow as it was blocked, or a ragdoll as it lies.
    /// What played in the slot before is dropped, and the difference dies away over the blend-in time.
    #[must_use]
    pub const fn start_pose(mut self, pose: &'a Pose) -> Self {
        self.start_pose = Some(pose);
        self
    }
}

impl From<MontageId> for Play<'_> {
    fn from(montage: MontageId) -> Self {
        Self::new(montage)
    }
}

/// The montage that is playing in a slot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// Which montage.
    pub montage: MontageId,
    /// Which of its sections.
    pub section: SectionId,
    /// Its place on its time line, in seconds.
    pub time: f32,
}

impl Graph {
    /// Starts a montage in its slot, interrupting whatever plays there, itself included.
    pub fn play<'a>(&self, state: &mut GraphState, play: impl Into<Play<'a>>) -> Status {
        let play = play.into();
        let Some(montage) = self.montages.get(play.montage.index()).filter(|_| self.owns(state)) else {
            return Status::Mismatch;
        };
        if play.start_pose.is_some_and(|pose| pose.len() != self.skeleton.len()) {
            return Status::Mismatch;
        }
        let blend = play.blend_in.unwrap_or(montage.blend_in);
        if !(play.time.is_finite() && (0.0..=Self::MAX_STEP).contains(&blend)) {
            return Status::BadTime;
        }
        if !(0.0..=100.0).contains(&play.speed) {
            return Status::BadNumber;
        }
        let time = f64::from(play.time).clamp(0.0, montage.duration);
        let index = montage.sections.iter().rposition(|section| section.offset <= time + 1e-6).unwrap_or(0);
        let section = &montage.sections[index];
        let time = section.from + (time - section.offset).max(0.0);
        let entry = Entry {
            montage: play.montage,
            run: state.ledger.new_run(),
            from: 0.0,
            section: index,
            time,
            origin: Origin::new(index, time),
            queued: None,
            rate: f64::from(play.speed).min(montage.max_speed),
            driven: None,
            playing: true,
            fresh: true,
            warp: None,
            warp_left: montage.max_warp,
        };
        self.tell_of_end(state, montage.slot);
        match play.start_pose {
            Some(pose) => {
                self.blend_across(state, pose, blend, |state| state.slots[montage.slot].fade_to(Some(entry), 0.0));
                Status::Ok
            }
            None => self.cross_to(state, entry, blend),
        }
    }

    /// Puts a montage on the caller's clock: the next update takes it evenly to `time` seconds on its time line, with
    /// the events and root motion on the way. It then holds there, also at its end, until it is driven on or stopped.
    ///
    /// A montage that is not playing is started first. An earlier time plays it backwards, so to repeat a move call
    /// [`Graph::play`] again.
    pub fn drive(&self, state: &mut GraphState, montage: MontageId, time: f32) -> Status {
        if !time.is_finite() {
            return Status::BadTime;
        }
        if self.entry(state, montage).is_none() {
            let _ = self.play(state, montage);
        }
        self.change(state, montage, |entry, def| {
            entry.driven = Some(f64::from(time).clamp(0.0, def.duration) - entry.position(def));
        })
    }

    /// Blends out whatever plays in `slot`. Its open windows close at the start of the next update.
    pub fn stop(&self, state: &mut GraphState, slot: SlotId) -> Status {
        let Some(playing) = state.slots.get(slot.0).filter(|_| self.owns(state)).map(|slot| slot.playing().copied())
        else {
            return Status::Mismatch;
        };
        if let Some(entry) = playing {
            self.tell_of_end(state, slot.0);
            state.slots[slot.0].fade_to(None, self.montages[entry.montage.index()].blend_out);
        }
        Status::Ok
    }

    /// Cross-fades a playing montage to the start of `section`, over its blend-in time.
    /// Gives [`Status::Mismatch`] if the montage is not playing, as do the three calls that follow.
    pub fn jump(&self, state: &mut GraphState, section: SectionId) -> Status {
        let Some(&mut entry) = self.entry(state, section.0) else { return Status::Mismatch };
        let montage = &self.montages[entry.montage.index()];
        let Some(target) = montage.sections.get(section.1) else { return Status::Mismatch };
        let (run, driven) = (state.ledger.new_run(), entry.driven.map(|_| 0.0));
        let (section, time) = (section.1, target.from);
        let entry = Entry {
            run,
            from: 0.0,
            section,
            time,
            origin: Origin::new(section, time),
            queued: None,
            driven,
            fresh: true,
            ..entry
        };
        self.cross_to(state, entry, montage.blend_in)
    }

    /// Has `section` follow the present one, once, in a montage that plays on its own clock: the next blow of a combo,
    /// or the way out of a loop.
    pub fn queue(&self, state: &mut GraphState, section: SectionId) -> Status {
        if self.montages.get(section.0.index()).is_none_or(|montage| section.1 >= montage.sections.len()) {
            return Status::Mismatch;
        }
        self.change(state, section.0, |entry, _| entry.queued = Some(section.1 as u32))
    }

    /// Puts a playing montage on its own clock at `speed`, 0 to 100.
    pub fn set_speed(&self, state: &mut GraphState, montage: MontageId, speed: f32) -> Status {
        if !(0.0..=100.0).contains(&speed) {
            return Status::BadNumber;
        }
        self.change(state, montage, |entry, def| {
            (entry.driven, entry.rate) = (None, f64::from(speed).min(def.max_speed))
        })
    }

    /// Bends a playing montage's root motion, within its warp window, so that when the window closes the character
    /// stands at `position` and, if given, has turned by `yaw` radians. Both are in its model space as it is now.
    ///
    /// One call is enough if all root motion is applied. Call it every tick for a target that moves.
    pub fn warp(&self, state: &mut GraphState, montage: MontageId, position: Vec3, yaw: Option<f32>) -> Status {
        if !(position.length() < 1e9 && yaw.is_none_or(|yaw| yaw.abs() < 1e9)) {
            return Status::BadNumber;
        }
        if self.montages.get(montage.index()).is_none_or(|montage| montage.warp.is_none()) {
            return Status::Mismatch;
        }
        self.change(state, montage, |entry, _| entry.warp = Some(Warp { position, yaw }))
    }

    /// The montage that is playing in `slot`. One that is only fading out does not count.
    pub fn playing(&self, state: &GraphState, slot: SlotId) -> Option<Playing> {
        let entry = state.slots.get(slot.0).filter(|_| self.owns(state))?.playing()?;
        let time = entry.position(&self.montages[entry.montage.index()]) as f32;
        Some(Playing { montage: entry.montage, section: SectionId(entry.montage, entry.section), time })
    }

    /// How much of `slot` its montages take up, 0 to 1.
    pub fn slot_weight(&self, state: &GraphState, slot: SlotId) -> f32 {
        state.slots.get(slot.0).filter(|_| self.owns(state)).map_or(0.0, |slot| slot.weight(self, 0.0))
    }

    fn entry<'a>(&self, state: &'a mut GraphState, montage: MontageId) -> Option<&'a mut Entry> {
        let slot = self.montages.get(montage.index()).filter(|_| self.owns(state))?.slot;
        state.slots[slot].playing_mut().filter(|entry| entry.montage == montage)
    }

    /// Changes a playing entry, and hides the jump if that puts off or brings on a blend-out that had begun.
    fn change(
        &self,
        state: &mut GraphState,
        id: MontageId,
        change: impl FnOnce(&mut Entry, &crate::tree::Montage),
    ) -> Status {
        let Some(&mut before) = self.entry(state, id) else { return Status::Mismatch };
        let (montage, mut after) = (&self.montages[id.index()], before);
        change(&mut after, montage);
        let apply = |state: &mut GraphState| self.entry(state, id).into_iter().for_each(|entry| *entry = after);
        if before.tail(montage) == after.tail(montage) || !state.slots[montage.slot].shows_target() {
            apply(state)
        } else {
            self.smooth_over(state, montage.blend_in, apply)
        }
        Status::Ok
    }

    fn cross_to(&self, state: &mut GraphState, entry: Entry, seconds: f32) -> Status {
        let montage = &self.montages[entry.montage.index()];
        let fade = if montage.inertial { 0.0 } else { seconds };
        let start = |state: &mut GraphState| state.slots[montage.slot].fade_to(Some(entry), fade);
        let pushes_out = state.slots[montage.slot].vacancy().1 > 1e-4;
        if montage.inertial || pushes_out {
            self.smooth_over(state, seconds, start)
        } else {
            start(state)
        }
        Status::Ok
    }

    /// Reports, in the next update, the end of the montage that plays in `slot`.
    fn tell_of_end(&self, state: &mut GraphState, slot: usize) {
        if let Some(entry) = state.slots[slot].playing() {
            let montage = &self.montages[entry.montage.index()];
            let finished = entry.position(montage) >= montage.duration - 1e3 * INSTANT;
            let kind = if finished { EventKind::Finished } else { EventKind::Interrupted };
            state.ledger.tell_later(montage.name, kind, entry.voice(1.0));
        }
    }
}
