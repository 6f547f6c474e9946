//! Profiles, in Rust and in files.

use sinew_physanim::{BodyMap, Error, Motor, Profile};
use sinew_rig::mannequin;

/// For pelvis, chest, head, upper arm, hand and thigh.
fn motors(profile: &Profile) -> Result<Vec<Motor>, Error> {
    let skeleton = mannequin::skeleton();
    let map = BodyMap::new(&skeleton, ["pelvis", "spine_03", "head", "upperarm_l", "hand_l", "thigh_l"]).unwrap();
    profile.motors(&skeleton, &map)
}

#[test]
fn later_branches_win_and_single_bodies_win_over_all() {
    let profile = Profile::new("p", Motor::ANIMATED)
        .with_body("upperarm_l", Motor::pins(3.0, 1.0))
        .with_below("spine_01", Motor::LOOSE)
        .with_below("clavicle_l", Motor::LIMP)
        .with_strength(2.0);
    let (loose, arm) = (Motor::pins(4.0, 0.5), Motor::pins(6.0, 1.0));
    assert_eq!(motors(&profile).unwrap(), [Motor::ANIMATED, loose, loose, arm, Motor::LIMP, Motor::ANIMATED]);
}

#[test]
fn a_rule_that_cannot_be_honoured_is_refused_by_name() {
    let plain = || Profile::new("p", Motor::STIFF);
    let cases = [
        (plain().with_below("wing", Motor::LIMP), "wing"),
        (plain().with_body("spine_01", Motor::LIMP), "`spine_01` reaches no body"),
        (plain().with_below("calf_l", Motor::LIMP), "`calf_l` reaches no body"),
        (plain().with_body("head", Motor::muscles(f32::NAN, 1.0)), "`muscle.frequency` of joint `head`"),
        (plain().with_body("head", Motor::LIMP.with_weight(2.0)), "`weight` of joint `head`"),
        (plain().with_strength(-1.0), "`strength` of profile `p`"),
    ];
    for (profile, cause) in cases {
        let message = motors(&profile).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(feature = "ron")]
mod file {
    use sinew_physanim::{Gain, Unreal};

    use super::*;

    const VERSION_1: &str = include_str!("frozen/profiles_v1.ron");

    #[test]
    fn the_frozen_sample_loads_whole() {
        let head = Motor::LIMP.with_muscle(Gain::new(3.0, 0.4).with_max_force(20.0)).with_weight(0.8);
        let mut hand = Motor::LIMP;
        hand.position = Gain::new(5.0, 0.75).with_drag(2.0).with_max_acceleration(90.0).with_max_force(400.0);
        (hand.rotation, hand.simulated) = (Gain::new(6.0, 1.0), false);
        let unreal = Unreal {
            orientation_strength: 500.0,
            angular_velocity_strength: 50.0,
            position_strength: 200.0,
            velocity_strength: 20.0,
            max_linear_force: 300.0,
            max_angular_force: 30.0,
            local: true,
        };
        let expected = [
            Profile::new("tipsy", Motor::ANIMATED)
                .with_strength(1.5)
                .with_below("spine_01", Motor::LOOSE)
                .with_below("thigh_l", Motor::STIFF)
                .with_body("hand_l", Motor::LIMP)
                .with_body("head", head)
                .with_body("hand_r", hand),
            Profile::new("from unreal", Motor::from_unreal(unreal))
                .with_body("head", Motor::from_unreal(Unreal::default())),
        ];
        assert_eq!(Profile::from_ron(VERSION_1).unwrap(), expected);
        assert_eq!(Profile::from_ron(&format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))).unwrap(), expected);
        assert_eq!(Profile::from_ron(&Profile::to_ron(&expected).unwrap()).unwrap(), expected);
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let cases = [
            ("version: 1", "version: 7, extra: 1", "line 3: version 7 is newer"),
            ("version: 1,", "", "version"),
            ("frequency", "frequence", "frequence"),
            ("Loose", "Floppy", "Floppy"),
            ("from unreal", "tipsy", "two profiles are named `tipsy`"),
            ("damping: 0.4", "damping: NaN", "`muscle.damping` of joint `head`"),
        ];
        for (good, bad, cause) in cases {
            let message = Profile::from_ron(&VERSION_1.replace(good, bad)).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert_eq!(Profile::from_ron(&VERSION_1.replace("Loose", "Floppy")).unwrap_err().line(), Some(9));
        assert!((0..VERSION_1.trim_end().len()).all(|cut| Profile::from_ron(&VERSION_1[..cut]).is_err()));
        assert!(Profile::from_ron(&"(version: 1, x: ".repeat(10_000)).is_err());
    }
}
