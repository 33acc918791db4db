//! A state of the specification, in the terms of `src/protocol/views.rs`.

use anyhow::{Context, Result};
use std::collections::BTreeMap;

/// The variables that a step must report whenever it changes them. The rest of a state is compared
/// only where a step vouches for it.
const REPORTED: [&str; 11] = [
    "state",
    "count",
    "queued",
    "guarded",
    "core",
    "max",
    "holds",
    "phase",
    "idle",
    "busy",
    "interrupted",
];

pub fn is_reported(name: &str) -> bool {
    REPORTED.contains(&name.split('[').next().unwrap_or(name))
}

/// The name of the variable that says whether this one exists, if it is part of a worker's lock.
pub fn phase_of_lock(name: &str) -> Option<String> {
    let index = name.strip_prefix("busy").or(name.strip_prefix("interrupted"))?;
    Some(format!("phase{index}"))
}

/// Reads `/\ count = 1\n/\ busy = (101 :> TRUE @@ ..)`, as it is escaped in the graph.
pub fn parse(label: &str) -> Result<BTreeMap<String, String>> {
    let label = label.replace("\\n", " ");
    let variables: BTreeMap<_, _> =
        label.split(r"/\\ ").filter_map(|it| it.split_once(" = ")).collect();
    let words = |name: &str| {
        let text = variables.get(name).with_context(|| format!("a state has no `{name}`"))?;
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        anyhow::Ok(words.filter(|word| !word.is_empty()).collect::<Vec<_>>())
    };
    let mut state = BTreeMap::new();
    for name in ["state", "count", "guarded", "core", "max"] {
        state.insert(name.into(), number(&words(name)?.concat()).into());
    }
    state.insert("queued".into(), words("queue")?.len().to_string());
    state.insert("holds".into(), words("holds")?.len().to_string());
    for name in ["phase", "busy", "interrupted", "fate", "pc"] {
        for pair in words(name)?.chunks_exact(2) {
            state.insert(format!("{name}[{}]", pair[0]), number(pair[1]).into());
        }
    }
    let idle = words("idle")?;
    for worker in words("phase")?.iter().step_by(2) {
        let from_top = idle.iter().position(|it| it == worker).map_or(0, |it| it + 1);
        state.insert(format!("idle[{worker}]"), from_top.to_string());
    }
    Ok(state)
}

fn number(word: &str) -> &str {
    match word {
        "FALSE" | "none" => "0",
        "TRUE" | "starting" => "1",
        "live" => "2",
        other => other,
    }
}
