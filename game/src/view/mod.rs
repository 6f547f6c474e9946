//! The parts from which a screen makes its [`Scene`] and HUD. They only read the simulation, and know nothing of wgpu.

mod camera;
mod detail;
mod effects;
mod figure;
mod gear;
pub mod hud;
mod mesh;
mod outfit;
mod posed;
mod scene;
mod scenery;
mod stage;

pub use camera::Orbit;
pub use effects::Bursts;
pub use figure::{FigureLook, TEAM_COLORS};
pub use gear::ItemLook;
pub use mesh::{Color, Mesh, Vertex};
pub use outfit::Outfit;
pub use posed::Figure;
pub use scene::{Finish, Glow, GlowVertex, Instance, Scene, Viewpoint};
pub use scenery::Scenery;
pub use stage::{Stage, paint};
