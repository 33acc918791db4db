//! How much the scripts covered.

use crate::script::Step;
use crate::trace::Trace;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Default)]
pub struct Tally {
    scripts: usize,
    points: usize,
    /// By heading, then by name.
    counts: BTreeMap<&'static str, BTreeMap<String, usize>>,
}

impl Tally {
    pub fn add(&mut self, script: &[Step], trace: &Trace) {
        self.scripts += 1;
        self.points += trace.points.len();
        let mut size = 0;
        for (step, point) in script.iter().zip(&trace.points) {
            self.count("steps", step.to_string().split(' ').next());
            let mut figures = field(point, 1);
            self.count("states", figures.next());
            let new_size = figures.find_map(|it| it.strip_prefix("size=")?.parse().ok());
            let has_shrunk = new_size.is_some_and(|new_size: usize| new_size < size);
            if matches!(step, Step::Expire) && has_shrunk {
                self.count("steps", ["expire (of which retired a worker)"]);
            }
            size = new_size.unwrap_or(0);
        }
        let tasks = trace.points.last().into_iter().flat_map(|point| field(point, 2));
        self.count("fates", tasks.filter_map(|task| task.split('/').next()));
        self.count("exceptions", trace.exceptions.iter().map(|(_, name)| name.as_str()));
    }

    fn count<'a>(&mut self, heading: &'static str, names: impl IntoIterator<Item = &'a str>) {
        for name in names {
            *self.counts.entry(heading).or_default().entry(name.into()).or_default() += 1;
        }
    }
}

fn field(point: &str, index: usize) -> impl Iterator<Item = &str> {
    point.split('|').nth(index).unwrap_or("").split_whitespace()
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (heading, counts) in &self.counts {
            writeln!(f, "{heading}")?;
            counts.iter().try_for_each(|(name, count)| writeln!(f, "{count:>8} {name}"))?;
        }
        write!(f, "the pools agree on {} scripts, at {} quiet points", self.scripts, self.points)
    }
}
