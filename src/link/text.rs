//! A packet as one line of text: `name variable:type=value …`.

use std::fmt::{self, Display};
use std::str::FromStr;

use base64::Engine;
use base64::display::Base64Display;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};

use super::ValueType;
use crate::model::{Error, Packet, Result, Value};

/// The packets of the protocol itself.
const RESERVED: [&str; 8] = ["hello", "welcome", "device", "step", "clock", "score", "end", "error"];
const BLANKS: [char; 2] = [' ', '\t'];

/// Checks that packets can carry a device's name.
pub(crate) fn check_device_name(name: &str) -> Result<()> {
    if RESERVED.contains(&name) {
        return Err(Error::new(format!("{name:?} is a word of the robot link")).with_help("choose another name"));
    }
    check_name(name)
}

fn check_name(name: &str) -> Result<()> {
    if !name.is_empty() && name.chars().all(is_plain) {
        return Ok(());
    }
    Err(Error::new(format!("{} is not a name: use letters, digits and _ - . /", excerpt(name))))
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '/')
}

/// Quotes the start of a text, so that an error stays short whatever was sent.
fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("'{}...'", &text[..cut]),
        None => format!("'{text}'"),
    }
}

/// Reads one line of the robot link, with or without its line end.
impl FromStr for Packet {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let (name, mut rest) = word(line.trim_start_matches('\u{feff}').trim_ascii());
        check_name(name)?;
        let mut packet = Self::new(name);
        while !rest.is_empty() {
            let (name, value, after) = variable(rest).map_err(|error| error.at(name))?;
            packet.variables.push((name.into(), value));
            rest = after;
        }
        if packet.variables.len() > 1 {
            let mut names: Vec<_> = packet.variables.iter().map(|(name, _)| name).collect();
            names.sort_unstable();
            if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Error::new(format!("{} is given twice", excerpt(pair[0]))).at(name));
            }
        }
        Ok(packet)
    }
}

/// The first word, and what follows the blanks after it.
fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(BLANKS).unwrap_or((text, ""));
    (word, rest.trim_start_matches(BLANKS))
}

/// Reads the variable at the start of `text`, and returns what follows it too.
fn variable(text: &str) -> Result<(&str, Value, &str)> {
    let (whole, rest) = word(text);
    let parts = whole.split_once('=').and_then(|(left, value)| Some((left.split_once(':')?, value)));
    let Some(((name, letter), written)) = parts else {
        return Err(Error::new(format!("{} is not written name:type=value, like left:f=0.2", excerpt(whole))));
    };
    check_name(name)?;
    let (value, expected) = match letter {
        "s" if written.starts_with('"') => {
            let (text, rest) = quoted(&text[whole.len() - written.len()..]).map_err(|error| error.at(name))?;
            return Ok((name, Value::Text(text), rest));
        }
        "s" => ((!written.contains('"')).then(|| written.into()), "one word or a JSON string"),
        "i" => (written.parse().ok().map(Value::Integer), "a 64-bit integer"),
        "f" => (written.parse().ok().map(Value::Real), "a number written like 1.5"),
        "b" => (matches!(written, "0" | "1").then(|| Value::Bool(written == "1")), "0 or 1"),
        "x" => (BASE64_STANDARD_NO_PAD.decode(written.trim_end_matches('=')).ok().map(Value::Bytes), "base64"),
        _ => return Err(Error::new(format!("{} is not a type: use i, f, b, s or x", excerpt(letter))).at(name)),
    };
    let value = value.ok_or_else(|| Error::new(format!("{} is not {expected}", excerpt(written))).at(name))?;
    Ok((name, value, rest))
}

fn quoted(text: &str) -> Result<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let Some(Ok(string)) = strings.next() else {
        return Err(Error::new(format!("{} is not a whole JSON string", excerpt(text))));
    };
    match word(&text[strings.byte_offset()..]) {
        ("", rest) => Ok((string, rest)),
        _ => Err(Error::new("a space must follow the closing quote")),
    }
}

/// Writes one line of the robot link, without its line end. Reals read back to the same bits.
impl Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (name, value) in &self.variables {
            write!(f, " {name}:{}=", ValueType::of(value).letter())?;
            match value {
                Value::Integer(integer) => write!(f, "{integer}"),
                Value::Real(real) if real.is_nan() => f.write_str("nan"),
                Value::Real(real) if *real == 0.0 || (1e-5..1e16).contains(&real.abs()) => write!(f, "{real}"),
                Value::Real(real) => write!(f, "{real:e}"),
                Value::Bool(flag) => write!(f, "{}", u8::from(*flag)),
                Value::Text(text) if !text.is_empty() && text.chars().all(is_plain) => f.write_str(text),
                Value::Text(text) => f.write_str(&serde_json::to_string(text).map_err(|_| fmt::Error)?),
                Value::Bytes(bytes) => write!(f, "{}", Base64Display::new(bytes, &BASE64_STANDARD)),
            }?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_type_is_read_and_written() {
        let line = r#"state n:i=-3 eta:f=1.5 zero:f=0 tiny:f=1e-9 on:b=1 a:s=go b:s="first \"stack\"" raw:x=AP8="#;
        let packet = Packet::new("state").with("n", -3).with("eta", 1.5).with("zero", 0.0).with("tiny", 1e-9);
        let packet = packet.with("on", true).with("a", "go").with("b", "first \"stack\"").with("raw", vec![0, 255]);
        assert_eq!(line.parse(), Ok(packet.clone()));
        assert_eq!(packet.to_string(), line);
    }

    #[test]
    fn a_line_as_people_type_it_is_read() {
        let packet = Packet::new("drive").with("left", 0.5).with("right", 1.0);
        assert_eq!("\u{feff} drive  left:f=.5\tright:f=+1.000000 \r\n".parse(), Ok(packet));
    }

    #[test]
    fn a_malformed_line_is_refused_with_its_place() {
        for (line, words) in [
            ("", "is not a name"),
            ("left:f=1", "'left:f=1' is not a name"),
            ("drive left=1", "drive: 'left=1' is not written name:type=value"),
            ("drive left:d=1", "left: 'd' is not a type"),
            ("drive left:f=0,2", "drive: left: '0,2' is not a number"),
            ("step ticks:i=1.5", "not a 64-bit integer"),
            ("grip closed:b=true", "not 0 or 1"),
            ("a b:x=*", "not base64"),
            ("a b:s=\"open", "not a whole JSON string"),
            ("a b:s=\"x\"c:i=1", "a space must follow"),
            ("a b:i=1 c:i=1 b:i=2", "'b' is given twice"),
        ] {
            let error = line.parse::<Packet>().unwrap_err();
            assert!(error.message().contains(words), "{line}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn every_packet_reads_back(integer: i64, real: f64, text: Vec<char>, bytes: Vec<u8>) {
            let packet = Packet::new("p").with("s", String::from_iter(text)).with("i", integer);
            let packet = packet.with("x", bytes).with("f", real);
            let line = packet.to_string();
            prop_assert!(!line.contains(['\n', '\r']));
            prop_assert_eq!(line.parse(), Ok(packet));
        }
    }
}
