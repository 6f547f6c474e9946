//! Every station, with what the panel says of it.

use super::station::Overlay::{self, *};
use super::stations::*;
use super::{Opened, Setup};

pub(super) struct Entry {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// The overlays that it has, and those that start on.
    pub overlays: &'static [Overlay],
    pub shown: &'static [Overlay],
    /// Whether it shows the character.
    pub humanoid: bool,
    pub open: fn(&Setup) -> Opened,
}

pub(super) const LIST: &[Entry] = &[Entry {
    name: "viewer",
    title: "Your character and clips",
    about: "Clips from --clips on their own skeleton, and retargeted onto --character.",
    overlays: &[Skeleton],
    shown: &[],
    humanoid: true,
    open: viewer::open,
}];
