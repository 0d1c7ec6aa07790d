//! From a program's files and its language's settings to a [`BuildPlan`].

use crate::lang::Language;
use crate::lang::of;
use crate::lang::suite_driver;
use crate::model::call::Functions;
use crate::model::language::LanguageSettings;
use crate::model::unit_test::SuiteTarget;
use crate::submission::data_files::for_working_folder;
use crate::submission::reach::FileGraph;
use crate::syntax::outline::Start;
use crate::syntax::source_text::as_text;
use crate::text::extension;
use crate::text::paths::{folder_of, is_leftover};
use crate::text::units::Bytes;
use crate::toolchain::plan::{BuildFile, BuildPlan, OUTPUT, Unplanned};

pub fn plan_sources(
    settings: &LanguageSettings,
    files: Vec<BuildFile>,
    entry: Option<&str>,
) -> Result<BuildPlan, Unplanned> {
    plan_calls(settings, files, entry, None)
}

/// With `functions`, the program is a driver that calls them.
pub fn plan_calls(
    settings: &LanguageSettings,
    mut files: Vec<BuildFile>,
    entry: Option<&str>,
    functions: Option<&Functions>,
) -> Result<BuildPlan, Unplanned> {
    let (language, is_alone) = (of(settings), files.len() == 1);
    let is_source = |name: &str| is_alone || language.compiles(settings, name);
    let is_code =
        |name: &str| is_source(name) || language.conventions().headers.contains(&extension(name).as_str());
    for file in files.iter_mut().filter(|file| is_code(&file.name)) {
        let is_marked = encoding_rs::Encoding::for_bom(&file.bytes).is_some();
        file.bytes =
            if is_marked { as_text(&file.bytes) } else { language.encode(std::mem::take(&mut file.bytes)) };
    }
    let main = files
        .iter()
        .position(|file| is_source(&file.name) && (is_alone || entry.is_none_or(|entry| entry == file.name)));
    let main = main.ok_or_else(|| {
        Unplanned::Broken(format!("there is no {} to start from", entry.unwrap_or("source file")))
    })?;
    let used = if is_alone { vec![main] } else { used_files(language, &files, main, is_code)? };
    let mut plan =
        BuildPlan { compile: settings.compile.clone(), run: settings.run.clone(), ..BuildPlan::default() };
    plan.keeps_sources = settings.compile.is_empty()
        || settings.run.iter().any(|word| word.contains("{main}") || word == "{sources}");
    for &index in &used {
        let file = &mut files[index];
        if !is_source(&file.name) {
            continue;
        }
        let suffix = match settings.has_extension_of(&file.name) {
            true => extension(&file.name),
            false => settings.extensions.first().cloned().unwrap_or_default(),
        };
        let name = format!("{}{}.{suffix}", folder_of(&file.name), language.file_stem(file, is_alone));
        let own = std::mem::replace(&mut file.name, name);
        plan.renamed = is_alone.then(|| (file.name.clone(), own));
        plan.sources.push(file.name.clone());
    }
    plan.main = files[main].name.clone();
    // An unused file must not take the place of one that was renamed.
    let is_kept =
        |(index, file): &(usize, BuildFile)| used.contains(index) || !plan.sources.contains(&file.name);
    plan.files = files.into_iter().enumerate().filter(is_kept).map(|(_, file)| file).collect();
    plan.data = for_working_folder(&plan, is_code);
    language.complete_plan(&mut plan);
    if let Some((driver, functions)) = language.call_driver().zip(functions) {
        driver.add_to(&mut plan, functions);
    }
    plan.compile = filled(&plan, &plan.compile, "", OUTPUT);
    if let (Some(words), Some(at)) =
        (plan.run_main.clone(), plan.run.iter().position(|word| word == "{main}"))
    {
        plan.run.splice(at..=at, words);
    }
    plan.run = filled(&plan, &plan.run, "{dir}/", "{dir}");
    Ok(plan)
}

/// The code that goes into the program that starts at `main`.
fn used_files(
    language: &dyn Language,
    files: &[BuildFile],
    main: usize,
    is_code: impl Fn(&str) -> bool,
) -> Result<Vec<usize>, Unplanned> {
    let code = Vec::from_iter((0..files.len()).filter(|&index| is_code(&files[index].name)));
    let project = FileGraph::new(
        language,
        code.iter().map(|&index| (files[index].name.clone(), files[index].text().into_owned())),
    );
    let entry = code.partition_point(|&index| index < main);
    let mut reached = project.reached(entry).map_err(Unplanned::Ambiguous)?;
    reached.sort_unstable();
    let is_used = |&file: &usize| {
        let is_other_program = project.outlines[file].start == Start::Always;
        file == entry
            || (!is_other_program && (reached.contains(&file) || !is_leftover(&files[code[file]].name)))
    };
    let used = if !language.conventions().builds_every_source {
        reached
    } else {
        project.in_build_order(entry).into_iter().filter(is_used).collect()
    };
    Ok(used.into_iter().map(|file| code[file]).collect())
}

pub fn filled(plan: &BuildPlan, template: &[String], sources_in: &str, outputs_in: &str) -> Vec<String> {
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

pub fn plan_for_suite(
    settings: &LanguageSettings,
    files: Vec<BuildFile>,
    target: &SuiteTarget,
) -> Result<BuildPlan, Unplanned> {
    let driver = suite_driver(target.kind).ok_or(Unplanned::Ambiguous("the suite has no driver".into()))?;
    let mut plan = driver.plan(settings, files, target)?;
    plan.compile = filled(&plan, &plan.compile, "", OUTPUT);
    plan.run = filled(&plan, &plan.run, "{dir}/", "{dir}");
    Ok(plan)
}
