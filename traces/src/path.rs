//! Turns a function of time into pieces of steady motion.

use glam::{Vec3, Vec3A};

use crate::grid::Bounds;
use crate::piece::Piece;
use crate::placement::Checked;
use crate::{Placement, Status};

/// How closely a function is followed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    /// Spans a second, before any is halved.
    pub rate: f32,
    /// A span is halved until the arc between its ends passes this near the function at its middle, in metres.
    pub error: f32,
}

impl Fit {
    pub const TRACE: Self = Self { rate: 120.0, error: 2e-4 };
    pub const PREDICT: Self = Self { rate: 30.0, error: 4e-3 };
}

/// Spans are not halved below this, in seconds.
const SHORTEST: f32 = 4e-5;
/// A shortest span that still errs by this much, in metres, holds a jump and is not swept.
const JUMP: f32 = 5e-3;

/// Follows `function` from `start` to `end` for points within `reach` of its origin, and gives `emit` the pieces in
/// order. `emit` returns whether to go on. The result says whether the function jumped.
pub(crate) fn follow(
    function: &mut dyn FnMut(f32) -> Placement,
    (start, end): (f32, f32),
    reach: f32,
    fit: Fit,
    emit: &mut dyn FnMut(Piece) -> bool,
) -> Result<bool, Status> {
    let mut from = (start, function(start).checked()?);
    // Far from the world's origin, positions are too coarse to fit closely.
    let error = fit.error.max(1.5 * f32::EPSILON * from.1.position.length());
    let mut follower = Follower { function, reach, error, emit, jumped: false };
    let spans = ((end - start) * fit.rate - 1e-3).ceil().max(1.0) as u32;
    for span in 1..=spans {
        let time = if span == spans { end } else { start + (end - start) * (span as f32 / spans as f32) };
        let to = (time, (follower.function)(time).checked()?);
        if !follower.span(from, to)? {
            break;
        }
        from = to;
    }
    Ok(follower.jumped)
}

struct Follower<'a> {
    function: &'a mut dyn FnMut(f32) -> Placement,
    reach: f32,
    error: f32,
    emit: &'a mut dyn FnMut(Piece) -> bool,
    jumped: bool,
}

impl Follower<'_> {
    fn span(&mut self, from: (f32, Placement), to: (f32, Placement)) -> Result<bool, Status> {
        let arc = |a: (f32, Placement), b: (f32, Placement)| Piece::new(a.1, b.1, a.0, b.0, true);
        let time = 0.5 * (from.0 + to.0);
        let middle = (time, (self.function)(time).checked()?);
        let guess = arc(from, to).at(time);
        let turn = (guess.rotation * middle.1.rotation.conjugate()).xyz().length();
        let shift = (middle.1.position - from.1.position).distance(Vec3::from(guess.offset));
        let error = shift + 2.0 * turn * self.reach;
        Ok(if error > self.error && to.0 - from.0 > SHORTEST {
            self.span(from, middle)? && self.span(middle, to)?
        } else if error > JUMP.max(self.error) {
            self.jumped = true;
            (self.emit)(Piece::still(from.1, from.0, time)) && (self.emit)(Piece::still(to.1, time, to.0))
        } else {
            (self.emit)(arc(from, middle)) && (self.emit)(arc(middle, to))
        })
    }
}

/// One or more pieces that follow each other in time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path<'a> {
    pub pieces: &'a [Piece],
    /// No point of the shape on this path moves faster. Infinite if the path jumps.
    pub top_speed: f32,
}

impl<'a> Path<'a> {
    #[inline(always)]
    pub fn new(pieces: &'a [Piece], reach: f32, jumps: bool) -> Self {
        let slowest = if jumps { f32::INFINITY } else { 0.0 };
        Self { pieces, top_speed: pieces.iter().fold(slowest, |top, piece| top.max(piece.top_speed(reach))) }
    }

    /// Drops the pieces that are over by `time`, and gives the one that holds it.
    #[inline(always)]
    pub fn seek(&mut self, time: f32) -> &'a Piece {
        while self.pieces.len() > 1 && self.pieces[0].end <= time {
            self.pieces = &self.pieces[1..];
        }
        &self.pieces[0]
    }

    /// A box around all places that a ball, given in local space, passes through.
    #[inline]
    pub fn bounds(&self, center: Vec3A, radius: f32) -> Bounds {
        let reach = center.length();
        self.pieces.iter().fold(Bounds::EMPTY, |bounds, piece| {
            let span = piece.end - piece.start;
            let travel = span * piece.top_speed(reach);
            // A ball about the middle of the way is half as loose, which only pays on a long one.
            bounds.union(if travel < 0.1 {
                Bounds::ball(piece.first_place(center), radius + travel)
            } else {
                let middle = piece.at(piece.start + 0.5 * span);
                Bounds::ball(piece.origin + middle.offset + middle.rotation * center, radius + 0.5 * travel)
            })
        })
    }
}
