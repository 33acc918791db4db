//! Takes away each half of each ordering in the library, and expects a loom model to fail.
//!
//! `src/sync/weaken.rs` does the weakening, so the models are built once.

mod search;
mod sites;

use crate::lanes::side_by_side;
use crate::models::Models;
use anyhow::{Result, ensure};
use search::{Search, Survey, survey};
use sites::Half;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use xshell::Shell;

/// Written by this command: `<half>: <the model that fails without it>`.
const KILLERS: &str = "faults/orderings-needed.txt";
/// Paragraphs, each of some halves and then, indented, why no model fails without them.
const REASONS: &str = "faults/orderings-explained.txt";

/// These check the checker and the specification.
const OTHER_MODELS: [&str; 4] = ["--skip", "litmus::", "--skip", "conformance"];

/// With `--quick` it runs only the remembered models, and writes nothing. Any other arguments choose
/// the models to search, as for `cargo test`.
pub fn run(sh: &Shell, target: &Path, args: &[&str]) -> Result<()> {
    let halves = sites::find(sh)?;
    let (remembered, reasons) = (sh.read_file(KILLERS)?, sh.read_file(REASONS)?);
    let explained = explained(&reasons)?;
    let models = &Models::build(sh, target)?;
    let search = Search::new(models);

    let all = models.list(sh, &OTHER_MODELS)?;
    let remembered: BTreeSet<_> = remembered.lines().filter_map(|it| it.split_once(": ")).collect();
    let mut first: Vec<_> = all.iter().map(String::as_str).collect();
    first.retain(|model| remembered.iter().any(|(_, killer)| killer == model));
    let mut surveys = survey(sh, models, &first)?;
    side_by_side(sh, &first, |_, model| {
        let its_own = halves.iter().filter(|half| remembered.contains(&(&half.name, model)));
        its_own.for_each(|half| search.try_model(model, &[half]));
    })?;

    if args != ["--quick"] {
        let chosen = models.list(sh, &[&OTHER_MODELS, args].concat())?;
        ensure!(!chosen.is_empty(), "no model matches `{}`", args.join(" "));
        let mut chosen: Vec<_> = chosen.iter().map(String::as_str).collect();
        let new: Vec<_> = chosen.iter().copied().filter(|it| !first.contains(it)).collect();
        surveys.extend(survey(sh, models, &new)?);
        compare_sites(&halves, &surveys)?;

        println!("searching {} models for the rest", chosen.len());
        chosen.sort_by_key(|model| surveys[*model].executions);
        side_by_side(sh, &chosen, |_, model| {
            let reached = halves.iter().filter(|half| surveys[model].reached.contains(&half.site));
            search.try_model(model, &Vec::from_iter(reached));
        })?;
        let lines = search.killers().into_iter().map(|(half, model)| format!("{half}: {model}\n"));
        sh.write_file(KILLERS, lines.collect::<String>())?;
    }

    let killers = search.killers();
    let problems = [search.undecided(), unaccounted(&halves, &killers, &explained)].concat();
    ensure!(problems.is_empty(), "\n{}", problems.join("\n"));
    let operations = BTreeSet::from_iter(halves.iter().map(|half| &half.site)).len();
    let (needed, explained) = (killers.len(), explained.len());
    println!("{operations} operations: {needed} halves are needed, and {explained} explained");
    Ok(())
}

fn explained(reasons: &str) -> Result<BTreeSet<&str>> {
    let mut names = BTreeSet::new();
    for paragraph in reasons.split("\n\n").filter(|it| !it.starts_with('#')) {
        let (reason, halves): (Vec<_>, _) = paragraph.lines().partition(|it| it.starts_with(' '));
        ensure!(
            reason.is_empty() == halves.is_empty(),
            "{REASONS} has half an entry:\n{paragraph}"
        );
        names.extend(halves);
    }
    Ok(names)
}

/// A site that no model reaches is reported here, and then needs a reason like any other survivor.
fn compare_sites(halves: &[Half], surveys: &BTreeMap<String, Survey>) -> Result<()> {
    let written: BTreeSet<_> = halves.iter().map(|half| &half.site).collect();
    let mut reached: BTreeSet<_> = surveys.values().flat_map(|it| &it.reached).collect();
    reached.retain(|site| site.starts_with("src/"));
    written.difference(&reached).for_each(|site| println!("{site}: no model reaches it"));
    let unseen: Vec<_> = reached.difference(&written).collect();
    ensure!(unseen.is_empty(), "these lines use an ordering that they do not name: {unseen:?}");
    Ok(())
}

/// Each half must be needed or explained, and not both.
fn unaccounted(
    halves: &[Half],
    killers: &BTreeMap<String, String>,
    explained: &BTreeSet<&str>,
) -> Vec<String> {
    let survivors = halves.iter().map(|half| &*half.name).filter(|it| !killers.contains_key(*it));
    let survivors: BTreeSet<_> = survivors.collect();
    let bare = survivors.difference(explained).map(|name| {
        format!("{name}: no model was seen to need it; add one, weaken it, or explain in {REASONS}")
    });
    let spare = explained.difference(&survivors);
    bare.chain(spare.map(|name| format!("{name}: needs no reason now; take it out of {REASONS}")))
        .collect()
}
