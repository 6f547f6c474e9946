//! A figure that is ready to fight: a model at a common size, with the game's clips and gear fitted to it.

use crate::gear::Grips;
use crate::{Error, clips};
use sinew_rig::{Humanoid, Model, mannequin};

/// A humanoid that faces +Z and stands on y = 0, with the game's clips on its skeleton.
#[derive(Clone, Debug)]
pub struct Character {
    pub(crate) model: Model,
    pub(crate) humanoid: Humanoid,
    pub(crate) grips: Grips,
    /// The length of its legs over the mannequin's, by which its steps are shorter.
    pub(crate) stride: f32,
}

impl Character {
    /// The built-in crash-test dummy.
    pub fn mannequin() -> Result<Self, Error> {
        let mut model = mannequin::model();
        model.clips = clips::build(&model)?;
        Ok(Self { grips: Grips::mannequin(&model.skeleton)?, humanoid: mannequin::humanoid(), stride: 1.0, model })
    }
}
