//! Times tidypool beside other pools, in turn and in one run.

mod chart;
mod child;
mod host;
mod java;
mod measure;
mod pools;
mod report;
mod row;
mod rows;
mod tally;
mod work;

use report::Comparison;
use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

const USAGE: &str = "usage: cargo xtask bench [FILTER]... [--brief] [--smoke] [--write]

  FILTER   run the rows whose names contain any of these
  --brief  print one line for each row
  --smoke  only check that the rows run; the figures mean nothing
  --write  after a full run, rewrite the table of docs/performance.md and its chart";

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/performance");

fn main() -> ExitCode {
    if child::serve().is_some() {
        return ExitCode::SUCCESS;
    }
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let (mut brief, mut smoke, mut write, mut filters) = (false, false, false, vec![]);
    for argument in env::args().skip(1) {
        match argument.as_str() {
            "--brief" => brief = true,
            "--smoke" => smoke = true,
            "--write" => write = true,
            flag if flag.starts_with("--") => Err(format!("no flag {flag}\n\n{USAGE}"))?,
            _ => filters.push(argument),
        }
    }
    if write && (smoke || !filters.is_empty()) {
        Err("--write needs a full run: no filter and no --smoke")?;
    }
    if write {
        // Better to learn of a missing marker now than after the run.
        page_with("")?;
    }
    let mut rows = rows::all();
    rows.retain(|row| filters.is_empty() || filters.iter().any(|it| row.name.contains(it)));
    if rows.is_empty() {
        Err("no row matches; `--smoke --brief` lists them")?;
    }

    println!("Medians (quartiles) for each task. A ratio above 1 means that tidypool is ahead.");
    println!("[Nanoseconds for a round trip between two cores, before and after the row.]");
    let mut comparisons = vec![];
    for row in rows {
        let outcome = measure::measure(row, smoke);
        report::print(&outcome, brief);
        comparisons.extend(report::compare(&outcome));
    }
    println!("\nTargets missed: {}", comparisons.iter().filter(|it| it.misses()).count());
    if write { publish(&comparisons) } else { Ok(()) }
}

fn page_with(table: &str) -> Result<String, Box<dyn Error>> {
    let (open, close) = ("<!-- table -->\n", "<!-- /table -->");
    let page = fs::read_to_string(format!("{PAGE}.md"))
        .map_err(|error| format!("cannot read docs/performance.md: {error}"))?;
    let parts =
        page.split_once(open).and_then(|(head, rest)| Some((head, rest.split_once(close)?.1)));
    let (head, tail) =
        parts.ok_or("docs/performance.md needs <!-- table --> and <!-- /table -->")?;
    Ok(format!("{head}{open}\n{table}\n{close}{tail}"))
}

fn publish(comparisons: &[Comparison]) -> Result<(), Box<dyn Error>> {
    fs::write(format!("{PAGE}.md"), page_with(&report::table(comparisons))?)?;
    Ok(fs::write(format!("{PAGE}.svg"), chart::svg(comparisons))?)
}
