//! Items as further colliders of a link.

use parry3d::mass_properties::MassProperties;
use sinew_physanim::Placement;
use sinew_physanim::solver::Tree;

use super::Bodies;
use crate::def::{Capsule, Checked};
use crate::error::Error;
use crate::glam::Vec3;
use crate::inertia;
use crate::item::{Item, ItemId, ItemShape};

/// A hull collides as up to so many rods between its outermost corners, which are this thick for a person, m.
const RODS: usize = 8;
const ROD_RADIUS: f32 = 0.012;
/// The most items that one ragdoll can hold.
const MOST_ITEMS: usize = 64;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct AttachedItem {
    id: ItemId,
    pub body: usize,
    mass: MassProperties,
    /// In the body's frame.
    pub shapes: Vec<Capsule>,
}

impl Bodies {
    pub(super) fn attach(
        &mut self,
        tree: &mut Tree,
        def: &Checked,
        body: usize,
        origin: Placement,
        item: &Item,
    ) -> Result<ItemId, Error> {
        Error::unless(self.items.len() < MOST_ITEMS, "item", "is one more than the 64 allowed")?;
        let (_, mass) = inertia::of_item(item, origin)?;
        let shapes = match item.shape() {
            ItemShape::Capsule(capsule) => vec![*capsule],
            ItemShape::Hull(points) => rods(points, ROD_RADIUS * def.anatomy.size),
        };
        let id = ItemId(self.next_item);
        self.next_item += 1;
        self.items.reserve_exact(1);
        self.items.push(AttachedItem {
            id,
            body,
            mass,
            shapes: shapes.into_iter().map(|shape| shape.placed(origin)).collect(),
        });
        self.update_mass(tree, def, body);
        Ok(id)
    }

    pub(super) fn detach(&mut self, tree: &mut Tree, def: &Checked, id: ItemId) {
        if let Some(index) = self.items.iter().position(|item| item.id == id) {
            let body = self.items.remove(index).body;
            self.update_mass(tree, def, body);
        }
    }

    fn update_mass(&mut self, tree: &mut Tree, def: &Checked, body: usize) {
        let mass: MassProperties = mass_of(def, body, &self.items);
        let _ = tree.set_mass(body, mass.mass(), mass.local_com, mass.reconstruct_inertia_matrix());
        self.material = None;
    }
}

/// A body's mass with those of `items` that it carries.
pub(super) fn mass_of(def: &Checked, body: usize, items: &[AttachedItem]) -> MassProperties {
    inertia::of_body(def, body, items.iter().filter(|item| item.body == body).map(|item| item.mass))
}

/// Rods across a hull, each from the corner that is furthest from those taken so far to the one opposite. Their ends are
/// what it lies on, and their middles keep it on the edge of a stair.
fn rods(points: &[Vec3], radius: f32) -> Vec<Capsule> {
    let furthest =
        |measure: &dyn Fn(Vec3) -> f32| points.iter().copied().max_by(|a, b| measure(*a).total_cmp(&measure(*b)));
    let center = points.iter().sum::<Vec3>() / points.len() as f32;
    let mut rods: Vec<Capsule> = Vec::new();
    while rods.len() < RODS {
        let from_taken = |point: Vec3| {
            rods.iter()
                .flat_map(|rod| [rod.a, rod.b])
                .fold(point.distance(center), |least, end| least.min(point.distance(end)))
        };
        let Some(a) = furthest(&from_taken).filter(|a| rods.is_empty() || from_taken(*a) > 2.0 * radius) else { break };
        let b = furthest(&|point| point.distance(a)).unwrap_or(a);
        rods.push(Capsule::new(a, b, radius));
    }
    rods
}
