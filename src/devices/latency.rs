//! Packets on their way to or from a device.

use std::collections::VecDeque;

use crate::model::Packet;

/// Hands each packet on a fixed number of ticks after it came.
pub struct Delay {
    ticks: u64,
    /// Each with the tick at which it is due.
    packets: VecDeque<(u64, Packet)>,
}

impl Delay {
    pub fn new(ticks: u64) -> Self {
        Self { ticks, packets: VecDeque::new() }
    }

    pub fn is_none(&self) -> bool {
        self.ticks == 0
    }

    pub fn push(&mut self, tick: u64, packet: Packet) {
        self.packets.push_back((tick + self.ticks, packet));
    }

    /// The oldest packet that is due.
    pub fn pop(&mut self, tick: u64) -> Option<Packet> {
        self.packets.pop_front_if(|(due, _)| *due <= tick).map(|(_, packet)| packet)
    }
}
