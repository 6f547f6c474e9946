//! What is found in clips. The starter clips were made from stated numbers, which are the independent answer.

use crate::stage::{Stage, lands};
use crate::{disguised, in_place, man, pack, unchanged};
use sinew_fighter::anim_graph::GraphDef;
use sinew_fighter::anim_graph::def::{Montage, Node, Slot};
use sinew_fighter::combat::{Cancel, Move, MoveSet};
use sinew_fighter::glam::{Quat, Vec3};
use sinew_fighter::rig::{Clip, JointId, Pose, Transform, mannequin};
use sinew_fighter::{
    Action, ClipInfo, Correction, Event, Intent, Kind, KindBuilder, Limb, Loadout, Side, Use, Window, starter,
};

fn builder(clips: impl IntoIterator<Item = Clip>) -> KindBuilder {
    Kind::builder(mannequin::model()).height(1.8).clips(pack(clips))
}

fn info<'a>(kind: &'a Kind, name: &str) -> &'a ClipInfo {
    kind.clips().iter().find(|info| info.name == name).unwrap()
}

#[test]
fn a_gaits_velocity_and_footfalls_are_found_in_place_and_with_root_motion() {
    // The clip, its velocity, its cycle and the fraction of that for which a foot is down.
    let gaits = [
        ("walk", Vec3::Z * 1.4, 0.86, 0.58),
        ("walk_left", Vec3::X * 1.4, 0.56, 0.52),
        ("walk_back", Vec3::Z * -1.4, 0.74, 0.56),
        ("run", Vec3::Z * 3.8, 0.68, 0.32),
    ];
    let clips = gaits.iter().flat_map(|&(clip, velocity, ..)| {
        let travel = move |time: f32, pose: &mut Pose| {
            _ = pose.set(JointId::new(0), Transform::from_translation(velocity * time))
        };
        [disguised(clip, &format!("My_{clip}"), unchanged), disguised(clip, &format!("My_{clip}_RM"), travel)]
    });
    let kind: Kind = builder(clips).build().unwrap();
    for (clip, velocity, cycle, stance) in gaits {
        for found in ["", "_RM"].map(|suffix| info(&kind, &format!("My_{clip}{suffix}"))) {
            let way: Vec3 = Quat::from_rotation_y(found.direction_deg.to_radians()) * Vec3::Z;
            assert!(
                found.usage == Use::Gait && (way * found.speed).distance(velocity) < 0.04 * velocity.length(),
                "{found:?}"
            );
            let right = found.footfalls.iter().find(|footfall| footfall.foot == Side::Right).unwrap();
            assert!(
                (right.down - 0.5 * cycle).abs() < 0.04 && (right.up - right.down - stance * cycle).abs() < 0.06,
                "{found:?}"
            );
        }
    }
}

#[test]
fn an_attacks_limb_and_window_are_found_from_its_motion() {
    let attacks = [
        ("slash", "Sword_Attack_A", Limb::RightHand),
        ("backhand", "Sword_Attack_B", Limb::RightHand),
        ("thrust", "Sword_Attack_C", Limb::RightHand),
        ("heavy", "Sword_Attack_D", Limb::RightHand),
        ("left_slash", "Dual_Attack", Limb::LeftHand),
        ("jab", "Attack_01", Limb::LeftHand),
        ("cross", "Unarmed_Attack", Limb::RightHand),
        ("kick", "Attack_02", Limb::RightFoot),
    ];
    let kind: Kind = builder(attacks.map(|(clip, name, _)| disguised(clip, name, unchanged))).build().unwrap();
    for (clip, name, limb) in attacks {
        let authored = &starter::model().clip(clip).unwrap().events()[0];
        let (found, middle) = (info(&kind, name), authored.time.midpoint(authored.end.unwrap()));
        let [window] = found.windows[..] else { panic!("{found:?}") };
        assert!(window.limb == limb && window.from < middle && middle < window.to, "{found:?}");
        assert!(window.from > authored.time - 0.1 && window.to < authored.end.unwrap() + 0.1, "{found:?}");
        assert!(found.reach > 1.0 && found.cancel >= window.to, "{found:?}");
    }
}

#[test]
fn a_combo_has_a_window_for_each_blow_and_each_lands() {
    let [first, second] = ["jab", "cross"].map(|clip| disguised(clip, clip, in_place));
    let both = |time: f32, pose: &mut Pose| {
        _ = if time < first.duration() {
            first.sample(time, pose)
        } else {
            second.sample(time - first.duration(), pose)
        }
    };
    let combo = Clip::builder(&starter::model().skeleton, "Punch_Combo", first.duration() + second.duration())
        .poses(60.0, both);
    let kind: Kind = builder([combo.build().unwrap()]).loadout(Loadout::unarmed()).build().unwrap();
    let limbs: Vec<Limb> = info(&kind, "Punch_Combo").windows.iter().map(|window| window.limb).collect();
    assert_eq!(limbs, [Limb::LeftHand, Limb::RightHand]);

    let (mut stage, [hero, _]) = Stage::pair(60.0, [&kind, man("bow")], 1.1);
    stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
    let hits: usize =
        stage.run(1.5).iter().filter(|event| matches!(event, Event::Blow(blow) if blow.attacker == Some(hero))).count();
    assert_eq!(hits, 2);
}

#[test]
fn uses_come_from_name_and_motion_and_an_unclear_clip_is_unused() {
    let clips = [
        ("get_up_front", "Getting Up", Use::GetUpFront),
        ("get_up_back", "anim_07", Use::GetUpBack),
        ("walk", "Take 3", Use::Gait),
        ("guard", "Block_Loop", Use::Block),
        ("stagger", "HitReact", Use::Hit),
        ("dodge", "Evade", Use::Dodge),
        ("idle", "Idle", Use::Idle),
        ("throw", "Throw", Use::Throw),
        // The motion settles what the name leaves open.
        ("slash", "Sword_Regular_A", Use::Attack),
        ("backhand", "Sword_Hit_01", Use::Attack),
        ("stagger", "Sword_Hit_02", Use::Hit),
        ("get_up_back", "LayToIdle", Use::GetUpBack),
        ("ready_sword", "Sword_02", Use::Unused),
        // The name says nothing, or the motion belies it.
        ("slash", "Take 4", Use::Unused),
        ("idle", "Attack", Use::Unused),
        ("idle", "Run", Use::Unused),
        ("walk", "Death", Use::Unused),
        ("idle", "Stand Up", Use::Unused),
    ];
    let kind: Kind = builder(clips.map(|(clip, name, _)| disguised(clip, name, unchanged))).build().unwrap();
    for ((_, name, usage), found) in clips.into_iter().zip(kind.clips()) {
        assert_eq!((found.name.as_str(), found.usage), (name, usage));
        assert_eq!(found.reason.is_some(), usage == Use::Unused, "{found:?}");
        assert!(usage != Use::Unused || !found.is_played);
    }
    assert_eq!(info(&kind, "Evade").direction_deg, 180.0);
}

#[test]
fn an_only_clip_is_named_after_its_file_and_judged_by_the_name_that_tells_more() {
    let cases = [
        ("idle", "Idle", "guard.glb", Use::Idle),
        ("slash", "mixamo.com", "Sword Slash.fbx", Use::Attack),
        ("slash", "Slash", "start.glb", Use::Attack),
    ];
    let asset = |(clip, name, file, _): (&str, &str, &str, Use)| {
        sinew_fighter::Asset::new(pack([disguised(clip, name, unchanged)]), file)
    };
    let kind: Kind =
        cases.map(asset).into_iter().fold(Kind::builder(mannequin::model()), KindBuilder::clips).build().unwrap();
    for ((.., file, usage), found) in cases.into_iter().zip(kind.clips()) {
        assert_eq!((found.name.as_str(), found.usage), (&file[..file.len() - 4], usage));
    }
}

#[test]
fn the_users_clips_play_and_starter_clips_fill_only_what_they_lack() {
    let kind: Kind =
        builder([disguised("slash", "Slash", in_place), disguised("stroll", "Walk", unchanged)]).build().unwrap();
    let attacks: Vec<(&str, bool)> =
        kind.attacks(0).iter().map(|attack| (attack.name.as_str(), attack.is_heavy)).collect();
    assert_eq!(attacks, [("Slash", false), ("heavy", true)]);
    let played = |name: &str| info(&kind, name).is_played;
    assert!(played("Walk") && played("get_up_back") && played("sprint") && !played("walk") && !played("walk_left"));
    assert!(lands(&kind, man("unarmed"), Action::Light, kind.attacks(0)[0].reach, 0.2));
}

#[test]
fn a_correction_overrules_what_is_found() {
    let window = Window { limb: Limb::RightHand, from: 0.4, to: 0.5 };
    let corrected = builder([disguised("slash", "Take 4", unchanged), disguised("thrust", "Stab", unchanged)])
        .correct(Correction::new("Take 4", Use::Attack).with_windows([window]))
        .correct(Correction::new("Stab", Use::Unused));
    let kind: Kind = corrected.build().unwrap();
    assert_eq!((kind.attacks(0)[0].name.as_str(), &kind.attacks(0)[0].windows[..]), ("Take 4", &[window][..]));
    assert!(!info(&kind, "Stab").is_played);
    assert_eq!(kind.move_set(0).unwrap().moves()[0].active(), 0.4..0.5);
}

fn moves(name: &str, phases: [f32; 3]) -> MoveSet {
    MoveSet::builder()
        .moves([Move::strike(name, Action::Heavy, phases)])
        .cancels([Cancel::new("idle", "any")])
        .build()
        .unwrap()
}

#[test]
fn a_hand_made_move_set_and_graph_replace_the_generated_ones() {
    let graph = GraphDef::new(Slot::new("all", Node::from(sinew_fighter::anim_graph::def::Clip::new("ready_both"))))
        .montage(Montage::new("Cut", "all"));
    let own = builder([disguised("slash", "Cut", unchanged)])
        .move_set("sword-and-shield", moves("Cut", [0.35, 0.2, 0.3]))
        .graph(graph);
    let kind: Kind = own.build().unwrap();
    assert!(kind.graph().slot("all").is_ok() && kind.move_set(0).unwrap().moves().len() == 1);
    assert!(lands(&kind, man("unarmed"), Action::Heavy, 1.8, 0.0));
    assert!(!lands(&kind, man("unarmed"), Action::Light, 1.8, 0.0));
}

#[test]
fn the_generated_graph_can_be_given_back() {
    let kind: Kind = Kind::builder(mannequin::model())
        .height(1.8)
        .graph(man("sword-and-shield").graph_def().clone())
        .build()
        .unwrap();
    let [mut own, mut generated] = [&kind, man("sword-and-shield")].map(|kind| Stage::duel(60.0, [kind; 2], 1));
    assert_eq!((own.run(4.0).len(), own.fight.state_hash()), (generated.run(4.0).len(), generated.fight.state_hash()));
}

#[test]
fn a_hand_made_move_set_or_graph_that_disagrees_with_the_clips_is_refused() {
    let with = |set: MoveSet| builder([disguised("slash", "Cut", unchanged)]).move_set("sword-and-shield", set);
    let bare = GraphDef::new(Slot::new("all", Node::Rest));
    let cases = [
        (with(moves("Chop", [0.35, 0.2, 0.3])), "`Chop` has no clip"),
        (with(moves("Cut", [0.1, 0.1, 0.3])), "`Cut` is active from 0.100 to 0.200 s, and its clip strikes from"),
        (with(moves("Cut", [0.35, 0.2, 0.9])), "`Cut` lasts 1.450 s"),
        (with(moves("Cut", [0.35, 0.2, 0.3])).graph(bare.clone()), "no montage for the move `Cut`"),
        (
            with(moves("Cut", [0.35, 0.2, 0.3])).graph(bare.montage(Montage::new("Cut", "all").clip("heavy"))),
            "montage `Cut` lasts 1.380 s",
        ),
    ];
    for (builder, message) in cases {
        let error: String = builder.build().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
