//! The user's clips: put on the fighter's body, and measured there.

pub mod attack;
mod classify;
pub mod gait;
mod info;
mod name;
mod take;
pub mod warp;

pub use classify::{LYING, STANDING};
pub use info::{ClipInfo, Correction, Footfall, Limb, Style, Use, Window};
pub use name::Name;
pub use take::Take;

use crate::kind::Body;
use crate::{Asset, Error};
use classify::Subject;
use sinew_retarget::{Map, Retargeter, Settings, motion_span};
use sinew_rig::{Clip, ClipEvent, Model, Track};

/// A clip whose name says nothing is not looked at if it lasts more seconds than this.
const LONGEST_UNNAMED: f32 = 12.0;
/// No clip of more seconds than this is used.
const LONGEST: f32 = 120.0;

/// A clip and what was found in it.
#[derive(Debug)]
pub struct Entry {
    pub info: ClipInfo,
    /// `None` if its name was enough to leave it unused.
    pub take: Option<Take>,
    /// Those that the clip came with.
    pub events: Vec<ClipEvent>,
}

/// A clip as it is in its pack.
pub struct Raw<'a> {
    pub clip: &'a Clip,
    pub name: Name,
    /// When its motion starts, after any T-pose, in seconds; `None` for an empty take.
    pub start: Option<f32>,
}

/// Reads packs onto one body.
pub struct Reader<'a> {
    pub body: &'a Body,
    /// The style that an attack which does not say is wanted for.
    pub held: Style,
    /// Whether unused clips are put on the body too, for a hand-made graph.
    pub keep_unused: bool,
    pub entries: Vec<Entry>,
}

impl Reader<'_> {
    /// Adds every clip of a pack. `correction` gives the user's word on the clip of a name.
    pub fn read(
        &mut self,
        pack: &Asset,
        map: Option<&Map>,
        correction: impl Fn(&str) -> Option<Correction>,
    ) -> Result<(), Error> {
        let in_pack = |error: Error| error.in_file(pack.file.as_deref());
        if pack.model.clips.is_empty() {
            return Err(in_pack(Error::new("it has no clips")));
        }
        let retargeter: Retargeter = self.retargeter(&pack.model, map).map_err(in_pack)?;
        for clip in &pack.model.clips {
            let name: String = self.unique_name(clip.name());
            let correction: Correction = correction(&name).unwrap_or_default();
            classify::check(&correction, clip.duration())?;
            let info = ClipInfo::new(name, pack.file.clone(), clip.duration());
            let name: Name = telling_name(Name::new(clip.name()), pack.former_name.as_deref().map(Name::new));
            let start: Option<f32> = motion_span(&pack.model, clip).map(|span| span.start);
            let entry: Entry = self.entry(&retargeter, &Raw { clip, name, start }, info, &correction)?;
            self.entries.push(entry);
        }
        Ok(())
    }

    pub fn retargeter(&self, pack: &Model, map: Option<&Map>) -> Result<Retargeter, Error> {
        let settings: Settings = Settings::new().with_ik(true).with_map(map.cloned().unwrap_or_default());
        Ok(Retargeter::with_settings(pack, &self.body.model, &settings)?)
    }

    /// `name`, or `name#2` and so on if that is taken.
    pub fn unique_name(&self, name: &str) -> String {
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|number: u32| format!("{name}#{number}")));
        names.find(|name| self.entries.iter().all(|entry| entry.info.name != *name)).unwrap_or_default()
    }

    /// Puts one clip on the body and finds its use.
    pub fn entry(
        &self,
        retargeter: &Retargeter,
        raw: &Raw<'_>,
        mut info: ClipInfo,
        correction: &Correction,
    ) -> Result<Entry, Error> {
        let (Raw { clip, name, .. }, start) = (raw, raw.start.unwrap_or(0.0));
        let proposed: Result<Option<Use>, String> = match (correction.usage, name.usage()) {
            (Some(Use::Unused), named) => Err(named.err().unwrap_or_else(|| "it is marked as unused".into())),
            _ if clip.duration() > LONGEST => Err(format!("it lasts over {LONGEST} s")),
            (None, _) if raw.start.is_none() => Err("nothing in it moves".into()),
            (Some(usage), _) => Ok(Some(usage)),
            (None, Ok(None)) if clip.duration() > LONGEST_UNNAMED => Err("its name does not say what it is for".into()),
            (None, named) => named,
        };
        let wanted: bool = proposed.is_ok() || (self.keep_unused && clip.duration() <= LONGEST);
        let baked = wanted
            .then(|| retargeter.bake_part(clip, start, clip.duration()))
            .transpose()
            .map_err(|error| Error::from(error).in_file(info.file.as_deref()))?;
        let mut take: Option<Take> = baked.as_ref().map(|baked| Take::new(self.body, baked, start));
        let verdict: Result<(), String> = proposed.and_then(|proposed| {
            let Some(take) = &mut take else { return Ok(()) };
            if proposed == Some(Use::Gait) {
                *take = take.without_opening_hold(self.body);
            }
            if !matches!(proposed, Some(Use::Death | Use::GetUpFront | Use::GetUpBack)) {
                take.put_on_floor(self.body);
            }
            Subject { body: self.body, clip, take, name, correction, held: self.held }.classify(proposed, &mut info)
        });
        if let Err(reason) = verdict {
            if let Some(usage) = correction.usage.filter(|&usage| usage != Use::Unused) {
                return Err(Error::new(format!("clip `{}` cannot be used as {usage:?}: {reason}", info.name)));
            }
            info = ClipInfo { reason: Some(reason), ..ClipInfo::new(info.name, info.file, info.duration) };
        }
        Ok(Entry { info, take, events: clip.events().to_vec() })
    }
}

/// The heading of the hips over a take. The upper body was posed for that heading.
pub fn hips_curve(body: &Body, take: &Take) -> Track<f32> {
    let key = |(frame, pose)| ((frame as f32 * take.step()).min(take.duration), body.hips_heading(pose));
    Track::linear(take.poses.iter().enumerate().map(key))
}

/// A clip that has been named after its file is judged by its `former` name, if that names another use.
fn telling_name(name: Name, former: Option<Name>) -> Name {
    former
        .filter(|former| {
            former.usage() != name.usage() && (matches!(former.usage(), Ok(Some(_))) || name.usage() == Ok(None))
        })
        .unwrap_or(name)
}
