//! One execution of the code. Its first line says how many executions gave this trace, and each
//! other line is a step:
//!
//! ```text
//! 5 w1 EndTask busy[w1]=0 fate[11]==ran
//! ```
//!
//! That is: how many of the first steps were over before this one began; its process; its action;
//! every variable that it changed, with `=`; and any other value that it vouches for, with `==`.
//! `w1` is the first worker that the pool started. A last step `End` is no action, and only vouches.

use anyhow::{Context, Result, ensure};

pub struct Trace<'a> {
    pub executions: u64,
    pub steps: Vec<Step<'a>>,
}

pub struct Step<'a> {
    pub line: &'a str,
    pub after: usize,
    pub actor: &'a str,
    pub action: &'a str,
    pub changes: Vec<(&'a str, &'a str)>,
    pub claims: Vec<(&'a str, &'a str)>,
}

impl<'a> Trace<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut lines = text.lines();
        let executions = lines.next().context("it is empty")?.parse()?;
        let steps: Vec<_> = lines.map(Step::parse).collect::<Result<_>>()?;
        ensure!(steps.len() < u128::BITS as usize, "it has too many steps");
        ensure!(steps.last().is_some_and(Step::is_end), "it has no end");
        Ok(Self { executions, steps })
    }

    /// How many workers the pool tried to start.
    pub fn workers(&self) -> usize {
        self.steps.iter().filter(|step| step.action == "Register").count()
    }
}

impl<'a> Step<'a> {
    fn parse(line: &'a str) -> Result<Self> {
        let mut words = line.split(' ');
        let mut word = || words.next().context("a step needs an order, a process and an action");
        let (after, actor, action) = (word()?.parse()?, word()?, word()?);
        let mut step = Self { line, after, actor, action, changes: vec![], claims: vec![] };
        for word in words {
            match word.split_once("==") {
                Some(claim) => step.claims.push(claim),
                None => step.changes.push(word.split_once('=').context("a change needs `=`")?),
            }
        }
        Ok(step)
    }

    pub fn is_end(&self) -> bool {
        self.action == "End"
    }
}
