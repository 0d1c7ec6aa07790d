//! Class-data archives, which shorten the start of javac and of java.

use std::path::Path;

use crate::toolchain::owner::{SharedWork, Stage};
use crate::toolchain::plan::{BuildPlan, OUTPUT, insert_flags};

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

pub const FOR_JAVAC: SharedWork = SharedWork {
    stage: Stage::Compile,
    helps: |plan| starts_with(&plan.compile, "javac"),
    is_most_of_a_build: false,
    source: TYPICAL_JAVA,
    command: |plan| {
        let mut command = plan.compile.clone();
        insert_flags(&mut command, [format!("-J-XX:ArchiveClassesAtExit={OUTPUT}/{ARCHIVE}")]);
        Some(command)
    },
    made: ARCHIVE,
    kept: ARCHIVE,
    apply: |command, folder| use_archive(command, "-J", folder),
};

pub const FOR_JAVA: SharedWork = SharedWork {
    stage: Stage::Run,
    helps: |plan| starts_with(&plan.compile, "javac") && starts_with(&plan.run, "java"),
    command: list_and_dump,
    apply: |command, folder| use_archive(command, "", folder),
    ..FOR_JAVAC
};

pub fn starts_with(command: &[String], tool: &str) -> bool {
    command.first().is_some_and(|program| Path::new(program).ends_with(tool))
}

fn use_archive(command: &mut Vec<String>, prefix: &str, folder: &str) {
    let file = format!("-XX:SharedArchiveFile={folder}/{ARCHIVE}");
    insert_flags(
        command,
        ARCHIVE_FLAGS.into_iter().chain([file.as_str()]).map(|flag| format!("{prefix}{flag}")),
    );
}

/// Listing the classes and then dumping them leaves out the class path, which must differ.
fn list_and_dump(plan: &BuildPlan) -> Option<Vec<String>> {
    let (java, file) = (plan.run.first()?, format!("-XX:SharedArchiveFile={OUTPUT}/{ARCHIVE}"));
    let list = ["-XX:+UseSerialGC", "-XX:DumpLoadedClassList=list", "-cp", OUTPUT, "Main"];
    // A JVM that lacks these flags gets no archive.
    let list = [&[java.as_str()][..], &ARCHIVE_FLAGS, &list].concat();
    let dump = vec![java, "-XX:+UseSerialGC", "-Xshare:dump", "-XX:SharedClassListFile=list", &file];
    let steps = [plan.compile.iter().map(String::as_str).collect(), list, dump];
    let steps: Option<Vec<_>> = steps.into_iter().map(|step| shlex::try_join(step).ok()).collect();
    Some(vec!["/bin/sh".into(), "-c".into(), steps?.join(" && ")])
}
