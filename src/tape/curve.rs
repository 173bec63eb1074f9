//! Predicts a `float32` channel by extending the polynomial through its last values. Unlike
//! differences of the bits, this is not thrown by a change of exponent or sign. It only adds and
//! subtracts, which IEEE 754 makes the same on every platform.

use std::num::Wrapping;

use super::column::ordered;

/// The most values that a prediction looks back on.
pub const MOST_POINTS: usize = 5;

type Bits = Wrapping<u32>;

/// The last value and its differences of rising order.
type Table = [f32; MOST_POINTS];

fn advance(table: Table, value: f32) -> Table {
    let mut next = [value; MOST_POINTS];
    for order in 1..MOST_POINTS {
        next[order] = next[order - 1] - table[order - 1];
    }
    next
}

/// The next value as an ordered integer. It has no branch, so that loops over it use vector instructions.
fn predict(table: Table, points: u32) -> Bits {
    let term = |order: usize| if (order as u32) < points { table[order] } else { 0.0 };
    let sum = term(0) + (term(1) + (term(2) + (term(3) + term(4))));
    // A NaN's bits are the one thing here that differs between processors.
    ordered(Wrapping(if sum.is_nan() { 0 } else { sum.to_bits() }))
}

/// How far the last value of `window` is from what the others predict.
#[inline(always)]
pub fn residual(window: &[Bits; MOST_POINTS + 1], points: u32) -> Bits {
    let [history @ .., value] = window;
    let table = history.iter().fold([0.0; MOST_POINTS], |table, bits| advance(table, f32::from_bits(bits.0)));
    ordered(*value) - predict(table, points)
}

/// Replaces a column by its residuals. Before the first value, the channel is taken to have been still.
pub fn subtract(column: &mut [Bits], points: u32) {
    let padded = [&[column[0]; MOST_POINTS], &*column].concat();
    for (value, window) in column.iter_mut().zip(padded.array_windows()) {
        *value = residual(window, points);
    }
    column[0] = ordered(padded[0]);
}

/// Restores several channels side by side, since each value of one must wait for the last.
pub struct Lanes<const N: usize> {
    /// 0 for a channel of another method, which passes through.
    points: [u32; N],
    tables: [[f32; N]; MOST_POINTS],
    has_started: bool,
}

impl<const N: usize> Lanes<N> {
    pub fn new(points: [u32; N]) -> Self {
        Self { points, tables: [[0.0; N]; MOST_POINTS], has_started: false }
    }

    /// Turns one frame's residuals into its values.
    pub fn restore(&mut self, frame: &mut [Bits; N]) {
        for (lane, bits) in frame.iter_mut().enumerate() {
            let value = ordered(*bits + predict(self.table(lane), self.points[lane]));
            *bits = if self.points[lane] > 0 { value } else { *bits };
        }
        self.remember(frame);
        if !std::mem::replace(&mut self.has_started, true) {
            (1..MOST_POINTS).for_each(|_| self.remember(frame));
        }
    }

    #[inline(always)]
    fn remember(&mut self, frame: &[Bits; N]) {
        for (lane, bits) in frame.iter().enumerate() {
            let next = advance(self.table(lane), f32::from_bits(bits.0));
            (0..MOST_POINTS).for_each(|order| self.tables[order][lane] = next[order]);
        }
    }

    #[inline(always)]
    fn table(&self, lane: usize) -> Table {
        std::array::from_fn(|order| self.tables[order][lane])
    }
}
