//! From a program's files and its language's settings to a [`BuildPlan`].

use std::path::Path;

use super::configured::of;
use super::plan::{BuildFile, BuildPlan, OUTPUT, Unplanned};
use super::scanning::as_text;
use crate::model::language::LanguageSettings;
use crate::text::extension;
use crate::text::units::Bytes;

pub fn plan_sources(
    settings: &LanguageSettings,
    mut files: Vec<BuildFile>,
    entry: Option<&str>,
) -> Result<BuildPlan, Unplanned> {
    let (language, is_alone) = (of(settings), files.len() == 1);
    let (mut plan, mut main) = (BuildPlan::default(), None);
    for file in files.iter_mut().filter(|file| is_alone || language.compiles(settings, &file.name)) {
        let is_marked = encoding_rs::Encoding::for_bom(&file.bytes).is_some();
        file.bytes =
            if is_marked { as_text(&file.bytes) } else { language.encode(std::mem::take(&mut file.bytes)) };
        let suffix = match settings.has_extension_of(&file.name) {
            true => extension(&file.name),
            false => settings.extensions.first().cloned().unwrap_or_default(),
        };
        let name =
            Path::new(&file.name).with_file_name(format!("{}.{suffix}", language.file_stem(file, is_alone)));
        let own = std::mem::replace(&mut file.name, name.to_string_lossy().into_owned());
        if is_alone || entry.is_none_or(|entry| entry == own) {
            main.get_or_insert(file.name.clone());
        }
        plan.renamed = is_alone.then(|| (file.name.clone(), own));
        plan.sources.push(file.name.clone());
    }
    plan.main = main.ok_or_else(|| {
        Unplanned::Broken(format!("there is no {} to start from", entry.unwrap_or("source file")))
    })?;
    plan.files = files;
    plan.keeps_sources = settings.compile.is_empty()
        || settings.run.iter().any(|word| word.contains("{main}") || word == "{sources}");
    language.complete_plan(&mut plan, entry);
    plan.compile = filled(&plan, &settings.compile, "", OUTPUT);
    plan.run = filled(&plan, &settings.run, "{dir}/", "{dir}");
    Ok(plan)
}

fn filled(plan: &BuildPlan, template: &[String], sources_in: &str, outputs_in: &str) -> Vec<String> {
    // A file name must not read as an option.
    let located = |name: &str| match sources_in {
        "" if name.starts_with(['-', '@']) => format!("./{name}"),
        folder => format!("{folder}{name}"),
    };
    let word = |word: &String| match word.as_str() {
        "{sources}" => plan.sources.iter().map(|name| located(name)).collect(),
        _ => vec![
            word.replace("{exe}", "{dir}/program")
                .replace("{dir}", outputs_in)
                .replace("{class}", plan.class.as_deref().unwrap_or("Main"))
                .replace("{main}", &located(&plan.main)),
        ],
    };
    template.iter().flat_map(word).collect()
}

/// A binary, or a script with a `#!` line.
pub fn plan_executable(files: Vec<BuildFile>) -> BuildPlan {
    let program = |file| BuildFile { name: "program".into(), ..file };
    let (files, run) = (files.into_iter().map(program).collect(), vec!["{dir}/program".into()]);
    BuildPlan { files, run, in_place: true, keeps_sources: true, ..BuildPlan::default() }
}

/// A word of a `run` command, with the sizes that follow from the memory limit filled in.
pub fn with_sizes(word: &str, limit: Bytes) -> String {
    let memory = limit.as_mib().max(8);
    let young = (memory / 8).clamp(2, 64);
    let sizes = [
        ("{memory_mb}", memory),
        // The JVM takes no more.
        ("{stack_mb}", memory.min(1024)),
        ("{stack_kb}", (memory.min(1024) - 1) * 1024),
        // A small young generation leaves nearly all of the heap for one large array.
        ("{young_mb}", young),
        ("{semi_mb}", (young / 4).clamp(1, 16)),
        // V8 collects lazily; this makes it do so before Node's own 40 MiB and the heap pass the limit.
        ("{heap_mb}", memory.saturating_sub(40).max(16)),
    ];

    let fill = |word: String, (name, size): &(&str, u64)| {
        if word.contains(name) { word.replace(name, &size.to_string()) } else { word }
    };
    sizes.iter().fold(word.into(), fill)
}
