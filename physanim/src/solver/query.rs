//! Finding links, and pushing them, from outside: shots, explosions and a look around.

use parry3d::query::{Ray, RayCast};

use super::bounds::Bounds;
use super::link::Collider;
use super::tree::Tree;
use super::{Solver, TreeId};
use crate::Body;
use crate::error::Status;
use crate::glam::Vec3;
use crate::host::{BodyId, Capsule};

/// Where a ray met a link, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkHit {
    /// The link.
    pub body: BodyId,
    /// How far the ray went, m.
    pub distance: f32,
    /// On the surface.
    pub point: Vec3,
    /// Unit direction out of the surface.
    pub normal: Vec3,
}

impl Tree {
    /// The layers that any of its colliders is in, as bits.
    pub fn layers(&self) -> u8 {
        self.layers.0
    }

    /// No collider is faster than this relative to `velocity`, as the last step left it. In world space, m/s.
    pub fn top_speed(&self, velocity: Vec3) -> f32 {
        self.whole.velocity.distance(velocity) + self.speeds.inner
    }

    /// The lowest and the highest corner of its colliders' bounds, as the last step left them, in world space.
    pub fn corners(&self) -> [Vec3; 2] {
        let Bounds { min, max } = self.world_bounds();
        [min.into(), max.into()]
    }

    /// Each collider with its capsule in world space.
    pub fn capsules(&self) -> impl Iterator<Item = (&Collider, Capsule)> + Clone {
        let place = |own: &Collider| own.shape.placed(self.links[own.link].motion.placement()).translated(self.origin);
        self.colliders.iter().map(move |collider| (collider, place(collider)))
    }
}

impl Solver {
    /// Reports each collider in one of `layers` whose bounds overlap the box from `min` to `max`, of the trees that
    /// are `wanted`: its link, itself, the link's state, and the lowest and the highest corner of its bounds. Trees are
    /// found where the last step left them.
    pub fn colliders_near(
        &self,
        min: Vec3,
        max: Vec3,
        wanted: impl Fn(TreeId, &Tree) -> bool,
        layers: u8,
        mut report: impl FnMut(BodyId, &Collider, &Body, [Vec3; 2]),
    ) {
        let near = Bounds::new(min, max);
        for slot in self.index.near(near) {
            let Some(tree) = self.user_tree(slot).filter(|tree| tree.is_stepped() && wanted(self.id(slot), tree))
            else {
                continue;
            };
            let near = near.translated((-tree.origin).into());
            for (collider, placed) in tree.colliders.iter().zip(&tree.placed) {
                if collider.layers & layers != 0 && placed.bounds.overlaps(near) {
                    let bounds = placed.bounds.translated(tree.origin.into());
                    let body = tree.links[collider.link].body(tree.origin);
                    report(self.id(slot).body(collider.link), collider, &body, [bounds.min.into(), bounds.max.into()]);
                }
            }
        }
    }

    /// Says roughly where a tree is while it is disabled or parked, for [`markers_near`](Self::markers_near). A marker touches nothing.
    pub fn set_marker(&mut self, id: TreeId, marker: Option<Capsule>) {
        if self.contains(id) {
            let marker = marker.filter(|own| (own.a + own.b + own.radius).is_finite());
            self.slots[id.slot()].marker =
                marker.map(|own| Bounds::new(own.a.min(own.b), own.a.max(own.b)).grown(own.radius));
            self.markers_changed = true;
        }
    }

    /// The trees whose markers, as the last step found them, have bounds that overlap the box from `min` to `max`.
    pub fn markers_near(&self, min: Vec3, max: Vec3) -> impl Iterator<Item = TreeId> {
        let slots = self.markers.near(Bounds::new(min, max));
        slots.filter(|slot| self.slots[*slot].marker.is_some()).map(|slot| self.id(slot))
    }

    pub(super) fn index_markers(&mut self) {
        if std::mem::take(&mut self.markers_changed) {
            self.markers.rebuild(self.slots.iter().enumerate().filter_map(|(i, slot)| Some((slot.marker?, i))));
        }
    }

    /// The first collider of any enabled tree along the unit vector `direction`, within `range` metres. Cast in the host
    /// first, and pass the distance to the wall as the range.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32) -> Option<LinkHit> {
        if !((origin + direction).is_finite() && range >= 0.0) {
            return None;
        }
        let mut first: Option<LinkHit> = None;
        for (id, tree) in self.trees().filter(|(_, tree)| tree.is_enabled()) {
            let (ray, center) = (Ray::new(origin - tree.origin, direction), Vec3::from(tree.bounds.center()));
            let aside = (center - ray.origin).reject_from_normalized(direction).length();
            if !tree.is_stale && aside > tree.bounds.half().length() {
                continue;
            }
            for collider in &tree.colliders {
                let Capsule { a, b, radius } = collider.shape.placed(tree.links[collider.link].motion.placement());
                let within = first.map_or(range, |hit| hit.distance);
                if let Some(hit) =
                    parry3d::shape::Capsule::new(a, b, radius).cast_local_ray_and_get_normal(&ray, within, true)
                {
                    let (distance, normal) = (hit.time_of_impact, hit.normal.normalize_or(-direction));
                    first = Some(LinkHit {
                        body: id.body(collider.link),
                        distance,
                        point: origin + direction * distance,
                        normal,
                    });
                }
            }
        }
        first
    }

    /// Strikes a link at `point` with `impulse`, in world space, N·s.
    pub fn apply_impulse(&mut self, body: BodyId, point: Vec3, impulse: Vec3) -> Status {
        let link = self.link_of(body).and_then(|(tree, link)| Some((self.get_mut(tree)?, link)));
        link.map_or(Status::Mismatch, |(tree, link)| tree.apply_impulse(link, point, impulse))
    }

    /// Throws every link within `radius` metres away from `center`: at `speed` m/s there, fading to nothing at the edge.
    pub fn explode(&mut self, center: Vec3, radius: f32, speed: f32) -> Status {
        if !(center.is_finite() && (0.0..1e6).contains(&radius) && speed.abs() < 1e5) {
            return Status::BadNumber;
        }
        let trees =
            self.slots.iter_mut().filter(|slot| slot.prop.is_none()).filter_map(|slot| slot.tree.as_deref_mut());
        for tree in trees.filter(|tree| tree.is_enabled()) {
            for link in 0..tree.links.len() {
                let away = (tree.origin - center) + tree.links[link].center();
                if away.length() < radius {
                    let _ = tree.add_velocity(
                        link,
                        away.normalize_or(Vec3::Y) * (speed * (1.0 - away.length() / radius)),
                        Vec3::ZERO,
                    );
                }
            }
        }
        Status::Ok
    }
}
