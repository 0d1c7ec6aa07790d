//! `judge`: an online-judge grading harness. The command line and the results document are its
//! interface; `docs/internals/architecture.md` maps the modules.

mod app;
mod archive;
mod build;
mod builtin;
mod checker;
mod class;
mod cli;
mod engine;
mod judging;
mod lang;
mod model;
mod package;
mod report;
mod results;
mod rules;
mod run;
mod sandbox;
mod scoring;
mod similarity;
mod store;
mod stress;
mod submission;
mod syntax;
mod text;
mod toolchain;
mod workspace;

use std::process::ExitCode;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == sandbox::HELPER_ARGUMENT) {
        return sandbox::helper_main();
    }
    // A bug is a failure of the judge's, and must neither look like a verdict nor leave workers waiting.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        std::process::exit(3);
    }));
    sandbox::keep_account_lookups_static();
    cli::main()
}
