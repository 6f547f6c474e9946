//! The state of one weapon from step to step.

use std::ops::Range;

use crate::path::{Fit, Path, follow};
use crate::placement::Checked;
use crate::rays::Cast;
use crate::search::{Filter, Memory, Search};
use crate::status::check_span;
use crate::{Hits, Level, Motion, Placement, Repeat, Scene, Status, Weapon};

/// How a [`Tracer`] looks for hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Method {
    /// The whole weapon along its arc, against moving targets. It misses nothing.
    #[default]
    Sweep,
    /// Straight rays from where points of the weapon were to where they are, against targets held still. Thin
    /// targets slip between the rays, and the result depends on the frame rate.
    Rays {
        /// Points, spread evenly along the sections. At least 1.
        count: u16,
        /// Rays are cast on every this many steps, and when the window closes within a step or by
        /// [`Tracer::close`]. At least 1.
        every: u16,
    },
}

/// Follows one weapon and finds what it hits while its window is open.
///
/// Call [`sweep`](Self::sweep) or [`sweep_to`](Self::sweep_to) once in every step, open or not. This is state:
/// clone it to roll back.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tracer {
    filter: Filter,
    method: Method,
    memory: Memory,
    /// Where the weapon was at the end of the last step.
    last: Option<Placement>,
    /// The open window, in seconds from the start of the coming step.
    window: Option<(f32, f32)>,
    /// The window of a swing that opens once the present one has ended.
    reopen: Option<(f32, f32)>,
    /// The number last given to `set_window`, and whether that swing has been stopped or cancelled.
    swing: Option<u32>,
    spent: bool,
    /// When and where the last rays ended, and the steps since.
    rays_from: Option<(f32, Placement, u16)>,
}

/// The end of a window that has not been closed. It is finite so that any format can store it.
const NEVER: f32 = f32::MAX;

impl Tracer {
    /// A closed tracer that sweeps, hits each owner once, sees all layers and ignores the shapes of `owner`.
    pub fn new(owner: u32) -> Self {
        Self {
            filter: Filter::ignoring(owner),
            method: Method::Sweep,
            memory: Memory::default(),
            last: None,
            window: None,
            reopen: None,
            swing: None,
            spent: false,
            rays_from: None,
        }
    }

    /// Hits only shapes on one of these layers. The level is on all of them.
    pub fn with_layers(mut self, layers: u32) -> Self {
        self.filter.layers = layers;
        self
    }

    /// Ignores the shapes of this owner too, such as a mount or a partner.
    pub fn with_ignored(mut self, owner: u32) -> Self {
        self.filter.ignored.push(owner);
        self
    }

    /// Sets how often a swing may hit the same target.
    pub fn with_repeat(mut self, repeat: Repeat) -> Self {
        self.memory.repeat = repeat;
        self
    }

    /// Chooses between the sweep and rays.
    pub fn with_method(mut self, method: Method) -> Self {
        self.method = method;
        self
    }

    /// Starts a new swing `time` seconds after the start of the coming step. A swing that is still open ends then.
    pub fn open(&mut self, time: f32) -> Status {
        if time.is_nan() {
            return Status::BadTime;
        }
        let window = Some((time.clamp(0.0, NEVER), NEVER));
        match &mut self.window {
            Some((start, end)) if *start < time => (*end, self.reopen) = (end.min(time), window),
            _ => self.restart(window),
        }
        Status::Ok
    }

    /// Ends the swing `time` seconds after the start of the coming step. Hits up to then still count.
    pub fn close(&mut self, time: f32) -> Status {
        if time.is_nan() {
            return Status::BadTime;
        }
        if let Some((_, end)) = self.reopen.as_mut().filter(|(start, _)| *start < time).or(self.window.as_mut()) {
            *end = end.min(time.max(0.0));
        }
        Status::Ok
    }

    /// For rules that keep the window themselves: call it in each step in place of `open`, `close` and `cancel`.
    ///
    /// `window` is the open part of the coming step, in seconds. A `swing` number that differs from the last one
    /// starts a new swing. A swing that was stopped stays closed.
    pub fn set_window(&mut self, swing: u32, window: Option<Range<f32>>) -> Status {
        if self.swing.replace(swing) != Some(swing) {
            self.restart(None);
        }
        let bad = window.as_ref().is_some_and(|window| window.start.is_nan() || window.end.is_nan());
        let window = window.filter(|_| !bad && !self.spent);
        self.window = window.map(|window| (window.start.clamp(0.0, NEVER), window.end.clamp(0.0, NEVER)));
        self.reopen = None;
        if self.window.is_none_or(|(start, _)| start > 0.0) {
            self.rays_from = None;
        }
        if bad { Status::BadTime } else { Status::Ok }
    }

    /// Ends the swing at once: nothing more is hit until a new one is opened.
    pub fn cancel(&mut self) {
        (self.window, self.reopen, self.rays_from, self.spent) = (None, None, None, true);
    }

    /// Moves the weapon without passing through the space between. An open swing stays open.
    pub fn teleport(&mut self, placement: Placement) -> Status {
        (self.last, self.rays_from) = (placement.checked().ok(), None);
        Status::of(placement.checked().map(drop))
    }

    /// Whether a swing is open, or due to open.
    pub fn is_open(&self) -> bool {
        self.window.is_some()
    }

    /// Where the last step left the weapon: at its end, or where the blow was stopped.
    pub fn placement(&self) -> Option<Placement> {
        self.last
    }

    /// Traces one step along `path`, a function from seconds into the step to the weapon's placement, and replaces
    /// the contents of `hits`.
    ///
    /// `path` is called in no particular order: once while the tracer is closed, and otherwise as often as its
    /// curvature needs. A hit on a shield, a blade or the level ends the swing.
    pub fn sweep(
        &mut self,
        weapon: &Weapon,
        mut path: impl FnMut(f32) -> Placement,
        scene: &Scene,
        level: &(impl Level + ?Sized),
        hits: &mut Hits,
    ) -> Status {
        self.step(weapon, Course::Function(&mut path), scene, level, hits)
    }

    /// Traces one step from the weapon's last placement to this one, on a [`Motion::arc`], and replaces the
    /// contents of `hits`. With no last placement, the weapon is taken to have been here all along.
    pub fn sweep_to(
        &mut self,
        weapon: &Weapon,
        placement: Placement,
        scene: &Scene,
        level: &(impl Level + ?Sized),
        hits: &mut Hits,
    ) -> Status {
        self.step(weapon, Course::Ends(self.last.unwrap_or(placement), placement), scene, level, hits)
    }

    fn restart(&mut self, window: Option<(f32, f32)>) {
        self.memory.struck.clear();
        (self.window, self.reopen, self.rays_from, self.spent) = (window, None, None, false);
    }

    fn step(
        &mut self,
        weapon: &Weapon,
        mut course: Course,
        scene: &Scene,
        level: &(impl Level + ?Sized),
        hits: &mut Hits,
    ) -> Status {
        hits.clear();
        let Ok(dt) = check_span(scene.dt()) else { return Status::BadTime };
        let end = course.at(dt, dt);
        let mut status = Status::of(self.check_settings().and(end.map(drop)));
        self.last = end.ok();
        while let Some((from, to)) = self.window.filter(|&(from, _)| from < dt || from == 0.0) {
            let found = hits.found.len();
            if status.is_ok() && from <= to {
                let traced = self.trace(weapon, &mut course, (from, to.min(dt)), scene, level, hits);
                status = traced.unwrap_or_else(|status| status);
            } else {
                self.rays_from = None;
            }
            let stop = hits.found[found..].last().filter(|hit| hit.struck.stops());
            if let Some(stop) = stop {
                (self.last, self.rays_from, self.spent) = (Some(stop.placement), None, true);
            } else if to > dt {
                break;
            }
            match self.reopen {
                Some(next) => self.restart(Some(next)),
                None => self.window = None,
            }
            if stop.is_some() {
                break;
            }
        }
        for (from, to) in self.window.iter_mut().chain(&mut self.reopen) {
            (*from, *to) = ((*from - dt).max(0.0), *to - dt);
        }
        if let Some((time, ..)) = &mut self.rays_from {
            *time -= dt;
        }
        self.memory.end_step(dt);
        status
    }

    fn check_settings(&self) -> Result<(), Status> {
        match (self.method, self.memory.repeat) {
            (Method::Rays { count: 0, .. } | Method::Rays { every: 0, .. }, _) => Err(Status::BadSetting),
            (_, Repeat::Every(seconds)) if seconds.is_nan() || seconds < 1e-3 => Err(Status::BadSetting),
            _ => Ok(()),
        }
    }

    /// Adds the hits of one open part of the step.
    fn trace(
        &mut self,
        weapon: &Weapon,
        course: &mut Course,
        span: (f32, f32),
        scene: &Scene,
        level: &(impl Level + ?Sized),
        hits: &mut Hits,
    ) -> Result<Status, Status> {
        let dt = scene.dt();
        hits.pending.clear();
        if let Method::Rays { count, every } = self.method {
            let (time, from, steps) =
                self.rays_from.take().map_or_else(|| Ok((span.0, course.at(span.0, dt)?, 0)), Ok)?;
            // `set_window` ends each window with the step, so only an earlier end is known to be the last.
            let closes = self.window.is_some_and(|(_, end)| end < dt || (end == dt && self.swing.is_none()));
            if steps + 1 < every && !closes {
                self.rays_from = Some((time, from, steps + 1));
                return Ok(Status::Ok);
            }
            let cast = Cast { weapon, count, from: (time, from), to: (span.1, course.at(span.1, dt)?) };
            self.rays_from = Some((cast.to.0, cast.to.1, 0));
            let status = cast.gather(scene, level, &self.filter, &self.memory, hits);
            self.memory.accept(&mut hits.pending, &mut hits.found, |_, _| None);
            hits.found.iter_mut().for_each(|hit| hit.time = hit.time.max(0.0).min(span.1));
            return Ok(status);
        }

        hits.pieces.clear();
        // The end of the step has been asked for already, and a path can be dear.
        let end: Option<Placement> = self.last;
        let jumps = match course {
            Course::Function(path) => follow(
                &mut |time| end.filter(|_| time == dt).unwrap_or_else(|| path(time)),
                span,
                weapon.reach(),
                Fit::TRACE,
                &mut |piece| {
                    hits.pieces.push(piece);
                    true
                },
            )?,
            Course::Ends(from, to) => {
                hits.pieces.push(Motion::arc(*from, *to).piece((0.0, dt))?);
                false
            }
        };
        let path = Path::new(&hits.pieces, weapon.reach(), jumps);
        let (mut search, first) = (Search { rods: weapon.rods(), path, span, status: Status::Ok }, hits.found.len());
        search.gather(scene, level, (&self.filter, &self.memory), &mut hits.work, &mut hits.pending);
        let again = |item: usize, from: f32| search.item(scene, item, from, &mut hits.work);
        self.memory.accept(&mut hits.pending, &mut hits.found, again);
        search.place(&mut hits.found[first..]);
        Ok(search.status)
    }
}

/// What is known of the weapon's way through a step.
enum Course<'a> {
    Function(&'a mut dyn FnMut(f32) -> Placement),
    Ends(Placement, Placement),
}

impl Course<'_> {
    fn at(&mut self, time: f32, dt: f32) -> Result<Placement, Status> {
        match self {
            Self::Function(path) => path(time).checked(),
            Self::Ends(_, to) if time >= dt => to.checked(),
            Self::Ends(from, to) => Ok(Motion::arc(*from, *to).piece((0.0, dt))?.placement(time)),
        }
    }
}
