//! Sizes and times, as people write and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bytes(pub u64);

impl Bytes {
    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    pub fn as_kib(self) -> u64 {
        self.0 >> 10
    }

    pub fn as_mib(self) -> u64 {
        self.0 >> 20
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, name) = match self.0 {
            0..1024 => (1, "B"),
            1024..0x10_0000 => (1 << 10, "KiB"),
            _ => (1 << 20, "MiB"),
        };
        write!(f, "{} {name}", (self.0 as f64 / f64::from(unit) * 10.0).round() / 10.0)
    }
}

impl FromStr for Bytes {
    type Err = String;

    /// Every unit is binary: "MB" means MiB, as on every judge.
    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let shift = match text.trim()[number.len()..].to_ascii_lowercase().as_str() {
            "b" => 0,
            "k" | "kb" | "kib" => 10,
            "m" | "mb" | "mib" => 20,
            "g" | "gb" | "gib" => 30,
            _ => return Err(format!("`{text}` needs a unit of size, as in \"256MiB\"")),
        };
        match number.trim().parse::<f64>().map(|count| count * (1u64 << shift) as f64) {
            Ok(bytes) if (1.0..=(1u64 << 40) as f64).contains(&bytes) => Ok(Self(bytes as u64)),
            _ => Err(format!("`{text}` is not a size from 1B to 1024GiB; write it like \"256MiB\"")),
        }
    }
}

/// Reads "2s", "500ms" or a bare number of seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text.trim()).ok(),
    };
    time.filter(|time| (Duration::from_millis(1)..=Duration::from_secs(86_400)).contains(time))
        .ok_or_else(|| format!("`{text}` is not a time from 1ms to 24h; write it like \"2s\" or \"500ms\""))
}

/// Milliseconds, to the microsecond.
pub fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

pub fn show_millis(millis: f64) -> String {
    match millis {
        ..10.0 => format!("{millis:.1} ms"),
        ..999.5 => format!("{millis:.0} ms"),
        _ => format!("{} s", (millis / 10.0).round() / 100.0),
    }
}

/// In full, since a small difference matters: 1,234,567.
pub fn show_instructions(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub fn show_growth(old: u64, new: u64) -> String {
    format!("{:+.2}%", (new as f64 / old.max(1) as f64 - 1.0) * 100.0).replace("-0.00%", "+0.00%")
}

pub fn show_time(time: Duration) -> String {
    show_millis(millis(time))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_and_need_a_unit() {
        for text in ["256MB", "256 MiB", "256m", "0.25GiB", " 262144kb "] {
            assert_eq!(text.parse(), Ok(Bytes::mib(256)), "{text}");
        }
        for text in ["256", "", "MB", "-1MB", "0MB", "1e30GB", "nanMB", "2,5MB", "1é"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_take_units_or_bare_seconds() {
        for text in ["1.5", "1.5s", "1500ms", "1s 500ms"] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["0", "-1", "nan", "inf", "1e99", "fast", ""] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }
}
