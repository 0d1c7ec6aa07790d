//! A generated case as the files of its folder.

use crate::model::judging::Judging;
use crate::model::problem::Problem;

pub fn case_files(
    problem: &Problem,
    input: Vec<u8>,
    answer: Option<Vec<u8>>,
) -> Vec<(&'static str, Vec<u8>)> {
    if !matches!(problem.judging, Judging::Calls(_)) {
        return [("input.txt", input)]
            .into_iter()
            .chain(answer.map(|answer| ("expected.txt", answer)))
            .collect();
    }
    let line = |key: &str, text: &[u8]| {
        format!("{key} = {}\n", toml::Value::from(String::from_utf8_lossy(text).trim_end()))
    };
    let returns = answer.map(|answer| line("returns", &answer)).unwrap_or_default();
    vec![("cases.toml", format!("[[case]]\n{}{returns}", line("call", &input)).into())]
}
