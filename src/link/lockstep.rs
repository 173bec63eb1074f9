//! An outside program that time waits for.
//!
//! Its lines are read only up to the next `step`, and only once its tick has come. So each applies
//! at a tick that the text alone decides, however early or late it arrives.

use std::time::{Duration, Instant};

use super::connection::Connection;
use super::protocol::{self, Reporter};
use super::server::Ticket;
use super::{Clock, Controller, Flow, Turn};
use crate::model::limits::{STEP_BYTES, STEP_LINES};
use crate::model::{Digest, Error, Object, Packet, Result, Transform};

/// What a program that sends ahead may leave unread before time waits for it.
const BACKLOG_BYTES: usize = 64 << 20;

pub(super) struct Lockstep {
    ticket: Ticket,
    reporter: Reporter,
    connection: Option<Connection>,
    /// The tick that the program has asked for.
    due: u64,
    wait: Option<Wait>,
    is_lost: bool,
}

/// A wait for the next `step`.
struct Wait {
    since: Instant,
    lines: u64,
    first_byte: u64,
}

impl Lockstep {
    pub fn new(ticket: Ticket) -> Self {
        Self { ticket, reporter: Reporter::default(), connection: None, due: 0, wait: None, is_lost: false }
    }

    /// Reads on towards the next `step`. An error is why the program has dropped out.
    fn listen(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        let timeout = self.ticket.shared.timeout;
        let first_byte = self.connection.as_ref().map_or(0, Connection::consumed);
        let wait = self.wait.get_or_insert_with(|| Wait { since: Instant::now(), lines: 0, first_byte });
        let Some(connection) = &mut self.connection else {
            self.connection = self.ticket.arrivals.recv_timeout(Duration::from_millis(20)).ok();
            if self.connection.is_some() {
                self.wait = None;
            } else if wait.since.elapsed() > timeout {
                return Err(self.ticket.shared.absence());
            }
            return Ok(Flow::Wait);
        };
        let clock = turn.clock();
        let fault =
            |what: String| Error::new(format!("at tick {} ({:.3} s) the program {what}", clock.tick, clock.time_s));
        let late = |what: &str| {
            fault(format!("{what} for {} s", timeout.as_secs_f64()))
                .with_help("if it is only slow, raise --link-timeout (0 waits for ever)")
        };
        if connection.backlog() > BACKLOG_BYTES {
            connection.pause();
            connection.flush();
            wait.since = Instant::now();
            return if connection.stalled_for() > timeout { Err(late("read no reply")) } else { Ok(Flow::Wait) };
        }
        for has_waited in [false, true] {
            while let Some(line) = connection.next_packet() {
                let step = protocol::obey(line, connection, turn);
                self.reporter.wants_truth = step.as_ref().is_some_and(|step| step.wants_truth);
                match step.map(|step| step.ticks) {
                    Some(0) => self.reporter.report(connection, clock),
                    Some(ticks) => {
                        (self.due, self.wait) = (clock.tick.saturating_add(ticks), None);
                        connection.flush();
                        return Ok(Flow::Go);
                    }
                    None => {}
                }
                wait.lines += 1;
                if wait.lines > STEP_LINES || connection.consumed() - wait.first_byte > STEP_BYTES {
                    let limit = format!("{STEP_LINES} lines or {} MiB", STEP_BYTES >> 20);
                    return Err(fault(format!("went above the limit of {limit} between two steps")));
                }
            }
            if connection.is_drained() {
                return Err(fault("closed the connection".into())
                    .with_help("keep stepping until `end` arrives, or shorten the match with --duration"));
            } else if !has_waited {
                connection.wait();
            }
        }
        if wait.since.elapsed() > timeout { Err(late("sent no step")) } else { Ok(Flow::Wait) }
    }
}

impl Controller for Lockstep {
    fn see(&mut self, clock: Clock, objects: &dyn Fn() -> Vec<Object>, transforms: &[Transform]) {
        if clock.tick == self.due || clock.is_last {
            self.reporter.truth.see(objects, transforms);
        }
    }

    fn sense(&mut self, clock: Clock, readings: &[Packet]) {
        if self.is_lost {
            return;
        }
        self.reporter.note(readings);
        if let Some(connection) = self.connection.as_mut().filter(|_| clock.tick == self.due || clock.is_last) {
            self.reporter.report(connection, clock);
        }
    }

    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        if self.is_lost || turn.clock().tick < self.due {
            return Ok(Flow::Go);
        }
        let flow = self.listen(turn);
        self.ticket.set_awaited(self.wait.as_ref().map(|wait| wait.since));
        flow.or_else(|error| {
            // With nobody there at all, there is no match worth keeping.
            if !self.ticket.shared.had_visitor() {
                return Err(error);
            }
            // Otherwise it is played out, so that its recording is whole and can be verified.
            if let Some(mut connection) = self.connection.take() {
                connection.dismiss(&error);
            }
            turn.warn(format!("robot {} has lost its program, and keeps its last commands", turn.robot().name));
            self.is_lost = true;
            self.ticket.fail(error);
            Ok(Flow::Go)
        })
    }

    fn end(&mut self, score: f64, digest: Digest) {
        if let Some(connection) = &mut self.connection {
            protocol::end(connection, score, digest);
        }
    }
}

impl Drop for Lockstep {
    // Here and not in `end`, so that one slow program does not hold up the others' `end`.
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            connection.close(self.ticket.shared.timeout);
        }
    }
}
