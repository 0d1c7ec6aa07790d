//! The keys of a `[[case]]`, as they are written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Value;

use crate::workspace::config::setting::{WrittenEnv, WrittenMasks};
use crate::workspace::config::values::{At, List, Words};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenCase {
    pub name: Option<At<Value>>,
    pub args: Option<At<Words>>,
    pub stdin: Option<At<Value>>,
    pub files: Option<At<List>>,
    pub database: Option<At<String>>,
    pub part: Option<At<Value>>,
    pub stdout: Option<At<Value>>,
    pub matches: Option<At<List>>,
    #[serde(default)]
    pub output_files: BTreeMap<At<String>, At<Value>>,
    pub exit: Option<At<Value>>,
    #[serde(default)]
    pub dialog: Vec<At<WrittenStep>>,
    pub each: Option<At<String>>,
    pub except: Option<At<List>>,
    pub stdout_from: Option<At<String>>,
    pub stderr_from: Option<At<String>>,
    pub exit_from: Option<BTreeMap<At<String>, At<Value>>>,
    pub env: Option<WrittenEnv>,
    pub masks: Option<WrittenMasks>,
    pub shell: Option<At<String>>,
    pub steps: Option<At<Vec<At<WrittenCase>>>>,
    pub stdin_file: Option<At<Value>>,
    pub stdout_file: Option<At<Value>>,
    pub stderr: Option<At<Value>>,
    pub stderr_matches: Option<At<List>>,
    #[serde(default)]
    pub like_reference: bool,
    pub call: Option<At<Value>>,
    pub returns: Option<At<Value>>,
    pub raises: Option<At<Value>>,
    pub setup: Option<At<Value>>,
    pub arguments_after: Option<At<Value>>,
    pub seed: Option<At<Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step such as { type = \"3\" }")]
pub struct WrittenStep {
    pub expect: Option<At<List>>,
    #[serde(rename = "type")]
    pub typed: Option<At<Value>>,
    pub waits: Option<bool>,
    pub eof: Option<bool>,
}

impl WrittenCase {
    pub fn has_keys_of_a_call(&self) -> bool {
        [&self.call, &self.returns, &self.raises, &self.setup, &self.arguments_after, &self.seed]
            .iter()
            .any(|key| key.is_some())
    }

    pub fn has_keys_of_a_program(&self) -> bool {
        self.has_keys_of_one_run()
            || self.database.is_some()
            || self.each.is_some()
            || self.except.is_some()
            || self.env.is_some()
            || self.masks.is_some()
            || self.steps.is_some()
            || self.like_reference
    }

    /// Those that neither a call nor a case with `steps` can have.
    pub fn has_keys_of_one_run(&self) -> bool {
        self.args.is_some()
            || self.shell.is_some()
            || self.exit.is_some()
            || !self.dialog.is_empty()
            || self.part.is_some()
            || self.stdin_file.is_some()
            || self.stdout_file.is_some()
            || self.stderr.is_some()
            || self.stderr_matches.is_some()
            || !self.output_files.is_empty()
            || !self.read_from_files().is_empty()
    }

    pub fn states_output(&self) -> bool {
        self.stdout.is_some() || self.stdout_file.is_some() || self.stdout_from.is_some()
    }

    /// The keys whose values it reads from each file of its corpus.
    pub fn read_from_files(&self) -> Vec<&'static str> {
        let keys = [
            ("stdout", self.stdout_from.is_some()),
            ("stderr", self.stderr_from.is_some()),
            ("exit", self.exit_from.is_some()),
        ];
        keys.into_iter().filter(|key| key.1).map(|key| key.0).collect()
    }
}
