//! Catching a rail or a ledge in a fall.
//!
//! Level geometry need not have a rigid body to tie a joint to, so the grip is a pair of forces: a spring that keeps the
//! hand on its hold, and a rope from there to the shoulder, which bears the weight as the arm would.

use sinew_physanim::host::{Capsule, ColliderId, Contact};

use super::ground::WALKABLE;
use super::{Figure, Push, Situation, flat};
use crate::def::Limb;
use crate::glam::Vec3;

/// It reaches for a hold within this many lengths of the arm, and has it once the hand is within this, in sizes.
const SIGHT: f32 = 1.5;
const GRASP: f32 = 0.2;
/// A hold has a top within this of it, and beside it the ground is at least this much lower, in sizes.
const EDGE: f32 = 0.07;
const DROP: f32 = 0.6;
/// No hand holds a body that is faster than this, m/s.
const FASTEST: f32 = 6.0;
/// It hangs on for this long, s.
const HOLD_TIME: f32 = 1.6;
/// The rope's angular frequency for a person (rad/s), and the most that it pulls, in multiples of the body's weight.
const ROPE_RATE: f32 = 12.0;
const STRONGEST: f32 = 3.0;
/// It has lost its grip when the rope is stretched to this many lengths of the arm.
const TORN_OFF: f32 = 1.9;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Hold {
    arm: usize,
    collider: ColliderId,
    /// In that collider's frame.
    point: Vec3,
    /// For how long the hand has had it, s.
    held: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Handhold {
    hold: Option<Hold>,
    /// It gets one chance in a fall.
    spent: bool,
}

impl Handhold {
    pub fn is_holding(&self) -> bool {
        self.hold.is_some_and(|hold| hold.held.is_some())
    }

    pub fn let_go(&mut self) {
        self.hold = None;
    }

    /// The arm, and its hold in world space.
    fn find(&self, at: &Situation<'_>) -> Option<(Limb, Vec3)> {
        let hold = self.hold?;
        Some((at.def.anatomy.arms[hold.arm]?, at.world.collider(hold.collider)?.placement * hold.point))
    }

    /// Looks for a hold, takes it, or lets go. Returns the hand and the point when it has just taken one.
    pub fn update(&mut self, at: &Situation<'_>) -> Option<(usize, Vec3)> {
        if !self.is_holding() {
            self.hold = if self.spent { None } else { look(at) };
        }
        let Some((arm, point)) = self.find(at) else {
            self.hold = None;
            return None;
        };
        let (anatomy, bodies, hold) = (&at.def.anatomy, &at.physics.bodies, self.hold.as_mut()?);
        if let Some(held) = &mut hold.held {
            *held += at.felt_dt();
            let is_torn = bodies[arm.upper].placement.position.distance(point) > TORN_OFF * arm.length;
            self.hold = self.hold.filter(|hold| hold.held < Some(HOLD_TIME) && !is_torn && at.is_free(arm));
            return None;
        }
        self.spent = bodies[arm.end].world_center().distance(point) < GRASP * anatomy.size;
        hold.held = self.spent.then_some(0.0);
        self.spent.then_some((arm.end, point))
    }

    /// Reaches for the hold. Only the figure's shape counts, since only muscles follow it.
    pub fn pose(&self, figure: &mut Figure<'_>, at: &Situation<'_>) {
        let Some((arm, point)) = self.find(at) else { return };
        let chest = at.def.anatomy.chest;
        figure.align(chest, at.physics.bodies[chest].placement);
        figure.reach(arm, point, None, 1.0);
        figure.align(0, crate::Placement::IDENTITY);
    }

    /// What the hold does to hand and shoulder.
    pub fn pushes(&self, at: &Situation<'_>) -> Option<[Push; 2]> {
        let (arm, point) = self.find(at).filter(|_| self.is_holding())?;
        let surface = at.world.collider(self.hold?.collider)?.velocity_at(point);
        let (hand, center) = (&at.physics.bodies[arm.end], at.physics.center_of_mass(at.def));
        let most = STRONGEST * at.world.gravity().length() * center.mass;
        let catching_up = (point - hand.world_center()) * (0.5 / at.dt) + surface - hand.linear_velocity;
        let grip = (catching_up * (hand.mass / at.dt)).clamp_length_max(most);

        // The rope is sized for the whole body, so it is damped by the velocity of that.
        let shoulder = at.physics.bodies[arm.upper].placement.position;
        let (direction, length) = (point - shoulder).normalize_and_length();
        let omega = (ROPE_RATE / at.def.anatomy.pace).min(0.25 / at.dt);
        let (stretch, leaving) = (length - 0.9 * arm.length, (surface - center.velocity).dot(direction));
        let tension =
            if stretch > 0.0 { (center.mass * omega * (omega * stretch + leaving)).clamp(0.0, most) } else { 0.0 };
        Some([
            Push { body: arm.end, point: hand.world_center(), force: grip },
            Push { body: at.def.parent(arm.upper), point: shoulder, force: direction * tension },
        ])
    }
}

/// The hold that is nearest to a free arm's shoulder.
fn look(at: &Situation<'_>) -> Option<Hold> {
    let (anatomy, center) = (&at.def.anatomy, at.physics.center_of_mass(at.def));
    if center.velocity.distance(at.ground.velocity) > FASTEST * anatomy.pace {
        return None;
    }
    let mut best: Option<(f32, Hold)> = None;
    for (side, arm) in anatomy.arms.into_iter().enumerate().filter_map(|(side, arm)| Some((side, arm?))) {
        let shoulder = at.physics.bodies[arm.upper].placement.position;
        at.world.contacts(
            Capsule::new(shoulder, shoulder, 0.0),
            SIGHT * arm.length,
            at.filter(at.solid()),
            &mut |contact| {
                if at.is_free(arm)
                    && best.is_none_or(|(distance, _)| -contact.depth < distance)
                    && is_edge(at, contact)
                    && let Some(state) = at.world.collider(contact.collider)
                {
                    let point = state.placement.inverse() * contact.point;
                    best = Some((-contact.depth, Hold { arm: side, collider: contact.collider, point, held: None }));
                }
            },
        );
    }
    best.map(|(_, hold)| hold)
}

/// Whether fingers can go over a point: it has a top, and a drop on the side that the body is on.
fn is_edge(at: &Situation<'_>, contact: Contact) -> bool {
    let size = at.def.anatomy.size;
    let Some(outward) = flat(contact.normal).try_normalize() else { return false };
    let down = |aside: f32, range: f32| {
        let origin = contact.point + (outward * aside + Vec3::Y) * EDGE * size;
        at.world.cast_ray(origin, Vec3::NEG_Y, range * size, at.filter(at.solid()))
    };
    down(-0.25, 2.0 * EDGE).is_some_and(|top| top.distance > 0.0 && top.normal.y > WALKABLE)
        && down(1.0, DROP).is_none()
}
