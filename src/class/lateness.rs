//! Deadlines, and what missing one costs.

use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use super::table::{decimal, may_be_thousands};
use crate::results::class::{LateCharge, LateOf, LatePeriod};

pub const DAY: u64 = 86_400;
const HALF_A_DAY: i64 = 43_200;
const LONGEST_GRACE: u64 = 7 * DAY;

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

    /// From seconds since 1970.
    pub fn at(seconds: i64) -> Option<Self> {
        let clock = TimeZone::UTC.to_datetime(jiff::Timestamp::from_second(seconds).ok()?);
        Some(Self { clock, zone: Some(TimeZone::UTC) })
    }

    pub fn has_zone(&self) -> bool {
        self.zone.is_some()
    }

    /// 0 where it is in time. A time with no zone is on the deadline's clock, and a deadline with none on this machine's.
    /// A day ends at the deadline's time on the clock, so it counts as 24 hours also when the clocks change.
    pub fn seconds_after(&self, due: &Self) -> Option<u64> {
        let late_by = match &self.zone {
            None => self.clock.duration_since(due.clock),
            Some(zone) => {
                let due_zone = due.zone.clone().unwrap_or_else(TimeZone::system);
                let instant = zone.to_timestamp(self.clock).ok()?;
                let elapsed = instant.duration_since(due_zone.to_timestamp(due.clock).ok()?);
                // Just after the deadline, an hour that repeats or is skipped must not decide who is late.
                match elapsed.as_secs() < HALF_A_DAY {
                    true => elapsed,
                    false => due_zone.to_datetime(instant).duration_since(due.clock),
                }
            }
        };
        Some(late_by.as_secs().max(0) as u64)
    }
}

pub fn parse_due(text: &str) -> Result<Moment, String> {
    let mistake = |what: &str| {
        format!(
            "`{text}` {what}; write it like 2026-10-05 23:59, on a 24-hour clock, with any zone after it like [Europe/Paris]"
        )
    };
    let due = Moment::parse(text).ok_or_else(|| mistake("is not a deadline"))?;
    let offset = |due: &Moment| due.zone.as_ref()?.to_timestamp(due.clock).ok();
    let without_name =
        text.split_once('[').and_then(|(start, _)| Moment::parse(start)).filter(Moment::has_zone);
    match without_name.is_some_and(|other| offset(&other) != offset(&due)) {
        true => Err(mistake("has an offset that its zone does not have then")),
        false => Ok(due),
    }
}

/// Reads a percentage as a share from 0 to 1.
fn share(text: &str, units: &[&str]) -> Option<f64> {
    let plain = text.to_lowercase().replace(' ', "");
    let number = units.iter().find_map(|unit| plain.strip_suffix(unit))?;
    let percent = decimal(number).filter(|_| !may_be_thousands(number, ','))?;
    (0.0..=100.0).contains(&percent).then_some(percent / 100.0)
}

pub fn parse_charge(text: &str) -> Result<LateCharge, String> {
    use LatePeriod::*;
    let plain = text.to_lowercase().replace(' ', "");
    let units = [
        ("/day", Day),
        ("perday", Day),
        ("aday", Day),
        ("/hour", Hour),
        ("perhour", Hour),
        ("anhour", Hour),
        ("once", Once),
    ];
    let split = units.iter().find_map(|&(unit, per)| Some((plain.strip_suffix(unit)?, Some(per))));
    let (number, per) = split.unwrap_or((&plain, None));
    let points = number.trim_end_matches("points");
    let points =
        decimal(points).filter(|it| *it >= 0.0 && !number.contains('%') && !may_be_thousands(points, ','));
    match (share(number, &["%"]).or(points), per) {
        (Some(amount), None) if amount > 0.0 => Err(format!(
            "`{text}` could be charged each day or once; write `{number}/day` or `{number} once`"
        )),
        (Some(amount), _) => Ok(LateCharge { amount, is_points: points.is_some(), per: per.unwrap_or(Day) }),
        (None, _) => Err(format!(
            "`{text}` is not a late penalty; write it like 10%/day, 5/hour or 20% once, with a share from 0 to 100"
        )),
    }
}

pub fn parse_cap(text: &str) -> Result<f64, String> {
    share(text, &["%"])
        .ok_or_else(|| format!("`{text}` is not a cap on the late penalty; write it like 50%, from 0 to 100"))
}

/// Reads a grace period, in seconds. The bound also catches `15M`, which is months.
pub fn parse_grace(text: &str) -> Result<u64, String> {
    let seconds = humantime::parse_duration(text).ok().map(|span| span.as_secs());
    seconds
        .filter(|seconds| *seconds <= LONGEST_GRACE)
        .ok_or_else(|| format!("`{text}` is not a grace period; write it like 15m or 2h, up to 7 days"))
}

pub fn parse_late_of(text: &str) -> Result<LateOf, String> {
    match text {
        "possible" => Ok(LateOf::Possible),
        "earned" => Ok(LateOf::Earned),
        _ => Err(format!("a late penalty cannot be a share of `{text}`; write possible or earned")),
    }
}
