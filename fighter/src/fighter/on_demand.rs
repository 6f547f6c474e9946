//! The shown pose in model space, worked out for those who ask.

use sinew_rig::{ModelPose, Pose, Skeleton};
use std::sync::{Mutex, OnceLock};

/// It never affects a result, so a clone starts empty. Only the first use allocates.
#[derive(Debug, Default)]
pub struct OnDemand {
    known: OnceLock<ModelPose>,
    /// The memory of one that is out of date.
    spare: Mutex<Option<ModelPose>>,
}

impl Clone for OnDemand {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl OnDemand {
    /// `pose` in model space. It must be the same pose until [`forget`](Self::forget) is called.
    pub fn get(&self, skeleton: &Skeleton, pose: &Pose) -> &ModelPose {
        self.known.get_or_init(|| {
            let spare: Option<ModelPose> = self.spare.lock().ok().and_then(|mut spare| spare.take());
            let mut model: ModelPose = spare.unwrap_or_else(|| ModelPose::new(skeleton));
            let _ = model.update(skeleton, pose);
            model
        })
    }

    pub fn forget(&mut self) {
        if let Some(model) = self.known.take() {
            self.spare = Mutex::new(Some(model));
        }
    }
}
