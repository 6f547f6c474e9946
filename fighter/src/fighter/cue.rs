//! Decides which montage plays and where it is. Moves are on the rules' clock, so that the two cannot get out of step.

use super::Fighter;
use crate::Event;
use crate::kind::Reaction;
use crate::math::smoothstep;
use sinew_anim_graph::{MontageId, Play};
use sinew_combat::Phase;
use sinew_ragdoll::State;
use sinew_rig::glam::Vec3;

/// A stopped blow plays its clip backwards by this many seconds, over this fraction of the recoil, and then gives way.
const REBOUND: f32 = 0.16;
const REBOUND_SHARE: f32 = 0.5;
/// Below this fraction of its walking speed, the idle shows most.
const STANDING_SPEED: f32 = 0.4;

/// A montage on the fighter's own clock: a flinch, a death or a get-up.
#[derive(Clone, Copy, Debug)]
pub struct Running {
    pub clip: Reaction,
    /// In seconds of the clip, and how many of those pass in each second of the graph.
    pub time: f32,
    pub speed: f32,
}

/// Where a montage is to be at the start and the end of this tick, in seconds of its clip.
#[derive(Clone, Copy, Debug)]
struct Cue {
    montage: MontageId,
    entry: usize,
    /// Changes when the montage is to start afresh.
    take: u32,
    from: f32,
    to: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Cues {
    playing: Option<Cue>,
    pub running: Option<Running>,
    /// How many have been started.
    pub reactions: u32,
    /// The idle or gait that shows most, while no montage plays.
    locomotion: Option<usize>,
}

impl Fighter {
    /// Starts a montage on its own clock.
    pub(super) fn react(&mut self, clip: Reaction, speed: f32) {
        self.cues.running = Some(Running { clip, time: 0.0, speed });
        self.cues.reactions = self.cues.reactions.wrapping_add(1);
    }

    /// Sets the graph's montage for a tick of `step` seconds of the graph.
    pub(super) fn cue(&mut self, step: f32) {
        let next: Option<Cue> = self.next_cue(step);
        let (graph, state) = (&self.kind.0.graph, &mut self.graph);
        let before: Option<Cue> = std::mem::replace(&mut self.cues.playing, next);
        let slot = |cue: Cue| graph.slot_of(cue.montage);
        if let Some(left) = before.map(slot).filter(|&left| next.map(slot) != Some(left)) {
            let _ = graph.stop(state, left);
        }
        let Some(cue) = next else { return };
        if before.is_none_or(|before| (before.montage, before.take) != (cue.montage, cue.take)) {
            let _ = graph.play(state, Play::new(cue.montage).at(cue.from));
            self.events.push(Event::Played(self.id, cue.entry));
        }
        let _ = graph.drive(state, cue.montage, cue.to);
    }

    fn next_cue(&mut self, step: f32) -> Option<Cue> {
        let (phase, swap) = (self.rules.phase(), self.hands.swap_step);
        let is_busy: bool =
            phase.is_move() || phase == Phase::Guard || (phase == Phase::Idle && self.intent.travel != Vec3::ZERO);
        let is_over = |own: &mut Running| own.time >= own.clip.duration && phase != Phase::Dead && phase != Phase::Down;
        self.cues.running.take_if(|own| is_busy || is_over(own));
        let own: Option<Cue> = self.cues.running.as_mut().map(|own| {
            let from: f32 = own.time;
            own.time = (from + own.speed * step).min(own.clip.duration);
            Cue { montage: own.clip.montage, entry: own.clip.entry, take: self.cues.reactions, from, to: own.time }
        });
        let of_move = |from: f32, to: f32| {
            let index: usize = self.rules.move_id()?.index();
            Some(Cue {
                montage: self.arms().montages[index],
                entry: self.arms().moves.clips[index].entry,
                take: self.rules.swing(),
                from,
                to,
            })
        };
        let progress: f32 = self.rules.stun_progress().unwrap_or(0.0);
        match phase {
            _ if phase.is_move() => of_move(self.rules.clock_at(0.0), self.rules.clock()),
            Phase::Recoil if progress < REBOUND_SHARE => {
                let eased: f32 = 2.0 * smoothstep(-REBOUND_SHARE, REBOUND_SHARE, progress) - 1.0;
                of_move(self.rules.clock(), (self.rules.clock() - REBOUND * eased).max(0.0))
            }
            Phase::Stagger | Phase::GuardBroken if self.state() == State::Upright => {
                let clip: Reaction = self.kind.0.reactions.stagger?;
                Some(Cue {
                    montage: clip.montage,
                    entry: clip.entry,
                    take: u32::MAX,
                    from: 0.0,
                    to: progress * clip.duration,
                })
            }
            _ => own.or_else(|| {
                let (clip, [from, to]) = (self.arms().draw?.clip, swap?);
                Some(Cue { montage: clip.montage, entry: clip.entry, take: 0, from, to })
            }),
        }
    }

    /// Reports the idle or the gait that shows most at `velocity`, in model space and clip time, when that changes.
    pub(super) fn note_locomotion(&mut self, velocity: Vec3) {
        let data = &self.kind.0;
        let nearest =
            data.gaits.iter().min_by(|a, b| a.0.distance_squared(velocity).total_cmp(&b.0.distance_squared(velocity)));
        let moving = nearest.filter(|(own, _)| velocity.length() > STANDING_SPEED * own.length());
        let is_shown: bool = self.cues.playing.is_none() && self.is_on_feet();
        let guard: Option<usize> = self.arms().guard_clip.filter(|_| self.rules.phase() == Phase::Guard);
        let entry: Option<usize> = is_shown.then(|| guard.unwrap_or(moving.map_or(data.idle, |(_, entry)| *entry)));
        if let Some(entry) = entry.filter(|_| entry != self.cues.locomotion) {
            self.events.push(Event::Played(self.id, entry));
        }
        self.cues.locomotion = entry;
    }
}
