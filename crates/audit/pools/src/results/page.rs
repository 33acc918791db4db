//! The results as `docs/audit-results.md`.

use crate::faults::FAULTS;
use crate::notes::{NOTES, Sign};
use crate::older::OLDER;
use crate::run::Results;
use tidypool_audit::{Guarantee, Kind, PoolReport};

const PACKAGE: &str = "../crates/audit/pools";

/// Call it only after a run with no failure and no loose end.
pub fn render(results: &Results) -> String {
    format!(
        include_str!("page.md"),
        verdicts = results.public.markdown_table(),
        broken_promises = notes(results, true),
        other_findings = notes(results, false),
        older = older(results),
        planted = planted(results),
    )
}

/// What a terminal gets besides the verdicts.
pub fn summary(results: &Results) -> String {
    let older = OLDER.iter().zip(&results.older).map(|(release, report)| {
        let pool = &report.pools[0];
        format!("  {}: {}\n", pool.name, sighting(pool, &release.sign))
    });
    let planted = FAULTS.iter().zip(&results.planted.pools[1..]);
    let planted =
        planted.map(|((_, name, it), pool)| format!("  {name}: {it} {}\n", pool.verdicts[it]));
    let (older, planted): (String, String) = (older.collect(), planted.collect());
    format!("older releases\n{older}\nplanted faults\n{planted}")
}

fn notes(results: &Results, breaks_its_documentation: bool) -> String {
    let notes = NOTES.iter().filter(|it| it.breaks_its_documentation == breaks_its_documentation);
    let rows = notes.map(|note| {
        let pool = results.public.pools.iter().find(|it| it.name == note.pool);
        let seen = sighting(pool.expect("a note names an audited pool"), &note.sign);
        [note.pool.into(), seen, note.text.into(), program(results, PACKAGE, note.program)]
    });
    table(["Pool", "The audit", "What happens", "The program"], rows)
}

fn older(results: &Results) -> String {
    let rows = OLDER.iter().zip(&results.older).map(|(release, report)| {
        let (pool, directory) = (&report.pools[0], format!("{PACKAGE}/{}", release.directory()));
        let admission = format!("{}: \"{}\"", release.fixed_in, release.changelog);
        let program = program(results, &directory, release.program);
        [pool.name.clone(), admission, sighting(pool, &release.sign), program]
    });
    table(["Release", "Its changelog", "The audit", "The program"], rows)
}

fn planted(results: &Results) -> String {
    let rows = FAULTS.iter().zip(&results.planted.pools[1..]).map(|((_, name, aim), pool)| {
        let is_found =
            |it: &&Guarantee| pool.findings.iter().any(|finding| finding.guarantee == **it);
        let others = Guarantee::ALL.iter().filter(|it| *it != aim).filter(is_found);
        let others: Vec<_> = others.map(Guarantee::to_string).collect();
        [name.to_string(), aim.to_string(), pool.verdicts[aim].to_string(), others.join(", ")]
    });
    table(["Fault", "Guarantee", "Verdict", "Also found against"], rows)
}

/// Where this run saw a fault.
fn sighting(pool: &PoolReport, sign: &Sign) -> String {
    let seen = sign.0.iter().map(|&guarantee| {
        match pool.findings.iter().find(|it| it.guarantee == guarantee && sign.fits(it)) {
            None => format!("{guarantee} missed in this run"),
            Some(found) => {
                let kind = if found.kind == Kind::Broken { "broken" } else { "stalled" };
                format!("{guarantee} {kind} in `{}`, seed {}", found.scenario, found.seed)
            }
        }
    });
    seen.collect::<Vec<_>>().join("; ")
}

fn program(results: &Results, package: &str, name: &str) -> String {
    let printed = results.programs[name].as_ref().expect("every program saw its fault");
    format!("[{name}]({package}/examples/{name}.rs): `{printed}`")
}

fn table(head: [&str; 4], rows: impl Iterator<Item = [String; 4]>) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|---|---|---|---|\n{rows}", head.join(" | "))
}
