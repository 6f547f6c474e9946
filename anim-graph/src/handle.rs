//! Names resolved once. A handle belongs to the graph that gave it.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// A parameter of type `f32`, `i32` or `bool`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param<T>(pub(crate) usize, pub(crate) PhantomData<T>);

// Deriving these would leave out `Param<f32>`.
impl<T: ParamValue + PartialEq> Eq for Param<T> {}

impl<T> Hash for Param<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Float,
    Int,
    Bool,
    Trigger,
}

mod sealed {
    pub trait Stored: Copy {
        const KIND: super::ParamKind;
        fn store(self) -> f64;
        fn load(stored: f64) -> Self;
    }
}

/// The types that a parameter can have: `f32`, `i32` and `bool`.
pub trait ParamValue: sealed::Stored {}

macro_rules! param_values {
    ($($ty:ty, $kind:ident, $load:expr;)+) => {$(
        impl ParamValue for $ty {}
        impl sealed::Stored for $ty {
            const KIND: ParamKind = ParamKind::$kind;
            fn store(self) -> f64 {
                self.into()
            }
            fn load(stored: f64) -> Self {
                $load(stored)
            }
        }
    )+};
}

param_values! {
    f32, Float, |stored| stored as f32;
    i32, Int, |stored| stored as i32;
    bool, Bool, |stored| stored != 0.0;
}

macro_rules! handles {
    ($($(#[$doc:meta])+ $name:ident($($field:ty),+);)+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name($(pub(crate) $field),+);
    )+};
}

handles! {
    /// A trigger parameter.
    Trigger(usize);
    /// A montage.
    MontageId(u32);
    /// A section of a montage.
    SectionId(MontageId, usize);
    /// A slot in which montages play.
    SlotId(usize);
    /// A state of a machine.
    StateId(usize);
    /// A curve that some of the graph's clips have.
    CurveId(usize);
    /// A pose that the caller supplies.
    InputId(usize);
    /// A carried item.
    ItemId(usize);
}

impl MontageId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}
