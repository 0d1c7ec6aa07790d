//! A generated case as the files of its folder.

use crate::model::call::CallAnswer;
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
    let line = |(key, text): (&str, String)| format!("{key} = {}\n", toml::Value::from(text));
    let call = ("call", String::from_utf8_lossy(&input).trim_end().into());
    let expected = answer.and_then(|answer| String::from_utf8_lossy(&answer).parse::<CallAnswer>().ok());
    let lines = String::from_iter([call].into_iter().chain(expected.unwrap_or_default().keys()).map(line));
    vec![("cases.toml", format!("[[case]]\n{lines}").into())]
}
