//! Montages, their sections and their events.

#[cfg(feature = "ron")]
use super::file::{Deserialize, Serialize, fade, is_default, is_fade};
use super::{FADE, Name};

/// An event or a window that a graph adds to a clip.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize))]
#[non_exhaustive]
pub enum Mark {
    /// A moment, in seconds from the start of the clip.
    Point(Name, f32),
    /// A stretch, from and to seconds from the start of the clip.
    Window(Name, f32, f32),
}

/// A clip, or a run of sections, that the game plays on demand in a [`Slot`](super::Slot).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Montage {
    pub(crate) name: Name,
    pub(crate) slot: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) clip: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) sections: Vec<Section>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) events: Vec<Mark>,
    #[cfg_attr(feature = "ron", serde(default = "fade", skip_serializing_if = "is_fade"))]
    pub(crate) blend_in: f32,
    #[cfg_attr(feature = "ron", serde(default = "fade", skip_serializing_if = "is_fade"))]
    pub(crate) blend_out: f32,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) inertial: bool,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) warp: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) max_warp: Option<f32>,
}

impl Montage {
    /// A montage that plays the clip of the same name in `slot`.
    pub fn new(name: impl Into<Name>, slot: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            slot: slot.into(),
            clip: None,
            sections: Vec::new(),
            events: Vec::new(),
            blend_in: FADE,
            blend_out: FADE,
            inertial: false,
            warp: None,
            max_warp: None,
        }
    }

    setters! {
        /// Its clip, if that has another name.
        clip(clip: impl Into<Name>) = Some(clip.into());
        /// Its sections, whose lengths in this order make up its time line. Without any it plays the whole clip.
        sections(sections: impl IntoIterator<Item = Section>) = sections.into_iter().collect();
        /// Events on its clip, besides the clip's own.
        events(events: impl IntoIterator<Item = Mark>) = events.into_iter().collect();
        /// The seconds in which it takes over. Default 0.15.
        blend_in(seconds: f32) = seconds;
        /// The seconds in which it gives way: before its end on its own clock, and after a stop. Default 0.15.
        blend_out(seconds: f32) = seconds;
        /// Whether it takes over at once and lets the difference die away. Default false: a cross-fade.
        inertial(inertial: bool) = inertial;
        /// The window within which root motion is bent toward the target of [`Graph::warp`](crate::Graph::warp).
        warp(window: impl Into<Name>) = Some(window.into());
        /// The most metres that warping may add in one playing. By default there is no limit.
        max_warp(metres: f32) = Some(metres);
    }
}

/// A named stretch of a montage, which the game can jump to.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub struct Section {
    pub(crate) name: Name,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) clip: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) events: Vec<Mark>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) from: f32,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) to: Option<f32>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) then: Option<Name>,
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_default"))]
    pub(crate) last: bool,
}

impl Section {
    /// A section that spans the montage's clip.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), clip: None, events: Vec::new(), from: 0.0, to: None, then: None, last: false }
    }

    setters! {
        /// Its own clip, in place of the montage's. Sections meet without a blend, so their poses should match.
        clip(clip: impl Into<Name>) = Some(clip.into());
        /// Events on its own clip.
        events(events: impl IntoIterator<Item = Mark>) = events.into_iter().collect();
        /// Where in the clip it starts, in seconds. Default 0.
        from(seconds: f32) = seconds;
        /// Where in the clip it ends, in seconds. By default the clip's end.
        to(seconds: f32) = Some(seconds);
        /// The section that follows it on the montage's own clock; its own name loops it. By default the next listed.
        then(section: impl Into<Name>) = Some(section.into());
        /// Whether the montage ends after it, unless the game queues another. Default false.
        last(last: bool) = last;
    }
}
