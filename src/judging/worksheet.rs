//! Running one part of an SQL worksheet.

use crate::lang::sql::{MAIN, PART, WHOLE, lines, without_settings};
use crate::model::case::Part;
use crate::run::{Execution, Staged, StagedContent};
use crate::text::read_text;

/// `01` names the part `1`.
fn plain(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim().trim_start_matches('0').to_lowercase()
}

/// Has a query's run read only `part`, on its own lines. Returns whether that part has any SQL.
pub fn keep_only(execution: &mut Execution, part: &Part) -> bool {
    let whole = execution.job.program.as_ref().and_then(|folder| read_text(&folder.join(WHOLE)).ok());
    let Some(whole) = whole else { return true };
    let (mut own, wanted) = (String::new(), plain(part.name.as_bytes()));
    // The parts that have SQL so far, and the one that this line is in.
    let (mut answered, mut current) = (std::collections::HashSet::new(), None::<String>);
    // A quote that one part leaves open must not hide the later ones.
    let mut in_code = lines(&whole);
    let mut is_commented_out = false;
    while let Some((line, is_code)) = in_code.next() {
        is_commented_out &= !is_code;
        let heading = part.split.first_group_in(line.as_bytes()).map(plain).filter(|_| !is_commented_out);
        let is_unanswered = current.as_ref().is_some_and(|name| !answered.contains(name));
        match heading {
            // Between a heading and its answer, this only mentions an earlier part.
            Some(name) if is_unanswered && answered.contains(&name) => {}
            Some(name) => {
                current = Some(name);
                let rest = line.as_ptr().addr() - whole.as_ptr().addr();
                in_code = lines(&whole[rest..]);
                in_code.next();
            }
            None => {
                is_commented_out |= is_code && line.rfind("/*") > line.rfind("*/");
                let has_sql = !line.trim().is_empty() && !line.trim_start().starts_with("--");
                answered.extend(current.clone().filter(|_| has_sql));
                own += if current.as_ref() == Some(&wanted) { line } else { "" };
            }
        }
        own.push('\n');
    }
    let reads_whole = |word: &&mut String| word.starts_with(".read ") && word.contains(MAIN);
    execution.job.argv.iter_mut().filter(reads_whole).for_each(|word| *word = format!(".read {PART}"));
    execution.lay_over(vec![Staged::new(PART, StagedContent::Bytes(without_settings(&own).into()))]);
    answered.contains(&wanted)
}
