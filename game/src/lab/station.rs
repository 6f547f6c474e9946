//! What every station is: a small simulation with knobs, which draws itself on a [`Canvas`].

use super::canvas::Canvas;
use crate::Error;
use crate::sim::Summary;
use crate::view::Orbit;
use sinew_rig::glam::Vec3;
use std::ops::RangeInclusive;

pub trait Station {
    /// Where the camera starts.
    fn camera(&self) -> Orbit;

    /// The point in world space that the camera keeps in view, if that moves.
    fn focus(&self) -> Option<Vec3> {
        None
    }

    /// The point that the camera is fixed to, `between` of the way through the last tick, if it rides on something.
    fn mount(&self, _between: f32) -> Option<Vec3> {
        None
    }

    /// The turn about +Y, in radians, that the camera adds to its own, to stay in front of something that turns.
    fn heading(&self) -> f32 {
        0.0
    }

    /// The settings that the panel shows. The station reads them in every tick.
    fn knobs(&mut self) -> Vec<Knob<'_>>;

    /// Steps by [`TICK`](crate::TICK). An error pauses the lab and is shown.
    fn tick(&mut self) -> Result<(), Error>;

    fn draw(&self, canvas: &mut Canvas<'_>);

    /// Takes the ray under the cursor, as an origin and a unit direction in world space, while the button is down.
    /// Returns whether the station is using it, so that the camera stays still.
    fn drag(&mut self, _ray: Option<(Vec3, Vec3)>) -> bool {
        false
    }

    /// The events and the widest joint gap so far.
    fn summary(&self) -> Summary {
        Summary::default()
    }

    /// Whether it is a battle, whose summary also has its own hash and count of non-finite ticks.
    fn is_match(&self) -> bool {
        false
    }

    /// Its fighters' ragdolls.
    #[cfg(test)]
    fn ragdolls(&self) -> Vec<&sinew_ragdoll::Ragdoll> {
        Vec::new()
    }
}

/// A labelled setting.
pub enum Knob<'a> {
    Slider(&'static str, &'a mut f32, RangeInclusive<f32>),
    Count(&'static str, &'a mut u16, RangeInclusive<u16>),
    Switch(&'static str, &'a mut bool),
    Choice(&'static str, &'a mut usize, Vec<&'a str>),
}

/// Something that can be drawn over a station.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overlay {
    Skeleton,
    Bodies,
    Limits,
    Traces,
    Graph,
    Balance,
}
