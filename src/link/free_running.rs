//! An outside program that time does not wait for. It may come late, leave and come back.

use super::connection::Connection;
use super::protocol::{self, Reporter, SMALL_BACKLOG_BYTES};
use super::server::Ticket;
use super::{Clock, Controller, Flow, Turn};
use crate::model::{Digest, Error, Packet, Result};

/// More wait in the socket for the next tick, which slows a talkative program and nothing else.
const LINES_PER_TICK: usize = 256;
/// The longest time between two `clock` packets, for a robot whose sensors are slow.
const CLOCK_PERIOD_S: f64 = 0.1;

pub(super) struct FreeRunning {
    ticket: Ticket,
    program: Option<Program>,
}

struct Program {
    connection: Connection,
    reporter: Reporter,
    next_clock_s: f64,
    /// It has not stopped sending; after that it may still be listening.
    holds_robot: bool,
    was_behind: bool,
}

impl FreeRunning {
    pub fn new(ticket: Ticket) -> Self {
        Self { ticket, program: None }
    }
}

impl Controller for FreeRunning {
    fn sense(&mut self, clock: Clock, readings: &[Packet]) {
        if let Ok(connection) = self.ticket.arrivals.try_recv() {
            let reporter = Reporter::default();
            self.program =
                Some(Program { connection, reporter, next_clock_s: 0.0, holds_robot: true, was_behind: false });
        }
        let Some(program) = &mut self.program else { return };
        program.reporter.note(readings);
        let is_due = !readings.is_empty() || clock.time_s >= program.next_clock_s;
        if clock.is_last || (is_due && program.connection.backlog() < SMALL_BACKLOG_BYTES) {
            program.reporter.report(&mut program.connection, clock);
            program.next_clock_s = clock.time_s + CLOCK_PERIOD_S;
        }
    }

    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        let Some(Program { connection, holds_robot, was_behind, .. }) = &mut self.program else { return Ok(Flow::Go) };
        let mut has_run_dry = false;
        for _ in 0..LINES_PER_TICK {
            match connection.next_packet() {
                // A `step` is ignored, so that a program written for lockstep runs unchanged.
                Some(line) => drop(protocol::obey(line, connection, turn)),
                None if std::mem::replace(&mut has_run_dry, true) => break,
                None => connection.receive(),
            }
        }
        connection.flush();
        let (time_s, timeout) = (turn.clock().time_s, self.ticket.shared.timeout);
        let mut warn =
            |what: &str| turn.warn(format!("robot {}: at {time_s:.3} s the program {what}", turn.robot().name));
        if connection.backlog() >= SMALL_BACKLOG_BYTES && !std::mem::replace(was_behind, true) {
            warn("is not keeping up with its readings, so some are not sent");
        }
        // Readings stop at the small backlog; only error replies, or one large image, go past it.
        let is_stuck = connection.stalled_for() > timeout || connection.backlog() > 64 * SMALL_BACKLOG_BYTES;
        let is_gone = is_stuck || (connection.is_drained() && connection.is_deaf());
        if (is_stuck || connection.is_drained()) && std::mem::take(holds_robot) {
            self.ticket.vacate();
        }
        if is_gone {
            let what = if is_stuck { "had stopped reading, and was disconnected" } else { "left" };
            warn(&format!("{what}; its last commands hold until another connects"));
            connection.dismiss(&Error::new("the replies were not read"));
            self.program = None;
        }
        Ok(Flow::Go)
    }

    fn end(&mut self, score: f64, digest: Digest) {
        if let Some(program) = &mut self.program {
            protocol::end(&mut program.connection, score, digest);
        }
    }
}

impl Drop for FreeRunning {
    fn drop(&mut self) {
        if let Some(program) = self.program.take() {
            // Time never waited for this program, and Ctrl-C must not either.
            program.connection.close(std::time::Duration::from_secs(1));
        }
    }
}
