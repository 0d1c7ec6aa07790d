//! How the files of a Java project belong together, in the layouts of Maven, Gradle and IDEs.

use std::collections::{BTreeSet, HashSet};

use tree_sitter::Node;

use super::GRAMMAR;
use crate::syntax::outline::{Outline, Start, owned};
use crate::syntax::tree::{Syntax, below, children};
use crate::text::file_names::{folder_of, folders_above};
use crate::text::{extension, file_name, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan};

const TYPES: [&str; 5] = [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];
const STANDARD: [&str; 7] = ["java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml."];

fn top_level<'s>(syntax: &'s Syntax) -> impl Iterator<Item = Node<'s>> {
    below(syntax.root(), |node| node.is_error()).filter(|node| TYPES.contains(&node.kind()))
}

/// The dotted name in a `package` or `import` line.
pub fn dotted(syntax: &Syntax, line: Node) -> String {
    let name = children(line).into_iter().find(|child| child.kind().ends_with("identifier"));
    name.map(|name| syntax.text(name).replace(char::is_whitespace, "")).unwrap_or_default()
}

/// A source's package with a dot after it, or empty.
pub fn package(syntax: &Syntax) -> String {
    let line = children(syntax.root()).into_iter().find(|node| node.kind() == "package_declaration");
    line.map(|line| dotted(syntax, line) + ".").unwrap_or_default()
}

/// The types at the top of a file, with their package.
pub fn declared_types(syntax: &Syntax) -> Vec<String> {
    let package = package(syntax);
    top_level(syntax).map(|class| format!("{package}{}", syntax.field(class, "name"))).collect()
}

/// A compact source file is the body of a class that is named after it. A stray brace can look like one.
fn is_compact(syntax: &Syntax) -> bool {
    let top = children(syntax.root());
    let is_broken = |node: &Node| node.has_error() && !syntax.text(*node).starts_with("import");
    top.iter().any(|node| node.kind() == "method_declaration") && !top.iter().any(is_broken)
}

/// The file must be named after it.
pub fn public_class(syntax: &Syntax) -> Option<String> {
    if is_compact(syntax) {
        return None;
    }
    let is_public = |class: &Node| {
        class.child(0).is_some_and(|first| {
            first.kind() == "modifiers" && below(first, |_| false).any(|word| word.kind() == "public")
        })
    };
    // In a file with an error there may be only the words.
    let words = || {
        Vec::from_iter(
            syntax.nodes().filter(|node| node.child_count() == 0).take(10_000).map(|node| syntax.text(node)),
        )
    };
    let by_words = || {
        words()
            .windows(3)
            .find(|three| three[..2] == ["public", "class"])
            .map(|three| three[2])
            .filter(|_| top_level(syntax).next().is_none())
    };
    top_level(syntax)
        .find(is_public)
        .map(|class| syntax.field(class, "name"))
        .or_else(by_words)
        .map(str::to_owned)
}

/// `None` for a method of a local or anonymous class.
pub fn class_of(syntax: &Syntax, method: Node, file: &str) -> Option<String> {
    let above = Vec::from_iter(std::iter::successors(method.parent(), Node::parent).take(64));
    let is_named = above.iter().all(|node| {
        TYPES.contains(&node.kind())
            || node.kind().contains("body")
            || ["program", "ERROR"].contains(&node.kind())
    });
    let implicit = is_compact(syntax).then(|| stem(file));
    let classes = Vec::from_iter(
        implicit.as_deref().into_iter().chain(
            above
                .iter()
                .rev()
                .filter(|node| TYPES.contains(&node.kind()))
                .map(|node| syntax.field(*node, "name")),
        ),
    );
    (is_named && !classes.is_empty()).then(|| classes.join("$"))
}

/// The class that has `main`, with its package, and `$` before a nested class.
fn main_class(syntax: &Syntax, file: &str) -> Option<String> {
    let is_main =
        |node: &Node| syntax.field(*node, "name") == "main" && syntax.field(*node, "type") == "void";
    let class_of = |method| class_of(syntax, method, file);
    let (mains, public) = (
        syntax.of_kind(&["method_declaration"]).filter(is_main).take(64).filter_map(class_of),
        if is_compact(syntax) { Some(stem(file)) } else { public_class(syntax) },
    );
    let best = mains.min_by_key(|class| (Some(class) != public.as_ref(), class != "Main"));
    // The grammar may not know all that the compiler does.
    let best = best.or(public.filter(|_| syntax.is_partial || syntax.root().has_error()))?;
    Some(package(syntax) + &best)
}

pub fn outline(name: &str, syntax: &Syntax) -> Outline {
    let (package, provides) =
        (package(syntax), owned(top_level(syntax).map(|class| syntax.field(class, "name"))));
    let has_main =
        syntax.of_kind(&["method_declaration"]).any(|method| syntax.field(method, "name") == "main");
    // A class may be loaded by its name.
    let quoted = syntax.of_kind(&["string_fragment"]).filter_map(|text| syntax.text(text).rsplit('.').next());
    let nested = HashSet::<&str>::from_iter(syntax.of_kind(&TYPES).map(|class| syntax.field(class, "name")));
    let is_test = syntax.of_kind(&["import_declaration"]).any(|line| {
        ["org.junit", "org.testng"].iter().any(|library| dotted(syntax, line).starts_with(library))
    });
    Outline {
        start: if has_main && !is_test && main_class(syntax, name).is_some() {
            Start::Always
        } else {
            Start::Never
        },
        uses: owned(syntax.names().chain(quoted).filter(|name| !nested.contains(name))),
        defines: provides.iter().map(|class| format!("{package}{class}")).collect(),
        provides: if is_test { HashSet::new() } else { provides },
        package: package.trim_end_matches('.').into(),
        ..Outline::default()
    }
}

pub fn complete(plan: &mut BuildPlan) {
    let (mut class, mut packages, mut imports, mut roots) = (None, Vec::new(), Vec::new(), BTreeSet::new());
    for file in plan.source_files() {
        let text = file.text();
        let Some(syntax) = GRAMMAR.parse(&text) else { continue };
        class = if file.name == plan.main {
            main_class(&syntax, &file.name).or(class)
        } else {
            class.or_else(|| main_class(&syntax, &file.name))
        };
        imports.extend(syntax.of_kind(&["import_declaration"]).map(|line| dotted(&syntax, line) + "."));
        let (package, folder) = (package(&syntax), folder_of(&file.name));
        roots.insert(folder.strip_suffix(&package.replace('.', "/")).unwrap_or(folder).to_owned());
        packages.push(package);
    }
    // Build tools and IDEs copy these beside the classes.
    let on_class_path = |file: &BuildFile| {
        let in_resources = folders_above(&file.name).find(|folder| {
            ["resources", "res"].contains(&file_name(folder.as_ref()).as_str()) && !folder.contains("test/")
        });
        let top = in_resources
            .or_else(|| roots.iter().rev().map(String::as_str).find(|root| file.name.starts_with(root)))?;
        let is_code = ["java", "class"].contains(&extension(&file.name).as_str());
        (!is_code).then(|| BuildFile { name: file.name[top.len()..].into(), bytes: file.bytes.clone() })
    };
    plan.product.resources = plan.files.iter().filter_map(on_class_path).collect();
    let is_foreign = |import: &&String| {
        !STANDARD
            .iter()
            .copied()
            .chain(packages.iter().map(String::as_str))
            .any(|known| !known.is_empty() && import.starts_with(known))
    };
    let has_build_file =
        ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|name| plan.above_main(name).is_some());
    let is_library = |import: &&String| {
        has_build_file || ["org.", "com.", "net.", "io."].iter().any(|start| import.starts_with(start))
    };
    if let Some(import) = imports.iter().filter(is_foreign).find(is_library) {
        plan.needs_from_the_network(import.trim_end_matches('.'));
    }
    plan.diagnosis.defect =
        class.is_none().then(|| "no class has `public static void main(String[] args)`".into());
    plan.class = class;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_found_through_comments_packages_and_nesting() {
        let source = "// public class No {\npackage a.b; class Io { char c = '}'; Object o = Io.class; }
    public final class Outer { static class Inner { public static void main(String[] a) {} } }";
        let syntax = GRAMMAR.parse(source).unwrap();
        assert_eq!(
            [public_class(&syntax).unwrap(), main_class(&syntax, "Outer.java").unwrap()],
            ["Outer", "a.b.Outer$Inner"]
        );
    }

    #[test]
    fn a_compact_source_file_is_a_class_of_its_name() {
        for start in ["", "import module java.base;\n", "public record Point(int x) {}\n"] {
            let source = format!("{start}void main() {{ IO.println(1); }}");
            let syntax = GRAMMAR.parse(&source).unwrap();
            assert_eq!(main_class(&syntax, "src/Sum.java").as_deref(), Some("Sum"), "{source}");
            assert_eq!(public_class(&syntax), None);
        }
    }
}
