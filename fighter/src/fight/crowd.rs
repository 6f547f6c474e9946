//! Where everyone is at the start of a tick, and who is in whose way. Jobs read this, since they cannot read other fighters.

use super::grid::Grid;
use crate::fighter::Neighbour;
use crate::math::level;
use crate::{Fighter, FighterId};
use sinew_rig::glam::Vec3;
use smallvec::SmallVec;

/// A neighbour is noted this many radii before it is in the way.
const NEIGHBOUR_MARGIN: f32 = 1.0;
/// A strike may close to this fraction of the distance that two keep, so that a short limb reaches.
const STRIKING_DISTANCE: f32 = 0.6;

#[derive(Clone, Debug, Default)]
pub struct Crowd {
    grid: Grid,
    /// By index. That of a fighter who has left stays, and is not in the grid.
    presences: Vec<Presence>,
    /// The largest [extent](Fighter::extent) and radius of anyone, in metres.
    pub largest_extent: f32,
    largest_radius: f32,
}

/// A fighter as an obstacle, in world space, metres and kilograms.
#[derive(Clone, Copy, Debug)]
struct Presence {
    id: FighterId,
    position: Vec3,
    radius: f32,
    height: f32,
    mass: f32,
    is_down: bool,
    /// Whom it is about to strike.
    victim: Option<FighterId>,
}

impl Crowd {
    /// Notes where everyone is.
    pub fn place<'a>(&mut self, fighters: impl Iterator<Item = &'a Fighter>) {
        (self.largest_extent, self.largest_radius) = (0.0, 0.0);
        self.grid.fill(fighters.map(|fighter| {
            self.largest_extent = self.largest_extent.max(fighter.extent());
            self.largest_radius = self.largest_radius.max(fighter.body().radius);
            (fighter.id.index(), fighter.position())
        }));
    }

    /// Notes what one of them is doing, once the rules have said.
    pub fn note(&mut self, fighter: &Fighter) {
        let (body, index) = (fighter.body(), fighter.id.index());
        let presence = Presence {
            id: fighter.id,
            position: fighter.position(),
            radius: body.radius,
            height: body.height,
            mass: body.mass,
            is_down: fighter.state().is_down(),
            victim: fighter.opponent.filter(|_| fighter.seconds_to_strike().is_some()),
        };
        self.presences.resize(self.presences.len().max(index + 1), presence);
        self.presences[index] = presence;
    }

    /// Gives the index of everyone within `reach` metres of `centre`, along the ground.
    pub fn within(&self, centre: Vec3, reach: f32, visit: impl FnMut(usize)) {
        self.grid.within(centre, reach, visit);
    }

    /// A few of those who are in the way of a fighter that has been noted.
    pub fn neighbours(&self, id: FighterId) -> SmallVec<[Neighbour; 4]> {
        let (own, mut found): (&Presence, SmallVec<_>) = (&self.presences[id.index()], SmallVec::new());
        self.within(own.position, own.radius * (1.0 + NEIGHBOUR_MARGIN) + self.largest_radius, |index| {
            if index != id.index() && found.len() < found.inline_size() {
                found.extend(own.neighbour(&self.presences[index]));
            }
        });
        found
    }
}

impl Presence {
    /// `other` as an obstacle, if it is one.
    fn neighbour(&self, other: &Self) -> Option<Neighbour> {
        // The sum of the radii between equals. A dwarf gets nearer to a giant, whose bulk is over its head.
        let distance: f32 = 4.0 * self.radius * other.radius / (self.radius + other.radius);
        let is_striking: bool = self.victim == Some(other.id) || other.victim == Some(self.id);
        let distance: f32 = distance * if is_striking { STRIKING_DISTANCE } else { 1.0 };
        let apart: Vec3 = other.position - self.position;
        let is_near: bool = level(apart).length() < distance + NEIGHBOUR_MARGIN * self.radius;
        let is_in_way: bool = is_near && !other.is_down && -other.height < apart.y && apart.y < self.height;
        is_in_way.then(|| Neighbour {
            position: other.position,
            distance,
            share: other.mass / (self.mass + other.mass),
        })
    }
}
