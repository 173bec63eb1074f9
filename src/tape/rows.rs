//! Turns a chunk's `float32` rows into coded columns and back. Most channels are constant, and
//! those are never moved out of their rows.

use std::num::Wrapping;

use super::column::{self, Method};
use super::curve::Lanes;
use crate::model::Result;

/// Channels moved between rows and columns together: few enough to stay in the cache.
const BLOCK: usize = 16;

type Bits = Wrapping<u32>;

/// Appends the residuals to `planes`, and returns each channel's method; none if there is no row.
pub fn encode(rows: &[Bits], channels: usize, planes: &mut [Vec<u8>; 4]) -> Vec<Method> {
    let Some(first) = rows.get(..channels).filter(|_| channels > 0) else { return Vec::new() };
    let mut changes = vec![Wrapping(0); channels];
    for row in rows.chunks_exact(channels) {
        changes.iter_mut().zip(row.iter().zip(first)).for_each(|(change, (bits, first))| *change |= bits ^ first);
    }
    let moving: Vec<usize> = (0..channels).filter(|&channel| changes[channel].0 != 0).collect();
    let frames = rows.len() / channels;
    planes.iter_mut().for_each(|plane| plane.reserve(moving.len() * frames));

    let mut methods: Vec<_> = first.iter().map(|bits| Method::Constant(bits.0.into())).collect();
    let mut columns = vec![Wrapping(0); BLOCK * stride(frames)];
    for block in moving.chunks(BLOCK) {
        for (frame, row) in rows.chunks_exact(channels).enumerate() {
            for (lane, &channel) in block.iter().enumerate() {
                columns[lane * stride(frames) + frame] = row[channel];
            }
        }
        for (&channel, column) in block.iter().zip(columns.chunks_exact_mut(stride(frames))) {
            methods[channel] = column::encode_channel(&mut column[..frames], planes);
        }
    }
    methods
}

/// Gives a chunk's rows back one at a time, in one row that stays in the cache.
#[derive(Default)]
pub struct Restorer {
    row: Vec<Bits>,
    moving: Vec<usize>,
    /// One for each block of moving channels.
    lanes: Vec<Lanes<BLOCK>>,
    /// Each frame's blocks, one frame after the other, and the next to restore.
    residuals: Vec<[Bits; BLOCK]>,
    next: usize,
    columns: Vec<Bits>,
}

impl Restorer {
    /// Takes a chunk's channels from the front of `planes`.
    pub fn load(&mut self, methods: &[Method], planes: &mut [&[u8]], frames: usize) -> Result<()> {
        let constant = |method: Method| if let Method::Constant(bits) = method { Some(bits as u32) } else { None };
        self.row = methods.iter().map(|&method| Wrapping(constant(method).unwrap_or_default())).collect();
        self.moving = (0..methods.len()).filter(|&channel| constant(methods[channel]).is_none()).collect();
        let blocks = self.moving.len().div_ceil(BLOCK);
        self.residuals.resize(frames * blocks, Default::default());
        self.columns.resize(BLOCK * stride(frames), Wrapping(0));
        self.lanes.clear();
        self.next = 0;
        for (index, block) in self.moving.chunks(BLOCK).enumerate() {
            let mut points = [0; BLOCK];
            let columns = self.columns.chunks_exact_mut(stride(frames));
            for ((&channel, column), points) in block.iter().zip(columns).zip(&mut points) {
                column::decode(methods[channel], planes, &mut column[..frames])?;
                if let Method::Curve { points: own } = methods[channel] {
                    *points = own.into();
                }
            }
            self.lanes.push(Lanes::new(points));
            let columns: [&[Bits]; BLOCK] =
                std::array::from_fn(|lane| &self.columns[lane * stride(frames)..][..frames]);
            for (frame, residuals) in (0..frames).zip(self.residuals.chunks_exact_mut(blocks)) {
                residuals[index] = std::array::from_fn(|lane| columns[lane][frame]);
            }
        }
        Ok(())
    }

    /// Call it once for each frame.
    pub fn next_row(&mut self) -> &[f32] {
        let residuals = &mut self.residuals[self.next..][..self.lanes.len()];
        self.next += residuals.len();
        self.lanes.iter_mut().zip(&mut *residuals).for_each(|(lanes, block)| lanes.restore(block));
        self.moving.iter().zip(residuals.as_flattened()).for_each(|(&channel, &bits)| self.row[channel] = bits);
        bytemuck::cast_slice(&self.row)
    }
}

/// Columns lie a cache line further apart than their length, which is often a power of two and
/// would put them all in one set of the cache.
fn stride(frames: usize) -> usize {
    frames + 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_zeros_are_not_one_constant() {
        let rows = [1.0f32, 0.0, 1.0, -0.0].map(|value| Wrapping(value.to_bits()));
        let methods = encode(&rows, 2, &mut Default::default());
        assert!(matches!(methods[..], [Method::Constant(0x3f80_0000), Method::Bits { .. }]), "{methods:?}");
    }
}
