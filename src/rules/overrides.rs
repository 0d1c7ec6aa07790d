//! Which Java methods override another, so that a library may call them. The compiler is asked with `@Override`.

use super::code::{Code, reached_files};
use super::facts::Link;
use super::finding::Inspection;
use super::inquiry::file_finder;
use super::languages::support_for;
use crate::build::Failure;
use crate::judging::Worker;
use crate::lang;
use crate::syntax::tree::Syntax;
use crate::toolchain::plan::BuildFile;

impl Inspection<'_> {
    /// `None`, with the doubt as it was, where the compiler's answer cannot be read.
    pub(super) fn ask_what_overrides(&self, worker: &mut Worker, code: &mut Code) -> Option<()> {
        let mut links = code.facts.parts.iter().flat_map(|part| &part.links);
        let language =
            lang::of(self.source.language().filter(|_| links.any(|it| it.1 == Link::MayOverride))?);
        let (words, files) = (support_for(language).vocabulary?, reached_files(self.source));
        let annotate = |file: &mut BuildFile| {
            let text = file.text().into_owned();
            let Some(syntax) = Syntax::parse(language.grammar, &text) else { return };
            let methods = syntax.of_kind(words.functions).filter(|node| (words.may_override)(&syntax, *node));
            let mut marked = text.clone();
            Vec::from_iter(methods)
                .iter()
                .rev()
                .for_each(|node| marked.insert_str(node.start_byte(), "@Override "));
            file.bytes = marked.into();
        };
        let recipe = self.recipe(self.source).ok()?.changed(|plan| {
            let is_own =
                |file: &&mut BuildFile| file.name.ends_with(".java") && !plan.driver.contains(&file.name);
            plan.files.iter_mut().filter(is_own).for_each(annotate);
            plan.diagnosis.keeps_whole_message = true;
        });
        let recipe = recipe.ok()?;
        let message = match self.runner.machine.builder.build(&recipe, &mut worker.executor) {
            Ok(_) => String::new(),
            Err(Failure::Compile(message)) => message,
            Err(_) => return None,
        };
        let file_of = file_finder(&recipe, &files);
        let place = |line: &str| {
            let (file, line) = line.split_once(": error: method does not override")?.0.rsplit_once(':')?;
            Some((file_of(file).or((files.len() == 1).then_some(0))?, line.parse().ok()?))
        };
        let plain = Vec::from_iter(message.lines().filter_map(place));
        let total = format!("\n{} error", plain.len());
        (message.is_empty() || message.contains(&total)).then(|| {
            let starts = Vec::from_iter(code.facts.parts.iter().map(|part| (part.file, part.lines.0)));
            for part in &mut code.facts.parts {
                part.links.retain(|&(to, link)| link != Link::MayOverride || !plain.contains(&starts[to]));
                part.links
                    .iter_mut()
                    .filter(|it| it.1 == Link::MayOverride)
                    .for_each(|it| it.1 = Link::Implies);
            }
        })
    }
}
