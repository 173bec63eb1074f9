//! The stream that a collector has gathered, read back from its spool.

use super::tracks::Tracks;
use crate::model::{Event, Extent, Header, Result, Source};

pub struct Spooled {
    pub header: Header,
    /// False if the file was cut short or damaged.
    pub is_complete: bool,
    /// For resampling: an object moves on between its own poses, instead of waiting at the others' times.
    pub(super) is_interpolated: bool,
    tracks: Tracks,
    extent: Extent,
    /// The times of the samples that can be sought.
    seek_times: Vec<f64>,
    next_gap: usize,
    channels: Vec<[f32; 10]>,
    missing: Vec<bool>,
}

impl Spooled {
    pub(super) fn new(header: Header, tracks: Tracks, extent: Extent, seek_times: Vec<f64>) -> Result<Self> {
        let channels = vec![[0.0; 10]; tracks.tracks.len()];
        let mut stream = Self {
            header,
            is_complete: true,
            is_interpolated: false,
            missing: vec![false; if tracks.may_miss { channels.len() } else { 0 }],
            tracks,
            extent,
            seek_times,
            next_gap: 0,
            channels,
        };
        stream.seek(f64::NEG_INFINITY).map(|()| stream)
    }
}

impl Source for Spooled {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if let Some(&after_s) = self.tracks.gaps_after_s.get(self.next_gap)
            && self.tracks.next_s().is_some_and(|next_s| next_s > after_s)
        {
            self.next_gap += 1;
            return Ok(Some(Event::Gap));
        }
        let time_s = self.tracks.advance(|index, track| self.channels[index] = track.known.transform.channels())?;
        let Some(time_s) = time_s else { return Ok(None) };
        if self.is_interpolated {
            for (channels, track) in self.channels.iter_mut().zip(&self.tracks.tracks) {
                if let Some(transform) = track.between(time_s, &self.tracks.gaps_after_s) {
                    *channels = transform.channels();
                }
            }
        }
        for (is_missing, track) in self.missing.iter_mut().zip(&self.tracks.tracks) {
            *is_missing = track.is_missing(time_s);
        }
        Ok(Some(Event::poses(time_s, self.channels.as_flattened(), &self.missing)))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn is_ordered(&self) -> bool {
        self.seek_times.is_sorted()
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        let before = &self.seek_times[..self.seek_times.partition_point(|&seek_s| seek_s <= time_s)];
        let found_s = before.last().copied().unwrap_or(f64::NEG_INFINITY);
        self.tracks.go_to(found_s)?;
        self.next_gap = self.tracks.gaps_after_s.partition_point(|&after_s| after_s < found_s);
        for (channels, track) in self.channels.iter_mut().zip(&self.tracks.tracks) {
            *channels = track.known.transform.channels();
        }
        Ok(())
    }
}
