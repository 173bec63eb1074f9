//! Dates and times of day, as seconds.

/// Days from 1970-01-01 to a date of the Gregorian calendar.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    // In years that start in March, the leap day comes last.
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}

/// Milliseconds since 1970 of Unreal's `2025.03.14-09.26.53:017`.
#[inline]
pub fn unreal_date_ms(text: &[u8; 23]) -> Option<i64> {
    let number = |start: usize, end: usize| {
        text[start..end]
            .iter()
            .try_fold(0, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0')))
    };
    if text[4] != b'.' || text[10] != b'-' {
        return None;
    }
    let days = days_since_1970(number(0, 4)?, number(5, 7)?, number(8, 10)?);
    Some((((days * 24 + number(11, 13)?) * 60 + number(14, 16)?) * 60 + number(17, 19)?) * 1000 + number(20, 23)?)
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
    let Some((date, time)) = text.split_once(['T', 't', ' ']) else { return time_of_day_s(text) };
    let parts: Vec<u16> = date.split(['-', '/', '.']).map(|part| part.parse::<u16>().ok()).collect::<Option<_>>()?;
    let &[year @ 1000..=9999, month @ 1..=12, day @ 1..=31] = &parts[..] else { return None };
    let (time, zone) = time.split_at(time.find(['Z', 'z', '+', '-']).unwrap_or(time.len()));
    let days = days_since_1970(year.into(), month.into(), day.into());
    Some((days * 86_400 - zone_s(zone)?) as f64 + time_of_day_s(time.trim())?)
}

fn time_of_day_s(text: &str) -> Option<f64> {
    let (minutes, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = minutes.split_once(':').unwrap_or(("0", minutes));
    let seconds = seconds.replace(',', ".").parse::<f64>().ok().filter(|seconds| (0.0..61.0).contains(seconds))?;
    let whole = |text: &str| text.parse::<u32>().ok().map(f64::from);
    Some((whole(hours)? * 60.0 + whole(minutes)?) * 60.0 + seconds)
}

fn zone_s(zone: &str) -> Option<i64> {
    let Some(digits) = zone.strip_prefix(['+', '-']).map(|digits| digits.replace(':', "")) else {
        return (zone.len() <= 1).then_some(0);
    };
    let number = i64::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    Some(minutes * if zone.starts_with('-') { -60 } else { 60 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_count_from_1970() {
        // As `date -u -d '2024-02-29 09:26:53' +%s` prints it.
        for text in ["2024.02.29-09.26.53:250", "2024-02-29T09:26:53.25Z", "2024/02/29 10:56:53,25+01:30"] {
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
