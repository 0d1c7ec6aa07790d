//! The classes of one source file.

use crate::lang::lexer::{Comments, Kind, tokens};

/// What javac and java need to know about one source file.
#[derive(Debug, Default, PartialEq)]
pub struct JavaOutline {
    /// The file must be named after it.
    pub public_class: Option<String>,
    /// With its package, and `$` before a nested class.
    pub main_class: Option<String>,
}

impl JavaOutline {
    pub fn of(source: &str) -> Self {
        let tokens = tokens(source, Comments::Slashes);
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let (mut outline, mut package) = (Self::default(), String::new());
        // For each open brace, the class that it opened, if it opened one.
        let (mut open, mut declared, mut is_public) = (Vec::<Option<&str>>::new(), None, false);
        let mut mains = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let previous = index.checked_sub(1).map_or("", text);
            match token.text {
                "package" if open.is_empty() && package.is_empty() => {
                    package = tokens[index + 1..]
                        .iter()
                        .map(|token| token.text)
                        .take_while(|text| *text != ";")
                        .chain(["."])
                        .collect();
                }
                "public" if open.is_empty() => is_public = true,
                "class" | "interface" | "enum" | "record"
                    if previous != "."
                        && tokens.get(index + 1).is_some_and(|name| name.kind == Kind::Word) =>
                {
                    declared = Some(text(index + 1));
                    if std::mem::take(&mut is_public) {
                        outline.public_class.get_or_insert(text(index + 1).into());
                    }
                }
                "{" => open.push(declared.take()),
                "}" => drop(open.pop()),
                "main"
                    if previous == "void"
                        && text(index + 1) == "("
                        && open.len() < 64
                        && mains.len() < 64 =>
                {
                    mains.extend(
                        open.iter().copied().collect::<Option<Vec<_>>>().map(|classes| classes.join("$")),
                    );
                }
                _ => {}
            }
        }
        mains.sort_by_key(|class| (Some(class) != outline.public_class.as_ref(), class != "Main"));
        outline.main_class = mains.first().map(|class| format!("{package}{class}"));
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_outline_sees_through_comments_packages_and_nesting() {
        let source = "// public class No {\npackage a.b; class Io { char c = '}'; Object o = Io.class; }
            public final class Outer { static class Inner { public static void main(String[] a) {} } }";
        let expected =
            JavaOutline { public_class: Some("Outer".into()), main_class: Some("a.b.Outer$Inner".into()) };
        assert_eq!(JavaOutline::of(source), expected);
    }
}
