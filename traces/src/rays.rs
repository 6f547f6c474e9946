//! The classic trace: straight rays from where points of the weapon were to where they are.

use std::iter::once;

use glam::{Vec3, Vec3A};

use crate::narrow::{Case, Mover, first_touches};
use crate::path::Path;
use crate::piece::Piece;
use crate::search::{Filter, Memory, NO_ITEM, Search};
use crate::shape::Rod;
use crate::{Hit, Hits, Level, Motion, Placement, Scene, Status, Weapon};

/// One cast of all rays.
pub(crate) struct Cast<'a> {
    pub weapon: &'a Weapon,
    pub count: u16,
    /// Times in seconds from the start of this step, and placements. The first may lie in an earlier step.
    pub from: (f32, Placement),
    pub to: (f32, Placement),
}

impl Cast<'_> {
    /// Fills `hits.pending`. Targets are held still, where they are at the end of the cast.
    /// A hit's time is negative if it falls in an earlier step.
    pub fn gather(
        &self,
        scene: &Scene,
        level: &(impl Level + ?Sized),
        filter: &Filter,
        memory: &Memory,
        hits: &mut Hits,
    ) -> Status {
        let point = Rod::ball(0.0);
        let elapsed = self.to.0 - self.from.0;
        let mut status = Status::Ok;
        for (section, local) in sample_points(self.weapon, self.count) {
            let [from, to] = [self.from.1, self.to.1].map(|at| at.transform_point(local));
            hits.rays.push((from, to));
            let ray = [Piece::new(Placement::at(from), Placement::at(to), 0.0, elapsed, false)];
            let path = Path::new(&ray, 0.0, false);
            let mut search = Search { rods: once(point), path, span: (0.0, elapsed), status };
            let finish = |hit: Hit| Hit {
                time: self.from.0 + hit.time,
                section,
                placement: Motion::arc(self.from.1, self.to.1).at(hit.time / elapsed.max(f32::MIN_POSITIVE)),
                ..hit
            };
            let (work, whole) = (&mut hits.work, (0.0, elapsed));
            work.clear_cases();
            work.legs.clear();
            scene.near(&point.bounds(&ray[0].motion), |index, item| {
                let span = ((memory.ready(item.struck) - self.from.0).max(0.0), elapsed);
                if filter.admits(item) && span.0 <= span.1 {
                    let (solid, piece) = scene.at(item, self.to.0);
                    work.cases.push(Case { weapon: 0, target: work.legs.len() as u32, span, is_rival: false });
                    work.legs.push(Mover::new(solid, Motion::still(piece.placement(self.to.0)), whole));
                    work.items.push(index);
                }
            });
            first_touches(
                [&[Mover::new(point.into(), ray[0].motion, whole)], &work.legs],
                &work.cases,
                &mut |case, touch| {
                    let item = &scene.items[work.items[case]];
                    let (mut hit, piece) = (Hit::new(touch, section, item.struck), scene.at(item, self.to.0).1);
                    let now = piece.at(self.to.0);
                    let arm = Vec3A::from(hit.point) - piece.origin - now.offset;
                    hit.velocity -= Vec3::from(now.velocity + now.spin.cross(arm));
                    hits.pending.push((finish(hit), work.items[case]));
                },
            );
            let on_level = search.level(level);
            hits.pending.extend(on_level.map(|hit| (finish(hit), NO_ITEM)));
            status = search.status;
        }
        status
    }
}

/// `count` points spread evenly along the axes of the sections, in their order, each with its section.
/// A single point is the far end of the last. Spheres count as long as they are wide.
fn sample_points(weapon: &Weapon, count: u16) -> impl Iterator<Item = (usize, Vec3)> {
    let length = |rod: &Rod| if rod.a == rod.b { 2.0 * rod.radius } else { rod.a.distance(rod.b) };
    let total: f32 = weapon.rods().map(|rod| length(&rod)).sum();
    (0..count).map(move |i| {
        let mut left = if count == 1 { total } else { total * f32::from(i) / f32::from(count - 1) };
        let mut found = (0, Vec3::ZERO);
        for (section, rod) in weapon.rods().enumerate() {
            found = (section, rod.a.lerp(rod.b, (left / length(&rod)).min(1.0)).into());
            left -= length(&rod);
            if left < 0.0 {
                break;
            }
        }
        found
    })
}
