//! `sinew inspect`: what is found in the user's clips.

use super::args::Args;
use crate::Error;
use crate::sim::{Character, FighterType, Sources};
use crate::terminal::{print, print_json, warn};
use serde::Serialize;
use sinew_fighter::{ClipInfo, Kind, Loadout, Style, Use};
use sinew_rig::files::printable;

#[derive(Serialize)]
struct Report<'a> {
    height_m: f32,
    mass_kg: f32,
    loadouts: Vec<&'a str>,
    clips: Vec<ClipReport<'a>>,
    /// Those that fill what the user's lack.
    starter_clips: Vec<&'a str>,
}

#[derive(Serialize)]
struct ClipReport<'a> {
    name: &'a str,
    file: String,
    #[serde(rename = "use")]
    usage: &'static str,
    played: bool,
    /// Why it is not played.
    reason: Option<String>,
    duration: f32,
    style: &'static str,
    speed: f32,
    direction_deg: f32,
    footfalls: Vec<(&'static str, f32, f32)>,
    /// Of the first window, and of each.
    limb: Option<&'static str>,
    limbs: Vec<&'static str>,
    windows: Vec<[f32; 2]>,
    reach_m: f32,
    heavy: bool,
    cancel: f32,
}

/// Builds the duel's player from the flags, and tells of it.
pub fn run(args: &Args) -> Result<(), Error> {
    let mut sources: Sources = args.player();
    if sources.fighter.is_none() {
        sources.loadout.get_or_insert_with(Loadout::sword_and_shield);
    }
    let kind: Kind = Character::load(&sources)?.builder(&FighterType::named("player")?)?.build()?;
    kind.model().warnings.iter().for_each(warn);
    if let Some(path) = &args.save {
        kind.save(path)?;
    }
    let (starter, own): (Vec<&ClipInfo>, Vec<&ClipInfo>) = kind.clips().iter().partition(|info| info.is_starter);
    let report = Report {
        height_m: kind.height(),
        mass_kg: kind.mass(),
        loadouts: kind.loadouts().map(|loadout| loadout.name.as_str()).collect(),
        clips: own.into_iter().map(|info| ClipReport::new(info, &kind)).collect(),
        starter_clips: starter.into_iter().filter(|info| info.is_played).map(|info| info.name.as_str()).collect(),
    };
    if args.json {
        print_json(&report)
    } else {
        print(&report.lines().iter().map(printable).collect::<Vec<_>>().join("\n"))
    }
}

fn style_name(style: Style) -> &'static str {
    match style {
        Style::Unarmed => "unarmed",
        Style::OneHanded => "one-handed",
        Style::TwoHanded => "two-handed",
        Style::Dual => "dual",
        Style::Spear => "spear",
        Style::Shield => "shield",
        Style::Bow => "bow",
        Style::Thrown => "thrown",
        _ => "any",
    }
}

/// Why a kind does not play a clip that has a use.
fn why_not_played(info: &ClipInfo, kind: &Kind) -> String {
    let has_shield = |loadout: &Loadout| loadout.left.as_ref().is_some_and(|item| item.name == "shield");
    let suits =
        |loadout: &Loadout| loadout.style() == info.style || (info.style == Style::Shield && has_shield(loadout));
    match info.usage {
        Use::Shoot | Use::Throw if kind.clips().iter().all(|other| other.usage != info.usage || !other.is_played) => {
            format!("the loadout has nothing to {}", info.usage.name())
        }
        _ if info.style != Style::Any && !kind.loadouts().any(suits) => {
            format!("it is for another loadout ({})", style_name(info.style))
        }
        Use::Attack => "the loadout has nothing in the hand that strikes".into(),
        _ => "another clip serves better".into(),
    }
}

impl<'a> ClipReport<'a> {
    fn new(info: &'a ClipInfo, kind: &Kind) -> Self {
        let limbs: Vec<&'static str> = info.windows.iter().map(|window| window.limb.role().name()).collect();
        let foot = |side| if side == sinew_rig::Side::Left { "leftFoot" } else { "rightFoot" };
        Self {
            name: &info.name,
            file: info.file.as_ref().map(|file| file.display().to_string()).unwrap_or_default(),
            usage: info.usage.name(),
            played: info.is_played,
            reason: (!info.is_played).then(|| info.reason.clone().unwrap_or_else(|| why_not_played(info, kind))),
            duration: info.duration,
            style: style_name(info.style),
            speed: info.speed,
            direction_deg: info.direction_deg,
            footfalls: info.footfalls.iter().map(|step| (foot(step.foot), step.down, step.up)).collect(),
            limb: limbs.first().copied(),
            limbs,
            windows: info.windows.iter().map(|window| [window.from, window.to]).collect(),
            reach_m: info.reach,
            heavy: info.is_heavy,
            cancel: info.cancel,
        }
    }

    /// What was found in it, and why it is not played.
    fn findings(&self) -> String {
        let windows =
            self.limbs.iter().zip(&self.windows).map(|(limb, [from, to])| format!("{limb} {from:.2} to {to:.2} s"));
        let mut parts: Vec<String> = windows.collect();
        match self.usage {
            "gait" => parts.push(format!(
                "{:.2} m/s at {:.0}°, {} steps",
                self.speed,
                self.direction_deg,
                self.footfalls.len()
            )),
            "dodge" => parts.push(format!("toward {:.0}°", self.direction_deg)),
            "shoot" | "throw" => parts.push(format!("release at {:.2} s", self.cancel)),
            "attack" => {
                let weight: &str = if self.heavy { "heavy" } else { "light" };
                parts.push(format!("reach {:.2} m, cancel at {:.2} s, {weight}", self.reach_m, self.cancel));
            }
            _ => {}
        }
        let found = Some(parts.join(", ")).filter(|found| !found.is_empty());
        found.into_iter().chain(self.reason.clone()).collect::<Vec<_>>().join("; ")
    }
}

impl Report<'_> {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("{:.2} m, {:.1} kg, {}", self.height_m, self.mass_kg, self.loadouts.join(", "))];
        let width: usize = self.clips.iter().map(|clip| clip.name.chars().count()).max().unwrap_or(0).clamp(4, 60);
        for pack in self.clips.chunk_by(|a, b| a.file == b.file) {
            lines.extend([
                String::new(),
                pack[0].file.clone(),
                format!("  {:<width$}  {:<12}  played  found", "clip", "use"),
            ]);
            lines.extend(pack.iter().map(|clip| {
                let played: &str = if clip.played { "yes" } else { "no" };
                format!("  {:<width$}  {:<12}  {played:<6}  {}", clip.name, clip.usage, clip.findings())
                    .trim_end()
                    .into()
            }));
        }
        if !self.starter_clips.is_empty() {
            lines.extend([String::new(), format!("Starter clips fill the gaps: {}", self.starter_clips.join(", "))]);
        }
        lines
    }
}
