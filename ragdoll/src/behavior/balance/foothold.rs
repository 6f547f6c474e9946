//! Where a foot can be put down.

use sinew_physanim::host::CastHit;

use super::feet::{Surface, UNEVEN};
use crate::behavior::{Situation, flat};
use crate::def::Leg;
use crate::glam::{Quat, Vec3, vec3};

/// The highest and the lowest that a foot is put, in lengths of the leg. What is higher is not seen, and trips it.
const STEP_UP: f32 = 0.3;
const STEP_DOWN: f32 = 0.6;
/// A person's stair, which a body of that height expects even if its legs are short, in heights of the body. It is no
/// more than this fraction of a leg.
const STAIR: f32 = 0.125;
const STEEPEST_STAIR: f32 = 0.52;
/// What a sole that wholly overhangs an edge counts for, as a distance from the wanted place in lengths of the sole.
const OVERHANG_COST: f32 = 1.5;
/// The room that is left round a sole, in sizes.
const MARGIN: f32 = 0.02;

/// How a sole would lie at one place, in world space.
#[derive(Clone, Copy)]
struct Fit {
    /// The highest ground under it, at its middle.
    surface: Surface,
    edge: Option<Edge>,
    /// Whether that ground is too high to step on, so that all that is known of it is its edge.
    is_blocked: bool,
}

/// Where that ground ends under the sole.
#[derive(Clone, Copy)]
struct Edge {
    /// The level direction in which it drops.
    outward: Vec3,
    /// How much of the sole is beyond it, and how much before, m.
    beyond: f32,
    before: f32,
}

impl Situation<'_> {
    /// The highest stair that a leg expects, m.
    pub(super) fn stair(&self, leg: &Leg) -> f32 {
        (STAIR * self.def.anatomy.height.min(2.5 * self.def.anatomy.size))
            .min(STEEPEST_STAIR * (leg.reach + leg.tip_height))
    }

    /// The ground that a leg could step on at `point`, from a stance at about that height.
    pub(super) fn ground_for(&self, leg: &Leg, point: Vec3) -> Option<Surface> {
        self.probe_for(leg, point).and_then(Surface::walkable)
    }

    fn probe_for(&self, leg: &Leg, point: Vec3) -> Option<CastHit> {
        let stair = self.stair(leg);
        self.probe(point, (STEP_UP * leg.reach).max(stair), (STEP_DOWN * leg.reach).max(2.0 * stair))
    }

    /// The place near `wanted` where a sole with this heading lies best: on one stair, and clear of the next. One that is
    /// longer than the stair is put against the riser, and overhangs the edge.
    pub(super) fn foothold(&self, leg: &Leg, wanted: Vec3, heading: Quat) -> Option<Surface> {
        let here = self.fit(leg, wanted, heading)?;
        let Some(edge) = here.edge else { return (!here.is_blocked).then_some(here.surface) };
        let (size, length) = (self.def.anatomy.size, 2.0 * (leg.half.z + leg.sole.radius));
        let moved = |fit: Fit, by: Vec3| self.fit(leg, fit.surface.point.with_y(wanted.y) + by, heading);
        let below = |fit: Fit| moved(fit, fit.edge.map(|edge| edge.outward * (edge.before + 0.1 * MARGIN * size))?);
        let is_higher = |fit: &Fit| here.surface.height_of(fit.surface.point) > UNEVEN * size;
        let within = (!here.is_blocked).then(|| moved(here, -edge.outward * edge.beyond)).flatten();
        let within = within.and_then(|fit| if is_higher(&fit) { below(fit) } else { Some(fit) });
        let cost = |fit: &Fit| {
            let overhang = fit.edge.map_or(0.0, |edge| edge.beyond / (edge.beyond + edge.before));
            flat(fit.surface.point - wanted).length() / length + OVERHANG_COST * overhang * overhang
        };
        let fits = [Some(here), within, below(here)].into_iter().flatten().filter(|fit| !fit.is_blocked);
        fits.min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|fit| fit.surface)
    }

    fn fit(&self, leg: &Leg, point: Vec3, heading: Quat) -> Option<Fit> {
        let (uneven, half) =
            (UNEVEN * self.def.anatomy.size, leg.half + leg.sole.radius + MARGIN * self.def.anatomy.size);
        let corners = [(1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
            .map(|(x, z)| point + heading * (half * vec3(x, 0.0, z)));
        let hits = corners.map(|corner| self.probe_for(leg, corner));
        let is_blocked = hits.iter().flatten().any(|hit| hit.distance == 0.0);
        let wall = |hit: CastHit| (hit.distance == 0.0).then_some(Surface { point: hit.point, normal: Vec3::Y });
        let hits = hits.map(|hit| hit.and_then(|hit| wall(hit).or(Surface::walkable(hit))));
        let top = hits.into_iter().flatten().min_by(|a, b| a.height_of(point).total_cmp(&b.height_of(point)))?;
        let surface = Surface { point: top.under(point), ..top };
        let is_borne = |i: &usize| hits[*i].is_some_and(|hit| top.height_of(hit.point).abs() < uneven);
        let mean = |borne: bool| {
            let own = || (0..4).filter(move |i| is_borne(i) == borne).map(|i| corners[i]);
            own().next().map(|_| top.under(own().sum::<Vec3>() / own().count() as f32) - Vec3::Y * 0.5 * uneven)
        };
        let (Some(outside), Some(inside)) = (mean(false), mean(true)) else {
            return Some(Fit { surface, edge: None, is_blocked });
        };
        // A ray just under the top finds the riser. Ground with no thickness has none, and is taken to end half way.
        let (inward, distance) = (inside - outside).normalize_and_length();
        let riser = self.cast(outside, inward, distance).filter(|hit| hit.distance > 0.0);
        let (brink, normal) = riser.map_or((outside.midpoint(inside), -inward), |hit| (hit.point, hit.normal));
        let outward = flat(normal).normalize_or(heading * Vec3::Z);
        let extent = ((heading.conjugate() * outward).abs() * half).element_sum();
        let out = (point - brink).dot(outward).clamp(-extent, extent);
        Some(Fit { surface, edge: Some(Edge { outward, beyond: extent + out, before: extent - out }), is_blocked })
    }
}
