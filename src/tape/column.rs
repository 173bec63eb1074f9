//! The codec of one channel within one chunk. It is lossless for every bit pattern, and turns
//! smooth motion into small numbers whose high bytes are zero.

use std::fmt::Debug;
use std::num::Wrapping;
use std::ops::{Add, BitXor, Shl, Shr, Sub};

use bincode::{Decode, Encode};

use super::curve;
use crate::model::{Error, Result};

const MOST_DIFFERENCES: u8 = 3;
const POWERS_OF_TEN: [f64; 10] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

/// How a column is stored. The order of the variants is part of the file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub enum Method {
    /// Every value has these bits, and nothing else is stored.
    Constant(u64),
    /// Differences of the bits, taken as ordered integers.
    Bits { differences: u8 },
    /// Differences of the values times a power of ten: for numbers that came from text.
    Decimal { differences: u8, digits: u8 },
    /// Distances from the polynomial through this many earlier values: for `float32` motion.
    Curve { points: u8 },
    /// Differences of integers as they are. Only in format version 2.
    Integer { differences: u8 },
}

/// The bits of a float: `u32` for values and `u64` for times. All arithmetic on it wraps.
pub trait Word:
    Copy
    + Default
    + Debug
    + Eq
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitXor<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const BYTES: usize;
    /// Decimal integers below this are exact, and shorter than the float's own mantissa.
    const DECIMAL_LIMIT: f64;
    fn truncate(wide: u64) -> Self;
    fn widen(self) -> u64;
    fn float(self) -> f64;
    fn from_float(value: f64) -> Self;

    /// All ones if the top bit is set, else zero.
    fn sign_mask(self) -> Self {
        Self::default() - (self >> (Self::BYTES * 8 - 1))
    }
}

macro_rules! word {
    ($word:ty, $float:ty) => {
        impl Word for Wrapping<$word> {
            const BYTES: usize = size_of::<$word>();
            const DECIMAL_LIMIT: f64 = (1u64 << (<$float>::MANTISSA_DIGITS - 1)) as f64;
            fn truncate(wide: u64) -> Self {
                Self(wide as $word)
            }
            fn widen(self) -> u64 {
                self.0.into()
            }
            fn float(self) -> f64 {
                <$float>::from_bits(self.0).into()
            }
            fn from_float(value: f64) -> Self {
                Self((value as $float).to_bits())
            }
        }
    };
}
word!(u32, f32);
word!(u64, f64);

/// Sign and magnitude to two's complement, and back: neighbouring floats become neighbouring
/// integers, with -0 just below +0.
pub fn ordered<W: Word>(bits: W) -> W {
    bits ^ (bits.sign_mask() >> 1)
}

fn zigzag<W: Word>(signed: W) -> W {
    (signed << 1) ^ signed.sign_mask()
}

fn unzigzag<W: Word>(unsigned: W) -> W {
    (unsigned >> 1) ^ (unsigned << (W::BYTES * 8 - 1)).sign_mask()
}

/// The value times 10^digits as an ordered integer, if that gives its bits back.
fn to_decimal<W: Word>(bits: W, digits: u8) -> Option<W> {
    let magnitude = bits.float().abs() * POWERS_OF_TEN[usize::from(digits)] + 0.5;
    let integer = (magnitude < W::DECIMAL_LIMIT).then(|| W::truncate(magnitude as u64) ^ bits.sign_mask())?;
    (from_decimal(integer, digits) == bits).then_some(integer)
}

fn from_decimal<W: Word>(integer: W, digits: u8) -> W {
    let sign = integer.sign_mask();
    W::from_float((integer ^ sign).widen() as f64 / POWERS_OF_TEN[usize::from(digits)]) ^ (sign << (W::BYTES * 8 - 1))
}

/// The whole column as decimals with the fewest digits. Computed values fail within the first few.
fn decimals<W: Word>(column: &[W]) -> Option<(u8, Vec<W>)> {
    let digits = column.iter().try_fold(0, |digits, &bits| {
        (digits..POWERS_OF_TEN.len() as u8).find(|&digits| to_decimal(bits, digits).is_some())
    })?;
    Some((digits, column.iter().map(|&bits| to_decimal(bits, digits)).collect::<Option<_>>()?))
}

/// Methods are compared at up to 48 places of a column, each with the values before it.
fn sampled<W>(column: &[W]) -> impl Iterator<Item = &[W; curve::MOST_POINTS + 1]> {
    column.array_windows().step_by(column.len().div_ceil(48).max(8))
}

fn bit_length<W: Word>(residual: W) -> u32 {
    64 - zigzag(residual).widen().leading_zeros()
}

/// The bits needed with the best number of differences, and that number.
fn best_differences<W: Word>(column: &[W], integer: impl Fn(W) -> W) -> (u32, u8) {
    let mut bits = [0; MOST_DIFFERENCES as usize + 1];
    for &[.., a, b, c, d] in sampled(column) {
        let [a, b, c, d] = [a, b, c, d].map(&integer);
        let second = [(c - b) - (b - a), (d - c) - (c - b)];
        for (sum, residual) in bits.iter_mut().zip([d, d - c, second[1], second[1] - second[0]]) {
            *sum += bit_length(residual);
        }
    }
    bits.into_iter().zip(0..).min().unwrap_or_default()
}

/// The bits needed by the best curve, and its number of points.
fn best_curve(column: &[Wrapping<u32>]) -> (u32, u8) {
    let mut bits = [0; curve::MOST_POINTS - 1];
    for window in sampled(column) {
        bits.iter_mut().zip(2..).for_each(|(sum, points)| *sum += bit_length(curve::residual(window, points)));
    }
    bits.into_iter().zip(2..).min().unwrap_or_default()
}

/// Appends the residuals of integers to `planes`. It overwrites `column`.
pub fn encode_integers(column: &mut [Wrapping<u64>], planes: &mut [Vec<u8>; 8]) -> Method {
    if column.iter().all(|&bits| bits == column[0]) {
        return Method::Constant(column[0].0);
    }
    let method = Method::Integer { differences: best_differences(column, |integer| integer).1 };
    take_differences(column, method, Some(column.to_vec()));
    split(column, planes);
    method
}

/// Likewise of timestamps or other doubles.
pub fn encode_doubles(column: &mut [Wrapping<u64>], planes: &mut [Vec<u8>; 8]) -> Method {
    let first = column.first().copied().unwrap_or_default();
    if column.iter().all(|&bits| bits == first) {
        return Method::Constant(first.0);
    }
    let (_, method, decimals) = best_of_integers(column);
    take_differences(column, method, decimals);
    split(column, planes);
    method
}

/// Appends the residuals of a channel that is not constant to `planes`. It overwrites `column`.
pub fn encode_channel(column: &mut [Wrapping<u32>], planes: &mut [Vec<u8>; 4]) -> Method {
    let ((bits, mut method, decimals), (curve_bits, points)) = (best_of_integers(column), best_curve(column));
    if curve_bits < bits {
        method = Method::Curve { points };
        curve::subtract(column, points.into());
    } else {
        take_differences(column, method, decimals);
    }
    split(column, planes);
    method
}

/// The better of the two methods on integers: the bits that it needs, and its decimals if it has them.
fn best_of_integers<W: Word>(column: &[W]) -> (u32, Method, Option<Vec<W>>) {
    let plain = best_differences(column, ordered);
    match decimals(column).map(|(digits, integers)| (best_differences(&integers, |integer| integer), digits, integers))
    {
        Some(((bits, differences), digits, integers)) if bits < plain.0 => {
            (bits, Method::Decimal { differences, digits }, Some(integers))
        }
        _ => (plain.0, Method::Bits { differences: plain.1 }, None),
    }
}

fn take_differences<W: Word>(column: &mut [W], method: Method, decimals: Option<Vec<W>>) {
    let (Method::Bits { differences } | Method::Decimal { differences, .. } | Method::Integer { differences }) = method
    else {
        return;
    };
    match decimals {
        Some(integers) => column.copy_from_slice(&integers),
        None => column.iter_mut().for_each(|bits| *bits = ordered(*bits)),
    }
    // Each pass leaves one more value at the front, so a column starts with a value and a slope.
    for start in 1..=usize::from(differences) {
        for index in (start..column.len()).rev() {
            column[index] = column[index] - column[index - 1];
        }
    }
}

/// Appends each byte of the residuals to its own plane.
fn split<W: Word>(residuals: &mut [W], planes: &mut [Vec<u8>]) {
    residuals.iter_mut().for_each(|residual| *residual = zigzag(*residual));
    for (byte, plane) in planes.iter_mut().enumerate() {
        plane.extend(residuals.iter().map(|&residual| (residual >> (8 * byte)).widen() as u8));
    }
}

/// Fills `column` from the front of `planes`, and moves them past it. A curve is left as its
/// residuals, for [`curve::Lanes`].
pub fn decode<W: Word>(method: Method, planes: &mut [&[u8]], column: &mut [W]) -> Result<()> {
    let unknown = || Error::new(format!("a channel's method is unknown: {method:?}"));
    let (differences, digits) = match method {
        Method::Constant(bits) => {
            column.fill(W::truncate(bits));
            return Ok(());
        }
        Method::Bits { differences } | Method::Integer { differences } => (differences, None),
        Method::Decimal { differences, digits } => (differences, Some(digits)),
        Method::Curve { points } if W::BYTES == 4 && (1..=curve::MOST_POINTS).contains(&points.into()) => (0, None),
        Method::Curve { .. } => return Err(unknown()),
    };
    if differences > MOST_DIFFERENCES || digits >= Some(POWERS_OF_TEN.len() as u8) {
        return Err(unknown());
    }
    let frames = column.len();
    // Four planes in one pass, since a loop over all of them would not use vector instructions.
    for (group, planes) in planes.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let [Some(a), Some(b), Some(c), Some(d)] = planes.each_mut().map(|plane| plane.split_off(..frames)) else {
            return Err(Error::new("a chunk holds too few values"));
        };
        for (residual, (((&a, &b), &c), &d)) in column.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
            let part = u32::from(a) | u32::from(b) << 8 | u32::from(c) << 16 | u32::from(d) << 24;
            *residual = W::truncate(if group == 0 { part.into() } else { residual.widen() | u64::from(part) << 32 });
        }
    }
    column.iter_mut().for_each(|residual| *residual = unzigzag(*residual));
    for start in (0..usize::from(differences)).rev() {
        let mut sum = W::default();
        for value in column.iter_mut().skip(start) {
            sum = sum + *value;
            *value = sum;
        }
    }
    match digits {
        Some(digits) => column.iter_mut().for_each(|integer| *integer = from_decimal(*integer, digits)),
        None if matches!(method, Method::Curve { .. } | Method::Integer { .. }) => {}
        None => column.iter_mut().for_each(|integer| *integer = ordered(*integer)),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(values: impl IntoIterator<Item = f32>) -> (Method, [Vec<u8>; 4]) {
        let original: Vec<_> = values.into_iter().map(|value| Wrapping(value.to_bits())).collect();
        let mut planes: [Vec<u8>; 4] = Default::default();
        let method = encode_channel(&mut original.clone(), &mut planes);
        let mut decoded = vec![Wrapping(1); original.len()];
        decode(method, &mut planes.each_ref().map(Vec::as_slice), &mut decoded).unwrap();
        if let Method::Curve { points } = method {
            let mut lanes = curve::Lanes::new([points.into()]);
            decoded.iter_mut().for_each(|bits| lanes.restore(std::array::from_mut(bits)));
        }
        assert_eq!(decoded, original);
        (method, planes)
    }

    #[test]
    fn numbers_from_text_take_the_decimal_method_even_through_minus_zero() {
        let text = "0.0213 0.0154 0.0071 0.0002 -0.0000 -0.0102 -0.0171 -0.0266";
        let (method, planes) = round_trip(text.split(' ').map(|number| number.parse().unwrap()));
        assert!(matches!(method, Method::Decimal { digits: 4, .. }), "{method:?}");
        assert_eq!(planes[2], [0; 8]);
    }

    #[test]
    fn a_parabola_leaves_nothing_after_three_differences() {
        let (method, planes) = round_trip((0..50u32).map(|k| f32::from_bits(0x3f80_0001 + 37 * k * k)));
        assert_eq!(method, Method::Bits { differences: 3 });
        assert!(planes.iter().all(|plane| plane[3..] == [0; 47]));
    }

    #[test]
    fn a_cubic_through_zero_and_many_exponents_is_a_curve_that_leaves_nothing() {
        let (method, planes) = round_trip((-25..25).map(|k: i32| (k * k * k) as f32 / 1024.0));
        assert_eq!(method, Method::Curve { points: 4 });
        assert!(planes.iter().all(|plane| plane[4..] == [0; 46]));
    }
}
