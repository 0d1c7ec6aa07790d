//! Which solutions' runs may share a JVM: those whose classes reach nothing that outlives a class loader.

use std::collections::HashSet;
use std::path::Path;

use walkdir::WalkDir;

use super::calls::DRIVER;
use super::class_archives::starts_with;
use super::class_file::references;
use crate::model::warm::{Serving, WarmPlan};
use crate::text::{extension, file_name};
use crate::toolchain::owner::{SharedWork, Stage};
use crate::toolchain::plan::{BuildPlan, OUTPUT, insert_flags};

/// Classes that keep nothing between runs, with those nested in them. So do exceptions, and [`PACKAGES`].
const CLASSES: &str = "Object String StringBuilder StringBuffer CharSequence Character Boolean Byte Short Integer Long \
    Float Double Number Math StrictMath Comparable Iterable Enum Record Throwable AutoCloseable Runnable Cloneable \
    Arrays Collections Objects Collection List ArrayList LinkedList Vector Stack Queue Deque ArrayDeque PriorityQueue \
    Set HashSet LinkedHashSet SortedSet NavigableSet TreeSet Map HashMap LinkedHashMap SortedMap NavigableMap TreeMap \
    AbstractMap BitSet Comparator Iterator ListIterator Optional OptionalInt OptionalLong OptionalDouble Random \
    Scanner StringJoiner StringTokenizer Serializable Closeable Appendable Void IntSummaryStatistics DoubleSummaryStatistics \
    InputStream BufferedInputStream DataInputStream Reader BufferedReader InputStreamReader StringReader StreamTokenizer \
    OutputStream BufferedOutputStream PrintStream Writer BufferedWriter OutputStreamWriter PrintWriter StringWriter \
    DecimalFormat DecimalFormatSymbols NumberFormat Charset StandardCharsets";
const PACKAGES: [&str; 4] = ["java/math/", "java/util/function/", "java/util/regex/", "java/util/stream/"];
/// Of these classes, only these members. javac itself uses most, for lambdas, strings, records and `assert`.
const PARTLY: [(&str, &str); 8] = [
    ("java/lang/System", "in out err exit arraycopy nanoTime currentTimeMillis lineSeparator"),
    ("java/lang/Class", "desiredAssertionStatus getName getSimpleName"),
    ("java/lang/invoke/LambdaMetafactory", "metafactory"),
    ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants"),
    ("java/lang/runtime/ObjectMethods", "bootstrap"),
    ("java/lang/invoke/MethodHandles", ""),
    ("java/lang/invoke/MethodHandles$Lookup", ""),
    ("java/util/Locale", "ROOT US UK ENGLISH"),
];
/// Members of any class that reach threads, the pool of strings or the stack.
const SHARED: [&str; 4] = ["parallel", "intern", "getStackTrace", "setStackTrace"];

pub fn plan(plan: &BuildPlan, built: &Path) -> Option<WarmPlan> {
    let [java, .., flag, folder, _class] = &plan.run[..] else { return None };
    let is_plain = file_name(java.as_ref()) == "java" && flag == "-cp" && folder == "{dir}";
    (is_plain && keeps_to_itself(built, !plan.driver.is_empty())?).then(|| Serving::InProcess.into())
}

fn keeps_to_itself(built: &Path, has_driver: bool) -> Option<bool> {
    let mut files = Vec::new();
    for entry in WalkDir::new(built) {
        let path = entry.ok()?.into_path();
        let name = path.strip_prefix(built).ok()?.to_str()?.strip_suffix(".class");
        if let Some(name) = name.filter(|name| !(has_driver && *name == DRIVER)) {
            files.push((name.to_owned(), std::fs::read(&path).ok()?));
        }
    }
    let own = HashSet::<&str>::from_iter(files.iter().map(|file| &*file.0));
    // The JDK's class, or the server, would be found first.
    let tops = ["java", "jdk/", "sun/", "com/sun/", "org/", PROGRAM_SERVER];
    let mut is_safe = !own.iter().any(|name| tops.iter().any(|top| name.starts_with(top)));
    let (mut hashes, mut makes_objects) = (false, false);
    for (_, bytes) in &files {
        let found = references(bytes)?;
        for class in found.classes {
            let class = str::from_utf8(class).ok()?;
            hashes |= class.contains("/Hash") || class.ends_with("/Collectors");
            is_safe &= own.contains(class) || PARTLY.iter().any(|row| row.0 == class) || is_stateless(class);
        }
        for (class, (name, descriptor)) in found.members {
            let (class, name) = (str::from_utf8(class).ok()?, str::from_utf8(name).ok()?);
            makes_objects |= name == "<init>" && own.contains(class);
            is_safe &= is_harmless(class, name, descriptor);
        }
        // A finaliser would run during a later run, and the server changes this one text wherever it stands.
        is_safe &= memchr::memmem::find(bytes, b"finalize").is_none()
            && !found.strings.contains(&&b"java/lang/System"[..]);
    }
    // An object without `hashCode` has a number that depends on what the JVM did before.
    Some(is_safe && !(hashes && makes_objects))
}

fn is_harmless(class: &str, member: &str, descriptor: &[u8]) -> bool {
    let is_left_out = |row: &(&str, &str)| row.0 == class && !row.1.split(' ').any(|name| name == member);
    let opens_a_file = class.starts_with("java/io/Print")
        && member == "<init>"
        && descriptor.starts_with(b"(Ljava/lang/String;");
    // The server sees its own frames where they are printed, and not in a string.
    let reads_the_stack = member == "printStackTrace" && descriptor != b"()V";
    // Their order is drawn once for each JVM, so one lucky draw would pass every case.
    let is_shuffled = ["java/util/Set", "java/util/Map"].contains(&class)
        && ["of", "ofEntries", "copyOf"].contains(&member)
        || member.starts_with("toUnmodifiable");
    !(opens_a_file
        || is_shuffled
        || reads_the_stack
        || PARTLY.iter().any(is_left_out)
        || SHARED.iter().any(|start| member.starts_with(start)))
}

fn is_stateless(class: &str) -> bool {
    let simple = ["java/lang/", "java/util/", "java/io/", "java/text/", "java/nio/charset/"]
        .iter()
        .find_map(|package| class.strip_prefix(package));
    let outer = simple.and_then(|name| name.split('$').next()).filter(|name| !name.contains('/'));
    let is_listed =
        |name: &str| name.ends_with("Exception") || CLASSES.split(' ').any(|listed| listed == name);
    class.starts_with('[')
        || outer.is_some_and(|name| is_listed(name) || ["AssertionError", "NoSuchFieldError"].contains(&name))
        || PACKAGES.iter().any(|package| class.starts_with(package)) && !class.ends_with("StreamSupport")
}

pub const JAVAC: &str = "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xss64m \
                         -proc:none -encoding UTF-8 -d {dir} {sources}";

pub const PROGRAM_SERVER: &str = "JudgeWarmProgram";
const KEPT: &str = "classes";

pub const FOR_RUNS: SharedWork = SharedWork {
    stage: Stage::WarmRun,
    helps: |_| true,
    is_most_of_a_build: false,
    source: include_str!("warm/JudgeWarmProgram.java"),
    command: |plan| Some(plan.compile.clone()),
    made: "",
    kept: KEPT,
    apply: |command, folder| {
        // The program's folder and its class become the server's arguments.
        let at = command.len().saturating_sub(2);
        command.splice(at..at, [format!("{folder}/{KEPT}"), PROGRAM_SERVER.into()]);
        // Code that earlier runs made hot would throw exceptions with no message.
        insert_flags(command, ["-XX:-OmitStackTraceInFastThrow"]);
    },
};

pub const FOR_BUILDS: SharedWork = SharedWork {
    stage: Stage::SharedCompiler,
    helps: is_plain_build,
    source: include_str!("warm/JudgeCompiler.java"),
    apply: |command, folder| {
        let java = Path::new(&command[0]).with_file_name("java").to_string_lossy().into_owned();
        // With a smaller stack and heap than javac's own, it builds nothing that javac could not.
        let flags = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss2m -Xmx256m -Xmn16m -cp";
        let (classes, server) = (format!("{folder}/{KEPT}"), "JudgeCompiler".into());
        *command =
            [java].into_iter().chain(flags.split(' ').map(String::from)).chain([classes, server]).collect();
    },
    ..FOR_RUNS
};

/// The judge's own command, with nothing in the folder that javac would find for itself.
fn is_plain_build(plan: &BuildPlan) -> bool {
    let usual = JAVAC.split_whitespace().skip(1).map(|word| if word == "{dir}" { OUTPUT } else { word });
    let usual = usual.filter(|word| *word != "{sources}").chain(plan.sources.iter().map(String::as_str));
    let is_seen = |name: &String| match &*extension(Path::new(name)) {
        "java" => plan.sources.contains(name) && file_name(name.as_ref()) != "module-info.java",
        kind => kind != "class",
    };
    starts_with(&plan.compile, "javac")
        && plan.compile[1..].iter().eq(usual)
        && plan.launch.first_step.is_empty()
        && !plan.product.in_place
        && plan.files.iter().all(|file| is_seen(&file.name))
}
