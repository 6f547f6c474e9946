//! Reads `data/clips.ron`, and joins its keys into a smooth path for every number.

use super::figure::{Channel, Figure};
use super::gait::Gait;
use serde::Deserialize;
use sinew_rig::Track;
use std::collections::BTreeMap;

/// Some channels. Numbers left off the end of one are zero.
type Values = BTreeMap<Channel, Vec<f32>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Library {
    /// Each is another pose, or none, with changes.
    poses: BTreeMap<String, (String, Values)>,
    pub clips: Vec<Keyed>,
    pub reversed: Vec<(String, String, String)>,
    pub gaits: Vec<Gait>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keyed {
    pub name: String,
    /// A time, a whole pose or none, and single channels.
    keys: Vec<(f32, String, Values)>,
    #[serde(default)]
    pub windows: Vec<(String, f32, f32)>,
    #[serde(default)]
    pub points: Vec<(String, f32)>,
    /// Named numbers, each with its times and values.
    #[serde(default)]
    pub curves: Vec<(String, Vec<(f32, f32)>)>,
}

impl Keyed {
    pub fn length(&self) -> f32 {
        self.keys.iter().map(|key| key.0).fold(0.0, f32::max)
    }
}

/// Every number of every channel over time.
pub struct Paths(Vec<(Channel, [Track<f32>; 6])>);

impl Paths {
    pub fn at(&self, time: f32) -> Figure {
        let mut figure = Figure::default();
        for (channel, tracks) in &self.0 {
            figure[*channel] = tracks.each_ref().map(|track| track.sample(time).unwrap_or(0.0));
        }
        figure
    }
}

impl Library {
    pub fn parse(text: &str) -> Result<Self, String> {
        ron::from_str(text).map_err(|error| format!("clips.ron:{error}"))
    }

    pub fn pose(&self, name: &str) -> Result<Figure, String> {
        if name.is_empty() {
            return Ok(Figure::default());
        }
        let (base, values) = self.poses.get(name).ok_or_else(|| format!("clips.ron: no pose is called `{name}`"))?;
        Ok(changed(self.pose(base)?, values))
    }

    pub fn paths(&self, clip: &Keyed) -> Result<Paths, String> {
        let mut keys = BTreeMap::<Channel, Vec<(f32, [f32; 6])>>::new();
        for (time, pose, values) in &clip.keys {
            let mut figure = self.pose(pose)?;
            // A whole pose stands wherever the root has got to.
            let [x, z, ..] = changed(figure, values)[Channel::Root];
            for foot in [Channel::FootL, Channel::FootR] {
                figure[foot][0] += x;
                figure[foot][2] += z;
            }
            let figure = changed(figure, values);
            for channel in Channel::ALL.into_iter().filter(|channel| !pose.is_empty() || values.contains_key(channel)) {
                keys.entry(channel).or_default().push((*time, figure[channel]));
            }
        }
        let paths = keys.into_iter().map(|(channel, mut keys)| {
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            (
                channel,
                std::array::from_fn(|i| monotone(&keys.iter().map(|(time, v)| (*time, v[i])).collect::<Vec<_>>())),
            )
        });
        Ok(Paths(paths.collect()))
    }
}

fn changed(mut figure: Figure, values: &Values) -> Figure {
    for (channel, numbers) in values {
        figure[*channel] = std::array::from_fn(|i| numbers.get(i).copied().unwrap_or(0.0));
    }
    figure
}

/// A spline that never overshoots its keys (Fritsch and Butland's tangents), so a foot keyed twice in one place stays there.
pub fn monotone(keys: &[(f32, f32)]) -> Track<f32> {
    let slope = |i: usize| keys.get(i).zip(keys.get(i.wrapping_add(1))).map_or(0.0, |(a, b)| (b.1 - a.1) / (b.0 - a.0));
    Track::cubic(keys.iter().enumerate().map(|(i, &(time, value))| {
        let (before, after) = (slope(i.wrapping_sub(1)), slope(i));
        let tangent = if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 };
        (time, tangent, value, tangent)
    }))
}
