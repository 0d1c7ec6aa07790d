//! From the SQL literals that `sqlite3` prints to rows as a case states them, the same in every version.

/// Lines that the judge has `sqlite3` print, before the solution and before the case's own statements.
pub const SOLUTION: &str = "judge: solution";
pub const CHECK: &str = "judge: check";

/// With `has_check`, only the rows of the case's own statements. What is no row, such as a schema, stays as it is.
pub fn as_rows(printed: &[u8], has_check: bool) -> Vec<u8> {
    let text = String::from_utf8_lossy(printed);
    let Some(mut rest) = text.strip_prefix(SOLUTION).and_then(|rest| rest.strip_prefix('\n')) else {
        return printed.into();
    };
    let (mut rows, mut is_checking) = (String::new(), false);
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let (row, after) = row(rest).unwrap_or((line.into(), after));
        if line == CHECK {
            is_checking = true;
            rows.truncate(if has_check { 0 } else { rows.len() });
        } else {
            rows.extend([&row, "\n"]);
        }
        rest = after;
    }
    if has_check && !is_checking { Vec::new() } else { rows.into() }
}

/// The row at the start of `text`, and what follows it.
fn row(mut text: &str) -> Option<(String, &str)> {
    let mut cells = Vec::new();
    loop {
        let (cell, rest) = cell(text)?;
        cells.push(cell);
        match rest.strip_prefix(',') {
            Some(rest) => text = rest,
            None if cells == [""] => return Some(("''".into(), rest.strip_prefix('\n')?)),
            None => return Some((cells.join("|"), rest.strip_prefix('\n')?)),
        }
    }
}

fn cell(text: &str) -> Option<(String, &str)> {
    if let Some((own, rest)) = quoted(text) {
        return Some((of_text(&own), rest));
    } else if let Some((own, rest)) = text.strip_prefix("unistr(").and_then(quoted) {
        return Some((of_text(&unescaped(&own)), rest.strip_prefix(')')?));
    } else if let Some((digits, rest)) = text.strip_prefix(['x', 'X']).and_then(quoted) {
        return Some((format!("X'{}'", digits.to_uppercase()), rest));
    }
    let (word, rest) = text.split_at(text.find([',', '\n'])?);
    let is_plain = word == "NULL" || word.parse::<i64>().is_ok();
    Some((if is_plain { word.into() } else { of_real(word.parse().ok()?) }, rest))
}

fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut own, mut rest) = (String::new(), text.strip_prefix('\'')?);
    loop {
        let (part, after) = rest.split_once('\'')?;
        own += part;
        let Some(after) = after.strip_prefix('\'') else { return Some((own, after)) };
        own.push('\'');
        rest = after;
    }
}

/// From 3.50, text with control characters comes as an argument of `unistr`.
fn unescaped(text: &str) -> String {
    let decoded = |piece: &str| {
        let mut parts = piece.split("\\u");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |mut all, part| {
            all.extend(part.get(..4).and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?)));
            all + part.get(4..).unwrap_or_default()
        })
    };
    Vec::from_iter(text.split("\\\\").map(decoded)).join("\\")
}

fn of_text(text: &str) -> String {
    let is_fraction = text.contains(['.', 'e', 'E'])
        && text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    let is_padded = matches!(text.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]);
    match text == "NULL" || (is_fraction && !is_padded && text.parse::<f64>().is_ok()) {
        true => format!("'{text}'"),
        false => text.replace('|', "\\|").replace('\n', "\\n").replace('\r', "\\r"),
    }
}

/// With 15 digits.
fn of_real(number: f64) -> String {
    match format!("{number:.14e}").parse::<f64>() {
        Ok(rounded) if rounded.is_finite() => format!("{:?}", rounded + 0.0),
        _ => if number < 0.0 { "-Inf" } else { "Inf" }.into(),
    }
}
