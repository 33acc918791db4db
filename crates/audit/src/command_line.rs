//! An audit as a program.

use crate::{Audit, Error, Format, Guarantee, scenarios};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

const USAGE: &str = "\
options:
  --format table|markdown|json
  --list               list the scenarios
  --tolerate G13       report findings against this guarantee, but pass; may be repeated
  --pool NAME          audit only this pool
  --only NAME          run only this scenario, or those for a guarantee such as G5; may be repeated
  --seed N             the seed of each scenario's first trial
  --trials N           the trials for each race
  --patience SECONDS   how long every thread must sleep before a wait counts as stalled

The exit code is 0 for a pass, 1 for a finding, and 2 if the audit could not be carried out.";

impl Audit {
    /// Runs the audit with the options on the command line, and prints the report. Return this
    /// from `main`: it is 0 for a pass, 1 for a finding, and 2 for an [`Error`].
    pub fn main(self) -> ExitCode {
        let args = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
        let (text, code) = match self.serve_if_subprocess().obey(args) {
            Ok(answer) => answer,
            Err(error) => {
                eprintln!("error: {error}");
                return ExitCode::from(2);
            }
        };
        match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                eprintln!("error: cannot print the report: {error}");
                ExitCode::from(2)
            }
            _ => code,
        }
    }

    fn obey(mut self, mut args: impl Iterator<Item = String>) -> Result<(String, ExitCode), Error> {
        let mut format = Format::Table;
        while let Some(arg) = args.next() {
            let (option, value) = match arg.split_once('=') {
                _ if arg == "--help" || arg == "-h" => {
                    return Ok((format!("{USAGE}\n"), ExitCode::SUCCESS));
                }
                _ if arg == "--list" => return Ok((scenarios::list(), ExitCode::SUCCESS)),
                Some((option, value)) => (option, value.to_owned()),
                None => (arg.as_str(), args.next().unwrap_or_default()),
            };
            let bad = || Error(format!("{option} cannot be {value:?}\n\n{USAGE}"));
            let guarantee = Guarantee::ALL.into_iter().find(|it| it.to_string() == value);
            let number = || value.parse::<u64>().map_err(|_| bad());
            match (option, value.as_str()) {
                ("--format", "table") => format = Format::Table,
                ("--format", "markdown") => format = Format::Markdown,
                ("--format", "json") => format = Format::Json,
                ("--format", _) => return Err(bad()),
                ("--tolerate", _) => self = self.tolerate(guarantee.ok_or_else(bad)?),
                ("--pool", name) => self.keep_only(name)?,
                ("--only", name) => self = self.only(name),
                ("--seed", _) => self = self.seed(number()?),
                ("--trials", _) => self = self.trials(number()?),
                ("--patience", _) => self = self.patience(Duration::from_secs(number()?)),
                _ => return Err(Error(format!("unknown option {option:?}\n\n{USAGE}"))),
            }
        }
        let report = self.run()?;
        Ok((report.render(format), ExitCode::from(u8::from(!report.passed()))))
    }

    fn keep_only(&mut self, name: &str) -> Result<(), Error> {
        let names: Vec<_> = self.subjects.iter().map(|it| it.name.clone()).collect();
        self.subjects.retain(|it| it.name == name);
        match self.subjects[..] {
            [] => Err(Error(format!("no pool is named {name:?}; there are {names:?}"))),
            _ => Ok(()),
        }
    }
}
