//! The state graph, from TLC's `-dump dot,actionlabels`.

use crate::state;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::io::BufRead;

/// A variable's name, a value or an action, as a number.
pub type Word = usize;

#[derive(Default)]
pub struct Graph {
    /// The variables' names are the first words, in the order of each state's values.
    pub words: Vec<String>,
    numbers: HashMap<String, Word>,
    /// The first is the initial state.
    pub states: Vec<Vec<Word>>,
    /// From each state: the action, and the state that it leads to.
    pub edges: Vec<Vec<(Word, usize)>>,
}

impl Graph {
    pub fn read(dot: impl BufRead) -> Result<Self> {
        let (mut graph, mut indices, mut edges) = (Self::default(), HashMap::new(), vec![]);
        for line in dot.lines() {
            let line = line?;
            let Some((subject, label)) = line.split_once(" [label=\"") else { continue };
            if let Some((from, to)) = subject.split_once(" -> ") {
                let action = graph.add_word(label.split('"').next().unwrap_or_default());
                edges.push((from.parse::<i64>()?, action, to.parse::<i64>()?));
                continue;
            }
            let (label, style) = label.rsplit_once('"').context("a label has no end")?;
            ensure!(style.contains("filled") == graph.states.is_empty(), "one state must be first");
            let state = state::parse(label)?;
            state.keys().for_each(|name| _ = graph.add_word(name));
            let values = state.values().map(|value| graph.add_word(value)).collect();
            indices.insert(subject.parse::<i64>()?, graph.states.len());
            graph.states.push(values);
        }
        ensure!(!graph.states.is_empty(), "it has no state");
        graph.edges = vec![vec![]; graph.states.len()];
        let index = |id| indices.get(&id).copied().context("an edge leads nowhere");
        for (from, action, to) in edges {
            graph.edges[index(from)?].push((action, index(to)?));
        }
        Ok(graph)
    }

    fn add_word(&mut self, word: &str) -> Word {
        self.word(word).unwrap_or_else(|| {
            self.numbers.insert(word.into(), self.words.len());
            self.words.push(word.into());
            self.words.len() - 1
        })
    }

    pub fn word(&self, word: &str) -> Option<Word> {
        self.numbers.get(word).copied()
    }

    pub fn variables(&self) -> &[String] {
        &self.words[..self.states[0].len()]
    }
}
