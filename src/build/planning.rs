//! From a program's files and its language's settings to a [`BuildPlan`].

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::lang::{self, of, suite_driver};
use crate::model::call::Functions;
use crate::model::language::LanguageSettings;
use crate::model::suite::SuiteTarget;
use crate::sandbox::HOME_DIR;
use crate::syntax::tree::Syntax;
use crate::text::file_names::{folder_of, folders_above};
use crate::text::units::Bytes;
use crate::text::{as_text, excerpt, extension, file_name, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan, Failure, OUTPUT, SMALL_DATA};

/// `given` has the files, the entry point and the sources that it reaches. With `functions`, the program is a
/// driver that calls them.
pub fn plan_sources(
    settings: &LanguageSettings,
    given: BuildPlan,
    functions: Option<&Functions>,
) -> Result<BuildPlan, Failure> {
    let language = of(settings);
    let is_header = |name: &str| language.conventions.headers.contains(&extension(name).as_str());
    let mut plan = BuildPlan { compile: settings.compile.clone(), run: settings.run.clone(), ..given };
    let (reached, entry) = (std::mem::take(&mut plan.sources), plan.main.clone());
    if !reached.contains(&entry) {
        return Err(Failure::Compile(format!("there is no {entry} to start from")));
    }
    plan.product.keeps_sources = settings.compile.is_empty()
        || settings.run.iter().any(|word| word.contains("{main}") || word == "{sources}");
    let is_code =
        |name: &String| reached.contains(name) || (language.compiles)(settings, name) || is_header(name);
    let is_project_file =
        |name: &str| language.conventions.project_files.contains(&&*file_name(name.as_ref()));
    let is_alone =
        plan.files.iter().filter(|file| is_code(&file.name) || is_project_file(&file.name)).count() == 1;
    for file in plan.files.iter_mut().filter(|file| is_code(&file.name)) {
        let is_marked = encoding_rs::Encoding::for_bom(&file.bytes).is_some();
        file.bytes =
            if is_marked { as_text(&file.bytes) } else { (language.encode)(std::mem::take(&mut file.bytes)) };
    }
    for own in reached.iter().filter(|name| **name == entry || !is_header(name)) {
        let Some(mut file) =
            plan.files.iter().position(|file| file.name == *own).map(|at| plan.files.remove(at))
        else {
            continue;
        };
        let suffix = match settings.has_extension_of(own) {
            true => extension(own),
            false => settings.extensions.first().cloned().unwrap_or_default(),
        };
        // Rust makes a crate's name of it.
        let keeps_name =
            settings.keeps_names && stem(own).chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        file.name =
            format!("{}{}.{suffix}", folder_of(own), (language.file_stem)(&file, is_alone && !keeps_name));
        // An unused file must not take the place of one that was renamed.
        plan.files.retain(|other| other.name != file.name || reached.contains(&other.name));
        plan.diagnosis.renamed = is_alone.then(|| (file.name.clone(), own.clone()));
        for name in plan.provided.iter_mut().chain([&mut plan.main]).filter(|name| *name == own) {
            name.clone_from(&file.name);
        }
        plan.sources.push(file.name.clone());
        plan.files.push(file);
    }
    place_at_each_start(&mut plan);
    (language.complete_plan)(&mut plan);
    if let Some((driver, functions)) = language.call_driver.zip(functions) {
        driver.add_to(&mut plan, functions);
    }
    if let (Some(words), Some(at)) =
        (plan.launch.run_main.clone(), plan.run.iter().position(|word| word == "{main}"))
    {
        plan.run.splice(at..=at, words);
    }
    super::source_mistakes::ask_for(language, &mut plan);
    fill_in(&mut plan);
    Ok(plan)
}

/// Puts each data file at its path from every folder that an IDE may start the program in: the entry point's, and those above.
fn place_at_each_start(plan: &mut BuildPlan) {
    let (data, mut first_places) = (std::mem::take(&mut plan.data), HashMap::new());
    let (mut files, mut folders) = (HashSet::new(), HashSet::new());
    for top in folders_above(&plan.main) {
        for (name, file) in data.iter().filter_map(|file| Some((file.name.strip_prefix(top)?, file))) {
            let above = || folders_above(name).map(|folder| folder.trim_end_matches('/'));
            if folders.contains(name) || above().any(|folder| files.contains(folder)) || !files.insert(name) {
                continue;
            }
            folders.extend(above());
            match *first_places.entry(&file.name).or_insert(name) {
                first if first != name && file.bytes.len() > SMALL_DATA => {
                    plan.links.push((name.into(), "../".repeat(name.matches('/').count()) + first))
                }
                _ => plan.data.push(BuildFile { name: name.into(), bytes: file.bytes.clone() }),
            }
        }
    }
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
    // It may act by the name that it is started under.
    let program = |file: BuildFile| BuildFile { name: file_name(file.name.as_ref()), ..file };
    let files = Vec::from_iter(files.into_iter().map(program));
    let run = Vec::from_iter(files.first().map(|file| format!("{{dir}}/{}", file.name)));
    BuildPlan::in_place(files, Vec::new(), run)
}

/// A word of a `run` command, with the home folder and the sizes that follow from the memory limit filled in.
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
    sizes.iter().fold(word.replace("{home}", HOME_DIR), fill)
}

pub fn plan_for_suite(
    settings: &LanguageSettings,
    given: BuildPlan,
    target: &SuiteTarget,
) -> Result<BuildPlan, Failure> {
    let driver = suite_driver(target.kind).ok_or(Failure::Unsupported("the suite has no driver".into()))?;
    let mut plan = driver.plan(settings, given, target)?;
    fill_in(&mut plan);
    Ok(plan)
}

pub fn fill_in(plan: &mut BuildPlan) {
    plan.compile = filled(plan, &plan.compile, "", OUTPUT);
    plan.run = filled(plan, &plan.run, "{dir}/", "{dir}");
}

/// The workspace's own folders lie elsewhere than a build does.
/// Makes whole each relative path into `reads`, as in `-Ilib` or `-cp {dir}:lib/x.jar`.
pub fn with_whole_paths(settings: &LanguageSettings) -> LanguageSettings {
    let whole = |path: &str| {
        let real = settings.root.join(path.trim_end_matches('*')).canonicalize().ok()?;
        (!path.is_empty() && settings.reads.iter().any(|folder| real.starts_with(folder))).then(|| match path
            .ends_with('*')
        {
            true => format!("{}/*", real.display()),
            false => real.display().to_string(),
        })
    };
    let part = |part: &str| {
        let starts = [
            Some(0),
            part.starts_with('-').then_some(2),
            part.find('=').map(|at| at + 1),
            part.starts_with("-isystem").then_some(8),
        ];
        let relative = starts
            .into_iter()
            .flatten()
            .filter_map(|at| part.split_at_checked(at))
            .filter(|(_, path)| Path::new(path).is_relative());
        relative
            .filter_map(|(flag, path)| Some(format!("{flag}{}", whole(path)?)))
            .next()
            .unwrap_or(part.into())
    };
    let mut settings = settings.clone();
    for command in
        [&mut settings.compile, &mut settings.run].into_iter().filter(|_| !settings.reads.is_empty())
    {
        for (_, word) in command.iter_mut().enumerate().filter(|(at, word)| *at > 0 || word.contains('/')) {
            *word = Vec::from_iter(word.split(':').map(part)).join(":");
        }
    }
    settings
}

/// What to set, where a source includes a file from above the solution's top.
pub fn advice_on_outside_header(settings: &LanguageSettings, files: &[BuildFile]) -> Option<String> {
    let outside = |file: &BuildFile| {
        let above = "../".repeat(file.name.matches('/').count() + 1);
        let text = file.text();
        let syntax = Syntax::parse(lang::of(settings).grammar.filter(|_| text.contains(&above)), &text)?;
        let mut quoted = lang::includes(&syntax).into_iter().map(|include| include.0);
        quoted.find(|path| path.starts_with(&above)).map(|path| excerpt(path.as_bytes(), 100, 1))
    };
    let path =
        files.iter().filter(|_| !lang::of(settings).conventions.headers.is_empty()).find_map(outside)?;
    let folder = Path::new(path.trim_start_matches("../"))
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("lib"))
        .display();
    Some(format!(
        "{path} is outside the solution, where a build cannot look. Include it as \"{}\", and in judge.toml either name it in the problem's `provide`, or set reads = \"{folder}\" and flags = \"-I {folder}\" under [languages.{}].",
        file_name(path.as_ref()),
        settings.name
    ))
}
