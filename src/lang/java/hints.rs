//! Why Java programs fail.

use tree_sitter::Node;

use crate::lang::traits::hints::{
    DIVISION_BY_ZERO, ENDLESS_RECURSION, Hints, MISSING_MODULE, Mistake, NO_SUCH_FILE, OUT_OF_RANGE,
    PAST_THE_END, Symptom,
};
use crate::syntax::tree::{Syntax, children};

pub const HINTS: Hints = Hints {
    out_of_heap_marks: &[
        "java.lang.OutOfMemoryError: Java heap space",
        "java.lang.OutOfMemoryError thrown from",
        "java.lang.OutOfMemoryError: Cannot reserve",
    ],
    crash_marks: &["Exception in thread \""],
    file_opening_marks: &["new File", "Paths.get("],
    crash_hints: &[
        (
            r"java\.util\.InputMismatchException",
            "the next word of the input is not of the type asked for; nextInt() takes neither text, decimals nor numbers that need a long",
        ),
        (
            r"IllegalStateException: Scanner closed",
            "the Scanner was used after close(); close it only at the very end",
        ),
        (r"NoSuchElementException.*\n.*java\.util\.Scanner", PAST_THE_END),
        (r"NumberFormatException: (Cannot parse null|null)|NullPointerException.*readLine", PAST_THE_END),
        (
            r#"NumberFormatException: (For input string: ""|empty String)"#,
            "empty text was parsed as a number; after nextInt(), nextLine() gives only the rest of that line",
        ),
        (
            r"NumberFormatException",
            "text that is no number, or too large a one, was parsed; split a line that holds several numbers, and use long for large ones",
        ),
        (r"IndexOutOfBoundsException", OUT_OF_RANGE),
        (r"ArithmeticException: / by zero", DIVISION_BY_ZERO),
        (r"FileNotFoundException|NoSuchFileException", NO_SUCH_FILE),
        (r"StackOverflowError", ENDLESS_RECURSION),
        (
            r"HeadlessException|libawt_xawt",
            "there is no screen for a window or a dialog; read System.in and print to System.out",
        ),
    ],
    compile_hints: &[
        (r"error: package \S+ does not exist", MISSING_MODULE),
        (
            r"error: .*(preview feature|not supported in -source)",
            "this needs a later Java than the one in use, with {standard}; do without it, or ask for a newer JDK or --release in [languages.java]",
        ),
        (
            r"error: cannot find symbol\n(.*\n){2} +symbol: +class (Scanner|ArrayList|List|HashMap|Map)$",
            "add import java.util.*; at the top of the file",
        ),
        (r"error: ';' expected", "a `;` is missing where the ^ points"),
    ],
    mistakes,
    own_frames,
    ..Hints::NONE
};

fn mistakes(sources: &[Syntax]) -> Vec<Mistake> {
    let symptom = Symptom::Says(
        r"NoSuchElementException.*\n.*java\.util\.Scanner|NumberFormatException: (Cannot parse null|null)|NullPointerException.*readLine|IOException: Stream closed",
    );
    let hint = "it makes more than one Scanner or reader on System.in, and the first takes all of the input; make one `Scanner`, in a static field, and use it everywhere";
    Vec::from_iter((sources.iter().map(readers_made).sum::<usize>() > 1).then_some(Mistake { symptom, hint }))
}

/// Keeps the last of each run of the library's frames, which is the method that the program called.
fn own_frames(text: &str) -> String {
    let is_library = |line: &str| line.starts_with("\tat java.") || line.starts_with("\tat jdk.");
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_kept =
        |&at: &usize| !(is_library(lines[at]) && lines.get(at + 1).is_some_and(|next| is_library(next)));
    (0..lines.len()).filter(is_kept).map(|at| lines[at]).collect()
}

/// Bounds the work on a source that nests deeply.
const MOST_LEVELS: usize = 20;

/// At least how many readers of `System.in` a source makes. One that is made repeatedly counts as two.
fn readers_made(source: &Syntax) -> usize {
    let reads_input = |made: &Node| {
        let arguments = made.child_by_field_name("arguments").map(children).unwrap_or_default();
        arguments.first().is_some_and(|first| source.text(*first) == "System.in")
    };
    let is_called_again = |method: Node| {
        let name = source.field(method, "name");
        let calls = source.of_kind(&["method_invocation"]).filter(|call| source.field(*call, "name") == name);
        let calls: Vec<Node> = calls.take(2).collect();
        calls.len() > 1 || calls.into_iter().any(is_in_loop)
    };
    let times = |made| {
        let method = enclosing(made).find(|node| node.kind() == "method_declaration");
        1 + usize::from(is_in_loop(made) || method.is_some_and(is_called_again))
    };
    source.of_kind(&["object_creation_expression"]).filter(reads_input).take(2).map(times).sum()
}

fn enclosing(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent).take(MOST_LEVELS)
}

fn is_in_loop(node: Node) -> bool {
    let loops = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];
    enclosing(node).any(|outer| loops.contains(&outer.kind()))
}
