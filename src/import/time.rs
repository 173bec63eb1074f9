//! Dates and times of day, as seconds.

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::Offset;

/// Milliseconds since 1970 of Unreal's `2025.03.14-09.26.53:017`.
pub fn unreal_date_ms(text: &[u8; 23]) -> Option<i64> {
    let (date, [b':', digits @ ..]) = text.split_at(19) else { return None };
    let date = padded_date(date).or_else(|| strtime::parse("%Y.%m.%d-%H.%M.%S", date).ok()?.to_datetime().ok())?;
    let ms: u16 = str::from_utf8(digits).ok()?.parse().ok()?;
    Some(Offset::UTC.to_timestamp(date).ok()?.as_millisecond() + i64::from(ms))
}

/// With every digit there, as the engine writes it. The general parser is slow for a date on every line.
fn padded_date(text: &[u8]) -> Option<DateTime> {
    let &[y0, y1, y2, y3, b'.', m0, m1, b'.', d0, d1, b'-', h0, h1, b'.', n0, n1, b'.', s0, s1] = text else {
        return None;
    };
    let two = |tens: u8, ones: u8| {
        (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| ((tens - b'0') * 10 + (ones - b'0')) as i8)
    };
    let year = i16::from(two(y0, y1)?) * 100 + i16::from(two(y2, y3)?);
    DateTime::new(year, two(m0, m1)?, two(d0, d1)?, two(h0, h1)?, two(n0, n1)?, two(s0, s1)?, 0).ok()
}

/// Seconds of `26:53.017` or `09:26:53.017`, or since 1970 of a year-first date with such a time.
pub fn clock_s(text: &str) -> Option<f64> {
    if let Some(ms) = text.as_bytes().try_into().ok().and_then(unreal_date_ms) {
        return Some(ms as f64 / 1000.0);
    }
    // As pandas writes a duration.
    if let Some((days, time)) = text.split_once(" days ") {
        return Some(f64::from(days.parse::<u16>().ok()?) * 86_400.0 + time_of_day_s(time)?);
    }
    let Some(&mark @ (b'-' | b'/' | b'.')) = text.as_bytes().get(4) else { return time_of_day_s(text) };
    let Ok((date, length)) =
        strtime::BrokenDownTime::parse_prefix([b'%', b'Y', mark, b'%', b'm', mark, b'%', b'd'], text)
    else {
        return time_of_day_s(text);
    };
    let time = text[length..].strip_prefix(['T', 't', ' ', '/'])?;
    let (time, zone) = time.split_at(time.find(['Z', 'z', '+', '-']).unwrap_or(time.len()));
    let offset = match zone {
        "" | "Z" | "z" => Offset::UTC,
        _ => ["%:z", "%z", "%:::z"].into_iter().find_map(|format| strtime::parse(format, zone).ok()?.offset())?,
    };
    Some(offset.to_timestamp(date.to_date().ok()?.into()).ok()?.as_second() as f64 + time_of_day_s(time.trim())?)
}

/// It may be a duration, with any number of hours or none.
fn time_of_day_s(text: &str) -> Option<f64> {
    let (minutes, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = minutes.split_once(':').unwrap_or(("0", minutes));
    let seconds = seconds.replace(',', ".").parse::<f64>().ok().filter(|seconds| (0.0..61.0).contains(seconds))?;
    let whole = |text: &str| text.parse::<u32>().ok().map(f64::from);
    Some((whole(hours)? * 60.0 + whole(minutes)?) * 60.0 + seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_count_from_1970() {
        // As `date -u -d '2024-02-29 09:26:53' +%s` prints it.
        for text in [
            "2024.02.29-09.26.53:250",
            "2024-02-29T09:26:53.25Z",
            "2024/2/29 10:56:53,25+01:30",
            "2024/02/29/07:26:53.25-02",
        ] {
            assert_eq!(clock_s(text), Some(1_709_198_813.25), "{text}");
        }
    }

    #[test]
    fn a_time_of_day_counts_from_midnight() {
        assert_eq!(clock_s("01:02:03.5"), Some(3723.5));
        assert_eq!(clock_s("1 days 00:00:03.500000"), Some(86_403.5));
        assert_eq!(clock_s("02:03.5"), Some(123.5));
    }

    #[test]
    fn a_date_that_could_be_day_or_month_first_is_not_read() {
        assert_eq!(clock_s("01/02/2024 09:26:53"), None);
    }
}
