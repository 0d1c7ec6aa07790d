//! Running one part of an SQL worksheet.

use crate::lang::sql::{MAIN, PART};
use crate::model::case::Part;
use crate::run::{Execution, Staged, StagedContent};
use crate::text::read_text;

/// Has a query's run read only `part`, on its own lines. Returns whether there is such a part.
pub fn keep_only(execution: &mut Execution, part: &Part) -> bool {
    let whole = execution.job.program.as_ref().and_then(|folder| read_text(&folder.join(MAIN)).ok());
    let Some(whole) = whole else { return true };
    let (mut own, mut is_inside, mut is_found) = (String::new(), false, false);
    for line in whole.lines() {
        if let Some(name) = part.split.first_group_in(line.as_bytes()) {
            is_inside = name.trim_ascii().eq_ignore_ascii_case(part.name.as_bytes());
            is_found |= is_inside;
        } else if is_inside {
            own += line;
        }
        own.push('\n');
    }
    let reads_whole = |word: &&mut String| word.starts_with(".read ") && word.contains(MAIN);
    execution.job.argv.iter_mut().filter(reads_whole).for_each(|word| *word = format!(".read {PART}"));
    execution.lay_over(vec![Staged::new(PART, StagedContent::Bytes(own.into()))]);
    is_found
}
