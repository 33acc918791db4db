use crate::{Coverage, check};

/// Process 1 reserves, and process 2 can look only before that.
fn outcome(steps: &str) -> Result<Coverage, String> {
    let state = |count, first, second| {
        let text = format!(
            "/\\ state = 0\n/\\ count = {count}\n/\\ guarded = TRUE\n/\\ core = 1\n/\\ max = 1\n\
             /\\ queue = <<>>\n/\\ holds = {{}}\n/\\ idle = <<>>\n/\\ phase = (101 :> \"none\")\n\
             /\\ busy = (101 :> FALSE)\n/\\ interrupted = (101 :> FALSE)\n\
             /\\ fate = (11 :> \"new\")\n/\\ pc = (1 :> \"{first}\" @@ 2 :> \"{second}\")"
        );
        format!("{text:?}")
    };
    let dot = format!(
        "1 [label={},style = filled]\n2 [label={}];\n3 [label={}];\n4 [label={}];\n\
         1 -> 2 [label=\"Reserve\"];\n1 -> 3 [label=\"Look\"];\n3 -> 4 [label=\"Reserve\"];",
        state(0, "ready", "ready"),
        state(1, "done", "ready"),
        state(0, "ready", "done"),
        state(1, "done", "done"),
    );
    let (traces, mut coverage) =
        (format!("7\n{}\n\n", steps.replace("; ", "\n")), Coverage::default());
    check(dot.as_bytes(), &traces, &mut coverage).map_err(|error| format!("{error:#}"))?;
    Ok(coverage)
}

#[test]
fn steps_that_overlap_may_be_taken_in_either_order() {
    let coverage = outcome("0 1 Reserve count=1; 0 2 Look; 2 nobody End fate[11]==new").unwrap();
    assert_eq!((coverage.executions, coverage.actions.len()), (7, 2));
}

#[test]
fn each_kind_of_difference_is_found_at_its_step() {
    for (steps, stuck) in [
        ("0 1 Reserve count=2; 1 nobody End", 1),
        ("0 1 Reserve; 1 nobody End", 1),
        ("0 1 Reserve count=1 guarded=0; 1 nobody End", 1),
        ("0 2 Reserve count=1; 1 nobody End", 1),
        ("0 1 Leave count=1; 1 nobody End", 1),
        ("0 1 Reserve count=1 fate[11]==ran; 1 nobody End", 1),
        ("0 1 Reserve count=1; 1 2 Look; 2 nobody End", 2),
        ("0 1 Reserve count=1; 1 nobody End count==0", 2),
    ] {
        let error = outcome(steps).err().expect(steps);
        assert!(error.contains(&format!("STUCK   {stuck}:")), "{error}");
    }
}
