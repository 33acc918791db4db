//! Finding the model that fails when one half of an ordering is taken away.

use super::sites::Half;
use crate::lanes::side_by_side;
use crate::models::Models;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use xshell::Shell;

/// What a model does with nothing weakened.
pub struct Survey {
    pub executions: u64,
    pub reached: BTreeSet<String>,
}

pub struct Search<'a> {
    models: &'a Models,
    /// The model that fails without each half, by the half's name.
    killers: Mutex<BTreeMap<String, String>>,
    /// Why a model gave no verdict without a half: it crashed, say.
    undecided: Mutex<BTreeMap<String, String>>,
}

pub fn survey(sh: &Shell, models: &Models, names: &[&str]) -> Result<BTreeMap<String, Survey>> {
    let surveys = side_by_side(sh, names, |_, model| {
        let run = models.expect_pass(model, &[("TIDYPOOL_LIST_SITES", "1")])?;
        let executions = run.executions();
        let reached = run.stderr.lines().filter_map(|line| line.strip_prefix("reached "));
        Ok((model.into(), Survey { executions, reached: reached.map(Into::into).collect() }))
    });
    surveys?.into_iter().collect()
}

impl<'a> Search<'a> {
    pub fn new(models: &'a Models) -> Self {
        Self { models, killers: Mutex::default(), undecided: Mutex::default() }
    }

    pub fn killers(&self) -> BTreeMap<String, String> {
        self.killers.lock().unwrap().clone()
    }

    /// Only for halves that no other model has shown to be needed.
    pub fn undecided(&self) -> Vec<String> {
        let (killers, undecided) = (self.killers(), self.undecided.lock().unwrap());
        let open = undecided.iter().filter(|(half, _)| !killers.contains_key(*half));
        open.map(|(half, error)| format!("{half}: {error}")).collect()
    }

    /// Finds each of `halves` without which, alone, `model` fails.
    ///
    /// A weaker program has every execution of a stronger one. So if the model passes with a whole
    /// group weakened, it passes with each member weakened, and only a group that fails is split.
    pub fn try_model(&self, model: &str, halves: &[&Half]) {
        let killers = self.killers();
        let group: Vec<_> =
            halves.iter().copied().filter(|half| !killers.contains_key(&half.name)).collect();
        if group.is_empty() {
            return;
        }
        let list: Vec<_> = group.iter().map(|it| format!("{}:{}", it.site, it.role)).collect();
        let run = self.models.run(model, &[("TIDYPOOL_WEAKEN", &list.join(","))]);
        match (run.map(|run| run.failure), &group[..]) {
            (Ok(None), _) => {}
            (Err(error), [half]) => {
                self.undecided.lock().unwrap().insert(half.name.clone(), error.to_string());
            }
            (Ok(Some(failure)), [half]) => {
                println!("{:<64} {model}: {failure:.40}", half.name);
                self.killers.lock().unwrap().entry(half.name.clone()).or_insert(model.into());
            }
            _ => {
                let (left, right) = group.split_at(group.len() / 2);
                self.try_model(model, left);
                self.try_model(model, right);
            }
        }
    }
}
