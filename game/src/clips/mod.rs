//! The game's own clips, made for the mannequin from the key poses in `data/clips.ron` and a gait generator.

mod figure;
mod gait;
mod keys;
#[cfg(test)]
mod tests;

use crate::Error;
use figure::Poser;
use keys::Library;
use sinew_rig::{Clip, Model};

/// Poses a second. Swings turn a blade by 20° in one of these.
const RATE: f32 = 60.0;

/// Every clip, for the mannequin.
pub fn build(mannequin: &Model) -> Result<Vec<Clip>, Error> {
    let library = Library::parse(include_str!("../../data/clips.ron"))?;
    let poser = Poser::new(mannequin)?;
    let mut clips = Vec::new();
    for keyed in &library.clips {
        let paths = library.paths(keyed)?;
        let mut builder = Clip::builder(&mannequin.skeleton, &keyed.name, keyed.length())
            .poses(RATE, |time, pose| poser.pose(&paths.at(time), pose));
        for (name, start, end) in &keyed.windows {
            builder = builder.window(name, *start, *end);
        }
        for (name, keys) in &keyed.curves {
            builder = builder.curve(name, keys::monotone(keys));
        }
        clips.push(keyed.points.iter().fold(builder, |builder, (name, time)| builder.event(name, *time)).build()?);
        for (_, name, prefix) in library.reversed.iter().filter(|reversed| reversed.0 == keyed.name) {
            let length = keyed.length();
            let builder = Clip::builder(&mannequin.skeleton, name, length)
                .poses(RATE, |time, pose| poser.pose(&paths.at(length - time), pose));
            let events = keyed.points.iter().map(|(name, time)| (name.replace("take_", prefix), length - time));
            clips.push(events.fold(builder, |builder, (name, time)| builder.event(name, time)).build()?);
        }
    }
    for gait in &library.gaits {
        let carriage = library.pose(&gait.pose)?;
        let builder = Clip::builder(&mannequin.skeleton, &gait.name, gait.cycle)
            .poses(RATE, |time, pose| poser.pose(&gait.at(&carriage, time / gait.cycle), pose));
        clips.push(builder.event("left", 0.0).event("right", gait.cycle / 2.0).build()?);
    }
    Ok(clips)
}
