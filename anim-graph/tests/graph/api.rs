//! What users may assume of every public type.

use sinew_anim_graph::def::*;
use sinew_anim_graph::*;

const fn shareable<T: std::fmt::Debug + Clone + Send + Sync>() {}
const fn handle<T: Copy + Eq + std::hash::Hash + Send + Sync + std::fmt::Debug>() {}
const fn error<T: std::error::Error + Clone + Send + Sync + 'static>() {}

const _: () = {
    shareable::<(Graph, GraphState, Scratch, Assets, Play, Playing, Event, RootMotion, DeadEnd, Param<f32>)>();
    shareable::<(GraphDef, Parameter, Root, Name, Value, Node, Clip, Blend1d, Blend2d, Part, Layer, Additive)>();
    shareable::<(Reference, Mirror, Modify, Slot, Linked, Machine, Transition, Condition)>();
    shareable::<(Montage, Section, Mark, Item, Weapon, Weapons)>();
    handle::<(Trigger, MontageId, SectionId, SlotId, StateId, CurveId, InputId, ItemId, EventKind, ErrorKind, Status)>(
    );
    handle::<(Param<f32>, Param<i32>, Param<bool>)>();
    error::<Error>();
};
