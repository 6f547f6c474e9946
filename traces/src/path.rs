//! Turns a function of time into pieces of steady motion.

use glam::Vec3;
use smallvec::SmallVec;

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

/// Up to this many half spans become one piece, if that passes every sample within this fraction of the error.
const MOST_JOINED: usize = 8;
const JOINED: f32 = 0.25;

/// Follows `function` from `start` to `end` for points within `reach` of its origin, and gives `emit` the pieces in
/// order. `emit` returns whether to go on. The result says whether the function jumped.
pub(crate) fn follow(
    function: &mut dyn FnMut(f32) -> Placement,
    (start, end): (f32, f32),
    reach: f32,
    fit: Fit,
    emit: &mut dyn FnMut(Piece) -> bool,
) -> Result<bool, Status> {
    let first = (start, function(start).checked()?);
    // Far from the world's origin, positions are too coarse to fit closely.
    let error = fit.error.max(1.5 * f32::EPSILON * first.1.position.length());
    let mut follower = Follower { function, reach, error, emit, jumped: false };
    let halves = 2 * ((end - start) * fit.rate - 1e-3).ceil().max(1.0) as usize;
    let time = |half: usize| if half == halves { end } else { start + (end - start) * (half as f32 / halves as f32) };
    let mut known: SmallVec<[Sample; MOST_JOINED]> = SmallVec::new();
    if (4..=MOST_JOINED).contains(&halves) {
        for half in 1..=halves {
            known.push(follower.sample(time(half))?);
        }
        let whole = arc(first, known[halves - 1]);
        if known[..halves - 1].iter().all(|&sample| follower.miss(&whole, sample) <= JOINED * error) {
            (follower.emit)(whole);
            return Ok(false);
        }
    }
    let mut from = first;
    for half in (1..halves).step_by(2) {
        let mut sample =
            |half: usize| known.get(half - 1).map_or_else(|| follower.sample(time(half)), |known| Ok(*known));
        let (middle, to) = (sample(half)?, sample(half + 1)?);
        if !follower.span_through(from, middle, to)? {
            break;
        }
        from = to;
    }
    Ok(follower.jumped)
}

/// A time, and the function's placement then.
type Sample = (f32, Placement);

#[inline]
fn arc(from: Sample, to: Sample) -> Piece {
    Piece::new(from.1, to.1, from.0, to.0, true)
}

struct Follower<'a> {
    function: &'a mut dyn FnMut(f32) -> Placement,
    reach: f32,
    error: f32,
    emit: &'a mut dyn FnMut(Piece) -> bool,
    jumped: bool,
}

impl Follower<'_> {
    #[inline]
    fn sample(&mut self, time: f32) -> Result<Sample, Status> {
        Ok((time, (self.function)(time).checked()?))
    }

    /// How far `piece` is from a sample, at most, in metres.
    #[inline]
    fn miss(&self, piece: &Piece, (time, placement): Sample) -> f32 {
        let guess = piece.at(time);
        let turn = (guess.rotation * placement.rotation.conjugate()).xyz().length();
        (placement.position - piece.motion.from.position).distance(Vec3::from(guess.offset)) + 2.0 * turn * self.reach
    }

    fn span(&mut self, from: Sample, to: Sample) -> Result<bool, Status> {
        let middle = self.sample(0.5 * (from.0 + to.0))?;
        self.span_through(from, middle, to)
    }

    fn span_through(&mut self, from: Sample, middle: Sample, to: Sample) -> Result<bool, Status> {
        let (time, error) = (middle.0, self.miss(&arc(from, to), middle));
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
}
