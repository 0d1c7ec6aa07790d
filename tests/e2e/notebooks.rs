//! A notebook leaves what Jupyter's "Run All" leaves, when errors are allowed.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Ran, Space, list};
use crate::submissions::{class, graded};
use crate::suites::{SYSTEM_PYTHON, is_installed};

pub fn notebook(cells: &[&str]) -> String {
    let cell = |text| json!({"cell_type": "code", "source": text, "metadata": {}, "outputs": [], "execution_count": null});
    json!({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": Vec::from_iter(cells.iter().map(cell))}).to_string()
}

pub fn has_module(name: &str) -> bool {
    let tried = Command::new("/usr/bin/python3").args(["-c", &format!("import {name}")]).output();
    is_installed(name, tried.is_ok_and(|it| it.status.success()))
}

fn calls(cases: &[(&str, &str)]) -> Space {
    let case =
        |(call, value): &(&str, &str)| format!("[[case]]\ncall = '''{call}'''\nreturns = ''' {value} '''\n");
    let config = format!("time_limit = '20s'\n{SYSTEM_PYTHON}");
    Space::new().config(&config).file("testdata/p/cases.toml", String::from_iter(cases.iter().map(case)))
}

/// Each adds to `log`, or fails to.
const CELLS: [&str; 25] = [
    "import math\nlog = []\n%matplotlib inline",
    "from __future__ import annotations\ndef f(x: Unknown): return x\nlog += [f(1)]",
    "def g(x: Unknown): return 2\nlog += [g(0)]",
    "This is prose.",
    "log += [3]\n1 / 0\nlog += ['never']",
    "def unfinished():\n    # your code here",
    "  log += [4]\n  log += [5]",
    "import asyncio\nawait asyncio.sleep(0)\nlog += [6]",
    "display(log)\nlog += [7]",
    "from IPython.display import HTML, display\ndisplay(HTML('x'))\nlog += [8]",
    "%%writefile shapes.py\nside = 9",
    "from shapes import side\nlog += [side]",
    "%run helper.py\nlog += [helped]",
    "!echo one \\\n    two > said.txt\nlog += [open('said.txt').read()]",
    "word = 'hi'\nlines = !echo {word} $word\nlog += list(lines)",
    "!false\nlog += [10]",
    "mkdir plots",
    "import os\nlog += [os.path.isdir('plots')]",
    "%%time\nlog += [11]",
    "for n in (12, 13):\n    %time log.append(n)",
    "%env COURSE=shapes\nlog += [os.environ['COURSE']]",
    "%nonsense\nlog += ['never']",
    "text = \"\"\"\n%not a magic\n!nor this \\\\\"\"\"\nlog += [text, 7\n% 4\n!= 3]",
    "import timeit\ntimeit.timeit('log.append(0)', 'from __main__ import log', number=1)\ndisplay(1, display_id=True).update(2)\nlog += [0]",
    "%%capture\nlog += [math.floor(14.5)]\nlen?",
];

const NBCLIENT: &str = "import nbclient, nbformat
book = nbformat.read('hw.ipynb', 4)
book.cells.append(nbformat.v4.new_code_cell('print(repr(log))'))
nbclient.NotebookClient(book, allow_errors=True, kernel_name='python3').execute()
print(book.cells[-1].outputs[0].text)";

#[test]
fn it_agrees_with_nbclient() {
    if !has_module("nbclient, ipykernel, matplotlib") {
        return;
    }
    let own = Space::new().file("hw.ipynb", notebook(&CELLS)).file("helper.py", "helped = 'yes'");
    let mut jupyter = Command::new("/usr/bin/python3");
    jupyter
        .args(["-c", NBCLIENT])
        .env("PATH", "/usr/bin:/bin")
        .env("HOME", own.path(""))
        .current_dir(own.path(""));
    let log = Ran::from(jupyter.output().unwrap()).exits(0).stdout;
    assert!(log.starts_with("[1, 2, 3, 4, 5, 6, 7, 8, 9, 'yes'") && log.contains("14]"), "{log}");
    let files = [("a/hw.ipynb", &*notebook(&CELLS)), ("a/helper.py", "helped = 'yes'")];
    let space = class(calls(&[("log", log.trim())]), &files);
    assert_eq!(graded(&space, &[], &["total"]), ["100"], "{}", space.read("out/feedback/a.txt"));
}

#[test]
fn installing_and_colab_cost_nothing_and_a_failed_cell_is_named() {
    if !has_module("IPython") {
        return;
    }
    let colab =
        "from google.colab import drive\ndrive.mount('/content')\n!pip install x\n%pip install y\na = 1";
    let asks = [
        "input()",
        "input()",
        "input()",
        "input()",
        "while True:\n  try: input()\n  except: pass",
        "input()\na = b = 1",
    ];
    let space = class(
        calls(&[("a", "1"), ("b + 1", "2")]),
        &[
            ("a/hw.ipynb", &notebook(&["pip install numpy", colab, "b = a"])),
            ("b/hw.ipynb", &notebook(&["a = 1", "import averagelib\nb = 1"])),
            ("c/hw.ipynb", &notebook(&asks)),
            (
                "d/hw.ipynb",
                &notebook(&["a <- 1"]).replacen(
                    "\"metadata\":{},\"nb",
                    "\"metadata\":{\"language_info\":{\"name\":\"R\"}},\"nb",
                    1,
                ),
            ),
        ],
    );
    assert_eq!(graded(&space, &[], &["total"]), ["100", "50", "100", ""]);
    let feedback = space.read("out/feedback/b.txt");
    assert!(
        feedback.contains("ModuleNotFoundError in cell 2") && feedback.contains("no module `averagelib`"),
        "{feedback}"
    );
    assert!(space.read("out/gradebook.csv").contains("the module `averagelib` is not installed"));
    space.run(&["grade", "in", "--layout", "folders", "--out", "out"]).says("1 submission failed without it");
}

#[test]
fn without_ipython_a_magic_is_a_judge_error() {
    let bare = "[languages.python]\nrun = '/usr/bin/python3 -S -B {main}'";
    let files = [
        ("a/p.ipynb", &*notebook(&["def f(): return 1"])),
        ("b/p.ipynb", &notebook(&["%time 1", "def f(): return 1"])),
    ];
    let of_calls =
        Space::new().config(bare).file("testdata/p/cases.toml", "[[case]]\ncall = 'f()'\nreturns = '1'");
    let suite = Space::new()
        .config(&format!("reference = 'p.py'\nsuite = {{ kind = 'unittest', path = 'suite' }}\n{bare}"))
        .file("p.py", "def f(): return 1")
        .file(
            "suite/test_p.py",
            "import unittest, p\nclass T(unittest.TestCase):\n  def test_f(self): assert p.f() == 1",
        );
    for space in [of_calls, suite] {
        let space = class(space, &files);
        assert_eq!(graded(&space, &[], &["total", "status"]), ["100|graded", "|judge error"]);
        assert!(space.read("out/gradebook.csv").contains("apt install python3-ipython"));
    }
}

#[test]
fn values_of_pandas_are_plain_ones() {
    if has_module("pandas") {
        let cases = [
            ("table", "{'k': ['a', 'b'], 'n': [1, 2]}"),
            ("table.groupby(\"k\").n.mean()", "{'a': 1.0, 'b': 2.0}"),
            ("table.columns", "['k', 'n']"),
            ("pandas.Series([1, 2], [0, 0])", "{0: 2}"),
        ];
        let space = calls(&cases).solution(
            "hw.ipynb",
            notebook(&["import pandas\ntable = pandas.DataFrame({'k': ['a', 'b'], 'n': [1, 2]})"]),
        );
        let result: Value = space.judge().result("hw.ipynb");
        assert_eq!(
            Vec::from_iter(list(&result["cases"]).iter().map(|it| &it["verdict"])),
            ["AC", "AC", "AC", "WA"]
        );
    }
}

#[test]
fn the_reference_says_why_its_variable_is_missing() {
    let space = Space::new()
        .config("reference = 'model.ipynb'")
        .file("model.ipynb", notebook(&["n = len(open('pets.csv').read())"]));
    let space = space.file("testdata/p/cases.toml", "[[case]]\ncall = 'n'").solution("a.py", "n = 1");
    space.run(&["run"]).exits(2).says("FileNotFoundError in cell 1");
}

#[test]
fn a_handout_knows_the_reference_by_its_cells() {
    let model = notebook(&["def add(a, b): return a + b"]);
    let space =
        Space::new().config("reference = 'model.ipynb'\nstarter = 'starter'").file("model.ipynb", &model);
    let space = space
        .file("starter/tried.ipynb", model.replace("null", "1"))
        .file("testdata/p/cases.toml", "[[case]]\ncall = 'add(1, 2)'");
    space.run(&["handout", "--out", "handout"]).exits(2).says("is a copy of the reference");
}

#[test]
fn a_notebook_can_plot() {
    for &setting in crate::harness::settings().iter().filter(|_| has_module("matplotlib")) {
        let plot = notebook(&[
            "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nplt.plot([3])\nx = len(plt.gca().lines)",
            "x += len(plt.gca().lines) + 5",
        ]);
        calls(&[("x", "6")]).under(setting).solution("hw.ipynb", plot).judge().gives(&[("hw.ipynb", "AC")]);
    }
}
