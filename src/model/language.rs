//! The languages that the judge knows. Commands use the placeholders of `docs/languages.md`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::text;

/// What a language's sources and runtime need beyond their commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Family {
    C,
    Cpp,
    Rust,
    Java,
    Python,
    JavaScript,
    Go,
    Kotlin,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Language {
    pub name: String,
    pub family: Family,
    /// In lower case, without the dot.
    pub extensions: Vec<String>,
    /// Empty where there is nothing to compile or check.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    /// Folders that the toolchain needs beyond its own prefix.
    pub reads: Vec<PathBuf>,
    #[serde(skip)]
    pub time_factor: f64,
    #[serde(skip)]
    pub install: String,
}

impl Language {
    /// Whether a problem package means this language by `code`.
    pub fn answers_to(&self, code: &str) -> bool {
        self.name == code || (self.family == Family::Python && code == "python3")
    }
}

struct Row {
    name: &'static str,
    family: Family,
    extensions: &'static str,
    compile: &'static str,
    run: &'static str,
    install: &'static str,
}

const JVM: &str = "java -XX:+UseSerialGC -XX:-UsePerfData -Xss{stack_mb}m -Xmx{memory_mb}m -Xms{young_mb}m \
                   -XX:MaxNewSize={young_mb}m -Dfile.encoding=UTF-8 -DONLINE_JUDGE=true";

/// Compiles without importing anything, so that a syntax error is CE and costs little to find.
const PYTHON_CHECK: &str = "-I -S -c 'import sys; sys.tracebacklimit = 0; \
                            [compile(open(f, \"rb\").read(), f, \"exec\") for f in sys.argv[1:]]' {sources}";

const BUILT_IN: [Row; 9] = [
    Row {
        name: "c",
        family: Family::C,
        extensions: "c",
        compile: "gcc -O2 -std=gnu17 -pipe -DONLINE_JUDGE -o {exe} {sources} -lm -pthread",
        run: "{exe}",
        install: "apt install gcc",
    },
    Row {
        name: "cpp",
        family: Family::Cpp,
        extensions: "cpp cc cxx c++",
        compile: "g++ -O2 -std=gnu++17 -pipe -DONLINE_JUDGE -pthread -o {exe} {sources}",
        run: "{exe}",
        install: "apt install g++",
    },
    Row {
        name: "rust",
        family: Family::Rust,
        extensions: "rs",
        compile: "rustc -O --edition 2021 --crate-name main -C strip=debuginfo --cfg ONLINE_JUDGE -o {exe} {main}",
        run: "{exe}",
        install: "rustup toolchain install stable",
    },
    Row {
        name: "java",
        family: Family::Java,
        extensions: "java",
        compile: "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xss64m \
                  -proc:none -encoding UTF-8 -d {dir} {sources}",
        run: "$JVM -cp {dir} {class}",
        install: "apt install default-jdk-headless",
    },
    Row {
        name: "python",
        family: Family::Python,
        extensions: "py py3",
        compile: "python3 $PYTHON_CHECK",
        run: "python3 -B {main}",
        install: "apt install python3",
    },
    Row {
        name: "pypy",
        family: Family::Python,
        extensions: "pypy",
        compile: "pypy3 $PYTHON_CHECK",
        run: "pypy3 -B {main}",
        install: "apt install pypy3",
    },
    Row {
        name: "javascript",
        family: Family::JavaScript,
        extensions: "js mjs cjs",
        compile: "node --check {main}",
        run: "node --stack-size={stack_kb} --max-old-space-size={heap_mb} --max-semi-space-size={semi_mb} {main}",
        install: "apt install nodejs",
    },
    Row {
        name: "go",
        family: Family::Go,
        extensions: "go",
        compile: "go build -tags ONLINE_JUDGE -o {exe} {sources}",
        run: "{exe}",
        install: "apt install golang-go",
    },
    Row {
        name: "kotlin",
        family: Family::Kotlin,
        extensions: "kt",
        compile: "kotlinc {sources} -include-runtime -d {dir}/main.jar",
        run: "$JVM -jar {dir}/main.jar",
        install: "apt install kotlin",
    },
];

#[derive(Clone, Debug)]
pub struct Languages(pub Vec<Arc<Language>>);

impl Languages {
    pub fn built_in() -> Self {
        let words = |command: &str| {
            shlex::split(&command.replace("$JVM", JVM).replace("$PYTHON_CHECK", PYTHON_CHECK))
                .unwrap_or_default()
        };
        let language = |row: &Row| Language {
            name: row.name.into(),
            family: row.family,
            extensions: words(row.extensions),
            compile: words(row.compile),
            run: words(row.run),
            reads: Vec::new(),
            time_factor: 1.0,
            install: format!("install it with `{}`", row.install),
        };
        Self(BUILT_IN.iter().map(language).map(Arc::new).collect())
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Language>> {
        self.0.iter().find(|language| language.name == name)
    }

    pub fn of_file(&self, path: impl AsRef<Path>) -> Option<&Arc<Language>> {
        let extension = text::extension(path);
        self.0.iter().find(|language| language.extensions.contains(&extension))
    }
}
