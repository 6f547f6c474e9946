//! What a player would notice in a starter clip as it is made: a blade through its owner, a sliding foot, a pop.

use super::keys::Library;
use super::model;
use crate::{Form, Item, Loadout};
use sinew_ragdoll::{BodyPart, RagdollDef};
use sinew_rig::glam::{Vec3, vec3};
use sinew_rig::{Capsule, Clip, ModelPose, Pose, Role, Side, Transform, mannequin};

const STEP: f32 = 1.0 / 240.0;
/// The ball of a flat foot is this many metres up.
const BALL_HEIGHT: f32 = 0.0262;

fn frames(clip: &Clip) -> impl Iterator<Item = (f32, ModelPose)> + '_ {
    let skeleton = &model().skeleton;
    (0..=(clip.duration() / STEP) as usize).map(move |step| {
        let (time, mut pose, mut model) = (step as f32 * STEP, Pose::new(skeleton), ModelPose::new(skeleton));
        let _ = clip.sample(time, &mut pose);
        let _ = model.update(skeleton, &pose);
        (time, model)
    })
}

/// Fails with the first fault of each clip.
fn assert_none(fault: impl Fn(&Clip) -> Option<String>) {
    let faults: Vec<String> =
        model().clips.iter().filter_map(|clip| Some(format!("{}: {}", clip.name(), fault(clip)?))).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// What a clip is made for holding throughout. A new clip has to be added here.
fn held_in(clip: &str) -> Loadout {
    match clip {
        "ready_sword" | "ready_fencer" | "parry" => Loadout::sword(),
        "ready_two_handed" => Loadout::two_handed(),
        "ready_dual" | "left_slash" => Loadout::dual(),
        "ready_spear" | "spear_jab" | "spear_lunge" => Loadout::spear(),
        "ready_both" | "ready_shouldered" | "guard" | "slash" | "backhand" | "thrust" | "heavy" | "stagger"
        | "dodge" | "get_up_back" | "get_up_front" | "run" | "sprint" => Loadout::sword_and_shield(),
        "idle" | "idle_easy" | "stroll" | "walk" | "walk_back" | "walk_left" | "walk_right" | "ready_fists"
        | "guard_fists" | "jab" | "cross" | "kick" | "ready_bow" | "shoot" | "throw" | "draw_both" | "draw_sword"
        | "draw_bow" => Loadout::unarmed(),
        other => panic!("it is not known what `{other}` holds"),
    }
}

fn place(item: &Item, side: Side, pose: &ModelPose) -> Transform {
    let socket = model().skeleton.socket(if side == Side::Left { "grip_l" } else { "grip_r" }).unwrap();
    Transform::from_affine(pose.affine(socket.joint)) * socket.offset * item.grip
}

/// What the axis of the weapon on `side` passes through. The hands and forearms that hold it do not count.
fn pierced(loadout: &Loadout, side: Side, body: &RagdollDef, pose: &ModelPose) -> Option<String> {
    let item: &Item = loadout.hand(side)?;
    let Form::Weapon { parts, second_hand } = &item.form else { return None };
    let (held, other) = (place(item, side, pose), loadout.hand(side.opposite()));
    let holds = |part: BodyPart| match part {
        BodyPart::Hand(own) => own == side || second_hand.is_some(),
        BodyPart::Forearm(_) => second_hand.is_some(),
        _ => false,
    };
    let solids: Vec<_> = body.hurt_shapes(0, Transform::IDENTITY, pose).filter(|shape| !holds(shape.part)).collect();
    parts
        .iter()
        .flat_map(|part| (0..=40).map(move |step| (part, part.from.lerp(part.to, step as f32 / 40.0))))
        .find_map(|(part, point)| {
            let point: Vec3 = held.transform_point(point);
            if let Some(shield @ Item { form: Form::Shield { radius, thickness }, .. }) = other {
                let local: Vec3 = place(shield, side.opposite(), pose).inverse_transform_point(point);
                if local.truncate().length() < *radius && local.z.abs() < 0.5 * thickness + part.radius {
                    return Some("the shield".into());
                }
            }
            let inside = solids.iter().find(|shape| shape.world().gap(Capsule::new(point, point, 0.0)) < 0.0);
            inside.map(|shape| format!("{:?}", shape.part)).or((point.y < 0.0).then(|| "the ground".into()))
        })
}

#[test]
fn a_weapon_never_passes_through_its_owner_the_shield_or_the_ground() {
    let body: RagdollDef = RagdollDef::from_model(model(), 75.0).unwrap();
    assert_none(|clip| {
        let loadout: Loadout = held_in(clip.name());
        frames(clip).find_map(|(time, pose)| {
            let what: String = Side::BOTH.into_iter().find_map(|side| pierced(&loadout, side, &body, &pose))?;
            Some(format!("through {what} at {time} s"))
        })
    });
}

#[test]
fn a_foot_on_the_ground_moves_with_the_ground() {
    let (library, humanoid) = (Library::parse(include_str!("../../data/starter.ron")).unwrap(), mannequin::humanoid());
    assert_none(|clip| {
        let gait = library.gaits.iter().find(|gait| gait.name == clip.name());
        let velocity: Vec3 = gait.map_or(Vec3::ZERO, |gait| vec3(gait.velocity.0, 0.0, gait.velocity.1));
        // Lying legs are dragged.
        let from: f32 = if clip.name().starts_with("get_up") { 0.65 * clip.duration() } else { 0.0 };
        Side::BOTH.into_iter().find_map(|side| {
            let mut planted: Option<Vec3> = None;
            frames(clip).filter(|(time, _)| *time >= from).find_map(|(time, model)| {
                let ball: Vec3 = model.position(humanoid.joint(Role::LeftToes.on(side))) + velocity * time;
                planted = (ball.y < BALL_HEIGHT).then(|| planted.unwrap_or(ball));
                let slide: f32 = ball.distance(planted?);
                (slide > 0.02).then(|| format!("the {side:?} foot has slid {slide} m by {time} s"))
            })
        })
    });
}

#[test]
fn no_joint_snaps_round() {
    let skeleton = &model().skeleton;
    assert_none(|clip| {
        frames(clip).zip(frames(clip).skip(1)).find_map(|((time, a), (_, b))| {
            let speed = |joint| a.rotation(joint).angle_between(b.rotation(joint)) / STEP;
            let joint = skeleton.joints().find(|&joint| speed(joint) > 45.0)?;
            Some(format!("{} turns at {} rad/s at {time} s", skeleton.name(joint), speed(joint)))
        })
    });
}
