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

/// Fills `rows`, which has a value for each method in each frame.
pub fn decode(methods: &[Method], planes: &mut [&[u8]], rows: &mut [Bits]) -> Result<()> {
    let Some(frames) = rows.len().checked_div(methods.len()) else { return Ok(()) };
    let constant =
        |method: &Method| if let Method::Constant(bits) = method { Some(Wrapping(*bits as u32)) } else { None };
    let constants: Vec<_> = methods.iter().map(|method| constant(method).unwrap_or_default()).collect();
    rows.chunks_exact_mut(methods.len()).for_each(|row| row.copy_from_slice(&constants));

    let moving: Vec<usize> = (0..methods.len()).filter(|&channel| constant(&methods[channel]).is_none()).collect();
    let mut columns = vec![Wrapping(0); BLOCK * stride(frames)];
    for block in moving.chunks(BLOCK) {
        let mut points = [0; BLOCK];
        for (lane, (&channel, column)) in block.iter().zip(columns.chunks_exact_mut(stride(frames))).enumerate() {
            column::decode(methods[channel], planes, &mut column[..frames])?;
            if let Method::Curve { points: own } = methods[channel] {
                points[lane] = own.into();
            }
        }
        let mut lanes = Lanes::new(points);
        let columns: [&[Bits]; BLOCK] = std::array::from_fn(|lane| &columns[lane * stride(frames)..][..frames]);
        for (frame, row) in (0..frames).zip(rows.chunks_exact_mut(methods.len())) {
            let mut values = std::array::from_fn(|lane| columns[lane][frame]);
            lanes.restore(&mut values);
            block.iter().zip(values).for_each(|(&channel, bits)| row[channel] = bits);
        }
    }
    Ok(())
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
