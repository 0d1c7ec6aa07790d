//! Deadlines, and what missing one costs.

use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

/// A time as a clock showed it, with that clock's zone where it is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub clock: DateTime,
    zone: Option<TimeZone>,
}

impl Moment {
    /// A time with no zone, in the first of these `strptime` formats that fits.
    pub fn in_formats(text: &str, formats: &[&str]) -> Option<Self> {
        formats
            .iter()
            .find_map(|format| DateTime::strptime(format, text).ok())
            .map(|clock| Self { clock, zone: None })
    }

    /// `2026-10-05 23:59`, with any seconds, offset or `[Area/City]`. A time left out is the latest that it could be.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, time) = text.trim().split_once([' ', 'T']).unwrap_or((text.trim(), "23:59"));
        let time = time.replace(' ', "").replace("UTC", "Z");
        let time = if time.find(':') == Some(1) { format!("0{time}") } else { time };
        let pieces = Pieces::parse(&format!("{date}T{time}")).ok()?.into_owned();
        let clock = pieces.time()?;
        let has_seconds = time.as_bytes().get(5) == Some(&b':');
        let clock = if has_seconds { clock } else { Time::new(clock.hour(), clock.minute(), 59, 0).ok()? };
        let zone = pieces.to_time_zone().ok()?.or(pieces.to_numeric_offset().map(TimeZone::fixed));
        Some(Self { clock: pieces.date().to_datetime(clock), zone })
    }

    pub fn has_zone(&self) -> bool {
        self.zone.is_some()
    }

    /// 0 where it is in time. A time with no zone is on the deadline's clock, and a deadline with none on this machine's.
    pub fn seconds_after(&self, due: &Self) -> Option<u64> {
        let late_by = match &self.zone {
            None => self.clock.duration_since(due.clock),
            Some(zone) => {
                let due = due.zone.clone().unwrap_or_else(TimeZone::system).to_timestamp(due.clock).ok()?;
                zone.to_timestamp(self.clock).ok()?.duration_since(due)
            }
        };
        Some(late_by.as_secs().max(0) as u64)
    }
}

pub fn parse_due(text: &str) -> Result<Moment, String> {
    Moment::parse(text).ok_or_else(|| {
        format!("`{text}` is not a deadline; write it like 2026-10-05 23:59, on a 24-hour clock")
    })
}

/// The share that "10%/day" takes each day.
pub fn parse_rate(text: &str) -> Result<f64, String> {
    let plain = text.to_lowercase().replace(' ', "").replace(',', ".");
    let percent = ["%/day", "%perday", "%aday", "%"]
        .iter()
        .find_map(|unit| plain.strip_suffix(unit)?.parse::<f64>().ok());
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .map(|percent| percent / 100.0)
        .ok_or_else(|| format!("`{text}` is not a late penalty; write it like 10%/day, from 0 to 100"))
}
