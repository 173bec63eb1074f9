//! The codec of one channel within one chunk. It is lossless for every bit pattern, and turns
//! smooth motion into small numbers whose high bytes are zero.

use std::fmt::Debug;
use std::num::Wrapping;
use std::ops::{Add, BitXor, Shl, Shr, Sub};

use bincode::{Decode, Encode};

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
fn ordered<W: Word>(bits: W) -> W {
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

/// The bits needed with the best number of differences, and that number, judged on a sample.
fn best_differences<W: Word>(integers: &[W]) -> (u32, u8) {
    let mut bits = [0; MOST_DIFFERENCES as usize + 1];
    for window in integers.windows(4).step_by(1 + integers.len() / 96) {
        let first = [window[1] - window[0], window[2] - window[1], window[3] - window[2]];
        let second = [first[1] - first[0], first[2] - first[1]];
        for (sum, residual) in bits.iter_mut().zip([window[3], first[2], second[1], second[1] - second[0]]) {
            *sum += 64 - zigzag(residual).widen().leading_zeros();
        }
    }
    bits.into_iter().zip(0..).min().unwrap_or_default()
}

/// Appends a column's residuals to `planes`, one per byte of the word. It overwrites `column`.
pub fn encode<W: Word>(column: &mut [W], planes: &mut [Vec<u8>]) -> Method {
    let first = column.first().copied().unwrap_or_default();
    if column.iter().all(|&bits| bits == first) {
        return Method::Constant(first.widen());
    }
    let decimals = decimals(column).map(|(digits, integers)| (best_differences(&integers), digits, integers));
    column.iter_mut().for_each(|bits| *bits = ordered(*bits));
    let plain = best_differences(column);
    let (method, differences) = match decimals {
        Some(((bits, differences), digits, integers)) if bits < plain.0 => {
            column.copy_from_slice(&integers);
            (Method::Decimal { differences, digits }, differences)
        }
        _ => (Method::Bits { differences: plain.1 }, plain.1),
    };
    // Each pass leaves one more value at the front, so a column starts with a value and a slope.
    for start in 1..=usize::from(differences) {
        for index in (start..column.len()).rev() {
            column[index] = column[index] - column[index - 1];
        }
    }
    column.iter_mut().for_each(|residual| *residual = zigzag(*residual));
    for (byte, plane) in planes.iter_mut().enumerate() {
        plane.extend(column.iter().map(|&residual| (residual >> (8 * byte)).widen() as u8));
    }
    method
}

/// Fills `column` from the front of `planes`, and moves them past it.
pub fn decode<W: Word>(method: Method, planes: &mut [&[u8]], column: &mut [W]) -> Result<()> {
    let (differences, digits) = match method {
        Method::Constant(bits) => {
            column.fill(W::truncate(bits));
            return Ok(());
        }
        Method::Bits { differences } => (differences, None),
        Method::Decimal { differences, digits } => (differences, Some(digits)),
    };
    if differences > MOST_DIFFERENCES || digits >= Some(POWERS_OF_TEN.len() as u8) {
        return Err(Error::new(format!("a channel's method is unknown: {method:?}")));
    }
    column.fill(W::default());
    for (byte, plane) in planes.iter_mut().enumerate() {
        let own = plane.split_off(..column.len()).ok_or_else(|| Error::new("a chunk holds too few values"))?;
        for (residual, &part) in column.iter_mut().zip(own) {
            *residual = *residual ^ (W::truncate(part.into()) << (8 * byte));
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
        let method = encode(&mut original.clone(), &mut planes);
        let mut decoded = vec![Wrapping(1); original.len()];
        decode(method, &mut planes.each_ref().map(Vec::as_slice), &mut decoded).unwrap();
        assert_eq!(decoded, original);
        (method, planes)
    }

    #[test]
    fn the_two_zeros_are_not_one_constant() {
        assert_eq!(round_trip([1.0; 9]).0, Method::Constant(0x3f80_0000));
        assert!(!matches!(round_trip([0.0, -0.0]).0, Method::Constant(_)));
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
}
