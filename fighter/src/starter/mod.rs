//! Our own clips, which fill whatever the user's packs lack.
//!
//! They are made for the mannequin when first needed, from the key poses and gaits in `data/starter.ron`.

mod figure;
mod gait;
mod keys;
#[cfg(test)]
mod tests;

use crate::clips::{Name, Raw, Reader};
use crate::kind::mismatch;
use crate::{ClipInfo, Correction, Error, Limb, Loadout, Style, Use, Window};
use figure::Poser;
use keys::Library;
use sinew_retarget::Retargeter;
use sinew_rig::{Clip, Model, mannequin};
use std::sync::OnceLock;

/// Poses a second. Swings turn a blade by 20° in one of these.
const RATE: f32 = 60.0;

/// The clips that a kind draws on, and what each is for. The others are for those who pass them in as a pack.
const PARTS: [(&str, Use, Style); 36] = [
    ("idle", Use::Idle, Style::Any),
    ("ready_both", Use::Idle, Style::Shield),
    ("ready_sword", Use::Idle, Style::OneHanded),
    ("ready_two_handed", Use::Idle, Style::TwoHanded),
    ("ready_dual", Use::Idle, Style::Dual),
    ("ready_spear", Use::Idle, Style::Spear),
    ("ready_fists", Use::Idle, Style::Unarmed),
    ("ready_bow", Use::Idle, Style::Bow),
    ("walk", Use::Gait, Style::Any),
    ("walk_back", Use::Gait, Style::Any),
    ("walk_left", Use::Gait, Style::Any),
    ("walk_right", Use::Gait, Style::Any),
    ("run", Use::Gait, Style::Any),
    ("sprint", Use::Gait, Style::Any),
    ("guard", Use::Block, Style::Shield),
    ("parry", Use::Block, Style::OneHanded),
    ("guard_fists", Use::Block, Style::Unarmed),
    ("slash", Use::Attack, Style::OneHanded),
    ("left_slash", Use::Attack, Style::Dual),
    ("backhand", Use::Attack, Style::OneHanded),
    ("thrust", Use::Attack, Style::OneHanded),
    ("heavy", Use::Attack, Style::OneHanded),
    ("spear_jab", Use::Attack, Style::Spear),
    ("spear_lunge", Use::Attack, Style::Spear),
    ("jab", Use::Attack, Style::Unarmed),
    ("cross", Use::Attack, Style::Unarmed),
    ("kick", Use::Attack, Style::Unarmed),
    ("shoot", Use::Shoot, Style::Bow),
    ("throw", Use::Throw, Style::Thrown),
    ("dodge", Use::Dodge, Style::Any),
    ("stagger", Use::Hit, Style::Any),
    ("get_up_front", Use::GetUpFront, Style::Any),
    ("get_up_back", Use::GetUpBack, Style::Any),
    ("draw_both", Use::Unused, Style::Any),
    ("draw_sword", Use::Unused, Style::Any),
    ("draw_bow", Use::Unused, Style::Bow),
];
const HEAVY: [&str; 3] = ["heavy", "spear_lunge", "kick"];

/// The mannequin with every starter clip.
pub fn model() -> &'static Model {
    static MODEL: OnceLock<Model> = OnceLock::new();
    MODEL.get_or_init(|| {
        let mut model: Model = mannequin::model();
        model.clips = build(&model).expect("the starter clips are compiled in, and a test builds them");
        model
    })
}

fn build(mannequin: &Model) -> Result<Vec<Clip>, Error> {
    let library: Library = Library::parse(include_str!("../../data/starter.ron"))?;
    let poser: Poser<'_> = Poser::new(mannequin)?;
    let mut clips: Vec<Clip> = Vec::new();
    for keyed in &library.clips {
        let paths = library.paths(keyed)?;
        let mut builder = Clip::builder(&mannequin.skeleton, &keyed.name, paths.length)
            .poses(RATE, |time, pose| poser.pose(&paths.at(time), pose));
        for (name, start, end) in &keyed.windows {
            builder = builder.window(name, *start, *end);
        }
        for (name, keys) in &keyed.curves {
            builder = builder.curve(name, keys::monotone(keys));
        }
        clips.push(keyed.points.iter().fold(builder, |builder, (name, time)| builder.event(name, *time)).build()?);
    }
    for gait in &library.gaits {
        let carriage = library.pose(&gait.pose)?;
        let builder = Clip::builder(&mannequin.skeleton, &gait.name, gait.cycle)
            .poses(RATE, |time, pose| poser.pose(&gait.at(&carriage, time / gait.cycle), pose));
        clips.push(builder.event("left", 0.0).event("right", gait.cycle / 2.0).build()?);
    }
    Ok(clips)
}

/// Adds the starter clips that any of `loadouts` could use.
pub(crate) fn read(reader: &mut Reader<'_>, loadouts: &[Loadout]) -> Result<(), Error> {
    let retargeter: Retargeter = reader.retargeter(model(), None)?;
    let wants_all: bool = std::mem::replace(&mut reader.keep_unused, true);
    for (name, usage, style) in PARTS {
        let suits: bool = loadouts.iter().any(|loadout| mismatch(style, loadout).is_some());
        let wanted: bool = wants_all || (suits && (usage != Use::Unused || loadouts.len() > 1));
        let Some(clip) = model().clip(name).filter(|_| wanted) else { continue };
        let correction = Correction {
            style: Some(style),
            windows: windows(clip),
            heavy: Some(HEAVY.contains(&name)),
            cancel: clip.events().iter().find(|event| event.name == "release").map(|event| event.time),
            ..Correction::new(name, usage)
        };
        let info: ClipInfo = ClipInfo::new(reader.unique_name(name), None, clip.duration());
        let mut entry =
            reader.entry(&retargeter, &Raw { clip, name: Name::new(name), start: Some(0.0) }, info, &correction)?;
        entry.info.is_starter = true;
        reader.entries.push(entry);
    }
    Ok(())
}

/// A starter attack's windows are its own, each named after its limb's role.
fn windows(clip: &Clip) -> Option<Vec<Window>> {
    let window = |event: &sinew_rig::ClipEvent| {
        let limb: Limb = Limb::ALL.into_iter().find(|limb| limb.role().name() == event.name)?;
        Some(Window { limb, from: event.time, to: event.end? })
    };
    Some(clip.events().iter().filter_map(window).collect()).filter(|windows: &Vec<Window>| !windows.is_empty())
}
