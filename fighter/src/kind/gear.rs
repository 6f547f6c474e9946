//! A loadout fitted to one body: where each item sits, and what each limb strikes with.

use super::body::{Body, Mount};
use super::props;
use crate::{Error, Form, Item, Limb, Loadout, Part};
use sinew_combat::{Masses, Section};
use sinew_ik::{Aim, AimLimit, Guard, GuardSettings};
use sinew_ragdoll::BodyPart;
use sinew_rig::glam::Vec3;
use sinew_rig::{Capsule, Side, SkinnedMesh, Transform};
use sinew_traces::{Shape, Weapon};

/// The fractions of the body's mass that strike, and that follow behind. A boxer's punch has an effective mass of about
/// 4% of the body, and a kick about twice that; the trunk drives both.
const FIST: Masses = Masses { striking: 0.04, behind: 0.04 };
const FOOT: Masses = Masses { striking: 0.09, behind: 0.07 };
/// The fraction of the body's mass behind a weapon, for each hand on it, and behind a shield.
const ARM: f32 = 0.027;
const BEHIND_SHIELD: f32 = 0.12;
/// The least radius of a man's fist or foot, in metres.
const FIST_RADIUS: f32 = 0.05;
/// How far the trunk turns to aim a bow, in radians.
const BOW_CONE: f32 = 0.7;

/// An item at the body's size.
#[derive(Clone, Debug)]
pub struct Gear {
    pub item: Item,
    pub side: Side,
    pub mount: Mount,
    /// Where it is kept while it is put away.
    pub home: Option<Mount>,
    /// The character's own mesh that stands for it.
    pub mesh: Option<SkinnedMesh>,
}

/// What a limb strikes with.
#[derive(Clone, Debug)]
pub struct Striker {
    pub mount: Mount,
    /// In the mount's space.
    pub parts: Vec<Part>,
    pub weapon: Weapon,
    /// The ends of the stretch that should meet the target, in the mount's space. The second leads.
    pub span: [Vec3; 2],
    pub masses: Masses,
    /// Whether it is a weapon, and not a bare limb or a shield.
    pub is_weapon: bool,
}

/// One loadout on one body.
#[derive(Debug)]
pub struct Hands {
    /// Left and right.
    pub gear: [Option<Gear>; 2],
    /// In the order of [`Limb::ALL`].
    pub strikers: [Striker; 4],
    /// The side of what it guards with, and the solver that moves that.
    pub guard: Option<(Side, Guard)>,
    pub bow_aim: Option<Aim>,
}

impl Hands {
    /// `only_loadout` is whether the kind has no other.
    pub fn new(body: &Body, loadout: &Loadout, only_loadout: bool) -> Result<Self, Error> {
        loadout.check()?;
        let fit = |side: Side| loadout.hand(side).map(|item| Gear::new(body, item, side, only_loadout)).transpose();
        let gear: [Option<Gear>; 2] = [fit(Side::Left)?, fit(Side::Right)?];
        let hand = |side: Side| Striker::hand(body, side, gear[side as usize].as_ref());
        let strikers = [
            hand(Side::Left)?,
            hand(Side::Right)?,
            Striker::foot(body, Side::Left)?,
            Striker::foot(body, Side::Right)?,
        ];
        let bow: Option<&Gear> = gear[0].as_ref().filter(|gear| matches!(gear.item.form, Form::Bow { .. }));
        let bow_aim = bow.map(|Gear { mount, .. }| -> Result<Aim, Error> {
            let (back, forward) = ([(body.waist, 1.0)], mount.offset.rotation * Vec3::Z);
            Ok(Aim::new(body.skeleton(), back, mount.joint, mount.offset.translation, forward)?
                .with_limit(AimLimit::cone(BOW_CONE)?))
        });
        Ok(Self { guard: guard(body, &gear, &strikers)?, bow_aim: bow_aim.transpose()?, gear, strikers })
    }

    pub fn striker(&self, limb: Limb) -> &Striker {
        &self.strikers[limb as usize]
    }

    /// The item that takes both hands.
    pub fn two_handed(&self) -> Option<&Gear> {
        self.gear.iter().flatten().find(|gear| gear.item.second_hand().is_some())
    }

    /// The shape of the shield on `side`, in its own space.
    pub fn shield(&self, side: Side) -> Option<Shape> {
        match self.gear[side as usize].as_ref()?.item.form {
            Form::Shield { radius, thickness } => Some(Shape::disc(radius, thickness)),
            _ => None,
        }
    }
}

impl Gear {
    fn new(body: &Body, item: &Item, side: Side, only_loadout: bool) -> Result<Self, Error> {
        let prop = props::find(&body.props, item, side, only_loadout)?;
        let (mut item, fist): (Item, Mount) = (item.scaled(body.size), body.fists[side as usize]);
        let mount: Mount = prop.map_or(Mount { joint: fist.joint, offset: fist.offset * item.grip }, |prop| prop.mount);
        prop.inspect(|prop| prop.resize(&mut item));
        Ok(Self { item, side, mount, home: None, mesh: prop.map(|prop| prop.mesh.clone()) })
    }

    /// Its mass on the ragdoll's hand, if that is worth simulating.
    pub fn load(&self) -> Option<sinew_ragdoll::Item> {
        let load = match &self.item.form {
            Form::Shield { radius, thickness } => sinew_ragdoll::Item::disc(*radius, *thickness, self.item.mass),
            Form::Weapon { parts, .. } => {
                sinew_ragdoll::Item::rod(Vec3::ZERO, tip(parts), parts[0].radius, self.item.mass)
            }
            _ => return None,
        };
        Some(load.with_offset(self.mount.offset))
    }
}

/// The end of a part that is furthest from the grip.
fn tip(parts: &[Part]) -> Vec3 {
    let ends = parts.iter().flat_map(|part| [part.from, part.to]);
    ends.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
}

impl Striker {
    fn new(mount: Mount, parts: Vec<Part>, span: [Vec3; 2], masses: Masses) -> Result<Self, Error> {
        let section = |(index, part): (usize, &Part)| {
            sinew_traces::Section::capsule(index.to_string(), part.from, part.to, part.radius)
        };
        let weapon: Weapon = Weapon::new(parts.iter().enumerate().map(section))?;
        let masses = Masses { striking: masses.striking.max(0.001), ..masses };
        Ok(Self { mount, parts, weapon, span, masses, is_weapon: false })
    }

    fn bare(body: &Body, mount: Mount, Capsule { a, b, radius }: Capsule, fractions: Masses) -> Result<Self, Error> {
        let part = Part { section: Section::Blunt, from: a, to: b, radius: radius.max(FIST_RADIUS * body.size) };
        let masses = Masses { striking: fractions.striking * body.mass, behind: fractions.behind * body.mass };
        Self::new(mount, vec![part], [a.midpoint(b); 2], masses)
    }

    fn hand(body: &Body, side: Side, gear: Option<&Gear>) -> Result<Self, Error> {
        match gear.map(|gear| (gear, &gear.item.form)) {
            Some((gear, Form::Weapon { parts, second_hand })) => {
                let hands: f32 = if second_hand.is_some() { 2.0 } else { 1.0 };
                let masses = Masses { striking: gear.item.mass, behind: hands * ARM * body.mass };
                Ok(Self { is_weapon: true, ..Self::new(gear.mount, parts.clone(), [Vec3::ZERO, tip(parts)], masses)? })
            }
            // A cross of capsules stands for the face of a shield.
            Some((gear, &Form::Shield { radius, .. })) => {
                let bar = |axis: Vec3| Part {
                    section: Section::Haft,
                    from: -0.7 * radius * axis,
                    to: 0.7 * radius * axis,
                    radius: 0.25 * radius,
                };
                let masses = Masses { striking: gear.item.mass, behind: BEHIND_SHIELD * body.mass };
                Self::new(gear.mount, vec![bar(Vec3::X), bar(Vec3::Y)], [Vec3::ZERO; 2], masses)
            }
            _ => {
                let radius: f32 = body.rest_shape(BodyPart::Hand(side)).map_or(0.0, |hand| hand.radius);
                Self::bare(body, body.fists[side as usize], Capsule::new(Vec3::ZERO, Vec3::ZERO, radius), FIST)
            }
        }
    }

    fn foot(body: &Body, side: Side) -> Result<Self, Error> {
        let [heel, ball] = body.sole(body.skeleton().rest_pose(), side);
        let shape: Capsule = body.rest_shape(BodyPart::Foot(side)).unwrap_or(Capsule::new(heel, ball, 0.0));
        Self::bare(body, Mount::at_rest(body.skeleton(), body.humanoid.leg(side)[2], Transform::IDENTITY), shape, FOOT)
    }
}

/// A shield guards before a weapon, and the right hand's weapon before the left's.
fn guard(body: &Body, gear: &[Option<Gear>; 2], strikers: &[Striker; 4]) -> Result<Option<(Side, Guard)>, Error> {
    let (skeleton, humanoid) = (body.skeleton(), &body.humanoid);
    let guarding =
        gear.iter().flatten().filter(|gear| matches!(gear.item.form, Form::Shield { .. } | Form::Weapon { .. }));
    let Some(Gear { item, side, mount, .. }) =
        guarding.max_by_key(|gear| matches!(gear.item.form, Form::Shield { .. }))
    else {
        return Ok(None);
    };
    let length: f32 = strikers[*side as usize].span[1].length().max(0.1 * body.size);
    let guard: Guard = match item.form {
        Form::Shield { radius, .. } => Guard::shield(skeleton, humanoid, mount.joint, mount.offset, radius)?,
        _ => Guard::sword(skeleton, humanoid, mount.joint, mount.offset, 0.1 * length..length)?,
    };
    let mut settings: GuardSettings = guard.settings();
    (settings.speed, settings.turn_speed) = (settings.speed * body.pace, settings.turn_speed / body.pace);
    Ok(Some((*side, guard.with_settings(settings)?)))
}
