//! Links the programs of `crates/firmware/links`, measures them, and sees that a link can fail.

use super::{ARM, Cross, RISCV};
use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};
use std::path::Path;
use xshell::{Shell, cmd};

/// A fault put at the start of one of the library's functions, and how it must stop a link.
struct Plant {
    what: &'static str,
    file: &'static str,
    function: &'static str,
    code: &'static str,
    program: &'static str,
    undefined_symbol: &'static str,
}

const PLANTS: [Plant; 2] = [
    Plant {
        what: "a `panic!`",
        file: "src/protocol/exit.rs",
        function: "fn process_worker_exit",
        code: "if core::hint::black_box(false) { panic!() }",
        program: "whole",
        undefined_symbol: "the_pool_can_panic",
    },
    Plant {
        what: "an allocation that cannot fail",
        file: "src/protocol/growth.rs",
        function: "fn add_worker_failed",
        code: "core::hint::black_box(alloc::boxed::Box::new(0));",
        program: "built",
        undefined_symbol: "the_pool_can_abort_for_lack_of_memory",
    },
];

pub fn run(cross: &Cross) -> Result<()> {
    cross.cargo("build", &[RISCV, ARM]).args(["-p", "tidypool-links"]).run().context(
        "a program did not build; a symbol `the_pool_can_...` that is undefined names the cause",
    )?;
    println!("linked for {RISCV} and {ARM}:");
    println!("  no panic path; an abort for lack of memory only while a pool is built");
    fail_on_plants(cross)?;

    println!("bytes of code and constants, generics and what they use of core and alloc included:");
    for triple in [RISCV, ARM] {
        let size = |name| size(cross.sh, &cross.program(triple, name));
        let (typical, whole) = (size("typical")?, size("whole")?);
        println!("  {triple}: {typical} in a typical program, {whole} in the whole link");
    }
    Ok(())
}

fn size(sh: &Shell, program: &Path) -> Result<u64> {
    let bytes = sh.read_binary_file(program)?;
    let elf = object::File::parse(&*bytes)?;
    let size = |name| elf.section_by_name(name).map(|section| section.size()).context(name);
    Ok(size(".text")? + size(".rodata")?)
}

fn fail_on_plants(cross: &Cross) -> Result<()> {
    let sh = cross.sh;
    let copy = Cross { root: cross.output.join("planted"), ..cross.clone() };
    copy_checkout(sh, &copy.root)?;
    for Plant { file, function, code, .. } in PLANTS {
        let mut source = sh.read_file(file)?;
        let body = source.find(function).and_then(|at| Some(at + source[at..].find('\n')?));
        source.insert_str(body.with_context(|| format!("{file} has no `{function}`"))?, code);
        sh.write_file(copy.root.join(file), source)?;
    }
    for Plant { what, program, undefined_symbol, .. } in PLANTS {
        let link = copy.cargo("build", &[RISCV]).args(["-p", "tidypool-links", "--bin", program]);
        let errors = link.ignore_status().read_stderr()?;
        ensure!(
            errors.contains(&format!("undefined symbol: {undefined_symbol}")),
            "`{program}` should have failed to link, with {what} in the library\n{errors}"
        );
        println!("  with {what} planted in the library, the link fails");
    }
    Ok(())
}

fn copy_checkout(sh: &Shell, copy: &Path) -> Result<()> {
    sh.remove_path(copy)?;
    let files = cmd!(sh, "git ls-files -z --cached --others --exclude-standard").read()?;
    for file in files.split('\0').filter(|file| sh.current_dir().join(file).is_file()) {
        sh.write_file(copy.join(file), sh.read_binary_file(file)?)?;
    }
    Ok(())
}
