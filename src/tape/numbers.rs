//! Turns a chunk's integer or `double64` samples into coded columns and back.

use std::num::Wrapping;

use super::column::{self, Method};
use crate::model::{ChannelFormat, Result};

/// How the values of a stream that is stored this way lie in a sample.
#[derive(Debug, Clone, Copy)]
pub struct Numbers {
    channels: usize,
    pub width: usize,
    is_double: bool,
}

impl Numbers {
    /// `None` for `float32` and strings, which have sections of their own.
    pub fn of(format: ChannelFormat, channels: usize) -> Option<Self> {
        let width = format.width().filter(|_| format != ChannelFormat::Float32 && channels > 0)?;
        Some(Self { channels, width, is_double: format == ChannelFormat::Double64 })
    }

    /// Appends the residuals to `planes`, and returns each channel's method; none if there is no sample.
    pub fn encode(self, samples: &[u8], planes: &mut [Vec<u8>; 8]) -> Vec<Method> {
        let (mut column, mut methods) = (Vec::new(), Vec::new());
        for channel in (0..self.channels).filter(|_| !samples.is_empty()) {
            let values = samples.chunks_exact(self.channels * self.width).map(|row| &row[channel * self.width..]);
            column.clear();
            column.extend(values.map(|value| sign_extended(&value[..self.width])));
            methods.push(match self.is_double {
                true => column::encode_doubles(&mut column, planes),
                false => column::encode_integers(&mut column, planes),
            });
        }
        methods
    }

    /// Replaces `samples` with the chunk's.
    pub fn decode(self, methods: &[Method], planes: &mut [&[u8]], frames: usize, samples: &mut Vec<u8>) -> Result<()> {
        let mut column = vec![Wrapping(0u64); frames];
        samples.resize(frames * self.channels * self.width, 0);
        for (channel, &method) in methods.iter().enumerate() {
            column::decode(method, planes, &mut column)?;
            for (row, value) in samples.chunks_exact_mut(self.channels * self.width).zip(&column) {
                row[channel * self.width..][..self.width].copy_from_slice(&value.0.to_le_bytes()[..self.width]);
            }
        }
        Ok(())
    }
}

fn sign_extended(value: &[u8]) -> Wrapping<u64> {
    let mut bytes = [if value[value.len() - 1] >= 0x80 { 0xff } else { 0 }; 8];
    bytes[..value.len()].copy_from_slice(value);
    Wrapping(u64::from_le_bytes(bytes))
}
