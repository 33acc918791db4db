//! The search for a path through the graph that takes exactly a trace's steps.
//!
//! Steps that overlapped in time may be taken in any order. The others must keep theirs.

use crate::graph::{Graph, Word};
use crate::state::{is_reported, phase_of_lock};
use crate::trace::{Step, Trace};
use std::collections::HashSet;
use std::fmt::Write;

/// One bit for each step.
type Steps = u128;

/// A step in the graph's words. `None` is a word that the graph does not have, and matches nothing.
struct Move {
    needs: Steps,
    /// `None` for the end.
    action: Option<Option<Word>>,
    pc: Option<Word>,
    changes: Vec<(Word, Option<Word>)>,
    claims: Vec<(Word, Option<Word>)>,
}

struct Search<'a> {
    graph: &'a Graph,
    /// Each reported variable and, for a part of a worker's lock, that worker's phase.
    reported: &'a [(Word, Option<Word>)],
    pcs: &'a [Word],
    moves: Vec<Move>,
    visited: HashSet<(usize, Steps)>,
    furthest: (usize, Steps),
}

/// The specification puts a new worker in any free thread, so each way to do that is tried.
pub fn walk(graph: &Graph, trace: &Trace) -> Result<(), String> {
    let variables = || graph.variables().iter().enumerate();
    let phase = |name| graph.word(&phase_of_lock(name)?);
    let reported = variables().filter(|it| is_reported(it.1)).map(|it| (it.0, phase(it.1)));
    let reported = &reported.collect::<Vec<_>>();
    let pcs = &variables().filter(|it| it.1.starts_with("pc[")).map(|it| it.0).collect::<Vec<_>>();
    let threads = variables().filter_map(|it| it.1.strip_prefix("phase[")?.strip_suffix(']'));
    let (threads, workers) = (threads.collect::<Vec<_>>(), trace.workers() as u32);

    let mut best: Option<Search> = None;
    for way in 0..threads.len().pow(workers) {
        let thread_of = |worker: u32| threads[way / threads.len().pow(worker - 1) % threads.len()];
        let rename = |name: &str| {
            (1..=workers)
                .fold(name.to_owned(), |name, n| name.replace(&format!("w{n}"), thread_of(n)))
        };
        let moves = trace.steps.iter().map(|step| translate(graph, step, &rename));
        let (moves, visited) = (moves.collect::<Result<_, _>>()?, HashSet::new());
        let mut search = Search { graph, reported, pcs, moves, visited, furthest: (0, 0) };
        if search.ends_from(0, 0) {
            return Ok(());
        }
        if best.as_ref().is_none_or(|it| it.progress() < search.progress()) {
            best = Some(search);
        }
    }
    Err(best.map(|search| search.explain(trace)).unwrap_or_default())
}

fn translate(graph: &Graph, step: &Step, rename: &dyn Fn(&str) -> String) -> Result<Move, String> {
    let values = |pairs: &[(&str, &str)]| -> Result<Vec<_>, String> {
        let variable = |name| graph.word(&rename(name)).filter(|&it| it < graph.variables().len());
        let unknown = |name| format!("the specification has no `{name}`, in `{}`", step.line);
        let pair = |&(name, value)| Ok((variable(name).ok_or(unknown(name))?, graph.word(value)));
        pairs.iter().map(pair).collect()
    };
    Ok(Move {
        needs: (1 << step.after) - 1,
        action: (!step.is_end()).then(|| graph.word(step.action)),
        pc: graph.word(&format!("pc[{}]", rename(step.actor))),
        changes: values(&step.changes)?,
        claims: values(&step.claims)?,
    })
}

impl Search<'_> {
    fn progress(&self) -> u32 {
        self.furthest.1.count_ones()
    }

    fn ready(&self, done: Steps) -> Vec<usize> {
        let is_ready = |&n: &usize| done & 1 << n == 0 && self.moves[n].needs & !done == 0;
        (0..self.moves.len()).filter(is_ready).collect()
    }

    fn ends_from(&mut self, state: usize, done: Steps) -> bool {
        if !self.visited.insert((state, done)) {
            return false;
        }
        if done.count_ones() > self.progress() {
            self.furthest = (state, done);
        }
        let graph = self.graph;
        self.ready(done).into_iter().any(|n| match self.moves[n].action {
            None => self.holds(&self.moves[n].claims, state),
            Some(action) => graph.edges[state].iter().any(|&(label, next)| {
                Some(label) == action
                    && self.is_the_same(&self.moves[n], state, next)
                    && self.ends_from(next, done | 1 << n)
            }),
        })
    }

    fn holds(&self, values: &[(Word, Option<Word>)], state: usize) -> bool {
        values.iter().all(|&(variable, value)| Some(self.graph.states[state][variable]) == value)
    }

    /// Whether the edge moves the same process, and changes the same variables to the same values.
    fn is_the_same(&self, step: &Move, from: usize, to: usize) -> bool {
        let (old, new) = (&self.graph.states[from], &self.graph.states[to]);
        let changed = |variable: Word| old[variable] != new[variable];
        // A lock exists only while its worker is a member.
        let is_gone = |phase: Word| [old, new].iter().any(|it| self.graph.words[it[phase]] == "0");
        let agrees = |&(variable, phase): &(Word, Option<Word>)| {
            let reported = step.changes.iter().find(|it| it.0 == variable).map(|it| it.1);
            reported == changed(variable).then_some(Some(new[variable]))
                || phase.is_some_and(is_gone)
        };
        (step.pc.is_some_and(changed) || !self.pcs.iter().copied().any(changed))
            && self.reported.iter().all(agrees)
            && self.holds(&step.claims, to)
    }

    fn explain(&self, trace: &Trace) -> String {
        let (Graph { words, states, edges, .. }, (state, done)) = (self.graph, self.furthest);
        let (mut text, stuck) = (String::new(), self.ready(done));
        for (n, step) in trace.steps.iter().enumerate() {
            let mark =
                if stuck.contains(&n) { "STUCK" } else { ["", "ok"][(done >> n & 1) as usize] };
            _ = writeln!(text, "{mark:>5} {:>3}: {}", n + 1, step.line);
        }
        let show = |at: usize, keep: &dyn Fn(Word) -> bool| -> String {
            let variables = (0..states[at].len()).filter(|&it| keep(it));
            variables.map(|it| format!(" {}={}", words[it], words[states[at][it]])).collect()
        };
        _ = writeln!(text, "The specification got as far as{}", show(state, &|_| true));
        _ = writeln!(text, "and there it allows only:");
        for &(action, next) in &edges[state] {
            let changes = show(next, &|it| states[state][it] != states[next][it]);
            _ = writeln!(text, "  {}{changes}", words[action]);
        }
        text
    }
}
