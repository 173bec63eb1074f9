//! Takes an animation frame by frame and gives it back track by track, as glTF stores it, through
//! a temporary file.

use std::io::Write;
use std::ops::Range;

use crate::io::spool::Spool;
use crate::model::Result;

/// The values turned round at once.
const BLOCK_VALUES: usize = 2 << 20;

/// A row is a time, then ten values per object. A span of it is one track.
#[derive(Default)]
pub struct Keys {
    pub count: usize,
    pub first: Vec<f32>,
    /// For each value of a row, whether it ever differs from the first.
    changes: Vec<bool>,
    block: Vec<f32>,
    /// The rows in each block spooled. Within a block, each track is in one piece.
    blocks: Vec<usize>,
    spool: Spool,
}

impl Keys {
    pub fn push(&mut self, row: &[f32]) -> Result<()> {
        if self.count == 0 {
            (self.first, self.changes) = (row.to_vec(), vec![false; row.len()]);
        }
        self.count += 1;
        for ((changes, first), value) in self.changes.iter_mut().zip(&self.first).zip(row) {
            *changes |= first != value;
        }
        self.block.extend_from_slice(row);
        if self.block.len() + row.len() > BLOCK_VALUES { self.end() } else { Ok(()) }
    }

    /// Spools what is still held.
    pub fn end(&mut self) -> Result<()> {
        if self.block.is_empty() {
            return Ok(());
        }
        let mut turned = Vec::with_capacity(self.block.len());
        for span in self.spans() {
            self.block.chunks(self.first.len()).for_each(|row| turned.extend_from_slice(&row[span.clone()]));
        }
        self.blocks.push(self.block.len() / self.first.len());
        self.block.clear();
        self.spool.append(&turned).map(drop)
    }

    fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let parts = (1..self.first.len()).step_by(10).flat_map(|at| [at..at + 3, at + 3..at + 7, at + 7..at + 10]);
        std::iter::once(0..1).chain(parts)
    }

    /// The times and the tracks that change; nothing if no track does.
    pub fn moving_spans(&self) -> Vec<Range<usize>> {
        let is_moving =
            |span: &Range<usize>| self.changes.get(span.clone()).is_some_and(|changes| changes.contains(&true));
        let spans: Vec<_> = self.spans().filter(is_moving).collect();
        if spans.len() > 1 { spans } else { Vec::new() }
    }

    pub fn copy(&mut self, span: Range<usize>, out: &mut impl Write) -> Result<()> {
        let (mut block_start, mut bytes) = (0, Vec::new());
        for &rows in &self.blocks {
            bytes.resize(rows * span.len() * 4, 0);
            self.spool.read_at(block_start + (rows * span.start * 4) as u64, &mut bytes)?;
            out.write_all(&bytes)?;
            block_start += (rows * self.first.len() * 4) as u64;
        }
        Ok(())
    }
}
