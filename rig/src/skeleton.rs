//! Joints, their hierarchy and rest pose, and the sockets that hang from them.

use crate::kernel::Link;
use crate::{Error, ModelPose, Pose, Transform};
use glam::Vec3;

/// A joint's place in its skeleton. A parent's id is lower than its children's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointId(u16);

impl JointId {
    /// The joint at `index`. An index beyond [`Skeleton::MAX_JOINTS`] gives an id that no skeleton has.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(if index > u16::MAX as usize { u16::MAX } else { index as u16 })
    }

    /// The position in per-joint slices.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A joint's name or its [`JointId`], for constructors that take either. You may implement it for your own handles.
pub trait JointKey {
    /// The joint in `skeleton`, or [`Error::UnknownJoint`].
    fn resolve(&self, skeleton: &Skeleton) -> Result<JointId, Error>;
}

impl JointKey for JointId {
    fn resolve(&self, skeleton: &Skeleton) -> Result<JointId, Error> {
        if self.index() < skeleton.len() {
            Ok(*self)
        } else {
            Err(Error::UnknownJoint { name: format!("#{}", self.0) })
        }
    }
}

impl JointKey for str {
    fn resolve(&self, skeleton: &Skeleton) -> Result<JointId, Error> {
        skeleton.find(self).ok_or_else(|| Error::UnknownJoint { name: self.to_owned() })
    }
}

impl JointKey for String {
    fn resolve(&self, skeleton: &Skeleton) -> Result<JointId, Error> {
        self.as_str().resolve(skeleton)
    }
}

impl<T: JointKey + ?Sized> JointKey for &T {
    fn resolve(&self, skeleton: &Skeleton) -> Result<JointId, Error> {
        (**self).resolve(skeleton)
    }
}

/// A named place on a joint where something is held or worn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Socket {
    /// Unique among the skeleton's sockets.
    pub name: String,
    /// The joint that carries it.
    pub joint: JointId,
    /// The socket in that joint's space.
    pub offset: Transform,
}

/// A hierarchy of named joints with a rest pose: a definition, immutable and shared between characters.
///
/// It may have several top joints. Names may repeat, as they do in real files; a look-up finds the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    names: Vec<String>,
    parents: Vec<Option<JointId>>,
    /// Each joint with its parent, in order of depth.
    links: Vec<Link>,
    rest: Pose,
    rest_model: ModelPose,
    sockets: Vec<Socket>,
}

impl Skeleton {
    /// The most joints that a skeleton can have.
    pub const MAX_JOINTS: usize = 16_384;

    /// Starts an empty skeleton.
    pub fn builder() -> SkeletonBuilder {
        SkeletonBuilder::default()
    }

    /// A builder that holds this skeleton, to add joints or sockets. Existing ids keep their meaning.
    pub fn to_builder(&self) -> SkeletonBuilder {
        let joints = self.joints().map(|j| (self.name(j).to_owned(), self.parent(j), self.rest.get(j))).collect();
        SkeletonBuilder { joints, sockets: self.sockets.clone() }
    }

    /// The number of joints, at least 1.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a skeleton is never empty")]
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// Every joint, parents before their children.
    pub fn joints(&self) -> impl DoubleEndedIterator<Item = JointId> + ExactSizeIterator + Clone + use<> {
        (0..self.len()).map(JointId::new)
    }

    /// The joint with this name or id, or an error that names it.
    pub fn joint(&self, key: impl JointKey) -> Result<JointId, Error> {
        key.resolve(self)
    }

    /// The first joint with exactly this name.
    pub fn find(&self, name: &str) -> Option<JointId> {
        self.names.iter().position(|n| n == name).map(JointId::new)
    }

    /// The joint's name; empty for a joint that is not in this skeleton.
    pub fn name(&self, joint: JointId) -> &str {
        self.names.get(joint.index()).map_or("", String::as_str)
    }

    /// The joint's parent; `None` at the top.
    #[inline]
    pub fn parent(&self, joint: JointId) -> Option<JointId> {
        self.parents.get(joint.index()).copied().flatten()
    }

    /// The joint's direct children. This scans the skeleton, so keep it to set-up code.
    pub fn children(&self, joint: JointId) -> impl Iterator<Item = JointId> + '_ {
        self.joints().skip(joint.index() + 1).filter(move |&j| self.parent(j) == Some(joint))
    }

    /// The joint's parent, then that one's parent, and so on to the top.
    #[inline]
    pub fn ancestors(&self, joint: JointId) -> impl Iterator<Item = JointId> + '_ {
        std::iter::successors(self.parent(joint), |&j| self.parent(j))
    }

    /// Whether `joint` is `top` or hangs from it at any depth.
    pub fn is_within(&self, joint: JointId, top: JointId) -> bool {
        joint == top || self.ancestors(joint).take_while(|&j| j >= top).any(|j| j == top)
    }

    /// The pose with no animation applied. It need not be the pose in which a mesh was bound.
    #[inline]
    pub fn rest_pose(&self) -> &Pose {
        &self.rest
    }

    /// The rest pose in model space.
    #[inline]
    pub fn rest_model(&self) -> &ModelPose {
        &self.rest_model
    }

    /// Every socket.
    pub fn sockets(&self) -> &[Socket] {
        &self.sockets
    }

    /// The socket with this name, or an error that names it.
    pub fn socket(&self, name: &str) -> Result<&Socket, Error> {
        self.sockets.iter().find(|s| s.name == name).ok_or_else(|| Error::UnknownSocket { name: name.to_owned() })
    }

    /// The longest side of the box around the rest pose, in metres.
    pub(crate) fn size(&self) -> f32 {
        let positions = || self.joints().map(|joint| self.rest_model.position(joint));
        (positions().fold(Vec3::MIN, Vec3::max) - positions().fold(Vec3::MAX, Vec3::min)).max_element()
    }

    /// The error to which a file's clips are stored, in metres: 0.02% of the size, or 0.4 mm for a person.
    pub(crate) fn clip_tolerance(&self) -> f32 {
        let size = self.size();
        2e-4 * if size > 1e-3 { size.min(1e12) } else { 1.0 }
    }

    #[inline]
    pub(crate) fn links(&self) -> &[Link] {
        &self.links
    }
}

/// Collects joints and sockets; [`SkeletonBuilder::build`] checks them.
#[derive(Clone, Debug, Default)]
pub struct SkeletonBuilder {
    joints: Vec<(String, Option<JointId>, Transform)>,
    sockets: Vec<Socket>,
}

impl SkeletonBuilder {
    /// Adds a joint under one added before. `rest` is local to that parent.
    pub fn joint(&mut self, name: impl Into<String>, parent: Option<JointId>, rest: Transform) -> JointId {
        self.joints.push((name.into(), parent, rest));
        JointId::new(self.joints.len() - 1)
    }

    /// Adds a socket. `offset` is local to `joint`.
    pub fn socket(&mut self, name: impl Into<String>, joint: JointId, offset: Transform) {
        self.sockets.push(Socket { name: name.into(), joint, offset });
    }

    /// The skeleton, or an error that names the joint or socket at fault. Rotations are normalised.
    pub fn build(mut self) -> Result<Skeleton, Error> {
        let count = self.joints.len();
        if !(1..=Skeleton::MAX_JOINTS).contains(&count) {
            let why = format!("it has {count} joints, and must have 1 to {}", Skeleton::MAX_JOINTS);
            return Err(Error::invalid("skeleton", why));
        }
        let mut rest = Pose::identity(count);
        let (mut links, mut depths): (Vec<Link>, Vec<u16>) = (Vec::with_capacity(count), vec![0]);
        for (index, (name, parent, transform)) in self.joints.iter().enumerate() {
            let refuse = |why| Err(Error::invalid(format!("joint `{name}`"), why));
            if parent.is_some_and(|p| p.index() >= index) {
                return refuse("its parent must be added before it");
            }
            if !rest.set(JointId::new(index), *transform).is_ok() {
                return refuse("its rest transform is not finite, or its rotation is zero");
            }
            let parent = parent.map_or(0, |p| p.0 + 1);
            links.push(Link { slot: index as u16 + 1, parent });
            depths.push(depths[usize::from(parent)] + 1);
        }
        links.sort_by_key(|link| depths[usize::from(link.slot)]);
        self.check_sockets()?;
        let rest_model = ModelPose::from_links(&links, &rest);
        if let Some(index) = rest_model.matrices().iter().position(|m| !m.is_finite()) {
            let name = &self.joints[index].0;
            return Err(Error::invalid(format!("joint `{name}`"), "the scales above it overflow in model space"));
        }
        let (names, parents) = self.joints.into_iter().map(|(name, parent, _)| (name, parent)).unzip();
        Ok(Skeleton { names, parents, links, rest, rest_model, sockets: self.sockets })
    }

    fn check_sockets(&mut self) -> Result<(), Error> {
        let mut names = std::collections::BTreeSet::new();
        for Socket { name, joint, offset } in &mut self.sockets {
            let refuse = |why| Error::invalid(format!("socket `{name}`"), why);
            if joint.index() >= self.joints.len() {
                return Err(refuse("its joint is not in the skeleton"));
            }
            if !names.insert(name.clone()) {
                return Err(refuse("another socket has this name"));
            }
            *offset = offset.checked().ok_or_else(|| refuse("its offset is not finite, or its rotation is zero"))?;
        }
        Ok(())
    }
}
