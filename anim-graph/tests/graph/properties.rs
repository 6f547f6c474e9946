use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use sinew_anim_graph::rig::{JointId, Pose};
use sinew_anim_graph::{EventKind, Graph, GraphState, Scratch};

use crate::random_runs::{self, Random, command};
use crate::stage::{DT, SKELETON, config};

static GRAPH: LazyLock<Graph> = LazyLock::new(random_runs::graph);

fn pose_at(state: &GraphState, time: f32) -> Pose {
    let mut pose = Pose::new(&SKELETON);
    let _ = GRAPH.pose_at(state, time, &mut Scratch::default(), &mut pose);
    pose
}

fn hand() -> JointId {
    SKELETON.joint("hand_r").unwrap()
}

fn same(a: &Pose, b: &Pose, tolerance: f32) -> bool {
    a.iter().zip(b.iter()).all(|(a, b)| a.abs_diff_eq(b, tolerance))
}

/// Calls `check` after each of 120 ticks with random commands, with the state as it was before the tick.
fn ticks(
    seed: u32,
    mut check: impl FnMut(&GraphState, &GraphState) -> Result<(), TestCaseError>,
) -> Result<(), TestCaseError> {
    let (mut state, mut random) = (GraphState::new(&GRAPH), Random(seed));
    let _ = GRAPH.update(&mut state, DT);
    (0..120).try_for_each(|_| {
        if random.below(4) == 0 {
            command(&GRAPH, &mut state, &mut random);
        }
        let before = state.clone();
        let _ = GRAPH.update(&mut state, DT);
        check(&before, &state)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..config() })]

    #[test]
    fn events_do_not_depend_on_how_steps_are_cut(seed: u32) {
        prop_assert_eq!(random_runs::split_mismatch(&GRAPH, seed), None);
    }

    #[test]
    fn windows_pair_up_and_events_come_in_order(seed: u32) {
        let (mut state, mut random, mut open) = (GraphState::new(&GRAPH), Random(seed), BTreeMap::new());
        for _ in 0..20 {
            command(&GRAPH, &mut state, &mut random);
            if random.below(3) == 0 {
                let _ = GRAPH.drive(&mut state, GRAPH.montage("d").unwrap(), random.number(-0.25, 1.25));
            }
            let (dt, mut last) = (random.number(0.0, 0.8), 0.0);
            let _ = GRAPH.update(&mut state, dt);
            for event in GRAPH.events(&state) {
                prop_assert!((last..=dt).contains(&event.time) && (0.0..=1.0).contains(&event.weight), "{event:?}");
                last = event.time;
                let count = open.entry(event.name.to_owned()).or_insert(0);
                *count += i32::from(event.kind == EventKind::Open) - i32::from(event.kind == EventKind::Close);
                prop_assert!((0..=3).contains(count), "{event:?}");
            }
            prop_assert!(open.iter().all(|(name, &count)| GRAPH.is_open(&state, name) == (count > 0)));
        }
        // Once the montages and layers are off, only the machine's clips can have a window open.
        for slot in ["body", "arms"] {
            let _ = GRAPH.stop(&mut state, GRAPH.slot(slot).unwrap());
        }
        let _ = state.set(GRAPH.param("on").unwrap(), false);
        let _ = state.fire(GRAPH.trigger("go").unwrap());
        let _ = GRAPH.update(&mut state, DT);
        prop_assert!(open.keys().all(|name| name.starts_with("c ") || !GRAPH.is_open(&state, name)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..config() })]

    #[test]
    fn one_joint_agrees_with_the_whole_pose(seed: u32, time in 0f32..0.4) {
        ticks(seed, |_, state| {
            prop_assert!(GRAPH.joint_at(state, hand(), time).abs_diff_eq(pose_at(state, time).model_affine(&SKELETON, hand()), 1e-4));
            Ok(())
        })?;
    }

    /// A pose leaves out what masks and full layers hide, so parts of the scratch hold earlier poses.
    #[test]
    fn every_joint_is_made_whatever_the_scratch_held(seed: u32) {
        let (mut scratch, mut pose) = (Scratch::new(&GRAPH), Pose::new(&SKELETON));
        ticks(seed, |_, state| {
            let _ = GRAPH.pose(state, &mut scratch, &mut pose);
            let bits = |pose: &Pose| pose.iter().map(|local| local.to_mat4().to_cols_array().map(f32::to_bits)).collect::<Vec<_>>();
            prop_assert_eq!(bits(&pose), bits(&pose_at(state, DT)));
            let joint = JointId::new(seed as usize % SKELETON.len());
            prop_assert!(GRAPH.joint_at(state, joint, DT).abs_diff_eq(pose.model_affine(&SKELETON, joint), 1e-4));
            Ok(())
        })?;
    }

    /// With this the path of a joint has no gap from tick to tick, so no command or transition pops.
    #[test]
    fn a_step_starts_where_the_last_one_ended(seed: u32) {
        let mut last: Option<Pose> = None;
        ticks(seed, |_, state| {
            if let Some(last) = last.replace(pose_at(state, DT)) {
                prop_assert!(same(&last, &pose_at(state, 0.0), 1e-4), "{}", GRAPH.describe(state));
            }
            Ok(())
        })?;
    }

    #[test]
    fn looking_back_and_ahead_agrees_with_stepping_there(seed: u32, share in 0f32..1.0) {
        ticks(seed, |_, state| {
            let (mut on, mut part) = (state.clone(), state.clone());
            let _ = GRAPH.update(&mut on, 0.3);
            let _ = GRAPH.update(&mut part, 0.3 * share);
            let ramping = GRAPH.describe(&on).contains("layer 1.00") != GRAPH.describe(state).contains("layer 1.00")
                || GRAPH.describe(&on).contains("layer 0.00") != GRAPH.describe(state).contains("layer 0.00");
            let (there, turns) = (pose_at(&part, 0.3 * share), GRAPH.events(&on).any(|event| event.kind == EventKind::Entered));
            prop_assert!(ramping || turns || same(&there, &pose_at(state, DT + 0.3 * share), 1e-4), "ahead: {}", GRAPH.describe(&part));
            prop_assert!(ramping || same(&there, &pose_at(&on, 0.3 * share), 1e-4), "back: {}", GRAPH.describe(&part));
            Ok(())
        })?;
    }

    #[test]
    fn a_copy_gives_the_same_bits(seed: u32) {
        let mut reused = GraphState::new(&GRAPH);
        ticks(seed, |before, after| {
            reused.clone_from(before);
            let _ = GRAPH.update(&mut reused, DT);
            prop_assert!(&reused == after);
            Ok(())
        })?;
    }
}
