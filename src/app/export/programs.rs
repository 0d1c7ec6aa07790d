//! A package's validators, each behind a script that speaks the package's protocol, and its submissions.

use super::tree::{Spec, Tree, plain};
use crate::model::error::{Result, refuse};
use crate::model::judging::{CheckerProgram, Judging, Protocol};
use crate::model::problem::Problem;
use crate::model::source::{Source, SourceKind};
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::text::file_name;

const START: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\n";

const INPUT_VALIDATOR: &str = "@PROGRAM@ \"$@\"\ncase $? in 0 | 42) exit 42 ;; esac\nexit 43\n";

/// `$output` and `$said` are in the feedback folder, the one place that a validator may write.
const TESTLIB: &str = r#"output="$3/output" said="$3/judgemessage.txt"
# A solution that ends early must not end the interactor.
trap '' PIPE
@STEPS@
code=$?
rm -f "$output"
# An uncaught error has the exit code of a rejection.
case $(head -n 1 "$said") in Traceback* | 'Exception in thread'*) code=3 ;; esac
case $code in 0) exit 42 ;; 1 | 2 | 4 | 8) exit 43 ;; esac
cat "$said" >&2
exit 1
"#;

/// A folder of the package that is a program with `build` and `run` scripts.
struct Scripted<'a> {
    tree: &'a Tree,
    folder: String,
    build: String,
}

impl<'a> Scripted<'a> {
    fn new(tree: &'a Tree, folder: &str) -> Self {
        Self { tree, folder: folder.into(), build: String::new() }
    }

    /// Adds a program in the folder `name`, and returns the command that starts it.
    fn add(&mut self, name: &str, source: &Source) -> Result<String> {
        for file in &source.files {
            self.tree.copy(&format!("{}/{name}/{}", self.folder, file.name), &file.path)?;
        }
        let quoted =
            |file: &str| shlex::try_quote(&format!("{name}/{file}")).unwrap_or_default().into_owned();
        let is_compiled = |file: &&String| source.language().is_some_and(|it| it.has_extension_of(file));
        let sources =
            Vec::from_iter(source.reading.reached.iter().filter(is_compiled).map(|file| quoted(file)))
                .join(" ");
        let entry = quoted(source.entry.as_ref().unwrap_or(&source.files[0].name));
        let compiler = match (&source.kind, source.language_name()) {
            (SourceKind::Executable, _) => {
                self.build += &format!("chmod +x {entry}\n");
                return Ok(format!("\"$here\"/{entry}"));
            }
            (_, "python") => return Ok(format!("python3 \"$here\"/{entry}")),
            (_, "c") => format!("gcc -O2 {sources} -lm"),
            (_, "cpp") => format!("g++ -O2 -std=gnu++20 {sources}"),
            (_, other) => refuse!(
                "{}: a package's checkers and validators are in C, C++ or Python, and not {other}",
                source.path.display()
            ),
        };
        self.build += &format!("{compiler} -o {name}/program\n");
        Ok(format!("\"$here\"/{name}/program"))
    }

    fn finish(self, run: &str) -> Result<()> {
        // Without a `build`, problemtools passes over `run`.
        self.tree.text(&format!("{}/build", self.folder), &format!("#!/bin/sh\nset -e\n{}", self.build))?;
        self.tree.text(&format!("{}/run", self.folder), &format!("{START}{run}"))
    }
}

pub fn add_input_validators(tree: &Tree, problem: &Problem) -> Result<()> {
    if let Some(builtin) = problem.builtin().and_then(crate::builtin::find) {
        tree.text("input_validators/format.py", &builtin.validator_script())?;
    }
    for validator in &problem.jury.validators {
        let mut scripted = Scripted::new(tree, "input_validators/validator");
        let program = scripted.add("source", &validator.source)?;
        scripted.finish(&INPUT_VALIDATOR.replace("@PROGRAM@", &program))?;
    }
    Ok(())
}

pub fn add_output_validator(tree: &Tree, problem: &Problem) -> Result<()> {
    let mut scripted = Scripted::new(tree, tree.called("output_validators/validator", "output_validator"));
    let testlib = |program: String| format!("{program} \"$1\" \"$output\" \"$2\" 2> \"$said\"");
    let run = match (&problem.judging, &problem.judging.programs()[..]) {
        (_, []) => return Ok(()),
        (_, [CheckerProgram { protocol: Protocol::Kattis { .. }, source, args }]) => {
            let args = shlex::try_join(args.iter().map(String::as_str)).unwrap_or_default();
            format!("exec {} \"$1\" \"$2\" \"$3\" {args}\n", scripted.add("source", source)?)
        }
        (Judging::Interactive { .. }, [checkers @ .., interactor]) => {
            let mut steps = testlib(scripted.add("interactor", &interactor.source)?);
            for checker in checkers {
                steps += &format!(
                    " &&\n  {} < /dev/null > /dev/null",
                    testlib(scripted.add("checker", &checker.source)?)
                );
            }
            TESTLIB.replace("@STEPS@", &steps)
        }
        (_, [checker, ..]) => TESTLIB.replace(
            "@STEPS@",
            &format!("cat > \"$output\"\n{}", testlib(scripted.add("checker", &checker.source)?)),
        ),
    };
    scripted.finish(&run)
}

/// How a package tells the failures of a solution apart.
pub fn failures(result: &SolutionResult) -> Vec<&'static str> {
    let has = |verdicts: &[Verdict]| result.cases.iter().any(|case| verdicts.contains(&case.verdict));
    let kinds = [
        ("run_time_error", has(&[Verdict::Re, Verdict::Mle, Verdict::Ole])),
        ("time_limit_exceeded", has(&[Verdict::Tle])),
        ("wrong_answer", has(&[Verdict::Wa])),
    ];
    kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0).collect()
}

/// Returns its name in the package. `is_partial` says that the legacy grader accepts it for a part of the points.
pub fn add_submission(
    tree: &Tree,
    source: &Source,
    result: &SolutionResult,
    is_partial: bool,
) -> Result<String> {
    let folder = match failures(result)[..] {
        [] => "accepted",
        _ if is_partial => "partially_accepted",
        [_, _, ..] if tree.spec == Spec::Current => "rejected",
        [worst, ..] => worst,
    };
    let name = format!("{folder}/{}", plain(&result.solution));
    match &source.files[..] {
        [file] if source.path.is_file() && file.name == file_name(name.as_ref()) => {
            tree.copy(&format!("submissions/{name}"), &file.path)?
        }
        files => files.iter().try_for_each(|it| {
            let below = Vec::from_iter(it.name.split('/').map(plain)).join("/");
            tree.copy(&format!("submissions/{name}/{below}"), &it.path)
        })?,
    }
    Ok(name)
}
