//! Which seeds a run covers.

use std::ops::Range;
use std::str::FromStr;

/// Evenly spaced seeds: a range, or a shard of one. It parses from `0..1000`.
#[derive(Debug, Clone, Copy)]
pub struct Seeds {
    first: u64,
    stride: u64,
    count: u64,
}

/// One of N parts of a run, counted from 1. It parses from `2/4`.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    index: u64,
    parts: u64,
}

impl From<Range<u64>> for Seeds {
    fn from(range: Range<u64>) -> Self {
        Self { first: range.start, stride: 1, count: range.end.saturating_sub(range.start) }
    }
}

impl Seeds {
    /// How many there are.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Those after the first `done`.
    #[must_use]
    pub fn skip(self, done: u64) -> Self {
        Self { first: self.get(done).unwrap_or(0), count: self.count.saturating_sub(done), ..self }
    }

    pub(super) fn get(self, index: u64) -> Option<u64> {
        (index < self.count).then(|| self.first + index * self.stride)
    }

    pub(super) fn contains(self, seed: u64) -> bool {
        seed.checked_sub(self.first).is_some_and(|offset| self.get(offset / self.stride) == Some(seed))
    }

    /// Every Nth seed, so that a longer range only adds to the end of each shard.
    pub fn shard(self, Shard { index, parts }: Shard) -> Self {
        let count = self.count.saturating_sub(index - 1).div_ceil(parts);
        Self { first: self.get(index - 1).unwrap_or(0), stride: self.stride * parts, count }
    }
}

fn pair(text: &str, separator: &str) -> Option<(u64, u64)> {
    let (left, right) = text.split_once(separator)?;
    left.trim().parse().ok().zip(right.trim().parse().ok())
}

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match pair(text, "..") {
            Some((first, end)) if first < end => Ok((first..end).into()),
            Some(_) => Err("this holds no seed, since the end is excluded: 7..8 is seed 7"),
            None => Err("expected two whole numbers, like 0..1000"),
        }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = pair(text, "/").filter(|(index, parts)| (1..=*parts).contains(index));
        shard.map(|(index, parts)| Self { index, parts }).ok_or("expected I/N with I from 1 to N, like 2/4")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(seeds: &str, shard: &str) -> Vec<u64> {
        let seeds = seeds.parse::<Seeds>().unwrap().shard(shard.parse().unwrap());
        (0..).map_while(|index| seeds.get(index)).collect()
    }

    #[test]
    fn shards_deal_the_seeds_out_in_turn() {
        assert_eq!(["1/3", "2/3", "3/3"].map(|shard| list("10..17", shard)), [&[10, 13, 16][..], &[11, 14], &[12, 15]]);
        assert!(list("0..2", "3/3").is_empty());
        assert_eq!(list("18446744073709551613..18446744073709551615", "2/18446744073709551615"), [u64::MAX - 1]);
    }
}
