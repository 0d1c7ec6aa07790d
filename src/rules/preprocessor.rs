//! Which lines of C and C++ are compiled. The build is made again with an empty file included after each
//! conditional directive, and the kernel tells which of those the compiler opens.

use std::ops::Range;

use super::finding::Inspection;
use crate::judging::Worker;
use crate::lang::{self, Language};
use crate::model::reading::ClassifiedFile;
use crate::model::source::{Purpose, Source, SourceKind};
use crate::syntax::tree::Syntax;
use crate::text::file_names::folder_of;
use crate::toolchain::plan::{BuildFile, BuildPlan};

const CONDITIONALS: [&str; 8] = ["if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"];

impl Inspection<'_> {
    /// The text of each file, in which the lines that the preprocessor leaves out are blank.
    pub(super) fn compiled_texts(
        &self,
        worker: &mut Worker,
        files: &[&ClassifiedFile],
    ) -> Result<Vec<String>, String> {
        let texts = Vec::from_iter(files.iter().map(|file| file.original.text()));
        let Some(settings) = self.source.language().filter(|it| !lang::of(it).conventions.headers.is_empty())
        else {
            return Ok(texts);
        };
        let language = lang::of(settings);
        let all = Vec::from_iter(texts.iter().map(|text| conditionals(language, text)));
        if texts.iter().zip(&all).all(|(text, found)| found.is_empty() || is_include_guard(text, found)) {
            return Ok(texts);
        }
        // Tests include a header that none of the solution's sources does.
        let is_tested = matches!(self.source.purpose, Purpose::Suite(_));
        let mut source = self.source.clone();
        if matches!(&source.kind, SourceKind::OwnBuild(own) if own.commands.build.is_none() && !own.is_compiled)
        {
            let entry = source.reading.reached.first().cloned();
            source = Source {
                kind: SourceKind::Code(settings.clone()),
                purpose: Purpose::Program,
                entry,
                ..source
            };
        }
        let (recipe, mut marks) = (self.recipe(&source)?, Vec::new());
        let names = Vec::from_iter(
            files.iter().map(|it| recipe.built_name(it.built_as.as_deref().unwrap_or_default())),
        );
        let marked = recipe.changed(|plan| {
            marks.extend(names.iter().enumerate().map(|(number, name)| mark(plan, language, name, number)));
            let headers = names.iter().filter(|name| is_tested && lang::of_header(name).is_some());
            let takes_flags = matches!(source.kind, SourceKind::Code(_));
            plan.compile.extend(
                headers.filter(|_| takes_flags).flat_map(|name| ["-include".into(), format!("./{name}")]),
            );
        });
        let (marked, builder) = (marked.map_err(|why| why.to_string())?, &self.runner.machine.builder);
        let opened = builder.opened_by(&marked, is_tested, &mut worker.executor);
        let opened = opened.map_err(|why| format!("its preprocessor could not be asked: {why}"))?;
        let compiled = |((text, found), marks): ((String, Vec<Range<usize>>), Vec<String>)| {
            let is_live = Vec::from_iter(marks.iter().map(|mark| opened.contains(mark)));
            match is_live.len() == found.len() + 1 && (is_live[0] || !is_tested) {
                true => without_dead_lines(&text, &found, &is_live),
                false => text,
            }
        };
        Ok(texts.into_iter().zip(all).zip(marks).map(compiled).collect())
    }
}

/// The bytes of each conditional directive, with its line end.
fn conditionals(language: &Language, text: &str) -> Vec<Range<usize>> {
    let Some(syntax) = Syntax::parse(language.grammar, text).filter(|_| text.contains("endif")) else {
        return Vec::new();
    };
    let quoted =
        Vec::from_iter(syntax.of_kind(&["comment", "raw_string_literal"]).map(|node| node.byte_range()));
    let is_quoted =
        |at: usize| quoted[..quoted.partition_point(|it| it.start < at)].last().is_some_and(|it| at < it.end);
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if end == text.len() || !(line.trim_end().ends_with('\\') || is_quoted(end - 1) && is_quoted(end)) {
            let directive = text[start..end].trim_start().strip_prefix('#').map(str::trim_start);
            let word = directive.and_then(|it| it.split(|c: char| !c.is_alphabetic()).next());
            found.extend(word.filter(|word| CONDITIONALS.contains(word)).map(|_| start..end));
            start = end;
        }
    }
    found
}

fn is_include_guard(text: &str, conditionals: &[Range<usize>]) -> bool {
    let words = |at: usize| Vec::from_iter(text[at..].split_whitespace().take(4));
    matches!(conditionals, [first, _] if matches!(words(first.start)[..], ["#ifndef", a, "#define", b] if a == b))
}

/// Returns the names of the empty files: one for the source's start, and one after each directive.
fn mark(plan: &mut BuildPlan, language: &Language, name: &str, number: usize) -> Vec<String> {
    let Some(file) = plan.files.iter_mut().find(|file| file.name == name) else { return Vec::new() };
    let (text, mut marked, mut marks) = (crate::text::decode(&file.bytes), String::new(), Vec::new());
    let mut done = 0;
    for end in [0].into_iter().chain(conditionals(language, &text).into_iter().map(|it| it.end)) {
        let mark = format!(".live-{number}-{}", marks.len());
        marked += &format!("{}\n#include \"{mark}\"\n", &text[done..end]);
        marks.push(format!("{}{mark}", folder_of(name)));
        done = end;
    }
    file.bytes = (marked + &text[done..]).into();
    plan.files.extend(marks.iter().map(|name| BuildFile { name: name.clone(), bytes: Vec::new() }));
    marks
}

/// `is_live` has an entry for the text before the first directive, and for that after each.
fn without_dead_lines(text: &str, conditionals: &[Range<usize>], is_live: &[bool]) -> String {
    let blank = |part: &str| "\n".repeat(part.matches('\n').count());
    let (mut kept, mut done) = (String::new(), 0);
    for (directive, &is_live) in conditionals.iter().chain([&(text.len()..text.len())]).zip(is_live) {
        let before = &text[done..directive.start];
        kept += &if is_live { before.into() } else { blank(before) };
        kept += &blank(&text[directive.clone()]);
        done = directive.end;
    }
    kept
}
