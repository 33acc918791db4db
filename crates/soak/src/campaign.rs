//! One lifetime after another, until there have been enough.

use crate::events::Event;
use crate::ledger::{Fate, Fates};
use crate::memory::Watch;
use crate::plan::Plan;
use crate::{events, lifetime, panics, supervisor};
use anyhow::{Result, ensure};
use std::thread;
use std::time::Instant;

pub struct Campaign {
    pub first_seed: u64,
    pub is_replay: bool,
    pub lifetimes: u64,
    /// Only those that a worker ran count, since a refusal is cheap and shows little.
    pub tasks: u64,
    pub is_sanitized: bool,
}

impl Campaign {
    pub const FULL: Self = Self {
        first_seed: 0,
        is_replay: false,
        lifetimes: 100_000,
        tasks: 1_000_000_000,
        is_sanitized: false,
    };
    pub const SHORT: (u64, u64) = (Self::FULL.lifetimes / 50, Self::FULL.tasks / 50);

    pub fn run(&self) -> Result<()> {
        panics::exit_unless_planted();
        println!("{:>10} {:>14} {:>8}", "pools", "run by workers", "seconds");
        let (start, mut memory) = (Instant::now(), Watch::new(self.is_sanitized));
        let (mut lifetimes, mut fates, mut events) = (0, Fates::default(), [0; Event::ALL.len()]);
        let mut is_done = false;
        while !is_done {
            let seed = self.first_seed.wrapping_add(if self.is_replay { 0 } else { lifetimes });
            supervisor::announce(seed);
            // On a thread of its own, whose thread-locals go with it.
            let life = thread::spawn(move || lifetime::live(&Plan::new(seed)));
            fates.absorb(&life.join().expect("a planted panic escaped"));
            memory.check_all_is_freed();
            Event::ALL.iter().for_each(|&it| events[it as usize] += events::take(it));

            lifetimes += 1;
            let ran = fates.sum(&[Fate::Completed, Fate::Panicked]);
            is_done = lifetimes >= self.lifetimes && ran >= self.tasks;
            if is_done || lifetimes % (self.lifetimes / 10) == 0 {
                println!("{lifetimes:>10} {ran:>14} {:>8.1}", start.elapsed().as_secs_f64());
            }
        }

        let fates = Fate::ALL.map(|fate| (format!("tasks: {fate:?}"), fates.sum(&[fate])));
        let events = Event::ALL.map(|event| (format!("{event:?}"), events[event as usize]));
        println!();
        for (name, count) in fates.iter().chain(&events) {
            println!("{name:<24} {count:>12}");
            ensure!(*count > 0 || self.is_replay, "the soak never reached `{name}`");
        }
        println!("\n{memory}\nno task was lost, repeated or hung");
        Ok(())
    }
}
