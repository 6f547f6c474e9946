//! Finds what strikes in an attack, and when.
//!
//! A strike is a moment at which a limb, or the point of what it holds, is at its furthest ahead, and has got there fast.
//! Winding up and returning to guard are slower, or stay nearer to the body.

use super::name::Name;
use super::{Limb, Style, Take, Window};
use crate::kind::Body;
use crate::math::{level, rounded};
use sinew_rig::glam::Vec3;
use sinew_rig::{Pose, Role, Side};

/// A take of more seconds than this is a recording of many attacks, in which the fighter may face any way.
pub const LONG_TAKE: f32 = 5.0;
/// The length of the weapon that a clip is taken to hold, in metres for a man.
const BLADE: f32 = 0.85;
/// A strike's speed is the highest in this many seconds before it is furthest ahead.
const APPROACH: f32 = 0.15;
/// A further strike is at least this fraction as fast as the best, and gets this fraction as far ahead.
const RELATIVE_SPEED: f32 = 0.6;
const RELATIVE_REACH: f32 = 0.7;
/// Arms fly about in a kick, and feet in a punch. Those strike too only if they get this many limb lengths ahead.
const EXTENDED: f32 = 0.85;
/// The free arm swings too. It is what strikes only if it is this many times as fast as the weapon's point.
const OFF_HAND: f32 = 1.4;
/// A strike is beyond doubt at this many limb lengths a second, this many ahead, and after this many seconds.
const CLEAR_SPEED: f32 = 6.0;
const CLEAR_REACH: f32 = 0.6;
const CLEAR_WIND_UP: f32 = 0.1;
/// In a long take the blows differ more.
const LONG_TAKE_SPEED: f32 = 0.45;
/// A strike gains at least this many limb lengths on its way out.
const LEAST_GAIN: f32 = 0.2;
/// The slowest strike, in limb lengths a second.
const SLOWEST: f32 = 2.5;
/// A window is open while the speed is above this fraction of the strike's.
const OPEN_SPEED: f32 = 0.35;
/// The most seconds that a window lasts before and after its strike is furthest ahead, and the least.
const LONGEST: [f32; 2] = [0.2, 0.12];
const SHORTEST: [f32; 2] = [0.07, 0.03];
/// A window that opens sooner than this, in seconds, has no wind-up.
const LEAST_WIND_UP: f32 = 0.02;
/// A kicking foot is at least this many leg lengths up.
const KICK_HEIGHT: f32 = 0.25;
/// Hands within this many arm lengths of each other hold one weapon.
const HANDS_JOINED: f32 = 0.45;
/// The cancel point is this many seconds after the last window.
pub const FOLLOW_THROUGH: f32 = 0.1;

/// A strike that may be one.
#[derive(Clone, Copy)]
struct Candidate {
    window: Window,
    /// In limb lengths a second.
    speed: f32,
    /// How far ahead of the hips it gets, in limb lengths.
    reach: f32,
}

/// Every moment at which `limb` is furthest ahead, holding something `length` metres long.
fn candidates(body: &Body, take: &Take, limb: Limb, length: f32) -> Vec<Candidate> {
    let (step, last, is_long) = (take.step(), take.last(), take.duration > LONG_TAKE);
    let unit: f32 = if limb.is_foot() { body.leg } else { body.arm + length };
    let hips: Vec<Vec3> = take.track(body, body.humanoid.joint(Role::Hips));
    let point = |(frame, pose): (usize, &Pose)| {
        let end: Vec3 = match limb.is_foot() {
            true => body.sole(pose, limb.side())[1],
            false => body.fists[limb.side() as usize].model(body, pose).transform_point(Vec3::Y * length),
        };
        let from_hips: Vec3 = (end - level(hips[frame])) / unit;
        if is_long { from_hips } else { take.roots[frame].rotation * from_hips }
    };
    let points: Vec<Vec3> = take.poses.iter().enumerate().map(point).collect();
    let speeds: Vec<f32> = points.windows(2).map(|pair| pair[0].distance(pair[1]) / step).collect();
    let frames = |seconds: f32| (seconds / step).round() as usize;

    let mut found: Vec<Candidate> = Vec::new();
    for peak in 1..=last {
        let (reach, near) = (points[peak].z, peak.saturating_sub(frames(APPROACH)));
        // A thrust that is held, or creeps on, has its peak where it arrives.
        let arrived: bool = peak == last || points[peak + 1].z - reach < 0.1 * SLOWEST * step;
        let gain: f32 = points[near..peak].iter().map(|point| reach - point.z).fold(0.0, f32::max);
        let speed: f32 = speeds[near..peak].iter().copied().fold(0.0, f32::max);
        let is_new: bool = found.last().is_none_or(|before| near as f32 * step > before.window.to);
        let is_raised: bool = !limb.is_foot() || points[peak].y > KICK_HEIGHT;
        let advancing: bool = reach > points[peak - 1].z;
        if !(arrived && advancing && is_new && is_raised && reach > 0.0 && gain > LEAST_GAIN && speed > SLOWEST) {
            continue;
        }
        let is_live = |frame: &usize| speeds[*frame] > OPEN_SPEED * speed && points[*frame].z > 0.0;
        let lead = (peak.saturating_sub(frames(LONGEST[0]))..peak).rev().skip_while(|frame| !is_live(frame));
        let from: usize = lead.take_while(is_live).last().unwrap_or(near);
        // A swing carries on across the front. A thrust that is drawn back is over.
        let crosses = |frame: &usize| points[*frame].z - points[frame + 1].z < 0.85 * speeds[*frame] * step;
        let follow = (peak..last.min(peak + frames(LONGEST[1]))).take_while(|frame| is_live(frame) && crosses(frame));
        let to: usize = follow.last().map_or(peak, |frame| frame + 1);
        let time = |frame: usize| frame as f32 * step;
        let from: f32 = rounded(time(from).min(time(peak) - SHORTEST[0]).max(0.0));
        let to: f32 = rounded(time(to).max(time(peak) + SHORTEST[1])).min(take.duration);
        found.push(Candidate { window: Window { limb, from, to }, speed, reach });
    }
    found
}

/// The strikes of an attack.
pub struct Strikes {
    /// In order.
    pub windows: Vec<Window>,
    /// What the name said, or else what the motion shows.
    pub style: Style,
    /// Whether the best is so fast and long, after a wind-up, that it could be nothing else.
    pub is_clear: bool,
}

/// What strikes in a take and when, or why it is no attack. `held` is the style that a clip which does not say is wanted for.
pub fn strikes(body: &Body, take: &Take, name: &Name, style: Style, held: Style) -> Result<Strikes, String> {
    let blade: f32 = BLADE * body.size;
    let find = |limbs: &[Limb], length: f32| -> Vec<Candidate> {
        limbs.iter().flat_map(|&limb| candidates(body, take, limb, length)).collect()
    };
    let (hands, feet) = (&Limb::ALL[..2], &Limb::ALL[2..]);
    let best =
        |found: &[Candidate]| found.iter().copied().max_by(|a, b| (a.speed * a.reach).total_cmp(&(b.speed * b.reach)));
    let (bare, armed) =
        (find(&Limb::ALL, 0.0), find(if held == Style::Dual { hands } else { &[Limb::RightHand] }, blade));
    let is_unarmed = |by: Candidate| match by.window.limb {
        Limb::RightHand => false,
        Limb::LeftHand => {
            by.speed * body.arm > OFF_HAND * best(&armed).map_or(0.0, |own| own.speed * (body.arm + blade))
        }
        Limb::LeftFoot | Limb::RightFoot => true,
    };
    let (mut found, style) = match style {
        _ if name.is_kick() => (find(feet, 0.0), style),
        Style::Unarmed if name.is_punch() => (find(hands, 0.0), style),
        Style::Unarmed => (bare, style),
        Style::Shield => (find(&[Limb::LeftHand], 0.0), style),
        Style::Dual => (find(hands, blade), style),
        Style::Any if best(&bare).is_some_and(is_unarmed) => (bare, Style::Unarmed),
        Style::Any if held == Style::Unarmed => (bare, style),
        Style::Any => (armed, style),
        _ => (find(&[Limb::RightHand], blade), style),
    };
    let best: Candidate = best(&found).ok_or("nothing in it strikes forward")?;
    let least: f32 = if take.duration > LONG_TAKE { LONG_TAKE_SPEED } else { RELATIVE_SPEED };
    found.retain(|own| own.speed >= least * best.speed && own.reach >= RELATIVE_REACH * best.reach);
    found.retain(|own| own.window.limb.is_foot() == best.window.limb.is_foot() || own.reach > EXTENDED);
    found.retain(|own| own.window.from >= LEAST_WIND_UP);
    found.sort_by(|a, b| a.window.from.total_cmp(&b.window.from));
    if found.is_empty() || is_swinging_at_start(body, take, best, blade) {
        return Err("it has no wind-up".into());
    }
    let two_handed: bool = matches!(style, Style::Any | Style::OneHanded) && holds_with_both(body, take, &found);
    Ok(Strikes {
        windows: found.iter().map(|own| own.window).collect(),
        style: if two_handed { Style::TwoHanded } else { style },
        is_clear: best.speed > CLEAR_SPEED && best.reach > CLEAR_REACH && best.window.from > CLEAR_WIND_UP,
    })
}

/// Whether it is the looping middle of a longer attack, such as a spin.
fn is_swinging_at_start(body: &Body, take: &Take, best: Candidate, blade: f32) -> bool {
    let tip = |frame: usize| {
        (take.roots[frame] * body.fists[1].model(body, &take.poses[frame])).transform_point(Vec3::Y * blade)
    };
    let speed = |frame: usize| tip(frame).distance(tip(frame + 1)) / take.step() / (body.arm + blade);
    take.loops(body) && (0..take.last()).all(|frame| speed(frame) > OPEN_SPEED * best.speed)
}

/// Whether the hands are together at both ends of every window.
fn holds_with_both(body: &Body, take: &Take, found: &[Candidate]) -> bool {
    let mut pose: Pose = Pose::new(body.skeleton());
    let mut times = found.iter().flat_map(|own| [own.window.from, own.window.to]);
    !found.is_empty()
        && times.all(|time| {
            take.sample(time, &mut pose);
            let [left, right] = Side::BOTH.map(|side| body.fists[side as usize].model(body, &pose).translation);
            left.distance(right) < HANDS_JOINED * body.arm
        })
}

/// When the right hand lets go of what it throws or of a bowstring, in seconds.
pub fn release(body: &Body, take: &Take, is_throw: bool) -> f32 {
    let [left, right] = Side::BOTH.map(|side| take.track(body, body.humanoid.arm(side)[2]));
    // A throw leaves as the hand goes forward fastest, and an arrow at full draw.
    let measure =
        |frame: usize| if is_throw { right[frame + 1].z - right[frame].z } else { left[frame].distance(right[frame]) };
    let frame: usize = (0..take.last()).max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or(0);
    rounded((frame + 1) as f32 * take.step()).min(take.duration)
}
