//! Which solutions' calls may share a JVM: those whose classes reach nothing that outlives a class loader.

use std::collections::HashSet;
use std::path::Path;

use walkdir::WalkDir;

use super::calls::{DRIVER, SERVER};
use super::class_file::references;
use crate::model::warm::{Serving, WarmPlan, WarmStart};
use crate::text::file_name;
use crate::toolchain::plan::BuildPlan;

/// Classes that keep nothing between calls, with those nested in them. So do exceptions, and [`PACKAGES`].
const CLASSES: &str = "Object String StringBuilder StringBuffer CharSequence Character Boolean Byte Short Integer Long \
    Float Double Number Math StrictMath Comparable Iterable Enum Record Throwable AutoCloseable Runnable Cloneable \
    Arrays Collections Objects Collection List ArrayList LinkedList Vector Stack Queue Deque ArrayDeque PriorityQueue \
    Set HashSet LinkedHashSet SortedSet NavigableSet TreeSet Map HashMap LinkedHashMap SortedMap NavigableMap TreeMap \
    AbstractMap BitSet Comparator Iterator ListIterator Optional OptionalInt OptionalLong OptionalDouble Random \
    Scanner StringJoiner StringTokenizer PrintStream BufferedReader InputStreamReader Serializable";
const PACKAGES: [&str; 4] = ["java/math/", "java/util/function/", "java/util/regex/", "java/util/stream/"];
/// Of these classes, only these members. javac itself uses most, for lambdas, strings, records and `assert`.
const PARTLY: [(&str, &str); 8] = [
    ("java/lang/System", "in out err arraycopy nanoTime currentTimeMillis lineSeparator"),
    ("java/lang/Class", "desiredAssertionStatus getName getSimpleName"),
    ("java/lang/invoke/LambdaMetafactory", "metafactory"),
    ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants"),
    ("java/lang/runtime/ObjectMethods", "bootstrap"),
    ("java/lang/invoke/MethodHandles", ""),
    ("java/lang/invoke/MethodHandles$Lookup", ""),
    ("java/util/Locale", "ROOT US UK ENGLISH"),
];
/// Members of any class that reach threads, the pool of strings or the stack.
const SHARED: [&str; 4] = ["parallel", "intern", "getStackTrace", "printStackTrace"];

pub fn plan(plan: &BuildPlan, built: &Path) -> Option<WarmPlan> {
    let is_plain = file_name(plan.run.first()?.as_ref()) == "java"
        && plan.run.last()? == DRIVER
        && plan.run.windows(2).any(|pair| pair == ["-cp", "{dir}"]);
    let start = WarmStart {
        serving: Serving::InProcess,
        last_word: Some(SERVER),
        env: Vec::new(),
        files: Vec::new(),
    };
    (is_plain && keeps_to_itself(built)?).then_some(WarmPlan { start, note: String::new() })
}

fn keeps_to_itself(built: &Path) -> Option<bool> {
    let mut files = Vec::new();
    for entry in WalkDir::new(built) {
        let path = entry.ok()?.into_path();
        let name = path.strip_prefix(built).ok()?.to_str()?.strip_suffix(".class");
        if let Some(name) = name.filter(|name| ![DRIVER, SERVER].contains(name)) {
            files.push((name.to_owned(), std::fs::read(&path).ok()?));
        }
    }
    let own = HashSet::<&str>::from_iter(files.iter().map(|file| &*file.0));
    // The JDK's class would be found first.
    if own
        .iter()
        .any(|name| ["java", "jdk/", "sun/", "com/sun/", "org/"].iter().any(|top| name.starts_with(top)))
    {
        return Some(false);
    }
    for (_, bytes) in &files {
        let found = references(bytes)?;
        for class in found.classes {
            let class = str::from_utf8(class).ok()?;
            // An object without `hashCode` has a number that depends on what the JVM did before.
            let may_hash_identity =
                own.len() > 1 && (class.contains("/Hash") || class.ends_with("/Collectors"));
            let is_partly = PARTLY.iter().any(|row| row.0 == class);
            if may_hash_identity || !(own.contains(class) || is_partly || is_stateless(class)) {
                return Some(false);
            }
        }
        for (class, member) in found.members {
            let (class, member) = (str::from_utf8(class).ok()?, str::from_utf8(member).ok()?);
            let is_left_out =
                |row: &(&str, &str)| row.0 == class && !row.1.split(' ').any(|name| name == member);
            let reaches_a_file = class == "java/io/PrintStream" && ["<init>", "close"].contains(&member);
            if reaches_a_file
                || PARTLY.iter().any(is_left_out)
                || SHARED.iter().any(|start| member.starts_with(start))
            {
                return Some(false);
            }
        }
        // It would run during a later call.
        if memchr::memmem::find(bytes, b"finalize").is_some() {
            return Some(false);
        }
    }
    Some(true)
}

fn is_stateless(class: &str) -> bool {
    let simple =
        ["java/lang/", "java/util/", "java/io/"].iter().find_map(|package| class.strip_prefix(package));
    let outer = simple.and_then(|name| name.split('$').next()).filter(|name| !name.contains('/'));
    let is_listed =
        |name: &str| name.ends_with("Exception") || CLASSES.split(' ').any(|listed| listed == name);
    class.starts_with('[')
        || outer.is_some_and(|name| is_listed(name) || ["AssertionError", "NoSuchFieldError"].contains(&name))
        || PACKAGES.iter().any(|package| class.starts_with(package)) && !class.ends_with("StreamSupport")
}
