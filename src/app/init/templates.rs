//! The assignments in `templates/`, compiled into the binary.

/// Each file's name and text.
pub type Files = &'static [(&'static str, &'static str)];

macro_rules! files {
    ($folder:literal, [$($name:literal),* $(,)?]) => {
        &[$(($name, include_str!(concat!("../../../templates/", $folder, "/", $name)))),*]
    };
}

#[derive(Clone, Copy)]
pub enum Template {
    Io,
    Dialog,
    Functions,
    Class,
    Unittest,
    Junit,
    Make,
    Sql,
}

impl Template {
    pub fn files(self) -> Files {
        match self {
            Self::Io => files!(
                "io",
                [
                    "judge.toml",
                    "solutions/average/right.py",
                    "solutions/average/wrong.py",
                    "starter/average.py",
                    "testdata/average/examples/cases.toml",
                    "testdata/average/secret/cases.toml",
                ]
            ),
            Self::Dialog => files!(
                "dialog",
                [
                    "judge.toml",
                    "solutions/stairs/right.py",
                    "solutions/stairs/wrong.py",
                    "starter/stairs.py",
                    "testdata/stairs/examples/cases.toml",
                    "testdata/stairs/secret/cases.toml"
                ]
            ),
            Self::Functions => files!(
                "functions",
                [
                    "judge.toml",
                    "solutions/running_max/right.py",
                    "solutions/running_max/wrong.py",
                    "starter/running_max.py",
                    "testdata/running_max/examples/cases.toml",
                    "testdata/running_max/secret/cases.toml",
                ]
            ),
            Self::Class => files!(
                "class",
                [
                    "judge.toml",
                    "solutions/account/right.py",
                    "solutions/account/wrong.py",
                    "starter/account.py",
                    "testdata/account/examples/cases.toml",
                    "testdata/account/secret/cases.toml",
                ]
            ),
            Self::Unittest => files!(
                "unittest",
                [
                    "judge.toml",
                    "solutions/stack/right/stack.py",
                    "solutions/stack/wrong/stack.py",
                    "starter/stack.py",
                    "suite/test_examples.py",
                    "suite/test_secret.py",
                ]
            ),
            Self::Junit => files!(
                "junit",
                [
                    "judge.toml",
                    "solutions/account/right/Account.java",
                    "solutions/account/wrong/Account.java",
                    "starter/Account.java",
                    "suite/ExamplesTest.java",
                    "suite/SecretTest.java",
                ]
            ),
            Self::Sql => files!(
                "sql",
                [
                    "judge.toml",
                    "shop.sql",
                    "solutions/spending/right.sql",
                    "solutions/spending/wrong.sql",
                    "starter/spending.sql",
                    "testdata/spending/examples/cases.toml",
                    "testdata/spending/examples/namesakes.sql",
                    "testdata/spending/secret/cases.toml",
                    "testdata/spending/secret/market.sql",
                ]
            ),
            Self::Make => files!(
                "make",
                [
                    "judge.toml",
                    "given/Makefile",
                    "solutions/number/right/number.c",
                    "solutions/number/wrong/number.c",
                    "starter/number.c",
                    "testdata/number/examples/cases.toml",
                    "testdata/number/examples/list.txt",
                    "testdata/number/examples/numbered.txt",
                    "testdata/number/secret/cases.toml",
                    "testdata/number/secret/gap.txt",
                    "testdata/number/secret/numbered.txt",
                ]
            ),
        }
    }
}
