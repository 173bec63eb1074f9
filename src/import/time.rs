//! Dates and times of day, as seconds.

use jiff::fmt::strtime;
use jiff::tz::Offset;

/// Reads Unreal's `2025.03.14-09.26.53:017`. A log has many lines in a second, so the latest second is remembered.
#[derive(Default)]
pub struct UnrealDates {
    latest: Option<([u8; 19], i64)>,
}

impl UnrealDates {
    /// Milliseconds since 1970.
    pub fn read_ms(&mut self, text: &[u8; 23]) -> Option<i64> {
        let (second, [b':', digits @ ..]) = text.split_first_chunk()? else { return None };
        if self.latest.is_none_or(|(latest, _)| latest != *second) {
            let date = strtime::parse("%Y.%m.%d-%H.%M.%S", second).ok()?.to_datetime().ok()?;
            self.latest = Some((*second, Offset::UTC.to_timestamp(date).ok()?.as_millisecond()));
        }
        let ms: u16 = str::from_utf8(digits).ok()?.parse().ok()?;
        Some(self.latest?.1 + i64::from(ms))
    }
}

/// Seconds of `26:53.017` or `09:26:53.017`, or since 1970 of a year-first date with such a time.
pub fn clock_s(text: &str) -> Option<f64> {
    if let Some(ms) = text.as_bytes().try_into().ok().and_then(|text| UnrealDates::default().read_ms(text)) {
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
