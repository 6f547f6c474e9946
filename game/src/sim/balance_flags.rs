//! The flags of the lab's station `balance`, which a build that does not draw reads too.

/// What the command line says to the station.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BalanceFlags {
    /// The change of the whole body's velocity, in m/s.
    pub push: Option<f32>,
    /// In degrees from ahead toward its left.
    pub toward: Option<f32>,
    pub assist: Option<f32>,
    pub scene: Option<String>,
    pub creature: Option<String>,
}
