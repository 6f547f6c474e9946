//! Turns the chosen takes into the clips and montages of the graph.

use super::body::Body;
use super::{HIPS_CURVE, casting};
use crate::clips::{self, Entry, LYING, STANDING, Take, attack, gait, warp};
use crate::math::{direction, smoothstep};
use crate::{Error, Loadout, Use, Window};
use sinew_rig::glam::Vec3;
use sinew_rig::{Clip, ClipBuilder, Pose, Side, Transform};
use std::collections::BTreeMap;
use std::f32::consts::TAU;

/// The speeds of a man at a walk, a run and a sprint, in m/s, and the length of his leg in metres.
const USUAL_SPEEDS: [f32; 3] = [1.5, 3.8, 6.0];
const USUAL_LEG: f32 = 0.845;
/// A gait's own speed is kept if it is within this fraction of the usual one.
const SPEED_LEEWAY: f32 = 0.2;
/// A walk is made for this many headings.
const HEADINGS: usize = 8;
/// The least that a man's dodge travels, in metres, and the fraction of the clip in which it does.
const DODGE_DISTANCE: f32 = 1.1;
const DODGE_TRAVEL: [f32; 2] = [0.05, 0.75];
/// A block clip whose limbs move by more radians than this raises the guard, and is held at its height.
const STILL: f32 = 0.35;
/// In a long take, strikes within this many seconds of each other are one attack, which has as long before and after them.
const COMBO_GAP: f32 = 0.45;
const MOST_IN_COMBO: usize = 3;
const MOST_PARTS: usize = 8;
/// A get-up starts this many seconds before the head leaves the ground by the next fraction of its height.
const GET_UP_LEAD: f32 = 0.3;
const GET_UP_STIR: f32 = 0.05;

/// A gait for one velocity.
#[derive(Clone, Debug)]
pub struct GaitSample {
    pub clip: String,
    /// In model space, in metres for each second of the clip.
    pub velocity: Vec3,
    /// The entry that it was made from.
    pub entry: usize,
}

/// An attack clip, or a part of a long one.
pub struct AttackPart {
    pub name: String,
    pub take: Take,
    pub windows: Vec<Window>,
    pub cancel: f32,
}

pub struct Library<'a> {
    pub body: &'a Body,
    pub entries: Vec<Entry>,
    /// By name.
    pub clips: BTreeMap<String, Clip>,
}

impl Library<'_> {
    /// Marks an entry as played, makes its clip if need be, and gives that clip's name.
    pub fn cast(&mut self, index: usize) -> Result<String, Error> {
        self.entries[index].info.is_played = true;
        self.prepare(index)
    }

    /// Makes an entry's clip, as its use needs it, and gives its name.
    pub fn prepare(&mut self, index: usize) -> Result<String, Error> {
        let (body, Entry { info, take, events }) = (self.body, &self.entries[index]);
        let (Some(take), false) = (take.clone(), self.clips.contains_key(&info.name)) else {
            return Ok(info.name.clone());
        };
        let take: Take = match info.usage {
            Use::Block => held_guard(body, take),
            Use::Dodge => travelling(body, take, direction(info.direction_deg.to_radians())),
            Use::GetUpFront | Use::GetUpBack => without_waiting(body, take),
            Use::Attack | Use::Death | Use::Hit => take,
            _ => take.in_place(),
        };
        let mut builder: ClipBuilder<'_> =
            take.to_clip(body, &info.name).curve(HIPS_CURVE, clips::hips_curve(body, &take));
        for event in events.iter().filter(|event| event.end.unwrap_or(event.time) <= take.duration) {
            builder = match event.end {
                Some(end) => builder.window(&event.name, event.time, end),
                None => builder.event(&event.name, event.time),
            };
        }
        self.clips.insert(info.name.clone(), builder.build()?);
        Ok(info.name.clone())
    }

    /// The speeds of a walk, a run and a sprint, in metres for each second of a clip. `stated` are those for a man.
    pub fn speeds(&self, loadout: &Loadout, stated: Option<[f32; 3]>) -> [f32; 3] {
        let usual = |speed: f32| speed * (self.body.leg / USUAL_LEG).sqrt() * self.body.pace;
        let own = |usual: f32| {
            let speed: f32 = casting::gait(&self.entries, loadout, 0.0, usual)
                .map_or(usual, |(index, _)| self.entries[index].info.speed);
            speed.clamp(usual * (1.0 - SPEED_LEEWAY), usual * (1.0 + SPEED_LEEWAY))
        };
        stated.map_or_else(|| USUAL_SPEEDS.map(usual).map(own), |speeds| speeds.map(|speed| speed * self.body.size))
    }

    /// A walk for every heading, a run and a sprint.
    pub fn gaits(&mut self, loadout: &Loadout, [walk, run, sprint]: [f32; 3]) -> Result<Vec<GaitSample>, Error> {
        let ring = (0..HEADINGS).map(|index| (TAU * index as f32 / HEADINGS as f32, walk));
        let mut samples: Vec<GaitSample> = Vec::new();
        for (heading, speed) in ring.chain([(0.0, run), (0.0, sprint)]) {
            let (entry, reversed) =
                casting::gait(&self.entries, loadout, heading, speed).ok_or_else(|| lacking("walk or run"))?;
            let Entry { info, take: Some(take), .. } = &mut self.entries[entry] else { continue };
            let Some(cycle) = gait::cycle(self.body, take, &info.footfalls) else { continue };
            let source =
                warp::Source { take, cycle, velocity: direction(info.direction_deg.to_radians()) * info.speed };
            let (clip, velocity) = (
                format!("{} at {:.0}° and {speed:.2} m/s", info.name, heading.to_degrees()),
                direction(heading) * speed,
            );
            self.clips.insert(clip.clone(), warp::bake(self.body, &source, reversed, velocity, &clip)?);
            info.is_played = true;
            samples.push(GaitSample { clip, velocity, entry });
        }
        Ok(samples)
    }

    /// An attack with these of its windows: whole, or cut into parts if it is a long take.
    pub fn attack_parts(&self, index: usize, windows: Vec<Window>) -> Vec<AttackPart> {
        let Entry { info, take: Some(take), .. } = &self.entries[index] else { return Vec::new() };
        if take.duration <= attack::LONG_TAKE {
            return vec![AttackPart { name: info.name.clone(), take: take.clone(), windows, cancel: info.cancel }];
        }
        let combos = windows.chunk_by(|before, after| after.from - before.to < COMBO_GAP);
        let part = |combo: &[Window]| {
            let combo: &[Window] = &combo[..combo.len().min(MOST_IN_COMBO)];
            let last: f32 = combo.iter().map(|window| window.to).fold(0.0, f32::max);
            let (start, end) = ((combo[0].from - COMBO_GAP).max(0.0), (last + COMBO_GAP).min(take.duration));
            AttackPart {
                name: format!("{} from {start:.2} s", info.name),
                take: take.part(self.body, start, end),
                windows: combo
                    .iter()
                    .map(|own| Window { from: own.from - start, to: own.to - start, ..*own })
                    .collect(),
                cancel: (last + attack::FOLLOW_THROUGH).min(end) - start,
            }
        };
        combos.take(MOST_PARTS).map(part).collect()
    }

    /// Makes the clip of an attack's part, unless it has been made.
    pub fn add_part(&mut self, index: usize, part: &AttackPart) -> Result<(), Error> {
        if part.name == self.entries[index].info.name {
            return self.cast(index).map(drop);
        }
        self.entries[index].info.is_played = true;
        self.clips.insert(part.name.clone(), part.take.to_clip(self.body, &part.name).build()?);
        Ok(())
    }

    /// Whether an entry holds one posture throughout.
    pub fn is_still(&self, index: usize) -> bool {
        self.entries[index].take.as_ref().is_some_and(|take| is_still(self.body, take))
    }
}

/// The error for a part that no clip can play.
pub fn lacking(what: &str) -> Error {
    let remedy: &str = if cfg!(feature = "starter") { "" } else { ", and the feature `starter` is off" };
    Error::new(format!("no clip can serve as {what}{remedy}"))
}

fn is_still(body: &Body, take: &Take) -> bool {
    (1..=take.last()).all(|frame| take.posture_gap(body, 0, frame) < STILL)
}

/// A block that can be held for any time.
fn held_guard(body: &Body, take: Take) -> Take {
    if is_still(body, &take) {
        return take.in_place();
    }
    let raised = |pose: &&Pose| {
        Side::BOTH
            .map(|side| body.position(pose, body.humanoid.arm(side)[2]))
            .map(|hand| hand.y + hand.z)
            .iter()
            .sum::<f32>()
    };
    let highest: &Pose = take.poses.iter().max_by(|a, b| raised(a).total_cmp(&raised(b))).unwrap_or(&take.poses[0]);
    Take { poses: vec![highest.clone(); 2], roots: vec![Transform::IDENTITY; 2], duration: 1.0 }
}

/// A dodge that gets far enough along the unit vector `way`, whether it was made in place or not.
fn travelling(body: &Body, mut take: Take, way: Vec3) -> Take {
    let last: usize = take.last();
    let lacking: f32 = (DODGE_DISTANCE * body.size - take.roots[last].translation.dot(way)).max(0.0);
    for (frame, root) in take.roots.iter_mut().enumerate() {
        root.translation += way * lacking * smoothstep(DODGE_TRAVEL[0], DODGE_TRAVEL[1], frame as f32 / last as f32);
    }
    take
}

/// A get-up without the lying still before it and the standing after it.
fn without_waiting(body: &Body, take: Take) -> Take {
    let heights: Vec<f32> = take.uprightness(body);
    let (first, last) = (heights[0], heights[take.last()]);
    if first > LYING || last < STANDING {
        return take;
    }
    let stirs: usize = heights.iter().position(|height| height - first > GET_UP_STIR).unwrap_or(0);
    let stands: usize =
        heights.iter().rposition(|height| (height - last).abs() > 0.5 * GET_UP_STIR).unwrap_or(take.last());
    let (from, to) = (stirs as f32 * take.step() - GET_UP_LEAD, stands as f32 * take.step() + GET_UP_LEAD);
    take.part(body, from.max(0.0), to.min(take.duration))
}
