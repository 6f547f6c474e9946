//! Decides what a clip is for: its name proposes a use, and its motion has to bear that out.

use super::attack::Strikes;
use super::name::Name;
use super::{ClipInfo, Correction, Footfall, Limb, Style, Take, Use, Window, attack, gait};
use crate::Error;
use crate::kind::Body;
use crate::math::{direction, heading, rounded};
use sinew_rig::glam::Vec3;
use sinew_rig::{Clip, Role, Side};

/// The head of a standing figure is above this fraction of its height at rest, and that of a lying one below the next.
pub const STANDING: f32 = 0.7;
pub const LYING: f32 = 0.45;
/// An idle's feet stay within this many leg lengths of where they start.
const IDLE_DRIFT: f32 = 0.35;
/// A dodge that travels this many leg lengths has a direction of its own.
const DODGE_TRAVEL: f32 = 0.25;
/// No dodge or reaction to a blow takes more seconds than this.
const LONGEST_REACTION: f32 = 4.0;
/// An attack that winds up for more seconds than this is a heavy one.
const HEAVY_WIND_UP: f32 = 0.58;
/// Windows of these names in a clip's own events are taken as they are.
const WINDOW_EVENTS: [&str; 3] = ["hit", "trace", "strike"];

/// One clip to be judged.
pub struct Subject<'a> {
    pub body: &'a Body,
    pub clip: &'a Clip,
    pub take: &'a Take,
    pub name: &'a Name,
    pub correction: &'a Correction,
    /// The style that an attack which does not say is wanted for.
    pub held: Style,
}

impl Subject<'_> {
    /// Fills in `info` for the use that the name or the user proposes, or says why the motion is not that.
    pub fn classify(&self, proposed: Option<Use>, info: &mut ClipInfo) -> Result<(), String> {
        let heights: Vec<f32> = self.take.uprightness(self.body);
        let (first, last) = (heights[0], heights[self.take.last()]);
        let stands: bool = heights.iter().all(|&height| height > STANDING);
        let rises: bool = first < LYING && last > STANDING;
        // The user's word is not doubted.
        let require = |holds: bool, why: &str| {
            if holds || self.correction.usage.is_some() { Ok(()) } else { Err(why.to_owned()) }
        };
        info.style = self.correction.style.unwrap_or(self.name.style());
        info.usage = match proposed {
            Some(usage) if self.correction.usage.is_some() => usage,
            None | Some(Use::Idle | Use::Hit) if rises => Use::GetUpBack,
            _ if self.name.may_be_attack() && self.strikes(info.style).is_ok_and(|found| found.is_clear) => Use::Attack,
            Some(usage) => usage,
            None if stands && self.take.loops(self.body) && self.find_gait(info).is_ok() => Use::Gait,
            None => return Err("neither its name nor its motion says what it is for".into()),
        };
        match info.usage {
            Use::Idle => require(stands && self.stays_put(), "it does not stand in one place"),
            Use::Gait => require(stands, "it is not upright").and_then(|()| self.find_gait(info)),
            Use::Attack => {
                let travels: bool = self.take.roots[self.take.last()].translation.length() > self.body.leg;
                require(first > LYING, "it does not start on its feet")?;
                require(!self.name.is_gait() || travels, "it attacks while it runs on the spot")?;
                self.find_attack(info)
            }
            Use::Block => {
                info.style =
                    if info.style == Style::Any && self.leads_with_left() { Style::Shield } else { info.style };
                require(first > STANDING, "it does not start upright")
            }
            Use::Dodge | Use::Hit => {
                info.direction_deg = if info.usage == Use::Dodge { self.dodge_direction() } else { 0.0 };
                require(first > LYING && last > LYING, "it does not start and end on its feet")?;
                require(self.take.duration < LONGEST_REACTION, "it is too long")
            }
            Use::Death => require(first > STANDING && last < STANDING, "it does not go down"),
            Use::GetUpFront | Use::GetUpBack => {
                if self.correction.usage.is_none() {
                    info.usage = if self.lies_face_down(&heights) { Use::GetUpFront } else { Use::GetUpBack };
                }
                require(rises, "it does not rise from lying")
            }
            Use::Shoot | Use::Throw => {
                let release = || attack::release(self.body, self.take, info.usage == Use::Throw);
                info.cancel = self.correction.cancel.unwrap_or_else(release);
                require(stands, "it is not upright")
            }
            Use::Unused => Ok(()),
        }
    }

    fn stays_put(&self) -> bool {
        Side::BOTH.into_iter().all(|side| {
            let ankles: Vec<Vec3> = self.take.track(self.body, self.body.humanoid.leg(side)[2]);
            let moved =
                |(root, &ankle): (&sinew_rig::Transform, &Vec3)| root.transform_point(ankle).distance(ankles[0]);
            self.take.roots.iter().zip(&ankles).map(moved).all(|moved| moved < IDLE_DRIFT * self.body.leg)
        })
    }

    /// Whether the left hand is held well ahead of the right, as behind a shield.
    fn leads_with_left(&self) -> bool {
        let [left, right] = Side::BOTH.map(|side| self.take.track(self.body, self.body.humanoid.arm(side)[2]));
        left.iter().zip(&right).any(|(left, right)| left.z - right.z > 0.4 * self.body.arm)
    }

    /// Judged over all the time that it lies, since it may start on its side.
    fn lies_face_down(&self, heights: &[f32]) -> bool {
        let lying: usize = heights.iter().take_while(|&&height| height < LYING).count().max(1);
        let upward = |pose| (self.body.turn(pose, self.body.humanoid.joint(Role::UpperChest)) * Vec3::Z).y;
        self.take.poses[..lying].iter().map(upward).sum::<f32>() < 0.0
    }

    fn dodge_direction(&self) -> f32 {
        let travel: Vec3 = self.take.roots[self.take.last()].translation;
        let by_root: Option<f32> = (travel.length() > DODGE_TRAVEL * self.body.leg).then(|| degrees(travel));
        self.correction.direction_deg.or(by_root).or(self.name.direction_deg()).unwrap_or(180.0)
    }

    fn find_gait(&self, info: &mut ClipInfo) -> Result<(), String> {
        let (speed, direction_deg) = match (self.correction.speed, self.correction.direction_deg) {
            (Some(speed), Some(direction_deg)) => (speed, direction_deg),
            (speed, direction_deg) => {
                let found: Vec3 = gait::velocity(self.body, self.take)?;
                (speed.unwrap_or(rounded(found.length())), direction_deg.unwrap_or(degrees(found)))
            }
        };
        let found = || gait::footfalls(self.body, self.take, direction(direction_deg.to_radians()) * speed);
        let mut footfalls: Vec<Footfall> = self.correction.footfalls.clone().unwrap_or_else(found);
        footfalls.sort_by(|a, b| a.down.total_cmp(&b.down));
        gait::cycle(self.body, self.take, &footfalls).ok_or("it has no whole cycle of two steps")?;
        (info.speed, info.direction_deg, info.footfalls) = (speed, direction_deg, footfalls);
        Ok(())
    }

    fn strikes(&self, style: Style) -> Result<Strikes, String> {
        attack::strikes(self.body, self.take, self.name, style, self.held)
    }

    fn find_attack(&self, info: &mut ClipInfo) -> Result<(), String> {
        let found: Result<Strikes, String> = self.strikes(info.style);
        if let (Ok(Strikes { style, .. }), None) = (&found, self.correction.style) {
            info.style = *style;
        }
        let marked: Vec<Window> = self.marked_windows(found.as_ref().map_or(&[], |found| &found.windows));
        info.windows = match &self.correction.windows {
            Some(windows) => windows.clone(),
            None if marked.is_empty() => found?.windows,
            None => marked,
        };
        info.windows.sort_by(|a, b| a.from.total_cmp(&b.from));
        let end: f32 = info.windows.iter().map(|window| window.to).fold(0.0, f32::max);
        let is_slow: bool = info.windows[0].from > HEAVY_WIND_UP && self.take.duration <= attack::LONG_TAKE;
        info.cancel = self.correction.cancel.unwrap_or(rounded(end + attack::FOLLOW_THROUGH).min(self.take.duration));
        info.is_heavy = self.correction.heavy.unwrap_or(self.name.is_heavy() || is_slow);
        Ok(())
    }

    /// The windows that the clip's own events give, each with the limb that was `found` nearest in time.
    fn marked_windows(&self, found: &[Window]) -> Vec<Window> {
        let marked = self.clip.events().iter().filter(|event| WINDOW_EVENTS.contains(&event.name.as_str()));
        let window = |(from, to): (f32, f32)| {
            let nearest = found.iter().min_by(|a, b| (a.to - to).abs().total_cmp(&(b.to - to).abs()));
            Window { limb: nearest.map_or(Limb::RightHand, |window| window.limb), from, to }
        };
        marked.filter_map(|event| Some((event.time, event.end.filter(|&end| end > event.time)?))).map(window).collect()
    }
}

/// A heading in whole degrees, from -179 to 180.
fn degrees(way: Vec3) -> f32 {
    let degrees: f32 = heading(way).to_degrees().round() + 0.0;
    if degrees == -180.0 { 180.0 } else { degrees }
}

/// Refuses a correction whose numbers do not fit its clip, which lasts `duration` seconds.
pub fn check(correction: &Correction, duration: f32) -> Result<(), Error> {
    let what = |field: &str| format!("{field} of clip `{}`", correction.name);
    if correction.windows.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::new(format!("clip `{}` has an empty list of windows", correction.name)));
    }
    for &Window { from, to, .. } in correction.windows.iter().flatten() {
        if !(0.0 <= from && from < to && to <= duration) {
            let why: String = format!("must open before it closes, within the clip's {duration:.3} s");
            return Err(Error::new(format!("{} {why}", what(&format!("the window from {from} to {to} s")))));
        }
    }
    for &Footfall { down, up, .. } in correction.footfalls.iter().flatten() {
        Error::check(what("a footfall"), down, 0.0..=duration)?;
        Error::check(what("the end of a footfall"), up, down + 0.001..=down + duration)?;
    }
    Error::check(what("the cancel point"), correction.cancel.unwrap_or(0.0), 0.0..=duration)?;
    Error::check(what("the speed"), correction.speed.unwrap_or(1.0), 0.01..=100.0)?;
    Error::check(what("the direction"), correction.direction_deg.unwrap_or(0.0), -360.0..=360.0).map(drop)
}
