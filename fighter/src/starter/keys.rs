//! Reads `data/starter.ron`, and joins its keys into a smooth path for every number.

use super::figure::{Channel, Figure};
use super::gait::Gait;
use crate::Error;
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
    pub gaits: Vec<Gait>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keyed {
    pub name: String,
    /// Another clip, whose keys serve for every channel that this one does not key.
    #[serde(default)]
    like: String,
    /// The pose whose upper body it starts and ends in, if it is like another clip.
    #[serde(default)]
    stance: String,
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

/// Every number of every channel over time.
pub struct Paths {
    tracks: Vec<(Channel, [Track<f32>; 6])>,
    /// In seconds.
    pub length: f32,
}

/// Times and values for each channel.
type Keys = BTreeMap<Channel, Vec<(f32, [f32; 6])>>;

/// What a clip that is like another keys for itself.
const ARMS: [Channel; 6] =
    [Channel::ArmL, Channel::ArmR, Channel::ElbowL, Channel::ElbowR, Channel::WristL, Channel::WristR];

impl Paths {
    pub fn at(&self, time: f32) -> Figure {
        let mut figure = Figure::default();
        for (channel, tracks) in &self.tracks {
            figure[*channel] = tracks.each_ref().map(|track| track.sample(time).unwrap_or(0.0));
        }
        figure
    }
}

impl Library {
    pub fn parse(text: &str) -> Result<Self, Error> {
        ron::from_str(text).map_err(|error| Error::new(format!("starter.ron:{error}")))
    }

    pub fn pose(&self, name: &str) -> Result<Figure, Error> {
        if name.is_empty() {
            return Ok(Figure::default());
        }
        let (base, values) =
            self.poses.get(name).ok_or_else(|| Error::new(format!("starter.ron: no pose is called `{name}`")))?;
        Ok(changed(self.pose(base)?, values))
    }

    fn keys(&self, clip: &Keyed) -> Result<Keys, Error> {
        let mut keys: Keys = Keys::new();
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
        let Some(base) = self.clips.iter().find(|other| other.name == clip.like) else { return Ok(keys) };
        let (mut all, stance): (Keys, Figure) = (self.keys(base)?, self.pose(&clip.stance)?);
        let end: f32 = length(&all);
        for channel in Channel::ALL.into_iter().filter(|channel| ARMS.contains(channel) || keys.contains_key(channel)) {
            let ends = [(0.0, stance[channel]), (end, stance[channel])];
            all.insert(channel, keys.get(&channel).into_iter().flatten().copied().chain(ends).collect());
        }
        Ok(all)
    }

    pub fn paths(&self, clip: &Keyed) -> Result<Paths, Error> {
        let keys: Keys = self.keys(clip)?;
        let length: f32 = length(&keys);
        let paths = keys.into_iter().map(|(channel, mut keys)| {
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            (
                channel,
                std::array::from_fn(|i| monotone(&keys.iter().map(|(time, v)| (*time, v[i])).collect::<Vec<_>>())),
            )
        });
        Ok(Paths { tracks: paths.collect(), length })
    }
}

fn length(keys: &Keys) -> f32 {
    keys.values().flatten().map(|key| key.0).fold(0.0, f32::max)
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
