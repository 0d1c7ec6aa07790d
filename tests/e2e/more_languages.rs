//! Ruby, C#, Haskell and OCaml. `scripts/test-more-languages.sh` installs the large toolchains and runs their tests.

use crate::harness::*;

struct Programs<'a> {
    extension: &'a str,
    /// Obeys its input: `crash`, `spin`, `grow` without end, recurse `deep`, or else echo it.
    obedient: &'a str,
    broken: &'a str,
    /// An echo in several files.
    project: &'a [(&'a str, &'a str)],
}

fn gets_every_verdict(programs: Programs) {
    let Programs { extension, obedient, broken, project } = programs;
    for setting in settings() {
        let space = Space::new()
            .under(*setting)
            .config("time_limit = \"2s\"\nmemory_limit = \"128MiB\"")
            .solution(&format!("my answer.{extension}"), obedient);
        let orders = ["héllo", "deep", "crash", "spin", "grow"].iter().enumerate();
        let space = orders
            .fold(space, |space, (at, order)| space.case(&at.to_string(), &format!("{order}\n"), order));
        space.judge().cases_are("AC AC RE TLE MLE");

        let broken_name = format!("broken.{extension}");
        let space = project.iter().fold(Space::echo().under(*setting), |space, (name, text)| {
            space.solution(&format!("project/{name}"), text)
        });
        space.solution(&broken_name, broken).judge().gives(&[("project", "AC"), (&broken_name, "CE")]);
    }
}

#[test]
#[ignore = "needs GHC and OCaml; run scripts/test-more-languages.sh"]
fn doctor_finds_each_working() {
    let doctor = Space::new().run(&["doctor"]).stdout;
    for language in ["ruby", "csharp", "haskell", "ocaml"] {
        assert!(doctor.lines().any(|line| line.split_whitespace().take(2).eq([language, "yes"])), "{doctor}");
    }
}

#[test]
fn ruby() {
    if !has(&["ruby"]) {
        return;
    }
    gets_every_verdict(Programs {
        extension: "rb",
        obedient: "require 'set'
def depth(n) n == 0 ? 0 : 1 + depth(n - 1) end
order, kept = gets.chomp, []
raise 'no' if order == 'crash'
loop {} if order == 'spin'
loop { kept << 'x' * 1_000_000 } if order == 'grow'
depth(100_000) if order == 'deep'
puts order",
        broken: "def unfinished(",
        project: &[
            ("solve.rb", "require_relative 'reader'\nrequire './writer'\nsay(line)"),
            ("reader.rb", "def line() gets end"),
            ("writer.rb", "def say(text) puts text end"),
        ],
    });
}

#[test]
#[ignore = "slow; run scripts/test-more-languages.sh"]
fn csharp() {
    if !has(&["mcs", "mono"]) {
        return;
    }
    gets_every_verdict(Programs {
        extension: "cs",
        obedient: r#"using System; using System.Linq; using System.Collections.Generic;
class P {
    static int Depth(int n) => n == 0 ? 0 : 1 + Depth(n - 1);
    static void Main() {
        var order = Console.ReadLine(); var kept = new List<string>();
        if (order == "crash") throw new Exception();
        while (order == "spin") {}
        while (order == "grow") kept.Add(new string('x', 1000000));
        if (order == "deep" && Depth(500000) < System.Numerics.BigInteger.One) return;
        Console.WriteLine(new[] { order }.First());
    }
}"#,
        broken: "class P { static void Main() { int x = \"\"; } }",
        project: &[
            ("Program.cs", "class P { static void Main() { System.Console.WriteLine(Reader.Line()); } }"),
            ("Input.cs", "class Reader { public static string Line() => System.Console.ReadLine(); }"),
            ("obj/Debug/App.GlobalUsings.g.cs", "global using global::System;"),
        ],
    });
}

#[test]
#[ignore = "needs GHC; run scripts/test-more-languages.sh"]
fn haskell() {
    gets_every_verdict(Programs {
        extension: "hs",
        obedient: r#"module Answer where
main = getLine >>= \order -> case order of
  "crash" -> error "no"
  "spin" -> print (until (< 0) (+ 1) (0 :: Integer))
  "grow" -> print (last (reverse [toInteger (length order) ..]))
  "deep" -> foldr (+) 0 [1 .. 500000 :: Integer] `seq` putStrLn order
  _ -> putStrLn order
"#,
        broken: "main = putStrLn 1",
        project: &[
            ("app/Solve.hs", "import Text.Echo\nmain :: IO ()\nmain = echo"),
            ("src/Text/Echo.hs", "module Text.Echo where\necho = interact id"),
        ],
    });
}

#[test]
#[ignore = "needs OCaml; run scripts/test-more-languages.sh"]
fn ocaml() {
    gets_every_verdict(Programs {
        extension: "ml",
        obedient: r#"let rec depth n = if n = 0 then 0 else 1 + depth (n - 1)
let rec grow kept = grow (String.make 1000000 'x' :: kept)
let () = match read_line () with
  | "crash" -> failwith "no"
  | "spin" -> while true do () done
  | "grow" -> grow []
  | "deep" -> if depth 1000000 > 0 then print_endline "deep"
  | order -> print_endline (Str.global_replace (Str.regexp " ") "" order)
"#,
        broken: "let () = print_endline 1",
        project: &[
            ("bin/answer.ml", "let () = print_endline (Input.line ())"),
            ("lib/input.ml", "let line = read_line"),
            ("lib/input.mli", "val line : unit -> string"),
        ],
    });
}
