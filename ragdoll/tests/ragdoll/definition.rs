//! Definitions from all kinds of skeletons.

use std::f32::consts::{FRAC_PI_2, PI};

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::{BodyDef, BodyPart, Capsule, Limit, Motor, RagdollDef, Range, State};
use sinew_rig::{Model, Pose, Side, Skeleton, Transform};

use crate::figures::{Variant, chibi, dog};
use crate::stage::{self, Angles, DEF, MODEL, STANDING, Stage, body};

fn capsules(def: &RagdollDef) -> Vec<Capsule> {
    def.hurt_shapes(0, Transform::IDENTITY, def.skeleton().rest_model()).map(|shape| shape.world()).collect()
}

fn outside(capsule: &Capsule, point: Vec3) -> f32 {
    let along = (point - capsule.a).dot(capsule.b - capsule.a) / capsule.a.distance_squared(capsule.b).max(1e-12);
    point.distance(capsule.a.lerp(capsule.b, along.clamp(0.0, 1.0))) - capsule.radius
}

/// The mean distance from a vertex to the surface of the shapes.
pub fn misfit(def: &RagdollDef, model: &Model) -> f32 {
    let skinned = model.meshes.iter().filter(|mesh| mesh.skin().len() > 1);
    let points: Vec<Vec3> = skinned.flat_map(|mesh| mesh.posed_positions(model.skeleton.rest_model())).collect();
    let capsules = capsules(def);
    let distance =
        |point: &Vec3| capsules.iter().map(|capsule| outside(capsule, *point)).fold(f32::MAX, f32::min).abs();
    points.iter().map(distance).sum::<f32>() / points.len() as f32
}

/// Stands in its rest pose, staggers, falls, and gets back into that pose.
pub fn lives(def: &RagdollDef) {
    let mut stage = Stage::of(def, stage::floor(), Transform::IDENTITY, Pose::new(def.skeleton()));
    stage.run(0.3);
    assert!(stage.error() < 1e-3, "{def:?}: {}", stage.error());
    stage.ragdoll.stagger(Vec3::X * 0.8);
    stage.run_until(4.0, |stage| stage.ragdoll.state() == State::Upright).expect("it recovers from a stagger");
    stage.ragdoll.hit(
        1,
        stage.ragdoll.bodies()[1].world_center(),
        vec3(2.5, 0.0, 1.5) * def.mass() * def.size().sqrt(),
    );
    let rests = stage.run_until(8.0, |stage| {
        assert!(stage.ragdoll.joint_gap() < 0.05 && stage.is_finite());
        stage.ragdoll.ready_to_get_up().is_some()
    });
    assert!(rests.is_some() && stage.ragdoll.root().translation.y.abs() < 0.03, "{:?}", stage.states());
    stage.root = stage.ragdoll.get_up(&stage.world, &stage.pose, 0.0).unwrap();
    stage.run(2.5);
    assert!(stage.ragdoll.state() == State::Upright && stage.error() < 0.01, "{}", stage.error());
}

#[test]
fn shapes_do_not_depend_on_bone_axes_scale_or_facing() {
    let turns = [Quat::IDENTITY, Quat::from_rotation_y(PI), Quat::from_rotation_x(FRAC_PI_2)];
    for (turn, armature) in turns.into_iter().zip([0.01, 69.183, 100.0]) {
        let def =
            RagdollDef::from_model(&Variant { turn, armature, axes: Some(1), ..Variant::default() }.build(), 75.0)
                .unwrap();
        for ((own, plain), part) in capsules(&def).iter().zip(capsules(&DEF)).zip(def.bodies()) {
            assert!(
                own.a.abs_diff_eq(turn * plain.a, 2e-3) && own.b.abs_diff_eq(turn * plain.b, 2e-3),
                "{}",
                part.joint
            );
            assert!((own.radius - plain.radius).abs() < 1e-3);
        }
    }
}

#[test]
fn fitting_follows_the_mesh() {
    let model = chibi();
    let plain = RagdollDef::humanoid(&model.skeleton, model.humanoid.as_ref().unwrap(), 40.0).unwrap();
    let fitted = plain.fitted(&model.meshes).unwrap();
    let head = |def: &RagdollDef| def.bodies()[def.body(BodyPart::Head).unwrap()].clone();
    assert!((head(&fitted).shape.radius / head(&DEF).shape.radius - 3.0).abs() < 0.1);
    assert!(head(&fitted).mass > 2.0 * head(&plain).mass && (fitted.mass() - 40.0).abs() < 1e-3);
    assert!(misfit(&fitted, &model) < 0.025 && misfit(&fitted, &model) < 0.7 * misfit(&plain, &model));
    assert!(misfit(&DEF, &MODEL) < 0.02, "{}", misfit(&DEF, &MODEL));
}

#[test]
fn no_level_cut_passes_through_a_character_untouched() {
    let unfitted = RagdollDef::humanoid(&MODEL.skeleton, MODEL.humanoid.as_ref().unwrap(), 75.0).unwrap();
    for def in [DEF.clone(), unfitted] {
        // The trunk and head alone, since the arms are level with the chest.
        let shapes = &capsules(&def)[..4];
        for y in (900..1780).map(|mm| mm as f32 / 1e3) {
            assert!(shapes.iter().any(|shape| outside(shape, Vec3::Y * y) < 0.0), "open at {y} m");
        }
    }
}

#[test]
fn odd_humanoids_stand_fall_and_get_up() {
    let moved = &[
        ("foot_l", "root"),
        ("foot_r", "root"),
        ("thigh_l", "spine_01"),
        ("thigh_r", "spine_01"),
        ("clavicle_l", "neck_01"),
    ];
    let models = [
        chibi(),
        Variant { moved, axes: Some(7), ..Variant::default() }.build(),
        Variant { without: &["spine_02", "spine_03", "neck_01", "ball_l", "ball_r"], ..Variant::default() }.build(),
        Variant {
            rest: stage::running(0.1, 0.5),
            turn: Quat::from_rotation_y(PI),
            armature: 100.0,
            ..Variant::default()
        }
        .build(),
        Variant { stretch: Box::new(|_| 2.9), ..Variant::default() }.build(),
    ];
    for model in models {
        lives(&RagdollDef::from_model(&model, 75.0).unwrap());
    }
}

/// Whatever the rest pose, knees and elbows fold the right way only, and hips go much further forward than back.
#[test]
fn limits_are_anatomical_in_any_rest_pose() {
    let rests =
        [Pose::new(&MODEL.skeleton), STANDING.pose(), Angles { elbows: [1.2; 2], knees: [0.9; 2], ..STANDING }.pose()];
    for rest in rests {
        let model = Variant { rest, ..Variant::default() }.build();
        let def = RagdollDef::humanoid(&model.skeleton, model.humanoid.as_ref().unwrap(), 75.0).unwrap();
        let reached = |angles: Angles, joint: &str, axis: Vec3| {
            let mut stage = Stage::of(&def, Default::default(), Transform::IDENTITY, STANDING.pose());
            stage.world.gravity = Vec3::ZERO;
            stage.ragdoll.set_motors(&[Motor::muscles(4.0, 1.0); 16], 0.0);
            stage.pose = angles.pose();
            stage.run(1.5);
            let turn = stage.ragdoll.pose().rotation(model.skeleton.find(joint).unwrap());
            (2.0 * (turn.xyz().dot(axis) / turn.w).atan()).to_degrees()
        };
        let knee = |angle| reached(Angles { knees: [angle; 2], ..STANDING }, "calf_l", Vec3::X);
        let elbow = |angle| reached(Angles { elbows: [angle; 2], ..STANDING }, "lowerarm_r", Vec3::Y);
        let hip = |angle| reached(Angles { hips: [angle; 2], ..STANDING }, "thigh_l", Vec3::NEG_X);
        for hinge in [&knee as &dyn Fn(f32) -> f32, &elbow] {
            assert!((hinge(2.0) - 114.6).abs() < 2.0 && hinge(-1.0).abs() < 8.0, "{} {}", hinge(2.0), hinge(-1.0));
        }
        assert!((hip(1.6) - 91.7).abs() < 3.0 && (-35.0..-10.0).contains(&hip(-1.2)), "{} {}", hip(1.6), hip(-1.2));
    }
}

/// Against the equation of the ellipse, for a limb that its muscle presses outward and twists.
#[test]
fn swing_is_elliptical_and_twist_holds_at_any_swing() {
    let mut skeleton = Skeleton::builder();
    let base = skeleton.joint("base", None, Transform::IDENTITY);
    let limb = skeleton.joint("limb", Some(base), Transform::from_translation(Vec3::X * 0.2));
    let skeleton = skeleton.build().unwrap();
    for (swing_y, swing_z) in [(0.4, 1.0), (2.2, 1.2), (2.6, 2.6)] {
        let mut limit = Limit::FREE;
        limit.range = Range::Cone { swing_y, swing_z, twist: 0.3 };
        let part = |name| BodyDef::new(name, Capsule::reaching(Vec3::X * 0.2, 0.04), 2.0);
        let def = RagdollDef::new(&skeleton, vec![part("base"), part("limb").with_limit(limit)]).unwrap();
        for i in 0..12 {
            let mut stage = Stage::of(&def, Default::default(), Transform::IDENTITY, Pose::new(&skeleton));
            stage.world.gravity = Vec3::ZERO;
            stage.ragdoll.set_motors(&[Motor::ANIMATED, Motor::muscles(3.0, 1.0)], 0.0);
            let (sin, cos) = (i as f32 * PI / 6.0).sin_cos();
            let beyond = vec3(0.0, (swing_y + 0.25) * cos, (swing_z + 0.25) * sin);
            for tick in 1..=90 {
                let t = (tick as f32 / 45.0).min(1.0);
                let _ =
                    stage.pose.set_rotation(limb, Quat::from_scaled_axis(beyond * t) * Quat::from_rotation_x(0.6 * t));
                stage.tick();
            }
            let q = stage.ragdoll.bodies()[1].placement.rotation;
            let twist = 2.0 * (q.x / q.w).atan();
            let bone = q * Vec3::X;
            let swing = Vec3::X.cross(bone).normalize() * bone.angle_between(Vec3::X);
            let ellipse = (swing.y / swing_y).hypot(swing.z / swing_z);
            assert!((ellipse - 1.0).abs() < 0.03 && twist.abs() < 0.34, "{swing_y} {swing_z} {i}: {ellipse} {twist}");
        }
    }
}

#[test]
fn a_dog_and_a_snake_get_bodies_automatically() {
    let def = RagdollDef::automatic(&dog(), 25.0).unwrap();
    let joints: Vec<&str> = def.bodies().iter().map(|body| body.joint.as_str()).collect();
    assert!(
        joints[0] == "hips0"
            && ["hind_l0", "hind_r1", "fore_l1", "neck1", "tail0"].iter().all(|joint| joints.contains(joint)),
        "{joints:?}"
    );
    assert!(joints.iter().filter(|joint| joint.starts_with("tail")).count() <= 3 && !joints.contains(&"fore_l3"));
    lives(&def);

    let (mut snake, mut parent) = (Skeleton::builder(), None);
    for i in 0..60 {
        let offset = if i == 0 { Vec3::Y * 0.06 } else { Vec3::Z * 0.03 };
        parent = Some(snake.joint("rib", parent, Transform::from_translation(offset)));
    }
    let def = RagdollDef::automatic(&snake.build().unwrap(), 8.0).unwrap();
    assert!((8..=14).contains(&def.bodies().len()) && def.bodies()[1].joint.starts_with("rib#"));
    lives(&def);
}

#[test]
fn an_impossible_definition_is_refused_by_joint_name() {
    let calf = body(BodyPart::Shin(Side::Left));
    let edits: [fn(&mut BodyDef); 12] = [
        |body| body.mass = f32::NAN,
        |body| body.mass = 0.0,
        |body| body.mass = 0.01,
        |body| body.shape.radius = -1.0,
        |body| body.shape.a = Vec3::INFINITY,
        |body| body.limit = Limit::hinge(Vec3::ZERO, 0.0, 1.0),
        |body| body.limit = Limit::hinge(Vec3::X, 1.0, 0.0),
        |body| body.limit = Limit::cone(Vec3::X, 4.0, 0.0),
        |body| body.parent = Some("foot_l".into()),
        |body| body.parent = Some("calf_l".into()),
        |body| body.parent = Some("neck_01".into()),
        |body| body.part = BodyPart::Head,
    ];
    let refusal = |edit: &dyn Fn(&mut Vec<BodyDef>)| {
        let mut bodies = DEF.bodies().to_vec();
        edit(&mut bodies);
        RagdollDef::new(&MODEL.skeleton, bodies).unwrap_err().to_string()
    };
    for edit in edits {
        assert!(refusal(&|bodies| edit(&mut bodies[calf])).contains("`calf_l`"));
    }
    assert!(refusal(&|bodies| bodies[calf].joint = "wing".into()).contains("`wing`"));
    assert!(refusal(&|bodies| bodies.push(bodies[calf].clone())).contains("`calf_l`"));
    assert!(refusal(&Vec::clear).contains("no bodies"));

    let flat =
        Variant { stretch: Box::new(|name| if name == "hand_r" { 0.0 } else { 1.0 }), ..Variant::default() }.build();
    assert!(RagdollDef::from_model(&flat, 70.0).unwrap_err().to_string().contains("`lowerarm_r`"));
    assert!(RagdollDef::from_model(&MODEL, -1.0).unwrap_err().to_string().contains("`mass`"));
    assert!(RagdollDef::humanoid(&dog(), MODEL.humanoid.as_ref().unwrap(), 70.0).is_err());
    assert!(RagdollDef::automatic(&dog(), 20.0).unwrap().fitted(&MODEL.meshes).is_err());
}

#[cfg(feature = "ron")]
mod file {
    use super::*;

    #[test]
    fn a_saved_definition_loads_unchanged_and_can_be_edited() {
        let text = DEF.to_ron();
        assert_eq!(RagdollDef::from_ron(&MODEL.skeleton, &text).unwrap().bodies(), DEF.bodies());
        let head = DEF.bodies()[body(BodyPart::Head)].mass;
        let edited = format!("\u{feff}{}", text.replace(&format!("mass: {head}"), "mass: 9").replace('\n', "\r\n"));
        assert_eq!(RagdollDef::from_ron(&MODEL.skeleton, &edited).unwrap().bodies()[body(BodyPart::Head)].mass, 9.0);
    }

    #[test]
    fn the_frozen_sample_loads_whole() {
        use BodyPart::*;
        let def = RagdollDef::from_ron(&MODEL.skeleton, include_str!("frozen/ragdoll_v1.ron")).unwrap();
        let upright = |a: f32, b: f32, radius: f32| Capsule::new(Vec3::Y * a, Vec3::Y * b, radius);
        let mut hip = Limit::FREE;
        hip.range = sinew_ragdoll::Range::Cone { swing_y: 0.7, swing_z: 1.2, twist: 0.5 };
        hip.axes = Quat::from_xyzw(0.0, 0.0, -1.0, 1.0) * std::f32::consts::FRAC_1_SQRT_2;
        hip.center = Quat::from_xyzw(0.0, 0.28, 0.0, 0.96);
        let thigh = BodyDef::new("thigh_l", upright(-0.05, -0.4, 0.08), 10.0);
        let mut expected = vec![
            BodyDef::new("pelvis", upright(0.0, 0.4, 0.15), 40.0).with_part(Pelvis),
            BodyDef::new("head", upright(0.1, 0.1, 0.1), 5.0).with_parent("pelvis"),
            thigh.with_parent("pelvis").with_part(Thigh(Side::Left)).with_limit(hip),
            BodyDef::new("calf_l", upright(-0.05, -0.4, 0.06), 5.0).with_limit(Limit::hinge(Vec3::X, 0.0, 2.5)),
        ];
        let balls = [
            ("spine_01", Abdomen),
            ("spine_03", Chest),
            ("upperarm_r", UpperArm(Side::Right)),
            ("lowerarm_r", Forearm(Side::Right)),
            ("hand_r", Hand(Side::Right)),
            ("calf_r", Shin(Side::Right)),
            ("foot_r", Foot(Side::Right)),
            ("hand_l", Head),
            ("foot_l#1", Other),
        ];
        expected.extend(balls.map(|(joint, part)| BodyDef::new(joint, upright(0.0, 0.0, 0.05), 2.0).with_part(part)));
        assert_eq!(def.bodies(), expected);
        assert_eq!(def.map().parents()[1..], [0, 0, 2, 0, 4, 5, 6, 7, 0, 9, 5, 3].map(Some));
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let text = DEF.to_ron();
        let refusal = |text: &str| RagdollDef::from_ron(&MODEL.skeleton, text).unwrap_err().to_string();
        assert!(
            refusal(&text.replace("version: 1", "version: 2, gravity: 3")).starts_with("line 2: version 2 is newer")
        );
        assert!(refusal(&text.replace("radius", "radios")).contains("radios"));
        assert!(refusal(&text.replace("\"head\"", "\"skull\"")).contains("`skull`"));
        for cut in (0..text.len() - 1).step_by(97) {
            assert!(RagdollDef::from_ron(&MODEL.skeleton, &text[..cut]).unwrap_err().line().is_some());
        }
    }
}
