//! Work that many builds or runs would repeat, done once: a precompiled `bits/stdc++.h`, and
//! class-data archives for javac and java.
//!
//! Each is made from the judge's own source, never a candidate's, and is shown to programs read-only.
//! Failing to make one only costs time.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use super::builder::{Builder, Once, compiler_job, run_compiler};
use super::program::Program;
use super::recipe::{OUTPUT, Recipe};
use crate::model::language::Family;
use crate::model::limits::Limits;
use crate::model::source::Source;
use crate::sandbox::{Job, Sandbox};
use crate::store::digest::Digest;
use crate::text::file_name;
use crate::text::lexer::{Comments, tokens};

/// Fewer sources than this do not repay the making.
const WORTHWHILE: usize = 4;
const HEADER: &str = "#include <bits/stdc++.h>";
const ARCHIVE: &str = "classes.jsa";
/// A JVM that cannot use an archive must not say so on the solution's standard output, and one that
/// can need not rewrite it for a random address.
const ARCHIVE_FLAGS: [&str; 3] =
    ["-Xlog:cds*=off", "-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0"];

/// Uses the classes that solutions commonly do.
const TYPICAL_JAVA: &str = r#"import java.io.*; import java.util.*; import java.util.stream.*;
public class Main { public static void main(String[] arguments) throws IOException {
    Scanner words = new Scanner("1 2 3.5 x\n"); new Scanner(System.in).hasNext();
    long sum = words.nextInt() + words.nextLong() + (long) words.nextDouble() + words.next().length();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in)); in.readLine();
    new StreamTokenizer(in).nextToken(); new StringTokenizer("a b").nextToken();
    List<Integer> list = Arrays.stream("2 1".split("\\s+")).mapToInt(Integer::parseInt).boxed().collect(Collectors.toList());
    list.sort((a, b) -> a - b); new PriorityQueue<>(list).poll(); new TreeSet<>(list).first(); new LinkedList<>(list).poll();
    int[][] table = new int[2][2]; for (int[] row : table) { Arrays.fill(row, 1); Arrays.sort(row); }
    PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
    out.printf("%d %.2f%n", sum, 0.5); out.println("a" + sum + " " + list.size()); out.flush();
} }"#;

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
enum Kind {
    Header,
    Compiler,
    Runtime,
}

#[derive(Default)]
pub struct Accelerators {
    /// What this command is going to build.
    foreseen: Mutex<Vec<(Source, Limits)>>,
    cached: Once<Option<PathBuf>>,
    worthwhile: Once<bool>,
    claimed: Mutex<HashSet<String>>,
    made: Once<std::sync::Arc<OnceLock<Option<PathBuf>>>>,
}

/// Only a header that comes first means the same precompiled; anything before it could change it.
fn compiler_kind(recipe: &Recipe) -> Option<Kind> {
    let compiler = file_name(recipe.compile.first()?.as_ref());
    match (recipe.language.family, &recipe.files[..]) {
        (Family::Java, _) if compiler == "javac" => Some(Kind::Compiler),
        (Family::Cpp, [(_, source)]) if compiler.contains("g++") && !compiler.contains("clang") => {
            let source = String::from_utf8_lossy(source);
            let start: String =
                tokens(&source, Comments::Slashes).iter().take(11).map(|token| token.text).collect();
            (start == HEADER.replace(' ', "") && !source.split("stdc++").next()?.contains('\\'))
                .then_some(Kind::Header)
        }
        _ => None,
    }
}

fn jvm_flags(prefix: &str, archive: &str) -> Vec<String> {
    let file = format!("-XX:SharedArchiveFile={archive}");
    ARCHIVE_FLAGS.into_iter().chain([file.as_str()]).map(|flag| format!("{prefix}{flag}")).collect()
}

fn after_program(mut command: Vec<String>, flags: impl IntoIterator<Item = String>) -> Vec<String> {
    command.splice(1..1, flags);
    command
}

impl Builder {
    pub fn foresee<'a>(&self, sources: impl Iterator<Item = (&'a Source, Limits)>) {
        let may_gain = |source: &Source| {
            source.language().is_some_and(|language| matches!(language.family, Family::Cpp | Family::Java))
        };
        if let Ok(mut foreseen) = self.accelerators.foreseen.lock() {
            *foreseen = sources
                .filter(|(source, _)| may_gain(source))
                .map(|(source, limits)| (source.clone(), limits))
                .collect();
        }
    }

    /// The recipe's compiler job with a head start, where there is one.
    pub(super) fn faster_job(&self, recipe: &Recipe, sandbox: &mut Sandbox) -> Option<Job> {
        let kind = compiler_kind(recipe)?;
        let (folder, mut job) = (self.accelerator(kind, recipe, sandbox)?, compiler_job(recipe));
        match kind {
            Kind::Header => job.argv.push(format!("-I{}", folder.to_str()?)),
            _ => job.argv = after_program(job.argv, jvm_flags("-J", folder.join(ARCHIVE).to_str()?)),
        }
        job.reads.push(folder);
        Some(job)
    }

    pub(super) fn speed_up_start(&self, program: &mut Program, recipe: &Recipe, sandbox: &mut Sandbox) {
        if compiler_kind(recipe) == Some(Kind::Compiler)
            && recipe.language.run.first().is_some_and(|runtime| runtime == "java")
            && let Some(folder) = self.accelerator(Kind::Runtime, recipe, sandbox)
        {
            program.run = after_program(
                std::mem::take(&mut program.run),
                jvm_flags("", &folder.join(ARCHIVE).to_string_lossy()),
            );
            program.reads.push(folder);
        }
    }

    fn accelerator(&self, kind: Kind, recipe: &Recipe, sandbox: &mut Sandbox) -> Option<PathBuf> {
        let Accelerators { cached, worthwhile, claimed, made, .. } = &self.accelerators;
        let key = Digest::of("accelerator").value(&(kind, &recipe.language, &recipe.tools)).finish();
        if let Some(folder) = cached.get(&key, || self.cache.get::<()>(&key).map(|entry| entry.files)) {
            return Some(folder);
        } else if !worthwhile.get(&key, || self.is_worthwhile(kind, recipe)) {
            return None;
        }
        let slot = made.get(&key, Default::default);
        // Other builds go on without it meanwhile. Runs wait, so that all are timed alike.
        if kind == Kind::Runtime || claimed.lock().ok()?.insert(key.clone()) {
            slot.get_or_init(|| self.make(kind, &key, recipe, sandbox).ok());
        }
        slot.get()?.clone()
    }

    fn is_worthwhile(&self, kind: Kind, like: &Recipe) -> bool {
        let Ok(foreseen) = self.accelerators.foreseen.lock() else { return false };
        let alike = foreseen.iter().filter(|(source, _)| source.language_name() == like.language.name);
        let mut seen = HashSet::new();
        let gains = |recipe: &Recipe| {
            kind == Kind::Runtime
                || (compiler_kind(recipe) == Some(kind)
                    && seen.insert(recipe.key.clone())
                    && !self.cache.has(&recipe.key))
        };
        alike
            .filter_map(|(source, limits)| self.recipe(source, *limits).ok())
            .filter(gains)
            .nth(WORTHWHILE - 1)
            .is_some()
    }

    fn make(&self, kind: Kind, key: &str, like: &Recipe, sandbox: &mut Sandbox) -> io::Result<PathBuf> {
        let failed = |what: &str| io::Error::other(what.to_owned());
        let (name, text) =
            if kind == Kind::Header { ("main.cpp", HEADER) } else { ("Main.java", TYPICAL_JAVA) };
        let mut recipe = self.recipe_of_text(&like.language, name, text).map_err(|_| failed("no recipe"))?;
        let mut job = compiler_job(&recipe);
        let (made, kept) = match kind {
            Kind::Header => {
                job.argv = after_program(job.argv, ["-c", "-x", "c++-header"].map(String::from));
                ("program", "bits/stdc++.h.gch")
            }
            Kind::Compiler => {
                job.argv =
                    after_program(job.argv, [format!("-J-XX:ArchiveClassesAtExit={OUTPUT}/{ARCHIVE}")]);
                (ARCHIVE, ARCHIVE)
            }
            Kind::Runtime => {
                // Listing the classes and then dumping them leaves out the class path, which must differ.
                let java = &recipe.run[0];
                let run = [java, "-XX:+UseSerialGC", "-XX:DumpLoadedClassList=list", "-cp", OUTPUT, "Main"];
                let dump = [
                    java,
                    "-XX:+UseSerialGC",
                    "-Xshare:dump",
                    "-XX:SharedClassListFile=list",
                    &format!("-XX:SharedArchiveFile={OUTPUT}/{ARCHIVE}"),
                ];
                // A JVM that lacks these flags gets no archive.
                let run = [&run[..1], &ARCHIVE_FLAGS, &run[1..]].concat();
                let steps =
                    [job.argv.iter().map(String::as_str).collect(), run, dump.to_vec()].map(shlex::try_join);
                let script =
                    steps.into_iter().collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?.join(" && ");
                job.argv = vec!["/bin/sh".into(), "-c".into(), script];
                job.reads.append(&mut recipe.run_reads);
                (ARCHIVE, ARCHIVE)
            }
        };
        if let Some(error) = run_compiler(&recipe, &job, sandbox)? {
            return Err(failed(&error));
        }
        let (scratch, draft) = (sandbox.scratch()?, self.cache.draft()?);
        let file = scratch
            .files(OUTPUT)
            .into_iter()
            .find(|file| file.0 == made)
            .ok_or_else(|| failed("nothing was made"))?;
        draft.add(kept, File::open(file.1)?)?;
        Ok(self.cache.put(key, draft, ())?.files)
    }
}
