//! A figure that is ready to fight: a model at a common size, with the game's clips and gear fitted to it.

mod fit;

use crate::gear::Grips;
use crate::{Error, clips};
use sinew_rig::{Humanoid, Model, Pose, Role, Transform, mannequin};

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
        Self { grips: Grips::mannequin(&model.skeleton)?, humanoid: mannequin::humanoid(), stride: 1.0, model }
            .with_sockets()
    }

    /// Adds the sockets that the graph moves gear between. Each thing is stowed exactly where this figure's hand has it as
    /// the clip takes it, so it never jumps, whatever the figure's build.
    fn with_sockets(mut self) -> Result<Self, Error> {
        let (skeleton, grips) = (&self.model.skeleton, self.grips);
        let mut builder = skeleton.to_builder();
        let mut pose = Pose::new(skeleton);
        let gear = [
            ("sword", grips.sword, "draw_both", Role::Hips),
            ("shield", grips.shield, "draw_both", Role::UpperChest),
            ("bow", grips.bow, "draw_bow", Role::UpperChest),
            ("arrow", grips.sword, "draw_bow", Role::Hips),
        ];
        for (name, grip, clip, carrier) in gear {
            let (clip, carrier) =
                (self.model.clip(clip).ok_or("a draw clip is missing")?, self.humanoid.joint(carrier));
            let taken = clip
                .events()
                .iter()
                .find(|event| event.name == format!("take_{name}"))
                .ok_or("a draw event is missing")?;
            clip.sample(taken.time, &mut pose);
            let stowed = pose.model_affine(skeleton, carrier).inverse() * grip.model(skeleton, &pose).to_affine();
            builder.socket(format!("{name}_home"), carrier, Transform::from_affine(stowed));
            builder.socket(format!("{name}_hand"), grip.joint, grip.offset);
        }
        self.model.skeleton = builder.build()?;
        Ok(self)
    }
}
