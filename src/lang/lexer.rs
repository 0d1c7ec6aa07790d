//! A rough tokeniser for the source code of any supported language.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
pub enum Kind {
    #[regex(r"[A-Za-z_$[^\x00-\x7f\s]][A-Za-z0-9_$[^\x00-\x7f\s]]*")]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_.]*")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*""#)]
    #[regex(r"'([^'\\\n]|\\.)*'")]
    Quoted,
    #[regex(r"[!-/:-@\[-^`{-~&&[^$]]")]
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// From 1.
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Slashes,
    Hash,
}

/// The tokens of `source`, without comments. Triple-quoted text counts as a comment.
pub fn tokens(source: &str, comments: Comments) -> Vec<Token<'_>> {
    let skipped: &[(&str, &str)] = match comments {
        Comments::Slashes => &[("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\"")],
        Comments::Hash => &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''")],
    };
    let mut found = Vec::new();
    let (mut line, mut counted) = (1, 0);
    let mut lexer = Kind::lexer(source);
    while let Some(kind) = lexer.next() {
        let span = lexer.span();
        let rest = &source[span.start..];
        if let Some((open, close)) = skipped.iter().find(|(open, _)| rest.starts_with(open)) {
            let length =
                rest[open.len()..].find(close).map_or(rest.len(), |at| open.len() + at + close.len());
            lexer.bump(length.saturating_sub(span.len()));
        } else if let Ok(kind) = kind {
            line += source[counted..span.start].matches('\n').count();
            counted = span.start;
            found.push(Token { kind, text: lexer.slice(), line });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn comments_vanish_and_lines_are_kept() {
        let found = tokens("a /* b\n */ \"//\" // c\n 가1 + 2.5", Comments::Slashes);
        let found: Vec<_> = found.iter().map(|token| (token.text, token.line)).collect();
        assert_eq!(found, [("a", 1), ("\"//\"", 2), ("가1", 3), ("+", 3), ("2.5", 3)]);
    }

    #[test]
    fn every_token_stands_on_the_line_it_names() {
        let pieces = ["/", "*", "\"", "'", "#", "\n", "\\", "é", "a", " ", "\0", "1", "\u{a0}"];
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..5000 {
            let source: String = (0..12).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
            for token in
                [Comments::Slashes, Comments::Hash].into_iter().flat_map(|style| tokens(&source, style))
            {
                assert!(source.split('\n').nth(token.line - 1).unwrap().contains(token.text), "{source:?}");
            }
        }
    }
}
