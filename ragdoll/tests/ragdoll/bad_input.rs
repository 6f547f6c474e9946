//! Whatever it is given, a ragdoll says so and leaves the world finite.

use sinew_ragdoll::glam::{Quat, Vec3};
use sinew_ragdoll::{BodyPart, Error, Item, Motor, State, Status};
use sinew_rig::{JointId, Pose, Transform};

use crate::physics;
use crate::stage::{self, DEF, DT, STANDING, Stage, body};

const BAD: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30];

/// One stage in each state, and a dormant one.
pub fn in_every_state() -> Vec<Stage> {
    let reach = |impulse: f32, state: State| {
        let mut stage = Stage::new();
        stage.gets_up = true;
        stage.hit(BodyPart::Chest, Vec3::Z * impulse);
        stage.run_until(6.0, |stage| stage.ragdoll.state() == state).unwrap();
        (stage.gets_up, stage.rising) = (false, None);
        stage
    };
    let mut dormant = Stage::new();
    dormant.tune(|settings| settings.dormant_after = Some(0.0));
    dormant.run(0.1);
    let states = [(0.0, State::Upright), (120.0, State::Staggering), (250.0, State::Falling), (600.0, State::Limp)];
    let states = states.into_iter().chain([(250.0, State::Settling), (250.0, State::GettingUp)]);
    states.map(|(impulse, state)| reach(impulse, state)).chain([dormant]).collect()
}

#[test]
fn a_bad_root_or_pose_is_reported_and_the_last_good_one_kept() {
    let mut far = STANDING.pose();
    let _ = far.set_translation(JointId::new(3), Vec3::splat(1e11));
    let roots = BAD.map(|bad| Transform::from_translation(Vec3::splat(bad))).into_iter();
    let roots = roots.chain([Quat::NAN, Quat::from_array([0.0; 4])].map(Transform::from_rotation));
    let roots: Vec<_> =
        roots.chain([0.0, 2.0].map(|scale| Transform::IDENTITY.with_scale(Vec3::splat(scale)))).collect();
    for mut stage in in_every_state() {
        let (root, pose) = (stage.root, stage.pose.clone());
        for bad in &roots {
            let ignored = stage.ragdoll.state().is_down();
            stage.root = *bad;
            assert_eq!(stage.tick() == Status::BadNumber, !ignored);
            assert_eq!(stage.ragdoll.teleport(&mut stage.world, *bad), Status::BadNumber);
            assert_eq!(stage.ragdoll.reset(&mut stage.world, *bad, &pose), Status::BadNumber);
        }
        stage.root = root;
        for (bad, status) in [(Pose::identity(3), Status::Mismatch), (far.clone(), Status::BadNumber)] {
            let ignored = matches!(stage.ragdoll.state(), State::Limp | State::Settling) && bad.len() == pose.len();
            stage.pose = bad;
            assert_eq!(stage.tick() == status, !ignored, "{:?}", stage.ragdoll.state());
            assert_eq!(stage.ragdoll.reset(&mut stage.world, root, &stage.pose), status);
        }
        assert!(stage.is_finite() && stage.top_speed() < 15.0);
    }
}

#[test]
fn zero_and_huge_steps_change_nothing() {
    for mut stage in in_every_state() {
        let (bodies, shown) = (stage.ragdoll.bodies().to_vec(), stage.shown());
        for (dt, status) in
            [(0.0, Status::Paused), (1e6, Status::BadTime), (0.5, Status::BadTime), (-1.0, Status::BadTime)]
        {
            stage.world.integration_parameters.dt = dt;
            assert_eq!(stage.tick(), status);
            assert_eq!(stage.shown(), shown);
            let now = stage.bodies_in_world();
            assert!(now.iter().zip(&bodies).all(|(now, before)| now.placement.position == before.placement.position));
        }
        stage.world.integration_parameters.dt = DT;
        stage.run(0.1);
        assert!(stage.is_finite() && stage.ragdoll.joint_gap() < 0.05);
    }
}

#[test]
fn a_step_that_is_no_number_is_refused() {
    let mut stage = Stage::new();
    let shown = stage.shown();
    for dt in BAD {
        stage.world.integration_parameters.dt = dt;
        assert_eq!(stage.ragdoll.drive(&mut stage.world, stage.root, &stage.pose), Status::BadTime);
        assert_eq!((stage.ragdoll.update(&stage.world).len(), stage.shown()), (0, shown.clone()));
    }
}

#[test]
fn a_get_up_refuses_a_bad_length_or_pose_and_takes_extreme_ones() {
    let mut stage = stage::drop(1);
    stage.ragdoll.reset(&mut stage.world, Transform::IDENTITY, &stage.pose);
    stage.ragdoll.knock_down();
    stage.run_until(8.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).unwrap();
    for seconds in [f32::NAN, f32::INFINITY, -1.0] {
        assert_eq!(stage.ragdoll.get_up(&stage.world, &stage.pose, seconds), None);
    }
    assert_eq!(stage.ragdoll.get_up(&stage.world, &Pose::identity(3), 1.0), None);
    for (seconds, state) in [(0.0, State::Upright), (1e30, State::GettingUp)] {
        let (world, ragdoll) = (physics::copy(&stage.world), stage.ragdoll.clone());
        let mut stage = Stage { world, ragdoll, pose: STANDING.pose(), events: Vec::new(), ..stage };
        stage.root = stage.ragdoll.get_up(&stage.world, &stage.pose, seconds).unwrap();
        stage.run(2.2);
        assert!(stage.is_finite() && stage.ragdoll.state() == state);
    }
}

#[test]
fn other_step_rates_work() {
    for rate in [20.0, 30.0, 144.0] {
        let mut stage = Stage::new();
        stage.world.integration_parameters.dt = 1.0 / rate;
        stage.hit(BodyPart::Chest, Vec3::Z * 120.0);
        (0..3 * rate as u32).for_each(|_| _ = stage.tick());
        assert!(stage.error() < 0.01, "{rate}");
        stage.hit(BodyPart::Chest, Vec3::NEG_Z * 250.0);
        (0..5 * rate as u32).for_each(|_| _ = stage.tick());
        assert!(stage.ragdoll.ready_to_get_up().is_some(), "{rate}: {:?}", stage.states());
    }
}

#[test]
fn absurd_blows_are_cut_down_and_bad_ones_refused() {
    for mut stage in in_every_state() {
        let (state, head) = (stage.ragdoll.state(), stage.center(BodyPart::Head));
        assert_eq!(stage.ragdoll.hit(99, head, Vec3::X), Status::Mismatch);
        for bad in BAD {
            assert_eq!(stage.ragdoll.hit(0, Vec3::splat(bad), Vec3::X), Status::BadNumber);
            assert!(bad.is_finite() || stage.ragdoll.hit(0, head, Vec3::splat(bad)) == Status::BadNumber);
        }
        assert_eq!(stage.ragdoll.state(), state);
        assert_eq!(stage.ragdoll.hit(body(BodyPart::Head), head + 1e4, Vec3::splat(f32::MAX)), Status::Clamped);
        assert_eq!(stage.run_until(1.0, |stage| !stage.is_finite() || stage.top_speed() > 80.0), None);
    }
}

#[test]
fn bad_requests_are_refused_by_name() {
    let mut stage = Stage::new();
    let field = |result: Result<(), Error>| match result {
        Err(Error::Invalid { what, .. }) => what,
        other => panic!("{other:?}"),
    };
    let (good, world) = (*stage.ragdoll.settings(), &mut stage.world);
    let mut settings = [good; 3];
    (settings[0].thresholds.fall, settings[1].substeps, settings[2].hit_response.spread) = (f32::NAN, 0, 2.0);
    assert_eq!(
        settings.map(|bad| field(stage.ragdoll.set_settings(bad))),
        ["thresholds.fall", "substeps", "hit_response"]
    );
    assert_eq!(stage.ragdoll.settings(), &good);

    assert_eq!(field(DEF.spawn(world, 0, Transform::IDENTITY, &Pose::identity(2)).map(drop)), "pose");
    assert_eq!(
        field(DEF.spawn(world, 0, Transform::IDENTITY.with_scale(Vec3::new(1.0, 2.0, 1.0)), &stage.pose).map(drop)),
        "root"
    );
    for bad in BAD.into_iter().chain([0.0, -1.0]) {
        assert_eq!(field(stage.ragdoll.hold(world, "hand_r", &Item::disc(bad, 0.1, 1.0)).map(drop)), "item shape");
        assert_eq!(
            field(stage.ragdoll.hold(world, "hand_r", &Item::rod(Vec3::ZERO, Vec3::Y, 0.1, bad)).map(drop)),
            "item mass"
        );
    }
    for joint in ["root", "tentacle"] {
        assert!(stage.ragdoll.hold(world, joint, &Item::disc(0.3, 0.1, 1.0)).unwrap_err().to_string().contains(joint));
    }
    let (own, prop) = (stage.ragdoll.body_id(0).unwrap(), stage::add_crate(world, Vec3::X * 5.0, Vec3::ZERO, 1.0));
    assert_eq!(field(stage.ragdoll.grab(world, 6, own, Vec3::ZERO)), "object");
    assert_eq!(field(stage.ragdoll.grab(world, 99, prop, Vec3::ZERO)), "hand");
    assert_eq!(field(stage.ragdoll.grab(world, 6, prop, Vec3::NAN)), "world_point");
    let own = stage.ragdoll.rigid_bodies().len();
    assert_eq!((world.bodies.len(), world.colliders.len()), (own + 1, own + 2));
    assert!((stage.ragdoll.bodies().iter().map(|body| body.mass).sum::<f32>() - 75.0).abs() < 1e-3);

    let ragdoll = &mut stage.ragdoll;
    let statuses = [
        ragdoll.set_motors(&[Motor::STIFF], 0.0),
        ragdoll.set_shown_weight(16, 1.0),
        ragdoll.match_animation(16),
        ragdoll.clutch(16, Vec3::Y, 1.0),
        ragdoll.flinch(16, Vec3::Y, Vec3::X),
    ];
    assert_eq!(statuses, [Status::Mismatch; 5]);
    for bad in BAD {
        let statuses = [
            ragdoll.set_strength(bad),
            ragdoll.set_motors(&[Motor::pins(-bad.abs(), 1.0); 16], 0.0),
            ragdoll.set_motors(&[Motor::LIMP; 16], -bad.abs()),
            ragdoll.set_shown_weight(0, bad),
            ragdoll.clutch(0, Vec3::splat(bad), 1.0),
            ragdoll.clutch(0, Vec3::Y, -bad.abs()),
            ragdoll.flinch(0, Vec3::splat(bad), Vec3::X),
        ];
        assert_eq!(statuses, [Status::BadNumber; 7]);
        assert!(!ragdoll.stagger(Vec3::splat(bad)));
    }
    stage.run(0.2);
    assert!(stage.error() < 1e-4);
}
