//! Takes away each half of each ordering in the library, and expects a loom model to fail.
//!
//! `src/sync/weaken.rs` does the weakening, so the models are built once.

mod search;
mod sites;

use crate::lanes::side_by_side;
use crate::models::{Models, OF_THE_CODE};
use crate::reasons::Reasons;
use anyhow::{Result, ensure};
use search::{Search, Survey, survey};
use sites::Half;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use xshell::Shell;

/// Written by this command: `<half>: <the model that fails without it>`.
const KILLERS: &str = "faults/orderings-needed.txt";
const REASONS: &str = "faults/orderings-explained.txt";

/// With `--quick` it runs only the remembered models, and writes nothing. Any other arguments choose
/// the models to search, as for `cargo test`.
pub fn run(sh: &Shell, target: &Path, args: &[&str]) -> Result<()> {
    let halves = sites::find(sh)?;
    let (remembered, reasons) = (sh.read_file(KILLERS)?, Reasons::read(sh, REASONS)?);
    let models = &Models::build(sh, target)?;
    let search = Search::new(models);

    let all = models.list(sh, &OF_THE_CODE)?;
    let remembered: BTreeSet<_> = remembered.lines().filter_map(|it| it.split_once(": ")).collect();
    let mut first: Vec<_> = all.iter().map(String::as_str).collect();
    first.retain(|model| remembered.iter().any(|(_, killer)| killer == model));
    let mut surveys = survey(sh, models, &first)?;
    side_by_side(sh, &first, |_, model| {
        let its_own = halves.iter().filter(|half| remembered.contains(&(&half.name, model)));
        its_own.for_each(|half| search.try_model(model, &[half]));
    })?;

    if args != ["--quick"] {
        let chosen = models.list(sh, &[&OF_THE_CODE, args].concat())?;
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
    ensure!(search.undecided().is_empty(), "\n{}", search.undecided().join("\n"));
    let names = halves.iter().map(|half| half.name.clone());
    reasons.account_for(names.filter(|name| !killers.contains_key(name)).collect())?;
    let operations = BTreeSet::from_iter(halves.iter().map(|half| &half.site)).len();
    let (needed, explained) = (killers.len(), reasons.names.len());
    println!("{operations} operations: {needed} halves are needed, and {explained} explained");
    Ok(())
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
