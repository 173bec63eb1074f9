//! Random streams that depend on the seed and a name, and on nothing else.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// A stream of random numbers, the same on every platform.
#[derive(Debug, Clone)]
pub struct Random(Pcg32);

impl Random {
    pub(crate) fn new(seed: u64, name: &str) -> Self {
        let hash = blake3::Hasher::new().update(&seed.to_le_bytes()).update(name.as_bytes()).finalize();
        let words = hash.as_bytes().as_chunks().0;
        Self(Pcg32::new(u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1])))
    }

    /// From 0 up to, but never, 1.
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform between two values.
    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * self.uniform()
    }

    /// Normal, with a mean of 0 and a standard deviation of 1.
    pub fn normal(&mut self) -> f64 {
        // Marsaglia's polar method: it needs no trigonometry.
        loop {
            let (x, y) = (self.between(-1.0, 1.0), self.between(-1.0, 1.0));
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return x * (-2.0 * libm::log(square) / square).sqrt();
            }
        }
    }
}
