//! Definitions in RON files, and in snapshots.

#[cfg(feature = "ron")]
mod text {
    use ron::extensions::Extensions;
    use serde::{Deserialize, Serialize};
    use sinew_physanim::ron_file;
    use sinew_rig::Skeleton;

    use crate::def::{BodyDef, RagdollDef};
    use crate::error::Error;

    const VERSION: u32 = 1;

    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        version: u32,
        bodies: Vec<BodyDef>,
    }

    fn options() -> ron::Options {
        ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
    }

    impl RagdollDef {
        /// Reads a definition for `skeleton` from the text of a RON file. The crate's guide describes the format.
        ///
        /// # Errors
        /// If the text is malformed, of another version or has an unknown field; and as [`new`](Self::new).
        pub fn from_ron(skeleton: &Skeleton, text: &str) -> Result<Self, Error> {
            let file: File =
                ron_file::read(&options(), text, VERSION).map_err(|(message, line)| Error::File { message, line })?;
            Self::new(skeleton, file.bodies)
        }

        /// The text of a RON file that holds the bodies, to edit and to read back.
        pub fn to_ron(&self) -> String {
            let file = File { version: VERSION, bodies: self.bodies_at(1.0) };
            let style = ron::ser::PrettyConfig::new().new_line("\n");
            options().to_string_pretty(&file, style).expect("plain numbers and strings always serialise")
        }
    }
}

/// A snapshot holds the skeleton too, so that a ragdoll can be restored from it alone.
#[cfg(feature = "serde")]
mod snapshot {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use sinew_rig::{JointId, Skeleton, Transform};

    use crate::def::{BodyDef, RagdollDef};

    #[derive(Serialize, Deserialize)]
    struct Snapshot {
        joints: Vec<(String, Option<JointId>, Transform)>,
        sockets: Vec<(String, JointId, Transform)>,
        bodies: Vec<BodyDef>,
        scale: f32,
    }

    impl Serialize for RagdollDef {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let skeleton = self.skeleton();
            let joint =
                |joint| (skeleton.name(joint).to_owned(), skeleton.parent(joint), skeleton.rest_pose().get(joint));
            Snapshot {
                joints: skeleton.joints().map(joint).collect(),
                sockets: skeleton
                    .sockets()
                    .iter()
                    .map(|socket| (socket.name.clone(), socket.joint, socket.offset))
                    .collect(),
                bodies: self.bodies().to_vec(),
                scale: self.0.scale,
            }
            .serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for RagdollDef {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let snapshot = Snapshot::deserialize(deserializer)?;
            let mut builder = Skeleton::builder();
            for (name, parent, rest) in snapshot.joints {
                builder.joint(name, parent, rest);
            }
            for (name, joint, offset) in snapshot.sockets {
                builder.socket(name, joint, offset);
            }
            let skeleton = builder.build().map_err(D::Error::custom)?;
            Self::at_scale(&skeleton, snapshot.bodies, snapshot.scale).map_err(D::Error::custom)
        }
    }
}
