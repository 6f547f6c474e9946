//! What a fighter holds, as data.
//!
//! Sizes and masses are those for a fighter 1.8 m tall. Lengths grow with the fighter, and masses with their cube.

use crate::{Error, Style};
use sinew_combat::Section;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Side, Transform};

/// What is in each hand. An empty hand is a fist.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Loadout {
    /// For messages and the HUD.
    pub name: String,
    /// In the left hand.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub left: Option<Item>,
    /// In the right hand.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
    pub right: Option<Item>,
}

/// Something held. Its space has its origin in the middle of the fist, +Y out past the thumb and +Z past the knuckles.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Item {
    /// For messages, and for a renderer to tell what to draw.
    pub name: String,
    /// In kilograms.
    pub mass: f32,
    /// What it is, and its size.
    pub form: Form,
    /// Moves and turns it in the hand, in metres. Default none.
    #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "is_identity"))]
    pub grip: Transform,
    /// Whether a mesh of the character's own file stands for it.
    #[cfg_attr(feature = "ron", serde(default))]
    pub mesh: ItemMesh,
}

#[cfg(feature = "ron")]
fn is_identity(transform: &Transform) -> bool {
    *transform == Transform::IDENTITY
}

/// Which rigid mesh in the hand of the character's file is an [`Item`]. The item then has that mesh's length, width and
/// grip, and is drawn with the character. Held meshes that no item stands for are left out of the character.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ItemMesh {
    /// One of the right shape, if there is one and the kind has a single loadout.
    #[default]
    Any,
    /// The one of this name. The kind must have a single loadout, since the mesh cannot be put away.
    Named(String),
    /// None: you draw the item.
    Separate,
}

/// What an [`Item`] is. Lengths are in metres, in the item's space.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub enum Form {
    /// A sword, axe, club or spear.
    Weapon {
        /// The shapes that strike and parry.
        parts: Vec<Part>,
        /// For a weapon in both hands: from where to where along +Y the other hand may hold it.
        #[cfg_attr(feature = "ron", serde(default, skip_serializing_if = "Option::is_none"))]
        second_hand: Option<[f32; 2]>,
    },
    /// A disc that faces +Z.
    Shield {
        /// From its centre to its rim.
        radius: f32,
        /// From its face to its back.
        thickness: f32,
    },
    /// A bow, for the left hand. It shoots toward +Z.
    Bow {
        /// In m/s.
        arrow_speed: f32,
        /// In kilograms.
        arrow_mass: f32,
    },
    /// Grenades, for the right hand. They go off where they land.
    Grenade {
        /// In m/s along the ground.
        speed: f32,
        /// Nothing is felt beyond this.
        blast_radius: f32,
        /// At the centre of the blast.
        damage: f32,
        /// At the centre of the blast, in N·s.
        impulse: f32,
        /// For how many seconds the ground burns.
        fire_seconds: f32,
    },
}

/// A capsule of a weapon, in the weapon's space, in metres. With both ends in one place it is a ball.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Part {
    /// How it hurts.
    pub section: Section,
    /// One end of its axis.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl Part {
    /// A capsule from `from` to `to` metres along +Y.
    pub fn along(section: Section, from: f32, to: f32, radius: f32) -> Self {
        Self { section, from: Vec3::Y * from, to: Vec3::Y * to, radius }
    }
}

/// In metres.
const SMALLEST_WEAPON: f32 = 0.02;
/// An edge stops this far short of its tip, in metres, so that both lie about equally deep in whatever they start inside.
const TIP_LEAD: f32 = 0.001;

/// A hilt lies slantwise across the palm, so a blade leans from the thumb toward the knuckles by this many radians.
const HILT_SLANT: f32 = 0.25;

fn slanted() -> Transform {
    Transform::from_rotation(Quat::from_rotation_x(HILT_SLANT))
}

impl Item {
    /// An item with the plain grip.
    pub fn new(name: impl Into<String>, mass: f32, form: Form) -> Self {
        Self { name: name.into(), mass, form, grip: Transform::IDENTITY, mesh: ItemMesh::Any }
    }

    /// A straight blade with a point, from `guard` to `point` metres along +Y, and `radius` metres to each side.
    pub fn blade(name: impl Into<String>, mass: f32, guard: f32, point: f32, radius: f32) -> Self {
        let tip: f32 = point - radius;
        let parts = vec![
            Part::along(Section::Edge, guard, tip - TIP_LEAD, radius),
            Part::along(Section::Tip, tip, tip, radius),
        ];
        Self::new(name, mass, Form::Weapon { parts, second_hand: None }).with_grip(slanted())
    }

    /// A one-handed sword of 1.5 kg that reaches 0.88 m.
    pub fn sword() -> Self {
        Self::blade("sword", 1.5, 0.08, 0.88, 0.022)
    }

    /// A two-handed sword of 2.6 kg that reaches 1.2 m.
    pub fn greatsword() -> Self {
        Self::blade("greatsword", 2.6, 0.08, 1.2, 0.028).with_second_hand(-0.12, -0.12)
    }

    /// A spear of 2.2 kg that reaches 1.55 m from the rear hand.
    pub fn spear() -> Self {
        let parts = vec![
            Part::along(Section::Haft, -0.12, 1.28, 0.016),
            Part::along(Section::Edge, 1.3, 1.525 - TIP_LEAD, 0.025),
            Part::along(Section::Tip, 1.525, 1.525, 0.025),
        ];
        Self::new("spear", 2.2, Form::Weapon { parts, second_hand: Some([0.11, 0.5]) }).with_grip(slanted())
    }

    /// A round shield of 2 kg and 0.29 m radius, with its handle behind its boss.
    pub fn shield() -> Self {
        let turn: Quat = Quat::from_rotation_y(0.75);
        Self::new("shield", 2.0, Form::Shield { radius: 0.29, thickness: 0.036 })
            .with_grip(Transform::new(turn * Vec3::Z * 0.07, turn))
    }

    /// A bow. Its arrows are slow and heavy, so that they can be seen, guarded against and felt.
    pub fn bow() -> Self {
        Self::new("bow", 0.8, Form::Bow { arrow_speed: 26.0, arrow_mass: 0.35 })
    }

    /// Incendiary grenades.
    pub fn grenade() -> Self {
        let form = Form::Grenade { speed: 9.0, blast_radius: 3.0, damage: 30.0, impulse: 300.0, fire_seconds: 4.0 };
        Self::new("grenade", 0.5, form)
    }

    /// Sets its mass in kilograms.
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets [`grip`](#structfield.grip).
    #[must_use]
    pub fn with_grip(self, grip: Transform) -> Self {
        Self { grip, ..self }
    }

    /// Sets [`mesh`](#structfield.mesh).
    #[must_use]
    pub fn with_mesh(self, mesh: ItemMesh) -> Self {
        Self { mesh, ..self }
    }

    fn with_second_hand(mut self, from: f32, to: f32) -> Self {
        if let Form::Weapon { second_hand, .. } = &mut self.form {
            *second_hand = Some([from, to]);
        }
        self
    }

    /// Where along +Y the other hand holds it, if it does.
    pub(crate) fn second_hand(&self) -> Option<[f32; 2]> {
        if let Form::Weapon { second_hand, .. } = self.form { second_hand } else { None }
    }

    /// The same for a fighter `size` times as tall.
    pub(crate) fn scaled(&self, size: f32) -> Self {
        let (mut item, volume): (Self, f32) = (self.clone(), size * size * size);
        item.mass *= volume;
        item.grip.translation *= size;
        match &mut item.form {
            Form::Weapon { parts, second_hand } => {
                for part in parts {
                    (part.from, part.to, part.radius) = (part.from * size, part.to * size, part.radius * size);
                }
                *second_hand = second_hand.map(|ends| ends.map(|end| end * size));
            }
            Form::Shield { radius, thickness } => (*radius, *thickness) = (*radius * size, *thickness * size),
            Form::Bow { arrow_speed, arrow_mass } => {
                (*arrow_speed, *arrow_mass) = (*arrow_speed * size.sqrt(), (*arrow_mass * volume).max(0.001));
            }
            Form::Grenade { speed, blast_radius, damage, impulse, .. } => {
                (*speed, *blast_radius) = (*speed * size.sqrt(), *blast_radius * size);
                (*damage, *impulse) = (*damage * size * size, *impulse * volume * size.sqrt());
            }
        }
        item
    }

    fn check(&self, side: Side) -> Result<(), Error> {
        let check =
            |field: &str, value: f32, range| Error::check(format!("the {field} of `{}`", self.name), value, range);
        let refuse = |why: &str| Err(Error::new(format!("`{}` {why}", self.name)));
        check("mass", self.mass, 0.01..=1000.0)?;
        check("offset of the grip", self.grip.translation.length(), 0.0..=10.0)?;
        if !self.grip.is_finite() || (self.grip.rotation.length() - 1.0).abs() > 0.01 || self.grip.scale != Vec3::ONE {
            return refuse("needs a grip with a unit rotation and no scale");
        }
        match self.form {
            Form::Weapon { ref parts, .. } if parts.is_empty() => return refuse("has no size: it has no parts"),
            Form::Weapon { ref parts, second_hand } => {
                for part in parts {
                    check("radius of a part", part.radius, 0.001..=2.0)?;
                    check("reach of a part", part.from.length() + part.to.length(), 0.0..=20.0)?;
                }
                if parts.iter().all(|part| part.from.length().max(part.to.length()) + part.radius < SMALLEST_WEAPON) {
                    return refuse(&format!("has no size: it reaches less than {SMALLEST_WEAPON} m from its grip"));
                }
                if let Some([from, to]) = second_hand {
                    check("start of the second hand's place", from, -5.0..=5.0)?;
                    check("end of the second hand's place", to, from..=5.0)?;
                }
            }
            Form::Shield { radius, thickness } => {
                check("radius", radius, 0.01..=2.0)?;
                check("thickness", thickness, 0.001..=1.0)?;
            }
            Form::Bow { .. } if side == Side::Right => return refuse("is a bow, and belongs in the left hand"),
            Form::Bow { arrow_speed, arrow_mass } => {
                check("arrow speed", arrow_speed, 1.0..=200.0)?;
                check("arrow mass", arrow_mass, 0.001..=100.0)?;
            }
            Form::Grenade { .. } if side == Side::Left => return refuse("is a grenade, and belongs in the right hand"),
            Form::Grenade { speed, blast_radius, damage, impulse, fire_seconds } => {
                check("speed", speed, 1.0..=200.0)?;
                check("blast radius", blast_radius, 0.01..=100.0)?;
                check("damage", damage, 0.0..=1e4)?;
                check("impulse", impulse, 0.0..=1e4)?;
                check("fire's time", fire_seconds, 0.0..=600.0)?;
            }
        }
        Ok(())
    }
}

impl Loadout {
    /// The names of the loadouts that [`named`](Self::named) knows.
    pub const NAMES: [&str; 8] =
        ["sword-and-shield", "sword", "two-handed", "dual", "spear", "unarmed", "bow", "grenades"];

    /// A loadout from what is in each hand.
    pub fn new(name: impl Into<String>, left: Option<Item>, right: Option<Item>) -> Self {
        Self { name: name.into(), left, right }
    }

    /// One of those below, by its name.
    pub fn named(name: &str) -> Option<Self> {
        let all: [fn() -> Self; 8] = [
            Self::sword_and_shield,
            Self::sword,
            Self::two_handed,
            Self::dual,
            Self::spear,
            Self::unarmed,
            Self::bow,
            Self::grenades,
        ];
        Self::NAMES.iter().position(|own| *own == name).map(|index| all[index]())
    }

    /// It guards with the shield.
    pub fn sword_and_shield() -> Self {
        Self::new("sword-and-shield", Some(Item::shield()), Some(Item::sword()))
    }

    /// It guards with the blade.
    pub fn sword() -> Self {
        Self::new("sword", None, Some(Item::sword()))
    }

    /// A greatsword in both hands.
    pub fn two_handed() -> Self {
        Self::new("two-handed", None, Some(Item::greatsword()))
    }

    /// A sword in each hand.
    pub fn dual() -> Self {
        Self::new("dual", Some(Item::sword()), Some(Item::sword()))
    }

    /// A spear in both hands.
    pub fn spear() -> Self {
        Self::new("spear", None, Some(Item::spear()))
    }

    /// Fists and feet. It guards with the forearms.
    pub fn unarmed() -> Self {
        Self::new("unarmed", None, None)
    }

    /// A light attack shoots at the chest, and a heavy one at the legs.
    pub fn bow() -> Self {
        Self::new("bow", Some(Item::bow()), None)
    }

    /// Either attack throws one.
    pub fn grenades() -> Self {
        Self::new("grenades", None, Some(Item::grenade()))
    }

    /// What is in the hand on `side`.
    pub fn hand(&self, side: Side) -> Option<&Item> {
        if side == Side::Left { self.left.as_ref() } else { self.right.as_ref() }
    }

    /// The style of the clips that suit it.
    pub fn style(&self) -> Style {
        let [left, right] = Side::BOTH.map(|side| self.hand(side).map(|item| &item.form));
        let second_hand = Side::BOTH.into_iter().find_map(|side| self.hand(side)?.second_hand());
        match (left, right, second_hand) {
            (Some(Form::Bow { .. }), ..) => Style::Bow,
            (_, Some(Form::Grenade { .. }), _) => Style::Thrown,
            (.., Some([_, to])) if to > 0.0 => Style::Spear,
            (.., Some(_)) => Style::TwoHanded,
            (Some(Form::Weapon { .. }), Some(Form::Weapon { .. }), _) => Style::Dual,
            (Some(Form::Weapon { .. }), ..) | (_, Some(Form::Weapon { .. }), _) => Style::OneHanded,
            _ => Style::Unarmed,
        }
    }

    pub(crate) fn has_shield(&self) -> bool {
        Side::BOTH.into_iter().any(|side| self.hand(side).is_some_and(|item| matches!(item.form, Form::Shield { .. })))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for side in Side::BOTH {
            let Some(item) = self.hand(side) else { continue };
            item.check(side)?;
            let takes_both: bool = item.second_hand().is_some() || matches!(item.form, Form::Bow { .. });
            if let Some(other) = self.hand(side.opposite()).filter(|_| takes_both) {
                return Err(Error::new(format!(
                    "`{}` takes both hands, so `{}` cannot be held",
                    item.name, other.name
                )));
            }
        }
        Ok(())
    }
}
