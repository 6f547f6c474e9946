//! Bodies that cannot stand, and numbers that make no sense.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::{BodyPart, Event, RagdollDef, State, Status, Support};
use sinew_rig::{Skeleton, Transform};

use crate::man;
use crate::stage::DEF;
use crate::trial::{BackEnd, Subject, Trial, floor};

on_each_back_end!(
    one_that_cannot_stand_is_told_why_and_gets_the_assisted_way,
    bad_numbers_are_refused_and_change_nothing,
    it_survives_teleports_resets_and_changes_of_support_in_mid_step,
);

fn snake() -> Subject {
    let (mut builder, mut parent) = (Skeleton::builder(), None);
    for index in 0..8 {
        let step = if index == 0 { Vec3::Y * 0.06 } else { Vec3::Z * 0.2 };
        parent = Some(builder.joint(format!("rib{index}"), parent, Transform::from_translation(step)));
    }
    Subject::creature(RagdollDef::automatic(&builder.build().unwrap(), 8.0).unwrap(), 0.11)
}

fn one_that_cannot_stand_is_told_why_and_gets_the_assisted_way<W: BackEnd>() {
    for (subject, max_torque, reason) in
        [(snake(), None, "has no feet"), (man(), Some(40.0), "`max_torque` is too weak")]
    {
        let mut trial = Trial::<W>::new(&subject, floor());
        trial.tune(|settings| settings.max_torque = max_torque);
        let error = subject.def.check_balance(trial.ragdoll.settings()).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        trial.run(0.5);
        assert_eq!(trial.events, [Event::CannotBalance]);
        assert!(trial.ragdoll.stagger(Vec3::X * trial.pace) && trial.recovers() && trial.ragdoll.balance().is_none());
    }
    let mut feeble = Trial::<W>::new(&man(), floor());
    feeble.tune(|settings| settings.max_torque = Some(100.0));
    feeble.run(2.0);
    assert!(feeble.ragdoll.balance().is_some() && feeble.events.is_empty(), "{:?}", feeble.events);
}

fn bad_numbers_are_refused_and_change_nothing<W: BackEnd>() {
    let mut trial = Trial::<W>::standing(&man(), floor());
    let (good, shin) = (*trial.ragdoll.settings(), DEF.body(BodyPart::Shin(sinew_rig::Side::Left)).unwrap());
    for bad in [f32::NAN, f32::INFINITY, -1.0] {
        let (mut helped, mut strong) = (good, good);
        (helped.assist, strong.max_torque) = (bad, Some(bad));
        assert!(trial.ragdoll.set_settings(helped).unwrap_err().to_string().contains("`assist`"));
        assert!(trial.ragdoll.set_settings(strong).unwrap_err().to_string().contains("`max_torque`"));
        assert_eq!([trial.ragdoll.set_leg_injury(shin, bad), trial.ragdoll.writhe(bad)], [Status::BadNumber; 2]);
    }
    assert_eq!([0, 99].map(|body| trial.ragdoll.set_leg_injury(body, 0.5)), [Status::Mismatch; 2]);
    trial.run(0.5);
    assert_eq!((trial.ragdoll.settings(), &trial.events[..]), (&good, &[][..]));
    trial.ragdoll.crumple(f32::NAN);
    assert_eq!(trial.ragdoll.state(), State::Limp);
}

fn it_survives_teleports_resets_and_changes_of_support_in_mid_step<W: BackEnd>() {
    let mut start = Trial::<W>::standing(&man(), floor());
    start.push(Vec3::NEG_Z * 0.7);
    start.run(0.1);
    let changes: [fn(&mut Trial<W>); 4] = [
        |trial| trial.root.translation.x += 9.0,
        |trial| assert!(trial.ragdoll.reset(&mut trial.world, trial.root, &trial.pose).is_ok()),
        |trial| trial.tune(|settings| settings.support = Support::Animated),
        |trial| trial.tune(|settings| settings.max_torque = Some(0.0)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut trial = start.snapshot();
        change(&mut trial);
        let _ = trial.ragdoll.drive(&mut trial.world, trial.root, &trial.pose);
        trial.world.advance();
        trial.ragdoll.update(&trial.world).for_each(drop);
        assert!(trial.recovers(), "{index}: {:?}", trial.events);
        assert!(trial.center(BodyPart::Pelvis).distance(trial.root.translation + Vec3::Y * 0.95) < 0.15, "{index}");
    }
}
