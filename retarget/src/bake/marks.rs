//! Carries events and curves over to a baked clip.

use sinew_rig::{Clip, ClipBuilder, Interpolation, Track};

/// Adds those from `start` to `end` seconds, timed from `start`. A window is cut to fit.
pub fn carry<'a>(mut builder: ClipBuilder<'a>, clip: &Clip, start: f32, end: f32) -> ClipBuilder<'a> {
    let moved = |time: f32| time.clamp(start, end) - start;
    for event in clip.events().iter().filter(|event| event.time <= end && event.end.unwrap_or(event.time) >= start) {
        builder = match event.end {
            Some(closes) => builder.window(&event.name, moved(event.time), moved(closes)),
            None => builder.event(&event.name, moved(event.time)),
        };
    }
    for curve in clip.curves() {
        let track = curve.track();
        let keys = track.times().iter().map(|time| time - start).zip(track.values().iter().copied());
        let track = match track.interpolation() {
            Interpolation::Step => Track::step(keys),
            Interpolation::Cubic => {
                Track::cubic(keys.zip(track.tangents()).map(|((time, value), &[into, out])| (time, into, value, out)))
            }
            _ => Track::linear(keys),
        };
        builder = builder.curve(curve.name(), track);
    }
    builder
}
