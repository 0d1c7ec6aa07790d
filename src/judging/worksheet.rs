//! Running one part of an SQL worksheet.

use std::collections::HashSet;

use crate::lang::sql::{MAIN, PART, WHOLE, lines, without_settings};
use crate::model::case::{Part, Pattern};
use crate::run::{Execution, Staged, StagedContent};
use crate::text::read_text;

struct Line<'a> {
    text: &'a str,
    /// The part that it names, if `split` matches it.
    heading: Option<String>,
    is_in_comment: bool,
}

/// `01` names the part `1`.
fn plain(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim().trim_start_matches('0').to_lowercase()
}

fn lines_of<'a>(whole: &'a str, split: &Pattern) -> Vec<Line<'a>> {
    let (mut all, mut rest, mut is_in_comment) = (Vec::new(), lines(whole), false);
    while let Some((text, is_code)) = rest.next() {
        is_in_comment &= !is_code;
        let heading = split.first_group_in(text.trim_start_matches('\u{feff}').as_bytes()).map(plain);
        if heading.is_some() && !is_code && !is_in_comment {
            // A quote that one part leaves open must not hide the later ones.
            rest = lines(&whole[text.as_ptr().addr() - whole.as_ptr().addr()..]);
            continue;
        }
        all.push(Line { text, heading, is_in_comment });
        is_in_comment |= is_code && text.rfind("/*") > text.rfind("*/");
    }
    all
}

/// The wanted part on its own lines, if it has anything but comments.
fn text_of(whole: &str, part: &Part) -> Option<String> {
    let (all, wanted) = (lines_of(whole, &part.split), plain(part.name.as_bytes()));
    let outside_comments =
        HashSet::<_>::from_iter(all.iter().filter(|it| !it.is_in_comment).flat_map(|it| &it.heading));
    let (mut own, mut answered, mut current) = (String::new(), HashSet::new(), None);
    for (at, line) in all.iter().enumerate() {
        let is_unanswered = current.is_some_and(|name| !answered.contains(name));
        let goes_on_in_comment = all.get(at + 1).is_some_and(|next| next.is_in_comment);
        // In a comment it may head an old attempt, and before an answer it may mention an earlier part.
        let starts_part = |name: &&String| {
            let is_old = line.is_in_comment && outside_comments.contains(name);
            let is_mention = is_unanswered && answered.contains(name);
            !is_old && !is_mention
        };
        let kept = match line.heading.as_ref().filter(starts_part) {
            Some(name) => {
                current = Some(name);
                if goes_on_in_comment { "/*" } else { "" }
            }
            None => {
                let text = line.text.trim();
                let is_comment = text.starts_with("--")
                    || (goes_on_in_comment && (line.is_in_comment || text.starts_with("/*")));
                answered.extend(current.filter(|_| !(is_comment || text.is_empty() || text == "*/")));
                line.text
            }
        };
        own.extend([if current == Some(&wanted) { kept } else { "" }, "\n"]);
    }
    answered.contains(&wanted).then_some(own)
}

/// Has a query's run read only `part`. Returns whether there is such a part.
pub fn keep_only(execution: &mut Execution, part: &Part) -> bool {
    let whole = execution.job.program.as_ref().and_then(|folder| read_text(&folder.join(WHOLE)).ok());
    let Some(own) = whole.map(|whole| text_of(&whole, part)) else { return true };
    let reads_whole = |word: &&mut String| word.starts_with(".read ") && word.contains(MAIN);
    execution.job.argv.iter_mut().filter(reads_whole).for_each(|word| *word = format!(".read {PART}"));
    // The shell would complain of a comment that the next part ends.
    let script = without_settings(own.as_deref().unwrap_or_default()) + "-- */\n";
    execution.lay_over(vec![Staged::new(PART, StagedContent::Bytes(script.into()))]);
    own.is_some()
}
